from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_ink import named, toy_drawing, whole

from inkapp.ink.corrections import Apart, HasClass, Together
from inkapp.ink.recognise import recogniser, tiling
from inkapp.ink.recognise.constraints import UserInput, renumbered
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import MOST_AT_ONCE, Recogniser
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol, merge_pieces
from inkapp.progress import Cancelled


def in_a_row(count):
    """Toy drawings that touch, so that seams run through them."""
    strokes, symbols, left = [], [], 0.0
    while len(strokes) < count:
        drawing = toy_drawing(len(strokes))
        points = np.vstack([stroke.points for stroke in drawing.strokes])
        numbers = {index: len(strokes) + index for index in range(len(drawing.strokes))}
        symbols += [renumbered(symbol, numbers) for symbol in drawing.symbols]
        strokes += [Stroke(s.points - points.min(axis=0) + (left, 0)) for s in drawing.strokes]
        left += np.ptp(points[:, 0]) * 1.05
    return Drawing(tuple(strokes), tuple(symbols))


PAGE = in_a_row(2 * MOST_AT_ONCE)


def assert_sound(found, strokes, confirmed=()):
    ink = whole(strokes, *range(len(strokes)))
    in_symbols = [piece for symbol in (*found.symbols, *confirmed) for piece in symbol.pieces]
    for pieces in in_symbols, list(found.nodes), list(found.fragments):
        assert merge_pieces(pieces) == ink
        assert sum(p.stop - p.start for p in pieces) == sum(p.stop for p in ink)
    assert list(found.fragments) == sorted(found.fragments)
    assert found.edges.shape == (len(found.joined), 2)
    assert found.edges.max() < len(found.nodes)


def holders(found, pieces):
    return [s for piece in pieces for s in found.symbols if any(map(piece.overlap, s.pieces))]


def test_regions_find_the_symbols_that_the_whole_page_gives(toy_model, monkeypatch):
    found = Recogniser(toy_model).predict(PAGE.strokes)
    assert_sound(found, PAGE.strokes)
    monkeypatch.setattr(recogniser, "MOST_AT_ONCE", 10**6)
    at_once = named(Recogniser(toy_model).predict(PAGE.strokes).symbols)
    assert len(named(found.symbols) & at_once) >= 0.98 * len(at_once)


def test_an_edit_leaves_distant_symbols_the_same_objects(toy_model):
    recognise, strokes = Recogniser(toy_model).predict, PAGE.strokes
    before, last = recognise(strokes).symbols, PAGE.symbols[-1]
    edits = [
        ((*strokes, Stroke(strokes[-1].points + 1)),),
        (strokes[:-1],),
        (strokes, [HasClass(last.pieces, "new")]),
        (strokes, (), [last]),
    ]
    for edit in edits:
        steps = []
        after = recognise(*edit, progress=lambda *step, steps=steps: steps.append(step)).symbols
        assert len(steps) == 1
        assert all(a is b for a, b in zip(before[: len(before) // 2], after, strict=False))


def test_a_correction_that_is_taken_back_leaves_no_trace(toy_model):
    recognise = Recogniser(toy_model).predict
    before = named(recognise(PAGE.strokes).symbols)
    far = Together(whole(PAGE.strokes, 0, len(PAGE.strokes) - 1))
    assert len(set(holders(recognise(PAGE.strokes, [far]), far.pieces))) == 1
    assert named(recognise(PAGE.strokes).symbols) == before


def test_corrections_in_another_order_are_solved_again(toy_model):
    a, b = whole(PAGE.strokes, 3, 700)
    together, apart = Together((a, b)), Apart(((a,), (b,)))
    recognise = Recogniser(toy_model).predict
    assert len(set(holders(recognise(PAGE.strokes, [apart, together]), (a, b)))) == 1
    assert len(set(holders(recognise(PAGE.strokes, [together, apart]), (a, b)))) == 2


def test_a_cancelled_edit_is_solved_the_next_time(toy_model):
    def cancel(share, doing):
        if share > 0:
            raise Cancelled

    recognise = Recogniser(toy_model).predict
    before = recognise(PAGE.strokes).symbols
    said = [HasClass(whole(PAGE.strokes, *range(len(PAGE.strokes))), "new")]
    with pytest.raises(Cancelled):
        recognise(PAGE.strokes, said, progress=cancel)
    assert recognise(PAGE.strokes).symbols == before
    assert {symbol.class_name for symbol in recognise(PAGE.strokes, said).symbols} == {"new"}


@settings(max_examples=3, deadline=None)
@given(st.integers(0, 2**32))
def test_all_that_was_said_holds_through_any_edits(toy_model, seed):
    """Each stroke has a secret part, from which the corrections are drawn, so they all agree."""
    random, recognise = np.random.default_rng(seed), Recogniser(toy_model).predict
    strokes, said, part = PAGE.strokes[: MOST_AT_ONCE + 100], UserInput(), {}
    for _ in range(5):
        kept = np.delete(np.arange(len(strokes)), random.integers(len(strokes), size=2)).tolist()
        said = said.about({old: new for new, old in enumerate(kept)})
        strokes = (*(strokes[old] for old in kept), Stroke(strokes[kept[-9]].points + 1))
        corrections, confirmed = list(said.corrections), [s for s in said.confirmed if s.pieces]
        for start in random.integers(len(strokes), size=15).tolist():
            other = (start + random.choice([1, 2, 250])) % len(strokes)
            a, b = whole(strokes, start, int(other))
            own, others = (part.setdefault(strokes[p.stroke], random.integers(3)) for p in (a, b))
            if own < 0 or others < 0:
                continue
            corrections.append(Together((a, b)) if own == others else Apart(((a,), (b,))))
            corrections += [HasClass((a,), f"class {own}")] * int(random.random() < 0.3)
        free = next(i for i in random.permutation(len(strokes)).tolist() if strokes[i] not in part)
        part[strokes[free]] = -1
        said = UserInput(tuple(corrections), (*confirmed, Symbol("ring", (Piece(free, 0, 2),))))

        found = recognise(strokes, said.corrections, said.confirmed)
        assert_sound(found, strokes, said.confirmed)
        for correction in said.corrections:
            symbols = set(holders(found, correction.pieces))
            if isinstance(correction, HasClass):
                assert {symbol.class_name for symbol in symbols} <= {correction.class_name}
            elif len(correction.pieces) == 2 and isinstance(correction, Together):
                assert len(symbols) == 1
            elif len(correction.pieces) == 2:
                first, second = (holders(found, side) for side in correction.sides)
                assert not set(first) & set(second)


@pytest.mark.parametrize("points", [[(1, 1)], [(0, 0), (5, 0)]])
def test_one_stroke_many_times_over_is_all_labelled(points):
    strokes = [Stroke(np.array(points, float))] * (MOST_AT_ONCE + 1)
    recognise = Recogniser(InkModel.built_in()).predict
    assert_sound(recognise(strokes), strokes)
    assert_sound(recognise(strokes * 2), strokes * 2)


def test_regions_part_drawings_at_blank_bands():
    corners = np.random.default_rng(0).uniform(0, 9, (300, 2))
    corners[:, 0] += 20 * (np.arange(300) // 100)
    boxes = np.hstack([corners, corners + 1])
    found = [r // 100 for r in tiling.tiles(boxes, np.ones(len(boxes), bool))]
    assert sorted(Counter(each.tolist()).most_common() for each in found) == [
        [(drawing, 100)] for drawing in range(3)
    ]
