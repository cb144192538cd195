import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from inkapp import InkappError, read_ink
from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.files import find_ink_files, parse_ink_labels
from inkapp.formats.review import awaits_review, scored
from inkapp.formats.table import format_named
from inkapp.formats.writer import Place
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Link, LinkKind, Role
from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol
from inkapp.project.objects import InkObject, Origin, Traits
from inkapp.project.pieces import is_fully_labelled

NAMES = st.sampled_from(["arrow", "<b>&amp;</b>", "a \"b\" 'c'", "=1+1", "../é/漢", "]]>"])
TEXTS = NAMES | st.text("a \t\r\n\x85\u2028\\[", min_size=1, max_size=4)
PLACE = Place(PurePosixPath("a/b"), "")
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


@st.composite
def labelled(draw):
    drawing = draw(drawings())
    indices = range(len(drawing.symbols))
    attributes = st.dictionaries(st.just("text") | TEXTS, TEXTS, max_size=2)
    kinds, others = st.sampled_from(LinkKind), st.sampled_from([None, *indices])
    links = tuple(Link(n, draw(kinds), draw(others)) for n in indices if draw(st.booleans()))
    arc = Curve(CurveKind.ARC, draw(arrays(float, (3, 2), elements=NUMBERS)))
    objects = []
    for symbol in drawing.symbols:
        each = InkObject(
            symbol.class_name,
            symbol.pieces,
            origin=draw(st.sampled_from(Origin)),
            traits=Traits(attributes=tuple(sorted(draw(attributes).items()))),
            curves=(arc,) * draw(st.booleans()),
        )
        objects.append(scored(each, draw(st.sampled_from([None, None, 0.0, 0.25, 1.0]))))
    roles, tags = {"arrow": draw(st.sampled_from(Role))}, tuple(draw(st.lists(TEXTS, max_size=2)))
    review = draw(st.booleans()), draw(st.booleans())
    return InkLabels(drawing.strokes, tuple(objects), drawing.writer, links, roles, tags, *review)


def exported(format_name, labels):
    writer = format_named(format_name).writer
    encoded = writer.write(labels, PLACE, ())
    (data,) = (encoded.lines or encoded.files).values()
    return data, encoded.losses


def parse(data):
    return parse_ink_labels(data, Path("a.inkml")).drawing


def assert_round_trip(drawing):
    assert_same(parse(inkml.serialise(drawing)), drawing)


def assert_same(copy, drawing):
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


@pytest.mark.parametrize("format_name", ["inkml", "jsonl"])
@given(labels=labelled())
def test_an_export_keeps_everything_or_says_what_it_lost(format_name, labels):
    data, losses = exported(format_name, labels)
    copy = parse_ink_labels(data, Path("a"))
    ours, theirs = copy.diagram, labels.diagram
    assert_same(copy.drawing, labels.drawing)
    for own, original in zip(copy.objects, labels.objects, strict=True):
        assert replace(own, id=original.id, curves=(), source={}) == replace(original, curves=())
    assert (copy.tags, copy.accepted) == (labels.tags, not awaits_review(labels))
    is_loose = copy.accepted and bool(copy.objects) and not is_fully_labelled(copy.drawing)
    assert copy.partial == (labels.partial or is_loose)
    assert (ours.links, ours.transcriptions) == (theirs.links, theirs.transcriptions)
    for index, (curve,) in ours.curves.items():
        assert curve.kind is CurveKind.ARC
        assert_array_equal(curve.points, theirs.curves[index][0].points)
    roles = sum(ours.role_of(n) is not theirs.role_of(n) for n in range(len(labels.objects)))
    assert len(losses) == len(theirs.curves) - len(ours.curves) + roles
    assert format_name == "inkml" or (not losses and len(data.decode().splitlines()) == 1)


def test_json_lines_come_in_a_file_a_subset():
    stroke = Stroke(np.array([[1.0, 2.5]]), {"F": Channel(np.array([np.nan]))})
    labels = InkLabels.imported(Drawing((stroke,), (Symbol("=é", (Piece(0, 0, 1),)),)))
    writer = format_named("jsonl").writer
    places = [replace(PLACE, subset=subset) for subset in ("train", "val", "train", "")]
    files = defaultdict(bytes)
    for place in places:
        for name, line in writer.write(labels, place, ()).lines.items():
            files[name] += line
    counts = {name: data.count(b"\n") for name, data in files.items()}
    assert counts == {"train.jsonl": 2, "val.jsonl": 1, "data.jsonl": 1}
    record = json.loads(files["val.jsonl"])
    assert (record["name"], record["symbols"][0]["class"]) == ("a/b", "=é")
    assert record["symbols"][0]["ranges"] == [[0, 0, 1]]
    assert record["strokes"] == [
        {"points": [[1, 2.5]], "channels": {"F": {"values": [None], "properties": {}}}}
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"symbols": [{"class": "a", "ranges": [[0, 0, 2]]}]}, "outside the ink"),
        ({"symbols": [{"class": "a", "ranges": [[-1, 0, 1]]}]}, "outside the ink"),
        ({"links": [{"symbol": 0, "kind": "source", "other": None}]}, "not there"),
        ({"strokes": [{"points": [[0, 0]], "channels": {"T": {"values": []}}}]}, "lacks a value"),
        ({"version": 2}, "version"),
    ],
)
def test_a_line_that_contradicts_itself_is_refused(change, cause):
    record = {"format": "inkapp-ink", "strokes": [{"points": [[0, 0]]}]} | change
    with pytest.raises(InkappError, match=cause):
        parse_ink_labels(json.dumps(record).encode(), Path("a"))


def test_booleans_and_extreme_numbers_are_written_as_inkml_has_them():
    button = Channel(np.array([1, 0, np.nan]), {"type": "boolean"})
    drawing = Drawing((Stroke(np.array([[10, 1e-7], [-0.5, 1e15], [0, 100]]), {"B": button}),))
    assert b">10 1e-7 T, -0.5 1000000000000000 F, 0 100 ?<" in inkml.serialise(drawing)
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
    recorded = parse(
        b'<ink><traceFormat><channel name="X" units="mm"/><channel name="Y" units="cm"/>'
        b"</traceFormat><trace>1 1</trace></ink>"
    )
    mixed = replace(recorded, strokes=(*recorded.strokes, Stroke(np.array([[1.0, 10.0]]))))
    for stroke in parse(inkml.serialise(mixed)).strokes:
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
