"""Checking labels, with models that know the truth, so that each finding is certain."""

from dataclasses import replace

import numpy as np
import pytest
import toy_model
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from toy_ink import toy_drawing

from inkapp.formats.exchange import InkLabels
from inkapp.geometry import Box
from inkapp.models import discrepancies, symbols
from inkapp.models.estimator import Review
from inkapp.models.kinds import ModelKind
from inkapp.project.checks.findings import Fault
from inkapp.project.edits import stroke_edits
from inkapp.project.items import Status
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject, Traits
from inkapp.project.project import Project
from inkapp.tasks.checking.cross_validation import check_labels
from inkapp.tasks.checking.folds import deal, sample
from inkapp.tasks.projects.loading import load_picture

DRAWINGS = [toy_drawing(seed) for seed in range(4)]
TRUTH = {each.strokes[0].points.tobytes(): each.symbols for each in DRAWINGS}


def cell(left, right, **fields):
    return PictureObject("cell", Box(np.array([[left, 10.0], [right, 30.0]])), **fields)


CELLS = [(0, 20), (20, 40), (60, 80), (100, 120)]


def seeing_cells(model, picture):
    found = [cell(*each, confidence=0.9) for each in CELLS]
    return Review(findings=list(discrepancies.of_objects(picture[1], found)))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr(symbols, "predict", lambda _, strokes: TRUTH[strokes[0].points.tobytes()])
    reviews = {ModelRole.SYMBOLS: symbols.review, ModelRole.OBJECTS: seeing_cells}

    def estimator(kind):
        return replace(toy_model.ESTIMATOR, fit=lambda *_: "model", review=reviews[kind.role])

    monkeypatch.setattr(ModelKind, "estimator", property(estimator))
    with Project(tmp_path) as project:
        yield project


@pytest.fixture
def drawn(project):
    for item, drawing in enumerate(DRAWINGS, 1):
        project.add_files([f"{item}.inkml"])
        project.imports.drawing(item, drawing, str(item), InkLabels.imported(drawing).objects)
    return project


@pytest.fixture
def pictured(project):
    for item in (1, 2):
        Image.new("RGB", (130, 40), (item, 0, 0)).save(project.folder / f"{item}.png")
        project.add_files([f"{item}.png"], {f"{item}.png": 1})
        load_picture(project, item)
        project.accept(relabel(project, item, [cell(*each) for each in CELLS]))
    return project


def relabel(project, item, objects):
    return project.save("Edit", project.any_page(item).with_objects(objects))


def checked(project):
    check_labels(project, project.item(1).kind)
    return project.checks.open()


def faults(found):
    return [each.finding.fault for each in found]


def named(objects):
    return {(each.class_name, each.pieces) for each in objects}


def spoil_drawing(project, fault):
    objects = project.page(1).objects
    cross, other, *_ = (each for each in objects if each.class_name == "cross")
    rest = [each for each in objects if each not in (cross, other)]
    first, second = cross.pieces
    spoiled = {
        Fault.CLASS: [cross.but(class_name="ring"), other],
        Fault.MISSING: [other],
        Fault.SPLIT: [cross.but(pieces=(first,)), cross.copy().but(pieces=(second,)), other],
        Fault.MERGED: [cross.but(pieces=cross.pieces + other.pieces)],
        Fault.REGROUPED: [cross.but(pieces=(first,)), other.but(pieces=(second, *other.pieces))],
        Fault.EXTENT: [cross.but(pieces=(first,)), other],
    }
    return relabel(project, 1, [*rest, *spoiled[fault]])


INK_FAULTS = [each for each in Fault if each is not Fault.DOUBLED]


@pytest.mark.parametrize("fault", INK_FAULTS)
def test_a_fault_in_ink_is_found_and_put_right_in_one_step(drawn, fault):
    spoiled = spoil_drawing(drawn, fault)
    (found,) = checked(drawn)
    assert (found.item, found.finding.fault) == (1, fault)
    assert drawn.page(1).objects == spoiled.objects
    drawn.checks.take_opinions([found.id])
    assert named(drawn.page(1).confirmed) == named(DRAWINGS[0].symbols)
    assert drawn.item(1).status is Status.ACCEPTED
    assert not drawn.checks.open()
    drawn.undo()
    assert named(drawn.page(1).objects) == named(spoiled.objects)
    assert faults(drawn.checks.open()) == [fault]


