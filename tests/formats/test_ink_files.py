import gzip
import io
import json
import re
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from inkapp import InkappError, read_ink
from inkapp.formats.ink import lines
from inkapp.formats.ink.files import find_ink_files, holds_ink, listed_ink_pages, parse_drawing
from inkapp.formats.ink.source import InkFile
from inkapp.ink.strokes import Piece, Symbol

NOTEBOOK = """<?xml version="1.0" standalone="no"?>
<xournal><title>Zoë</title>
<page><layer><stroke tool="pen" width="2 1 0.5">1 2 3 4 5 6</stroke><text>é</text></layer>
<layer><stroke tool="highlighter" width="8,5">7,5 8</stroke></layer></page>
<page><layer/></page>
<page><layer><stroke width="1">1 2 3 4</stroke></layer></page>
</xournal>"""
QUICK_DRAW = """{"word":"éclair","drawing":[[[1,3,5],[2,4,6]]]}

{"word":"cat","drawing":[[[1.5,3],[2,4],[0,17]],[[],[]],[[9],[9],[40]]]}
"""


def freehand(points, **own):
    return {"type": "freedraw", "x": 0, "y": 0, "points": points, **own}


def scene(*elements):
    return json.dumps({"type": "excalidraw", "elements": elements}, indent=1, ensure_ascii=False)


SAMPLES = {
    "a.inkml": '<?xml version="1.0" encoding="UTF-8"?>\n<ink><trace>1 2,\n3 4, 5 6</trace></ink>',
    "a.xml": '<i:ink xmlns:i="http://www.w3.org/2003/InkML"><i:trace>1 2,3 4,5 6</i:trace></i:ink>',
    "a.xopp": NOTEBOOK,
    "a.svg": '<svg>\n<title>é</title><path d="M1 2\nL3 4 5 6"/></svg>',
    "a.excalidraw": scene(freehand([[1, 2], [3, 4], [5, 6]], id="é")),
    "a.json": scene(freehand([[1, 2], [3, 4], [5, 6]])),
    "a.ndjson": QUICK_DRAW,
    "a.jsonl": '{"format": "inkapp-ink", "strokes": [{"points": [[1, 2], [3, 4], [5, 6]]}]}\n',
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def points_of(drawing):
    return [stroke.points.tolist() for stroke in drawing.strokes]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")],
)
def test_a_format_is_read_however_it_was_saved(saved, name, encoding, end):
    path = saved(f"É {name.upper()}", SAMPLES[name].replace("\n", end).encode(encoding))
    assert holds_ink(path)
    assert listed_ink_pages(path) == {"a.xopp": 3, "a.ndjson": 2}.get(name, 1)
    for drawing in read_ink(path, page=0), parse_drawing(path.read_bytes(), path):
        assert points_of(drawing)[0] == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_content_tells_the_format_even_if_compressed(saved, name):
    path = saved("a.bin", gzip.compress(SAMPLES[name].encode()))
    assert points_of(read_ink(path))[0] == [[1, 2], [3, 4], [5, 6]]


def test_files_of_other_kinds_are_not_claimed(saved, tmp_path):
    saved("labelme.json", '{"shapes": [{"label": "drawing", "points": [[1, 2]]}]}')
    saved("coco.json", '{"images": [], "annotations": [{"segmentation": [[1, 2]]}]}')
    saved("voc.xml", "<annotation><object/></annotation>")
    saved("chat.jsonl", '{"drawing": "a cat", "strokes": 3}\n')
    saved("noise.xml", bytes(range(256)))
    saved("empty.ndjson", "")
    assert find_ink_files(tmp_path) == []


def test_a_notebook_has_pages_layers_and_pressure(saved):
    path = saved("a.xoj", gzip.compress(NOTEBOOK.encode()))
    pen, highlighter = read_ink(path, page=0).strokes
    assert pen.channels["F"].values.tolist() == [0.5, 0.25, 0.25]
    assert (highlighter.points.tolist(), highlighter.channels) == ([[7.5, 8]], {})
    assert read_ink(path, page=1).strokes == ()
    assert points_of(parse_drawing(path.read_bytes(), path, 2)) == [[[1, 2], [3, 4]]]
    with pytest.raises(InkappError, match=r"a\.xoj: it has no page 4"):
        read_ink(path, page=3)


def test_a_notebook_may_be_a_zip(saved):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", NOTEBOOK)
    assert len(read_ink(saved("a.xopp", file.getvalue())).strokes) == 3


def test_a_quick_draw_line_is_one_symbol(saved):
    path = saved("a.ndjson", QUICK_DRAW)
    cat = read_ink(path, page=1)
    assert cat.symbols == (Symbol("cat", (Piece(0, 0, 2), Piece(1, 0, 1))),)
    assert cat.strokes[0].channels["T"].values.tolist() == [0, 17]
    assert read_ink(path, page=1, labels=False).symbols == ()


def test_joined_pages_lie_apart_and_keep_their_symbols(saved):
    drawing = read_ink(saved("a.ndjson", QUICK_DRAW))
    assert drawing.symbols == (
        Symbol("éclair", (Piece(0, 0, 3),)),
        Symbol("cat", (Piece(1, 0, 2), Piece(2, 0, 1))),
    )
    first, second, _ = (stroke.points for stroke in drawing.strokes)
    assert first[:, 1].max() < second[:, 1].min()
    assert_allclose(second - second[0], [[0, 0], [1.5, 2]])


