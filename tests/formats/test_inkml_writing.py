from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from inkapp import InkappError, read_ink
from inkapp.formats import inkml
from inkapp.formats.ink_files import find_ink_files
from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol

NAMES = st.sampled_from(["arrow", "<b>&amp;</b>", "a \"b\" 'c'", "=1+1", "../é/漢", "]]>"])
NUMBERS = st.floats(-1e12, 1e12)


@st.composite
def strokes(draw):
    count = draw(st.integers(1, 5))
    channels = {}
    for name in draw(st.sets(st.sampled_from("TF"))):
        values = draw(arrays(float, count, elements=NUMBERS | st.just(np.nan)))
        values[0] = 1
        channels[name] = Channel(values, {"type": "decimal", "units": "dev"})
    return Stroke(draw(arrays(float, (count, 2), elements=NUMBERS)), channels)


@st.composite
def drawings(draw):
    ink = draw(st.lists(strokes(), max_size=4))
    symbols = []
    for index, stroke in enumerate(ink):
        start = draw(st.integers(0, len(stroke.points) - 1))
        stop = draw(st.integers(start + 1, len(stroke.points)))
        symbols.append(Symbol(draw(NAMES), (Piece(index, start, stop),)))
    return Drawing(tuple(ink), tuple(symbols), draw(st.none() | NAMES))


def assert_round_trip(drawing):
    copy = inkml.parse(inkml.serialise(drawing))
    assert (copy.symbols, copy.writer) == (drawing.symbols, drawing.writer)
    for ours, theirs in zip(copy.strokes, drawing.strokes, strict=True):
        assert np.array_equal(ours.points, theirs.points)
        assert ours.channels.keys() == theirs.channels.keys()
        for name, channel in theirs.channels.items():
            assert np.array_equal(ours.channels[name].values, channel.values, equal_nan=True)
            assert ours.channels[name].properties == channel.properties


@given(drawings())
def test_a_round_trip_changes_nothing(drawing):
    assert_round_trip(drawing)


def test_another_reader_sees_plain_values_and_inclusive_ranges():
    stroke = Stroke(np.array([[1.0, 2.5], [30, 40], [5, 6]]))
    symbols = (Symbol("a", (Piece(0, 1, 3),)), Symbol("b", (Piece(1, 0, 3),)))
    root = ElementTree.fromstring(inkml.serialise(Drawing((stroke, stroke), symbols)))
    assert root.find("{http://www.w3.org/2003/InkML}trace").text == "1 2.5, 30 40, 5 6"
    assert [view.attrib for view in root.iterfind("{*}traceGroup/{*}traceView")] == [
        {"traceDataRef": "#t0", "from": "2", "to": "3"},
        {"traceDataRef": "#t1"},
    ]


def test_new_ink_keeps_its_place_beside_ink_recorded_in_other_units():
    recorded = inkml.parse(
        b'<ink><traceFormat><channel name="X" units="mm"/><channel name="Y" units="cm"/>'
        b"</traceFormat><trace>1 1</trace></ink>"
    )
    mixed = replace(recorded, strokes=(*recorded.strokes, Stroke(np.array([[1.0, 10.0]]))))
    for stroke in inkml.parse(inkml.serialise(mixed)).strokes:
        assert_array_equal(stroke.points, [[1, 10]])


def test_text_that_xml_cannot_hold_is_refused():
    with pytest.raises(InkappError, match="control characters"):
        inkml.serialise(Drawing((), writer="a\x00b"))


@pytest.mark.parametrize(
    ("folder", "files", "traces", "symbols"),
    [
        ("flowcharts", 248, 23355, 5540),
        ("circuits", 144, 7045, 3345),
        ("homework", 90, 4710, 2345),
        ("maths", 300, 4348, 3083),
    ],
)
def test_public_sets_are_read_whole_and_written_back(shared, folder, files, traces, symbols):
    found = [read_ink(path) for path in find_ink_files(shared / folder)]
    assert len(found) == files
    assert sum(len(drawing.strokes) for drawing in found) == traces
    assert sum(len(drawing.symbols) for drawing in found) == symbols
    for drawing in found[::10]:
        assert_round_trip(drawing)


def test_office_files_are_read_and_written_back(shared):
    found = {path.stem: read_ink(path) for path in find_ink_files(shared / "ink-files/office")}
    assert {name: len(drawing.strokes) for name, drawing in found.items()} == {
        "correct": 1,
        "highlighter_onenote": 1,
        "ink1": 13,
        "ink2": 7,
        "onenote_web": 6,
        "word_output": 1,
    }
    assert found["word_output"].strokes[0].points[:3].tolist() == [
        [2561, 1],
        [2532, 36],
        [2505, 73],
    ]
    for drawing in found.values():
        assert_round_trip(drawing)
