import io
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from toy_ink import SHAPES, line, named, toy_drawing

from inkapp import InkappError
from inkapp.ink.examples import PartitionExamples
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.ink.training import grow_trees, train
from inkapp.learning.likelihood import negative_log_posterior
from inkapp.progress import Cancelled, silent
from inkapp.tasks.measures import measure


def recognised(model, drawing):
    return Recogniser(model).recognise(drawing.strokes).symbols


def test_classes_come_from_the_data(toy_model):
    page = toy_drawing(50)
    assert set(toy_model.classes) == set(SHAPES)
    assert named(recognised(toy_model, page)) == named(page.symbols)


def test_one_partly_labelled_drawing_is_enough():
    page = toy_drawing(1, count=12)
    model = train([replace(page, symbols=page.symbols[:9])])
    assert named(recognised(model, page)) == named(page.symbols)


def test_one_dot_is_enough():
    page = Drawing((Stroke(np.zeros((1, 2))),), (Symbol("dot", (Piece(0, 0, 1),)),))
    assert named(recognised(train([page]), page)) == named(page.symbols)


def test_unlabelled_drawings_are_refused():
    with pytest.raises(InkappError, match="no labelled ink"):
        train([replace(toy_drawing(0), symbols=())])


def test_training_can_be_cancelled():
    def cancel(share, doing):
        if share > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        train([toy_drawing(0)], cancel)


def boxes_on_wires(seed):
    """Each stroke draws a box, then goes on as a wire."""
    random = np.random.default_rng(seed)
    outline = np.array([(2, 0), (0, 0), (0, 2), (2, 2), (2, 0), (6, -2)])
    strokes = [
        Stroke(line(outline + random.normal(0, 0.05, (6, 2)) + (0, 5 * row), steps=10))
        for row in range(5)
    ]
    symbols = [Symbol("box", (Piece(row, 0, 40),)) for row in range(5)]
    symbols += [Symbol("wire", (Piece(row, 40, 51),)) for row in range(5)]
    return Drawing(tuple(strokes), tuple(symbols))


def test_a_stroke_that_serves_two_symbols_is_cut():
    model, page = train([boxes_on_wires(seed) for seed in range(8)]), boxes_on_wires(9)
    model = InkModel.from_bytes(model.to_bytes())
    assert measure(page.symbols, recognised(model, page)).symbols.share == 1


def test_the_gradient_of_the_likelihood_matches_finite_differences():
    page = toy_drawing(0)
    trees, pages = grow_trees([replace(page, symbols=page.symbols[1:]), toy_drawing(1)], silent)
    examples, mean = PartitionExamples(pages, trees.weights), trees.weights.vector
    at = np.random.default_rng(0).normal(0, 0.1, len(mean))
    _, gradient = negative_log_posterior(at, examples, mean, 2.0)
    numerical = approx_fprime(at, lambda w: negative_log_posterior(w, examples, mean, 2.0)[0], 1e-7)
    np.testing.assert_allclose(gradient, numerical, rtol=1e-3, atol=1e-2)


def test_a_saved_model_gives_the_same_answers(toy_model):
    page = toy_drawing(7)
    assert recognised(InkModel.from_bytes(toy_model.to_bytes()), page) == recognised(
        toy_model, page
    )


def rewritten(model, change):
    arrays = dict(np.load(io.BytesIO(model.to_bytes())))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def test_a_newer_format_is_refused(toy_model):
    with pytest.raises(InkappError, match="newer inkapp"):
        InkModel.from_bytes(rewritten(toy_model, lambda header, _: header.update(format=99)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: b"",
        lambda model: model.to_bytes()[:-40],
        lambda model: rewritten(model, lambda _, arrays: arrays.pop("joins1/value")),
        lambda model: rewritten(model, lambda _, arrays: arrays["joins0/children"].fill(10**6)),
        lambda model: rewritten(model, lambda header, _: header["classes"].pop()),
    ],
)
def test_a_damaged_model_is_refused(toy_model, damage):
    with pytest.raises(InkappError, match="damaged"):
        InkModel.from_bytes(damage(toy_model))
