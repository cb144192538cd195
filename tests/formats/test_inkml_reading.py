from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from inkapp import InkappError, read_ink
from inkapp.formats.ink.files import parse_drawing
from inkapp.formats.inkml import values
from inkapp.formats.inkml.channels import DEFAULT_FORMAT
from inkapp.ink.strokes import Piece, Symbol

TRACES = '<trace id="0">0 0, 1 1, 2 2, 3 3</trace><trace xml:id="t1">5 5</trace>'


def document(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'


def parse_file(data):
    return parse_drawing(data, Path("a.inkml"))


def parse(body):
    return parse_file(document(body).encode())


def channels(names):
    return "".join(f'<channel name="{name}"/>' for name in names)


def group(name, body):
    return f'<traceGroup><annotation type="truth">{name}</annotation>{body}</traceGroup>'


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("1 2", [[1, 2]]),
        ("\n 1.5\t-2 ,\n1.5 -2,\n", [[1.5, -2], [1.5, -2]]),
        ("1e2 +.5E-1", [[100, 0.05]]),
        ("-13-38,1-2", [[-13, -38], [1, -2]]),
        ("#1F -#a", [[31, -10]]),
        ("10 20,'23'43,1 1", [[10, 20], [33, 63], [34, 64]]),
        ("0 0,'2'3,\"1\"-1,0 0", [[0, 0], [2, 3], [5, 5], [8, 7]]),
        ("0 0,'2 7,2 8,!1 9", [[0, 0], [2, 7], [4, 8], [1, 9]]),
        ("4 5,* 6", [[4, 5], [4, 6]]),
        ("0 0,'2'1,*\"1,**", [[0, 0], [2, 1], [4, 3], [6, 6]]),
    ],
)
def test_values(text, points):
    assert parse(f"<trace>{text}</trace>").strokes[0].points.tolist() == points


@given(st.text("0123456789 ,.-+eE'\"!*?#TFx", max_size=30))
def test_any_trace_gives_finite_points_or_a_clear_error(text):
    try:
        strokes = parse(f"<trace>{text}</trace>").strokes
    except InkappError as error:
        problem = str(error)
    else:
        problem = None
        assert all(np.isfinite(stroke.points).all() for stroke in strokes)
    assert problem is None or problem.startswith("Cannot read a.inkml: trace 1 has")


WORDS = st.sampled_from(
    ["1", "-2", " 3", " -4.5", " .5", " 6.", "\n7", "", " ", "-", ".", "9" * 308]
)
POINTS = st.lists(WORDS, min_size=1, max_size=3)


@given(st.lists(POINTS | st.just(["1", "-2"]), min_size=1, max_size=5), st.booleans())
def test_the_quick_decoders_agree_with_the_general_one(points, as_office):
    marks = dict(enumerate("'\"", start=1)) if as_office else {}
    text = ",".join(
        "".join(marks.get(index, "") + word for word in point) for index, point in enumerate(points)
    )
    results = []
    for decode in values.decode, values._decode_any:
        try:
            results.append(repr(decode(text, DEFAULT_FORMAT[:2]).tolist()))
        except InkappError as error:
            results.append(str(error))
    assert results[0] == results[1]


def test_one_point_repeated_points_and_unlabelled_strokes_are_kept():
    drawing = parse("<trace>1 1</trace><trace>2 2, 2 2</trace>")
    assert [stroke.points.tolist() for stroke in drawing.strokes] == [[[1, 1]], [[2, 2], [2, 2]]]
    assert drawing.symbols == ()


def test_ids_need_not_be_valid_names():
    body = '<trace xml:id="p &gt; 0">1 1</trace>' + group("x", '<traceView traceDataRef="p > 0"/>')
    assert parse(body).symbols == (Symbol("x", (Piece(0, 0, 1),)),)


def test_values_follow_the_order_of_the_channels():
    body = f"<traceFormat>{channels('TYXF')}</traceFormat><trace>9 2 1 ?, 10 4 3 7</trace>"
    (stroke,) = parse(body).strokes
    assert stroke.points.tolist() == [[1, 2], [3, 4]]
    assert_array_equal(stroke.channels["T"].values, [9, 10])
    assert_array_equal(stroke.channels["F"].values, [np.nan, 7])


def test_a_declared_channel_may_be_absent_and_a_third_undeclared():
    absent = parse(f"<traceFormat>{channels('XYF')}</traceFormat><trace>1 2</trace>")
    assert not absent.strokes[0].channels
    assert parse("<trace>1 2 3</trace>").strokes[0].channels["UNDECLARED"].values.tolist() == [3]


def test_an_omitted_intermittent_value_repeats():
    button = '<intermittentChannels><channel name="B" type="boolean"/></intermittentChannels>'
    body = f"<traceFormat>{channels('XY')}{button}</traceFormat><trace>0 0,1 1 T,2 2,3 3 F</trace>"
    assert parse(body).strokes[0].channels["B"].values.tolist() == [0, 1, 1, 0]