@pytest.mark.parametrize("fault", INK_FAULTS)
def test_labels_that_were_kept_are_not_accused_again(drawn, fault):
    spoiled = spoil_drawing(drawn, fault)
    drawn.checks.keep_labels([each.id for each in checked(drawn)])
    assert drawn.page(1).objects == spoiled.objects
    assert not drawn.checks.open()
    assert not checked(drawn)
    drawn.undo()
    assert faults(checked(drawn)) == [fault]


def test_findings_outlast_reopening_renaming_and_other_edits(drawn):
    page = spoil_drawing(drawn, Fault.MERGED)
    (found,) = checked(drawn)
    ring = next(each for each in page.objects if each.class_name == "ring")
    drawn.save("Erase", stroke_edits.erase(page, ring.pieces))
    drawn.rename_class(next(c.id for c in drawn.classes() if c.name == "cross"), "x")
    drawn.close()
    with Project(drawn.folder) as project:
        (again,) = project.checks.open()
        assert (again.id, again.finding.reason) == (found.id, "Holds 2 of “x”")


def test_a_class_that_no_other_item_has_is_not_accused(drawn):
    first, *rest = drawn.page(1).objects
    relabel(drawn, 1, [first.but(class_name="star"), *rest])
    assert not checked(drawn)


SPOILED_CELLS = {
    Fault.MISSING: CELLS[:3],
    Fault.MERGED: [(0, 40), *CELLS[2:]],
    Fault.SPLIT: [*CELLS[:3], (100, 110), (110, 120)],
    Fault.DOUBLED: [*CELLS, (101, 121)],
    Fault.EXTENT: [*CELLS[:3], (100, 108)],
}


@pytest.mark.parametrize("fault", SPOILED_CELLS)
def test_a_fault_in_a_picture_is_found_and_put_right(pictured, fault):
    traits = Traits().with_attribute("stain", "blue")
    relabel(pictured, 1, [cell(*each, traits=traits) for each in SPOILED_CELLS[fault]])
    (found,) = checked(pictured)
    assert found.finding.fault is fault
    assert not pictured.any_page(1).suggested
    pictured.checks.take_opinions([found.id])
    labels = pictured.any_page(1).confirmed
    assert sorted(tuple(each.shape.points[:, 0]) for each in labels) == CELLS
    assert sum(each.traits == traits for each in labels) >= 3
    assert pictured.item(1).status is Status.ACCEPTED


def test_what_is_not_missing_after_all_is_remembered_as_rejected(pictured):
    relabel(pictured, 1, [cell(*each) for each in CELLS[:3]])
    pictured.checks.keep_labels([each.id for each in checked(pictured)])
    assert len(pictured.any_page(1).rejected) == 1
    assert not checked(pictured)


def test_nothing_is_missing_from_a_partial_item(drawn):
    drawn.accept(replace(spoil_drawing(drawn, Fault.MISSING), solved=True), partial=True)
    assert not checked(drawn)


def test_nothing_is_missing_from_a_partial_picture_or_a_crowd(pictured):
    crowd = cell(50, 130, traits=Traits().with_attribute("iscrowd", True))
    relabel(pictured, 1, [*(cell(*each) for each in CELLS[:2]), crowd])
    pictured.accept(relabel(pictured, 2, [cell(*CELLS[0])]), partial=True)
    assert not checked(pictured)


holdings = st.dictionaries(st.integers(0, 40), st.sets(st.sampled_from("abcd"), max_size=1))


@given(holdings)
def test_folds_share_out_the_items_and_every_class(holdings):
    folds = deal(holdings, 3)
    assert sorted(item for fold in folds for item in fold) == sorted(holdings)
    for name in "abcd":
        counts = [sum(name in holdings[item] for item in fold) for fold in folds]
        assert max(counts) - min(counts) <= 1


def test_a_rare_class_is_in_every_fold_and_in_a_sample():
    holdings = {item: {"common", *["rare"] * (item in (3, 6, 9))} for item in range(100)}
    assert all({3, 6, 9} & {*fold} for fold in deal(holdings, 3))
    assert {3, 6, 9} < {*sample(holdings, 10)}
    assert len(sample(holdings, 10)) == 10
