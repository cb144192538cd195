"""What is confirmed, suggested or partial stays so, from files into a project and out again."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from toy_annotations import block, export, labelled, only_labels, only_set, put, put_picture, thing

from inkapp.formats import inkml
from inkapp.formats.exchange import BACKGROUND, InkLabels
from inkapp.formats.ink.files import find_ink_files, read_ink_labels
from inkapp.formats.review import scored
from inkapp.ink.diagram.parts import Link, LinkKind
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.edits import review
from inkapp.project.items import Status
from inkapp.project.objects import NO_CLASS, InkObject, Origin, State
from inkapp.project.project import Project
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.opening import load_page, open_project

FORMATS = ["coco", "yolo", "voc", "labelme", "masks"]
CAT, DOG = thing("cat", block(2, 2, 10, 10)), thing("dog", block(15, 5, 25, 15))
STROKES = tuple(Stroke(np.c_[np.arange(10.0), np.zeros(10)] + 30 * n) for n in range(3))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        yield project


def symbol(name, stroke, score=None, origin=Origin.MODEL):
    return scored(InkObject(name, (Piece(stroke, 0, 10),), origin=origin), score)


def import_ink(project, *symbols, **rest):
    data = inkml.serialise_labels(InkLabels(STROKES, symbols, **rest))
    import_into(project, [put(project.folder.parent / "a.inkml", data)])
    return project.page(1)


def import_picture(project, item, name="coco", classes=("cat", "dog", "owl")):
    export(project.folder.parent / "set", name, item, classes)
    return import_into(project, [project.folder.parent / "set"])


def states(objects):
    return [(each.class_name, each.state, each.confidence) for each in objects]


def written(project, name, **how):
    folder = project.folder.parent / f"{name}{len(how)}"
    Export(name, folder, **how).of_project(project)
    return folder


def test_suggested_ink_is_held_with_its_confidence_and_origin(project):
    symbols = symbol("box", 0, origin=Origin.USER), symbol("box", 1), symbol("text", 2, 0.25)
    page = import_ink(project, *symbols)
    assert states(page.objects) == states(symbols)
    assert [each.origin for each in page.objects] == [each.origin for each in symbols]
    assert (project.item(1).status, project.item(1).doubt) == (Status.NEW, 0.75)
    assert [each.name for each in project.classes()] == ["box"]
    assert import_ink(project, *symbols).objects == page.objects


def test_only_the_links_of_confirmed_symbols_were_fixed_by_a_person(project):
    links = Link(1, LinkKind.SOURCE, 0), Link(2, LinkKind.DESCRIBES, 0)
    symbols = symbol("box", 0, 0.5), symbol("arrow", 1), symbol("text", 2, 0.5)
    page = import_ink(project, *symbols, links=links)
    assert page.diagram_of(page.shown).links == links[:1]


def test_ink_that_is_only_grouped_comes_in_with_no_class(project):
    page = import_ink(project, symbol("symbol", 0), symbol("", 1, 0), symbol("box", 2))
    assert states(page.suggested) == [(NO_CLASS, State.SUGGESTED, 0)] * 2
    assert [each.name for each in project.classes()] == ["box"]
    assert only_set(written(project, "coco", unreviewed=True)).classes == ("box",)


@pytest.mark.parametrize("name", ["inkml", "jsonl"])
@pytest.mark.parametrize(
    ("count", "accept", "expected"),
    [(3, False, (False, False)), (3, True, (True, False)), (2, True, (True, True))],
    ids=["in progress", "accepted", "partial"],
)
def test_a_drawing_comes_back_as_it_left(project, name, count, accept, expected):
    page = import_ink(project, *(symbol("box", n) for n in range(count)), accepted=False)
    if page.needs_suggestion:
        page = project.store_answer(page, [])
    if accept:
        project.accept(page, partial=count < 3)
    (file,) = find_ink_files(written(project, name, unreviewed=True))
    with open_project(file).project as other:
        copy = load_page(other, 1)
    assert ((copy.accepted, copy.partial), len(copy.confirmed)) == (expected, count)


def test_a_rejection_is_never_exported(project):
    page = import_ink(project, symbol("box", 0, 0.5), symbol("text", 1, 0.5))
    project.save("Delete", review.reject(page, [page.objects[1].id]))
    (file,) = find_ink_files(written(project, "inkml", unreviewed=True))
    assert [each.class_name for each in read_ink_labels(file).objects] == ["box"]


@pytest.mark.parametrize("name", FORMATS)
def test_suggested_objects_are_held_and_come_in_only_once(project, name):
    item = labelled(CAT, scored(DOG, 0.25), accepted=False)
    import_picture(project, item, name)
    page = project.picture_page(1)
    assert states(page.objects) == states(item.labels.objects)
    assert (project.item(1).status, project.item(1).doubt) == (Status.NEW, 0.75)
    assert import_picture(project, item, name).fresh == 1
    assert project.picture_page(1).objects == page.objects


def test_labels_take_the_place_of_earlier_suggestions(project):
    void = block(0, 15, 5, 20)
    suggestions = labelled(scored(CAT, 0.5), scored(DOG, 0.5), void=void, accepted=False)
    import_picture(project, suggestions, "masks")
    export(project.folder.parent / "set", "masks", labelled(CAT))
    (project.folder.parent / "set/inkapp-review.json").unlink()
    import_into(project, [project.folder.parent / "set"])
    assert states(project.picture_page(1).objects) == states([CAT])
    assert (project.item(1).status, project.item(1).doubt) == (Status.ACCEPTED, None)


def test_a_prediction_never_touches_an_accepted_picture(project):
    import_picture(project, labelled(CAT))
    before = project.picture_page(1)
    report = import_picture(project, labelled(scored(DOG, 0.9), accepted=False))
    assert "suggestions for pictures that are accepted (1)" in report.summary()
    assert not project.imports.objects(1, [scored(DOG, 0.9)], (), reviewed=False)
    assert project.picture_page(1) == before


def test_an_export_has_the_classes_of_suggestions_only_with_them(project):
    import_picture(project, labelled(CAT), classes=("cat",))
    project.save("Find", review.suggest(project.picture_page(1), [scored(DOG, 0.5)]))
    assert only_set(written(project, "yolo")).classes == ("cat",)
    assert only_set(written(project, "yolo", unreviewed=True)).classes == ("cat", "dog")


def test_a_tracing_adds_no_class_until_a_label_has_it(project):
    import_picture(project, labelled(CAT), classes=("cat",))
    put_picture(project.folder / "sketch.png")
    project.add_files(["sketch.png"], {"sketch.png": 1})
    page = replace(project.page(project.tracings.made_for(2)), strokes=STROKES)
    page = project.save("Trace", page)
    page = project.store_answer(page, [symbol("arrow", 0, 0.9), symbol("process", 1, 0.9)])

    def names():
        data = yaml.safe_load((written(project, "yolo") / "data.yaml").read_text())
        return list(data["names"].values())

    assert names() == ["cat"]
    project.save("Confirm", review.confirm(page, [page.proposed[0].id]))
    assert names() == ["cat", "arrow"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_partial_picture_stays_partial(project, name):
    import_picture(project, labelled(CAT, partial=True), name)
    assert (project.item(1).status, project.item(1).partial) == (Status.ACCEPTED, True)
    assert only_labels(written(project, name)).partial


@pytest.mark.parametrize("name", ["masks", "voc"])
def test_the_background_of_a_partial_mask_comes_back_and_is_no_class(project, name):
    item = labelled(CAT, thing(BACKGROUND, block(20, 10, 28, 18)), partial=True)
    import_picture(project, item, name)
    table = BACKGROUND, "cat", "dog", "owl"
    again = written(project, name)
    assert np.array_equal(only_labels(again).class_ids(table), item.labels.class_ids(table))
    assert only_set(again).classes == table[1:]
    document = json.loads(next(written(project, "coco").glob("annotations/*.json")).read_text())
    assert ([each["name"] for each in document["categories"]], len(document["annotations"])) == (
        list(table[1:]),
        1,
    )


def test_a_class_that_is_called_background_survives_and_is_listed_once(project):
    import_picture(
        project, labelled(CAT, replace(DOG, class_name=BACKGROUND)), classes=("cat", BACKGROUND)
    )
    assert len(only_labels(written(project, "coco")).objects) == 2
    assert (written(project, "masks") / "classes.txt").read_text().split() == [BACKGROUND, "cat"]
