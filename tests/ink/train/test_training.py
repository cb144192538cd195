import io
import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from toy_ink import SHAPES, line, named, toy_drawing

from inkapp import InkappError, read_ink
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.ink.train import training
from inkapp.ink.train.augmentation import retrace
from inkapp.ink.train.batches import batch_size, collage
from inkapp.ink.train.training import fit, update
from inkapp.learning.learners import LEARNERS
from inkapp.models.symbols import measure
from inkapp.progress import Cancelled

CHART = read_ink(files("inkapp.datasets") / "sample/1-make-tea.inkml")


def recognised(model, drawing):
    return Recogniser(model).predict(drawing.strokes).symbols


def test_classes_come_from_the_data(toy_model):
    page = toy_drawing(50)
    assert set(toy_model.classes) == set(SHAPES)
    assert named(recognised(toy_model, page)) == named(page.symbols)


def test_one_partly_labelled_drawing_is_enough():
    page = toy_drawing(1, count=12)
    model = fit([replace(page, symbols=page.symbols[:9])])
    assert named(recognised(model, page)) == named(page.symbols)


def test_one_dot_is_enough():
    page = Drawing((Stroke(np.zeros((1, 2))),), (Symbol("dot", (Piece(0, 0, 1),)),))
    assert named(recognised(fit([page]), page)) == named(page.symbols)


def test_a_collage_keeps_each_symbols_ink_and_evens_out_the_pages_units():
    small, plain = toy_drawing(0, 3), toy_drawing(1, 3)
    large = replace(plain, strokes=tuple(Stroke(1000 * each.points) for each in plain.strokes))
    page = collage([small, large], np.random.default_rng(0))
    for old, symbols in (small, page.symbols[:3]), (large, page.symbols[3:]):
        assert [s.class_name for s in symbols] == [s.class_name for s in old.symbols]
        before = np.vstack([p.points(old.strokes) for s in old.symbols for p in s.pieces])
        after = np.vstack([p.points(page.strokes) for s in symbols for p in s.pieces])
        assert np.allclose(_in_its_box(after), _in_its_box(before))
    assert all(0.5 < np.hypot(*np.ptp(each.points, axis=0)) < 2 for each in page.strokes)


def _in_its_box(points):
    return (points - points[0]) / np.ptp(points, axis=0)


def test_only_small_pages_share_a_step():
    small, large = toy_drawing(0, 3), toy_drawing(0, 30)
    assert [batch_size(each) for each in ([small], [small] * 50, [large] * 50)] == [1, 18, 1]


def test_unlabelled_drawings_are_refused():
    with pytest.raises(InkappError, match="no labelled ink"):
        fit([replace(toy_drawing(0), symbols=())])


def test_training_can_be_cancelled():
    def cancel(share, doing):
        if share > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit([toy_drawing(0)], cancel)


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
    model, page = fit([boxes_on_wires(seed) for seed in range(5)]), boxes_on_wires(9)
    model = InkModel.from_bytes(model.to_bytes())
    assert measure(page.symbols, recognised(model, page))["symbols"].share == 1


def test_a_model_of_format_1_with_trees_labels_as_it_did_and_goes_on_learning():
    stored = Path(__file__).parents[2] / "fixtures" / "format-1" / "trees.model"
    model, page = InkModel.from_bytes(stored.read_bytes()), boxes_on_wires(9)
    for each in model, InkModel.from_bytes(model.to_bytes()):
        found = recognised(each, page)
        assert named(found) == named(page.symbols)
        assert [s.confidence for s in found[:2]] == pytest.approx([0.951, 0.8246], abs=1e-3)
    assert named(recognised(update(model, [boxes_on_wires(3)]), page)) == named(page.symbols)


def test_a_quick_update_learns_from_one_drawing_and_then_a_new_class():
    known = {name: SHAPES[name] for name in ("ring", "cross")}
    first, second, page = toy_drawing(1, shapes=known), toy_drawing(2), toy_drawing(3)
    model = update(None, [first])
    assert model.classes == ("cross", "ring")
    assert named(recognised(update(model, [second], [first]), page)) == named(page.symbols)


