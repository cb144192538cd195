"""The width and colour of ink, from each format that has them and out again."""

import json
from dataclasses import astuple, replace

import pytest

from inkapp import read_ink
from inkapp.formats import inkml
from inkapp.formats.ink.brushes import brush
from inkapp.ink.strokes import Brush, Swell
from inkapp.project.sources import ink_content

INKML = """<ink xmlns="http://www.w3.org/2003/InkML"><definitions>
<context xml:id="c" brushRef="#pen"><traceFormat>
  <channel name="X" units="mm"/><channel name="Y" units="mm"/></traceFormat></context>
<brush xml:id="pen" brushRef="#marker"><brushProperty name="width" value="0.2" units="cm"/>
  <brushProperty name="height" value="1" units="mm"/><brushProperty name="transparency" value="0"/>
</brush>
<brush xml:id="marker" brushRef="#marker"><brushProperty name="width" value="5"/>
  <brushProperty name="color" value="#FFFC00"/><brushProperty name="transparency" value="102"/>
</brush></definitions>
<trace contextRef="#c">0 0, 9 9</trace>
<traceGroup contextRef="#c" brushRef="#marker"><trace>1 1, 9 9</trace></traceGroup>
<trace brushRef="#gone">2 2, 9 9</trace></ink>"""
XOURNAL = """<xournal><page><layer>
<stroke tool="pen" color="#3333ccff" width="1.5 1 2">0 0 5 5 9 9</stroke>
<stroke tool="highlighter" color="yellow" width="8">0 0 9 9</stroke></layer></page></xournal>"""
FREEHAND = {"type": "freedraw", "points": [[0, 0], [9, 9]]}
EXCALIDRAW = json.dumps(
    {
        "type": "excalidraw",
        "elements": [
            FREEHAND | {"strokeColor": "#c92a2a", "strokeWidth": 2, "opacity": 40},
            FREEHAND | {"strokeColor": 7, "strokeWidth": "thick", "opacity": None},
        ],
    }
)
SVG = """<svg viewBox="0 0 99 99"><g transform="scale(2)" opacity=".5" stroke="red"><g>
<path d="M0 0 9 9" style="stroke-width:3pt;stroke-opacity:80%"/></g></g>
<path d="M0 0 9 9 0 9z" fill="rgb(0%, 50.2%, 0%)"/></svg>"""
FILES = {
    "a.inkml": (INKML, [Brush(2, "#fffc00"), Brush(5, "#fffc00", 0.6), None]),
    "a.xopp": (
        XOURNAL,
        [Brush(1.5, "#3333cc", 1, Swell.IN_PROPORTION), Brush(8, "#ffff00", 0.5, Swell.NOT)],
    ),
    "a.excalidraw": (EXCALIDRAW, [Brush(6, "#c92a2a", 0.4), None]),
    "a.svg": (SVG, [Brush(8, "#ff0000", 0.4), Brush(None, "#008000")]),
}


@pytest.mark.parametrize("name", FILES)
def test_brushes_are_read_and_reach_inkml(tmp_path, name):
    text, brushes = FILES[name]
    (tmp_path / name).write_text(text)
    drawing = read_ink(tmp_path / name)
    assert [each.brush for each in drawing.strokes] == brushes
    bare = [replace(each, brush=None) for each in drawing.strokes]
    assert ink_content(drawing.strokes) == ink_content(bare)

    (tmp_path / "out.inkml").write_bytes(inkml.serialise(drawing))
    for stroke, wanted in zip(read_ink(tmp_path / "out.inkml").strokes, brushes, strict=True):
        assert (stroke.brush is None) == (wanted is None)
        if wanted:
            assert astuple(stroke.brush)[:3] == pytest.approx(astuple(wanted)[:3], abs=0.01)


@pytest.mark.parametrize("width", [0, -1, float("nan"), float("inf"), 1e30])
@pytest.mark.parametrize("colour", ["", "url(#a)", "#12", "rgb(1,2)", "currentColor"])
def test_what_makes_no_sense_is_left_out(width, colour):
    assert brush(width, colour, float("nan")) is None


def test_a_colour_may_have_its_own_opacity():
    assert brush(None, "RGBA(300, 0, 0, 0.5)", 0.5) == Brush(None, "#ff0000", 0.25)