def test_formats_come_through_contexts_groups_and_the_stream():
    drawing = parse(
        f"""<definitions>
          <traceFormat xml:id="plain">{channels("XY")}</traceFormat>
          <context xml:id="swapped"><traceFormat>{channels("YX")}</traceFormat></context>
          <context xml:id="heir" contextRef="#swapped"/>
          <context xml:id="loop" contextRef="#loop"/>
        </definitions>
        <trace contextRef="#heir">2 1</trace>
        <traceGroup contextRef="#swapped"><trace>2 1</trace></traceGroup>
        <trace contextRef="#loop">1 2</trace>
        <context contextRef="#swapped"/><trace>2 1</trace>
        <context traceFormatRef="#plain"/><trace>1 2</trace>"""
    )
    assert [stroke.points.tolist() for stroke in drawing.strokes] == [[[1, 2]]] * 5


def test_axes_are_brought_to_one_unit_with_y_downwards():
    (stroke,) = parse(
        """<context><inkSource>
          <traceFormat>
            <channel name="X" units="mm"/><channel name="Y" units="cm" orientation="-ve"/>
          </traceFormat>
          <channelProperties>
            <channelProperty channel="Y" name="resolution" value="40" units="1/cm"/>
          </channelProperties>
        </inkSource></context><trace>8 8</trace>"""
    ).strokes
    assert_allclose(stroke.points, [[8, -2]])
    assert stroke.channels["Y"].values.tolist() == [8]


def test_hover_empty_and_merely_defined_traces_are_not_ink():
    drawing = parse(
        '<definitions><trace id="a">1 1</trace><trace id="b">2 2</trace></definitions>'
        '<trace type="penUp" id="c">3 3</trace><trace/><trace>4 4</trace>'
        + group("x", '<traceView traceDataRef="b"/><traceView traceDataRef="c"/>')
    )
    assert [stroke.points[0, 0] for stroke in drawing.strokes] == [2, 4]
    assert drawing.symbols == (Symbol("x", (Piece(0, 0, 1),)),)


def test_symbols_are_the_innermost_labelled_groups():
    symbols = (
        group("box", '<traceView traceDataRef="0" to="2"/><traceView traceDataRef="gone"/>')
        + group("arrow", '<traceView traceDataRef="0" from="3"/><traceView traceDataRef="#t1"/>')
        + group("text", "<traceGroup><trace>7 7, 8 8</trace></traceGroup>")
        + group("dangling", '<traceView traceDataRef="gone"/>')
    )
    assert parse(TRACES + group("Segmentation", symbols)).symbols == (
        Symbol("box", (Piece(0, 0, 2),)),
        Symbol("arrow", (Piece(0, 2, 4), Piece(1, 0, 1))),
        Symbol("text", (Piece(2, 0, 2),)),
    )


def test_a_view_may_cite_a_group_even_one_that_cites_itself():
    view = '<traceView traceDataRef="#g"/>'
    drawing = parse(f'<traceGroup xml:id="g">{TRACES}{view}</traceGroup>' + group("x", view))
    assert drawing.symbols == (Symbol("x", (Piece(0, 0, 4), Piece(1, 0, 1))),)


@pytest.mark.parametrize("limits", ['from="0"', 'from="3" to="2"', 'to="x"'])
def test_a_bad_range_matters_only_if_labels_are_wanted(tmp_path, limits):
    body = TRACES + group("x", f'<traceView traceDataRef="0" {limits}/>')
    with pytest.raises(InkappError, match="traceView runs from"):
        parse(body)
    (tmp_path / "a.inkml").write_text(document(body))
    assert len(read_ink(tmp_path / "a.inkml", labels=False).strokes) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_encodings_and_line_ends(encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    text = declaration + document('<annotation type="writer">Zoë</annotation>\r\n' + TRACES)
    drawing = parse_file(text.encode(encoding))
    assert (drawing.writer, len(drawing.strokes)) == ("Zoë", 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("# notes", "XML or JSON from its first line"),
        ("<ink><trace>1 2", "not well-formed"),
        ('<?xml version="1.0" encoding="none"?><ink/>', "the encoding that it declares"),
        ("<html/>", "not InkML"),
        ('<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
        (document("<traceGroup>" * 2000 + "</traceGroup>" * 2000), "nest over"),
        (document("<trace>1 2, nan 4</trace>"), "'nan 4' for point 2"),
        (document("<trace/><trace>1 2</trace><trace>3</trace>"), "trace 3 .* X or Y is missing"),
        (document("<trace>1 2 3 4</trace>"), "more values than channels"),
        (document("<trace>1e999 2</trace>"), "too large"),
        (document(f"<traceFormat>{channels('XT')}</traceFormat>"), "lacks X or Y"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad.inkml").write_text(text)
    with pytest.raises(InkappError, match=rf"bad\.inkml: .*{cause}"):
        read_ink(tmp_path / "bad.inkml")