def test_learning_on_top_of_a_model_does_not_forget_its_classes(toy_model):
    page, rings = toy_drawing(3), toy_drawing(2, shapes={"ring": SHAPES["ring"]})
    assert named(recognised(update(toy_model, [rings]), page)) == named(page.symbols)


def as_suggested(name, **corrected):
    page = read_ink(files("inkapp.datasets") / f"sample/{name}.inkml")
    found = recognised(InkModel.built_in(), page)
    symbols = (Symbol(corrected.get(s.class_name, s.class_name), s.pieces) for s in found)
    return replace(page, symbols=tuple(symbols))


def test_a_class_that_the_accepted_pages_lack_is_kept():
    first, second, circles = map(as_suggested, ("1-make-tea", "2-count-up", "3-review"))
    model = update(update(InkModel.built_in(), [first]), [second], [first])
    assert [each.class_name for each in recognised(model, circles)].count("connection") == 2


def test_retraining_keeps_a_class_that_the_drawings_lack():
    first, second, circles = map(as_suggested, ("1-make-tea", "2-count-up", "3-review"))
    model = fit([first, second], start=InkModel.built_in(), quick=True)
    assert [each.class_name for each in recognised(model, circles)].count("connection") == 2


def test_a_class_that_the_user_corrects_away_is_given_up():
    page = as_suggested("3-review", connection="terminator")
    assert named(recognised(update(InkModel.built_in(), [page]), page)) == named(page.symbols)


def test_another_kind_of_drawing_leaves_the_built_in_model_whole():
    page = toy_drawing(3)
    model = InkModel.from_bytes(update(InkModel.built_in(), [page]).to_bytes())
    assert recognised(model, CHART) == recognised(InkModel.built_in(), CHART)
    assert named(recognised(model, page)) == named(page.symbols)


def test_merged_classes_answer_as_one(toy_model):
    page, model = toy_drawing(3), toy_model.renamed({"ring": "closed", "box": "closed"})
    expected = [
        replace(s, class_name=s.class_name if s.class_name == "cross" else "closed")
        for s in page.symbols
    ]
    assert named(recognised(model, page)) == named(expected)
    again = update(model, [replace(page, symbols=tuple(expected))])
    assert named(recognised(again, page)) == named(expected)


def test_the_prior_groups_ink_without_classes():
    classed = [replace(s, class_name="symbol") for s in recognised(InkModel.built_in(), CHART)]
    assert measure(classed, recognised(InkModel.prior(), CHART))["symbols"].share > 0.8


def test_each_learner_trains_another_network_that_is_right():
    drawing, page = toy_drawing(5), toy_drawing(60)
    models = [fit([drawing], learner=learner) for learner in LEARNERS]
    assert len({model.digest() for model in models}) == len(LEARNERS)
    for model in models:
        assert named(recognised(model, page)) == named(page.symbols)


def test_classes_whose_symbols_touch_come_to_be_tied():
    model = fit([boxes_on_wires(0)], quick=True)
    box, wire = map(model.classes.index, ("box", "wire"))
    assert model.ties[box, wire] == model.ties[wire, box] > model.ties[box, box]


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
        lambda model: rewritten(model, lambda _, arrays: arrays.pop("network/1.joins")),
        lambda model: rewritten(model, lambda _, arrays: arrays["network/arcs"].fill(np.nan)),
        lambda model: rewritten(model, lambda header, _: header["outputs"].pop()),
    ],
)
def test_a_damaged_model_is_refused(toy_model, damage):
    with pytest.raises(InkappError, match="damaged"):
        InkModel.from_bytes(damage(toy_model))


def test_many_drawings_also_teach_their_tracings(monkeypatch):
    monkeypatch.setattr(training, "FULL_EFFORT", 40_000)
    model = fit([toy_drawing(seed) for seed in range(30)])
    traced = retrace(toy_drawing(50), np.random.default_rng(0))
    assert named(recognised(model, traced)) == named(traced.symbols)
