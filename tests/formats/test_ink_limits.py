import gzip
import tracemalloc

import pytest

from inkapp import InkappError, read_ink
from inkapp.formats.ink import limits

OVER = limits.MOST_STROKES + 1
DRAWING = '{"drawing":[[[1],[1]]]}\n'


def doubling_uses():
    levels = (f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 2 + "</g>" for n in range(40))
    return f'<svg><defs><g id="g0"/>{"".join(levels)}</defs><use href="#g40"/></svg>'


def groups_citing_a_group():
    cited = f'<traceGroup id="g">{"<trace>1 1</trace>" * 2000}</traceGroup>'
    citing = '<traceGroup><annotation type="truth">a</annotation><traceView traceDataRef="g"/>'
    return f"<ink>{cited}{(citing + '</traceGroup>') * 2000}</ink>"


def notebook(strokes):
    return f"<xournal><page><layer>{strokes}</layer></page></xournal>"


CASES = {
    "entities": lambda: '<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>',
    "entities or attributes": lambda: '<!DOCTYPE ink [<!ATTLIST trace a CDATA "b">]><ink/>',
    "nest over 100": lambda: "<xournal>" + "<a>" * 100_000,
    "nest over 100 deep": lambda: '{"type":"excalidraw","files":' + "[" * 100_000,
    "elements nest": lambda: '<svg><g id="a"><use href="#a"/></g></svg>',
    "1,000,000 elements": lambda: "<ink>" + "<a/>" * 1_000_001,
    "elements to draw": doubling_uses,
    "cited through other elements": groups_citing_a_group,
    "strokes on a page": lambda: f"<ink>{'<trace>1 1</trace>' * OVER}</ink>",
    "100,000 strokes": lambda: f'<svg><path d="{"M0 0h1" * OVER}"/></svg>',
    "points on a page": lambda: f"<ink><trace>{'1 1,' * limits.MOST_POINTS}1 1</trace></ink>",
    "5,000,000 points": lambda: notebook(f"<stroke>{'1 1 ' * limits.MOST_POINTS}1 1</stroke>"),
    "channels": lambda: f"<ink><traceFormat>{'<channel/>' * 65}</traceFormat></ink>",
    "1,000,000 pages": lambda: DRAWING + "1\n" * limits.MOST_PAGES,
    "one page at a time": lambda: DRAWING * 10_001,
    "4 MB": lambda: '{"drawing":[[[' + "1," * 3_000_000,
}


@pytest.mark.parametrize("cause", CASES)
def test_a_file_past_a_limit_is_refused(tmp_path, cause):
    (tmp_path / "a.inkml").write_text(CASES[cause]())
    with pytest.raises(InkappError, match=cause):
        read_ink(tmp_path / "a.inkml")


def test_unpacking_stops_at_the_limit(tmp_path):
    (tmp_path / "a.xopp").write_bytes(gzip.compress(bytes(limits.MEGABYTE)) * 4000)
    tracemalloc.start()
    try:
        with pytest.raises(InkappError, match="over 256 MB"):
            read_ink(tmp_path / "a.xopp")
        assert tracemalloc.get_traced_memory()[1] < 1.3 * limits.MOST_BYTES
    finally:
        tracemalloc.stop()


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "a.svg").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(InkappError, match="over 256 MB"):
        read_ink(tmp_path / "a.svg")


@pytest.mark.parametrize(
    ("page", "stroke"),
    [
        ("<ink>{}</ink>", "<trace>1 1, 2 2</trace>"),
        ("<svg>{}</svg>", '<path d="M1 1L2 2"/>'),
        (notebook("{}"), "<stroke>1 1 2 2</stroke>"),
    ],
)
def test_ten_thousand_strokes_are_ordinary(tmp_path, page, stroke):
    (tmp_path / "a.xml").write_text(page.format(stroke * 10_000))
    assert len(read_ink(tmp_path / "a.xml").strokes) == 10_000
