"""The built-in model's twin, which reads traced pages."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import inkapp
from inkapp.ink.corrections import Apart, HasClass
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.recognise.recognition import DOUBTFUL
from inkapp.ink.rendering import render
from inkapp.ink.strokes import INKINESS, PAPER, Channel, Stroke, overlaps
from inkapp.ink.tracing import trace_mask
from inkapp.ink.tracing.labels import labelled_like
from inkapp.ink.train import training
from inkapp.models.symbols import rename

STORED = Path(__file__).parents[2] / "fixtures" / "tracings-3" / "flowcharts.model"
DRAWN = inkapp.read_ink(files("inkapp.datasets") / "sample" / "1-make-tea.inkml")


def found_in(strokes, *corrections):
    return Recogniser(InkModel.built_in()).predict(strokes, corrections).symbols


@pytest.fixture(scope="module")
def traced():
    picture = render(replace(DRAWN, symbols=found_in(DRAWN.strokes)), 1100, 2)
    return labelled_like(trace_mask(picture.ink), picture.drawing)


@pytest.mark.parametrize("stored", [False, True])
def test_a_tracing_has_the_symbols_of_its_drawing(traced, stored):
    model = InkModel.from_bytes(STORED.read_bytes()) if stored else InkModel.built_in()
    true = {(each.class_name, each.pieces) for each in traced.symbols}
    found = {
        (each.class_name, each.pieces) for each in Recogniser(model).predict(traced.strokes).symbols
    }
    assert len(true & found) >= 0.8 * len(true)
    assert len(found) <= len(true) + 1


def test_the_order_of_traced_strokes_plays_no_part(traced):
    def groups(strokes):
        return {frozenset(strokes[p.stroke] for p in each.pieces) for each in found_in(strokes)}

    forwards = groups(traced.strokes)
    assert len(forwards & groups(traced.strokes[::-1])) >= len(forwards) - 2


def test_a_scrap_that_the_user_set_apart_is_not_gathered_up(traced):
    text = max(traced.symbols, key=lambda each: len(each.pieces))
    scrap, rest = text.pieces[:1], text.pieces[1:]

    def holder(correction):
        return next(s for s in found_in(traced.strokes, correction) if overlaps(s.pieces, scrap))

    assert not overlaps(holder(Apart((scrap, rest))).pieces, rest)
    assert holder(HasClass(scrap, "arrow")).class_name == "arrow"


def test_faint_ink_is_doubtful(traced):
    faint = [
        replace(each, channels={INKINESS: Channel(np.full(len(each.points), 0.6))})
        for each in traced.strokes
    ]
    assert max(s.confidence for s in found_in(faint)) < 0.65
    assert max(s.confidence for s in found_in(traced.strokes)) > 0.9


@pytest.mark.parametrize(("inkiness", "is_doubtful"), [(1, True), (0.9, False)])
def test_many_lines_of_sure_ink_are_doubtful_as_paper(traced, inkiness, is_doubtful):
    strokes = [
        replace(each, channels={INKINESS: Channel(np.full(len(each.points), inkiness, float))})
        for each in traced.strokes
    ]
    found = Recogniser(rename(InkModel.built_in(), {"text": PAPER})).predict(strokes).symbols
    paper = [each for each in found if each.class_name == PAPER and len(each.pieces) >= 5]
    assert (max(each.confidence for each in paper) < DOUBTFUL) is is_doubtful


@pytest.mark.parametrize("points", [[[3, 3]], [[0, 0], [9, 0]], [[0, 0], [0, 0]]])
@pytest.mark.parametrize("count", [1, 3])
def test_the_least_tracing_is_covered(points, count):
    stroke = Stroke(np.array(points, float), {INKINESS: Channel(np.ones(len(points)))})
    assert sum(len(each.pieces) for each in found_in([stroke] * count)) == count


def test_a_tracing_teaches_the_twin_alone_and_both_are_stored(traced, monkeypatch):
    monkeypatch.setattr(training, "QUICK_EFFORT", 2000)
    before = InkModel.built_in()
    after = InkModel.from_bytes(training.update(before, [traced]).to_bytes())
    assert replace(after, twin=None).digest() == replace(before, twin=None).digest()
    assert after.twin.experience == before.twin.experience + 1
    assert after.twin.digest() != before.twin.digest()
