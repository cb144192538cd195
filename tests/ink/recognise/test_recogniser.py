from dataclasses import replace
from importlib.resources import files
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_ink import line, named, toy_drawing, whole

import inkapp
from inkapp import read_ink
from inkapp.ink.corrections import Apart, HasClass, Together
from inkapp.ink.graph.fragments import find_fragments
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Channel, Piece, Stroke, Symbol, merge_pieces
from inkapp.models.measures import pooled
from inkapp.models.symbols import measure

PAGE = toy_drawing(99)
INK = whole(PAGE.strokes, *range(len(PAGE.strokes)))


def holder(symbols, piece):
    (found,) = [s for s in symbols if any(piece.overlap(own) for own in s.pieces)]
    return found


def covered(symbols):
    pieces = [piece for symbol in symbols for piece in symbol.pieces]
    assert not any(a.overlap(b) for a, b in combinations(pieces, 2))
    return merge_pieces(pieces)


def test_a_box_has_a_fragment_for_each_side():
    box = Stroke(line([(0, 0), (10, 0), (10, 10), (0, 10), (0, 0)], steps=10))
    assert [fragment.start for fragment in find_fragments([box])] == [0, 10, 20, 30]


def test_an_empty_page_has_no_symbols(toy_model):
    assert Recogniser(toy_model).predict([]).symbols == ()


@pytest.mark.parametrize(
    "points",
    [
        [[(1, 1)]],
        [[(1, 1), (1, 1)], [(1, 1)]],
        [[(0, 0)], [(5, 5)], [(9, 0)]],
        [[(0, 0), (5, 0)]] * 40,
        [[(0, 0), (1e-9, 0)], [(1e9, 0), (1e9, 1e9)], [(0, 1), (0, 1 + 1e-9)]],
    ],
)
def test_degenerate_ink_is_all_labelled(points):
    strokes = [Stroke(np.array(each, float)) for each in points]
    symbols = Recogniser(InkModel.built_in()).predict(strokes).symbols
    assert covered(symbols) == whole(strokes, *range(len(strokes)))
    assert all(0 <= symbol.confidence <= 1 for symbol in symbols)


def test_a_class_given_to_some_ink_spreads_to_its_symbol_and_to_the_like(toy_model):
    cross = next(symbol for symbol in PAGE.symbols if symbol.class_name == "cross")
    said = [HasClass(cross.pieces[:1], "never seen")]
    symbols = Recogniser(toy_model).predict(PAGE.strokes, said).symbols
    expected = [
        replace(each, class_name="never seen") if each.class_name == "cross" else each
        for each in PAGE.symbols
    ]
    assert named(symbols) == named(expected)


def test_confirmed_symbols_are_left_out_and_joined_by_nothing(toy_model):
    cross = next(symbol for symbol in PAGE.symbols if symbol.class_name == "cross")
    confirmed = Symbol("cross", cross.pieces[:1])
    symbols = Recogniser(toy_model).predict(PAGE.strokes, confirmed=[confirmed]).symbols
    assert covered([*symbols, confirmed]) == INK


def test_a_stroke_can_be_cut_anywhere(toy_model):
    head, tail = Piece(0, 0, 3), INK[0]._replace(start=3)
    symbols = Recogniser(toy_model).predict(PAGE.strokes, [Apart(((head,), (tail,)))]).symbols
    assert holder(symbols, head) != holder(symbols, tail)
    assert covered(symbols) == INK


def test_the_later_of_two_contradicting_corrections_wins(toy_model):
    a, b = INK[0], INK[-1]
    together, apart = Together((a, b)), Apart(((a,), (b,)))
    recognise = Recogniser(toy_model).predict
    joined = recognise(PAGE.strokes, [apart, together]).symbols
    parted = recognise(PAGE.strokes, [together, apart]).symbols
    assert holder(joined, a) == holder(joined, b)
    assert holder(parted, a) != holder(parted, b)