def test_a_line_is_read_without_the_others_and_the_file_is_scanned_once(saved, monkeypatch):
    scans, scan = [], lines._line_bounds
    monkeypatch.setattr(lines, "_line_bounds", lambda file: scans.append(file) or scan(file))
    path = saved("a.ndjson", QUICK_DRAW + "damaged\n" * 100_000 + QUICK_DRAW)
    assert listed_ink_pages(path) == 100_004
    assert [len(read_ink(path, page=page).strokes) for page in (100_002, 100_003)] == [1, 2]
    with pytest.raises(InkappError, match="on page 3, its JSON"):
        read_ink(path, page=2)
    assert len(scans) == 1
    assert listed_ink_pages(saved("a.ndjson", QUICK_DRAW)) == 2


@given(st.text("x \r\n", max_size=30), st.integers(1, 8))
def test_lines_are_found_across_chunks(text, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_CHUNK", chunk)
        file = InkFile(lambda: io.BytesIO(text.encode()), len(text))
        pages = lines.line_reader(re.compile(b""), bytes.strip).read(file)
    expected = [line.strip() for line in text.encode().splitlines() if line.strip()]
    assert [pages.parse(page) for page in range(pages.count)] == expected


def test_excalidraw_points_are_relative_and_turn_by_radians(saved):
    turned = freehand([[0, 0], [4, 0], [4, 2]], x=10, y=20, angle=np.pi / 2, pressures=[0, 0.5, 1])
    (stroke,) = read_ink(saved("a.excalidraw", scene(turned))).strokes
    assert_allclose(stroke.points, [[13, 19], [13, 23], [11, 23]])
    assert stroke.channels["F"].values.tolist() == [0, 0.5, 1]


def test_only_excalidraws_living_freehand_is_ink(saved):
    text = scene(
        freehand([[None, 0]], isDeleted=True),
        {"type": "text", "x": None, "text": '"\\' + "[" * 200},
        freehand([]),
        freehand([[1, 1]], pressures=[0.5], simulatePressure=True),
    )
    (stroke,) = read_ink(saved("a.excalidraw", text)).strokes
    assert (stroke.points.tolist(), stroke.channels) == ([[1, 1]], {})


@pytest.mark.parametrize("key", ["library", "libraryItems"])
def test_each_item_of_a_library_is_a_page(saved, key):
    items = [[freehand([[n, n]])] for n in range(3)]
    items = items if key == "library" else [{"elements": each} for each in items]
    path = saved("a.excalidrawlib", json.dumps({"type": "excalidrawlib", key: items}))
    assert (listed_ink_pages(path), points_of(read_ink(path, page=2))) == (3, [[[2, 2]]])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xopp", gzip.compress(NOTEBOOK.encode(), mtime=0)[:-20], "cannot be unpacked"),
        ("a.xopp", b"PK\x03\x04 and no more", "cannot be unpacked"),
        ("a.xoj", NOTEBOOK.replace("5 6<", "5<"), "not pairs of numbers"),
        ("a.xoj", NOTEBOOK.replace("5 6<", "nan 6<"), "stroke 1 has .* not a number"),
        ("a.svg", '<svg><path d="M1 2L NaN 4"/></svg>', "not a number"),
        ("a.svg", '<svg><path d="M1 2C1 1 1e999 4 5 5"/></svg>', "not a number"),
        ("a.svg", '<svg><path d="M1 2L3"/></svg>', "too few or too many numbers"),
        ("a.excalidraw", scene(freehand([[None, 1]])), "not a number"),
        ("a.excalidraw", scene(freehand([[np.inf, 1]])), "NaN or Infinity"),
        ("a.excalidraw", '{"shapes": []}', "holds no ink"),
        ("a.excalidrawlib", scene()[:-5], "JSON"),
        ("a.ndjson", '{"drawing":[[[1,2],[3]]]}', "lists of one length"),
        ("a.ndjson", '{"drawing":[[[NaN],[3]]]}', "NaN or Infinity"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_damaged_file_is_listed_and_fails_when_read(saved, name, content, cause):
    path = saved(name, content)
    assert listed_ink_pages(path) == (3 if name == "a.xoj" else 1)
    with pytest.raises(InkappError, match=f"{name}: .*{cause}"):
        read_ink(path)


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_any_damage_gives_finite_ink_or_a_clear_error(tmp_path_factory, name, data):
    text = SAMPLES[name]
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('019 ,.-e"[]{}<>/\n\0', max_size=4))
    damaged = text[:start] + patch + text[start + data.draw(st.integers(0, 4)) :]
    try:
        strokes = parse_drawing(damaged.encode(), tmp_path_factory.getbasetemp() / name).strokes
    except InkappError:
        return
    assert all(len(each.points) and np.isfinite(each.points).all() for each in strokes)


def test_real_files_have_the_strokes_that_another_reader_counts(shared):
    paths = find_ink_files(shared / "ink-files")
    found = {
        path.stem: (listed_ink_pages(path), len(read_ink(path).strokes))
        for path in paths
        if path.parent.name != "office"
    }
    assert found == {
        "picasso-s-line-drawings": (9, 66),
        "some-handdrawn-signs": (2, 3),
        "mushroom_10": (10, 18),
        "neo_smtpen_m1_demo_0": (1, 3),
        "neo_smtpen_m1_demo_9": (1, 1),
        "neo_smtpen_m1_demo_10": (1, 1),
        "The_Zen_of_Python": (1, 627),
        "new": (1, 1),
        "README-Eraser-and-padded-box": (1, 6),
        "Setsquare_annotations": (4, 52),
        "strokes": (1, 12),
        "suite": (1, 7),
    }
    assert find_ink_files(shared / "annotation-files") == []