@settings(max_examples=60)
@given(st.data())
def test_corrections_that_agree_all_hold(toy_model, data):
    """They are drawn from one arbitrary partition, which proves that they can all be kept."""
    part = {piece: data.draw(st.integers(0, 7)) for piece in INK}
    names = ["ring", "cross", "new"]
    said = []
    for a, b in data.draw(st.lists(st.tuples(*[st.sampled_from(INK)] * 2), max_size=60)):
        if a == b:
            said.append(HasClass((a,), names[part[a] % 3]))
        else:
            said.append(Together((a, b)) if part[a] == part[b] else Apart(((a,), (b,))))
    symbols = Recogniser(toy_model).predict(PAGE.strokes, said).symbols
    assert covered(symbols) == INK
    for correction in said:
        holders = {holder(symbols, piece) for piece in correction.pieces}
        assert len(holders) == (2 if isinstance(correction, Apart) else 1)
        if isinstance(correction, HasClass):
            assert holders.pop().class_name == correction.class_name


def test_too_many_constraints_still_hold_and_are_marked_inexact(toy_model):
    apart = Apart(tuple((piece,) for piece in INK))
    result = Recogniser(toy_model).predict(PAGE.strokes, [apart])
    assert len(result.symbols) == len(INK)
    said = [apart, HasClass(INK, "ring")]
    result = Recogniser(toy_model).predict(PAGE.strokes, said)
    assert (len(result.symbols), result.exact) == (len(INK), False)


@pytest.fixture(scope="module")
def flowcharts(shared):
    return [inkapp.read_ink(path) for path in sorted((shared / "flowcharts/val").iterdir())[::6]]


def by_stroke(strokes):
    symbols = Recogniser(InkModel.built_in()).predict(strokes).symbols
    return {(s.class_name, tuple(piece.stroke for piece in s.pieces)) for s in symbols}


def test_the_built_in_model_reads_real_flowcharts(flowcharts):
    recognise = Recogniser(InkModel.built_in()).predict
    total = pooled(measure(d.symbols, recognise(d.strokes).symbols) for d in flowcharts)
    assert total["symbols"].share > 0.95


@pytest.mark.parametrize(
    "change",
    [
        lambda points: Stroke(points * 0.0254 + (-900, 4000)),
        lambda points: Stroke(line(points, steps=3)),
        lambda points: Stroke(points, {"T": Channel(np.arange(len(points), dtype=float))}),
    ],
    ids=["units and position", "sampling rate", "time"],
)
def test_the_device_makes_no_difference(flowcharts, change):
    for drawing in flowcharts:
        assert by_stroke([change(s.points) for s in drawing.strokes]) == by_stroke(drawing.strokes)


def test_with_no_model_naming_one_symbol_names_those_that_look_like_it():
    strokes = read_ink(files("inkapp.datasets") / "sample/1-make-tea.inkml").strokes
    true = Recogniser(InkModel.built_in()).predict(strokes).symbols
    firsts = list({each.class_name: each for each in true}.values())
    found = Recogniser(InkModel.prior()).predict(strokes, (), firsts).symbols
    spread = named(each for each in found if each.is_lookalike)
    assert len(spread & named(true)) >= max(0.8 * (len(true) - len(firsts)), 0.9 * len(spread))


@pytest.mark.parametrize("model", [InkModel.prior, InkModel.built_in])
def test_the_class_of_a_loop_does_not_spread_to_the_rings_around_it(model):
    def arc(x, y, radius, start, stop):
        angles = np.linspace(start, stop, 50)
        return Stroke(np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]))

    states = [arc(x, 200, 40, -1.5, 4.9) for x in (100, 300, 500)]
    strokes = [
        *states,
        arc(300, 135, 30, 2.1, 7.3),
        Stroke(line([(318, 146), (315, 161), (330, 160)])),
    ]
    loop = Symbol("loop", whole(strokes, 3, 4))
    found = Recogniser(model()).predict(strokes, (), [loop]).symbols
    assert "loop" not in {each.class_name for each in found}


def test_with_no_model_the_class_of_one_stroke_does_not_spread_to_words():
    strokes = read_ink(files("inkapp.datasets") / "sample/1-make-tea.inkml").strokes
    true = Recogniser(InkModel.built_in()).predict(strokes).symbols
    words = [each for each in true if each.class_name == "text" and len(each.pieces) > 2]
    assert words
    for word in words:
        part = Symbol("part", word.pieces[-1:])
        found = Recogniser(InkModel.prior()).predict(strokes, (), [part]).symbols
        assert not {s.pieces for s in found if s.is_lookalike} & {s.pieces for s in words}
