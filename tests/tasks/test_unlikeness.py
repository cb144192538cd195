import numpy as np
import pytest
from PIL import Image
from toy_ink import toy_drawing

from inkapp.formats.exchange import InkLabels
from inkapp.geometry import Box, Point
from inkapp.learning import outliers
from inkapp.project.edits import object_edits, symbol_edits
from inkapp.project.objects import PictureObject
from inkapp.project.project import Project
from inkapp.tasks.checking import descriptors
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.unlikeness import unlikeness


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    with Project(tmp_path) as project:
        yield project


def scored(project):
    """List every object with its score, the most unlike first."""
    pairs = [(i.id, each) for i in project.items() for each in project.any_page(i.id).shown]
    scores = unlikeness(project, *np.array([(item, each.id) for item, each in pairs]).T)
    return [(pairs[n][1], scores[n]) for n in np.argsort(-scores)]


def add_drawings(project, count):
    for seed in range(count):
        project.add_files([f"{seed}.inkml"])
        labels = InkLabels.imported(toy_drawing(seed))
        project.imports.drawing(seed + 1, labels.drawing, str(seed), labels.objects)


def clusters(sizes):
    """Return points around a distant centre for each size, and the number of each one's centre."""
    random, owners = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    return 5 * np.eye(len(sizes))[owners] + random.normal(0, 0.4, (len(owners), len(sizes))), owners


@pytest.mark.parametrize("most_fitted", [10_000, 200])
def test_wrong_labels_come_before_a_second_look_and_a_rare_class(monkeypatch, most_fitted):
    monkeypatch.setattr(outliers, "MOST_FITTED", most_fitted)
    vectors, owners = clusters([300, 12, 40, 4, 1])
    classes = np.array([0, 0, 1, 2, 3])[owners]
    wrong = [*range(20), 312]
    classes[wrong] = [1] * 14 + [2] * 6 + [0]
    scores, likest = outliers.unlikeness(vectors, classes, np.ones(len(classes)))
    assert sorted(np.argsort(-scores)[: len(wrong)]) == wrong
    assert likest[wrong].tolist() == [0] * 20 + [1]


def test_with_one_class_the_stray_comes_first():
    vectors, _ = clusters([50, 1])
    assert outliers.unlikeness(vectors, np.zeros(51, int), np.ones(51)).scores.argmax() == 50


def test_a_reclassed_symbol_comes_first_and_is_not_described_again(project, monkeypatch):
    add_drawings(project, 3)
    assert scored(project)[0][1] < 0.3
    monkeypatch.delattr(descriptors, "describe_symbols")
    page = project.page(2)
    ring = next(each for each in page.objects if each.class_name == "ring")
    project.save("Class", symbol_edits.set_class(page, ring.pieces, "box"))
    assert scored(project)[0][0].id == ring.id
    project.undo()
    assert scored(project)[0][1] < 0.3


def test_merged_classes_are_one(project):
    add_drawings(project, 3)
    page = project.page(1)
    ring = next(each for each in page.objects if each.class_name == "ring")
    project.save("Class", symbol_edits.set_class(page, ring.pieces, "circle"))
    assert scored(project)[0][1] > 0.7
    ids = {each.name: each.id for each in project.classes()}
    project.merge_class(ids["circle"], ids["ring"])
    assert scored(project)[0][1] < 0.3


def test_pictures_go_by_their_crops_and_a_missing_one_stops_nothing(project):
    rgb = np.zeros((40, 200, 3), np.uint8)
    rgb[:, :100, 0] = rgb[:, 100:, 2] = 255
    for name in "ab":
        Image.fromarray(rgb).save(project.folder / f"{name}.png")
    project.add_files(["a.png", "b.png"], {"a.png": 1, "b.png": 1})
    boxes = [Box(np.array([[x, 5.0], [x + 15, 25]])) for x in range(0, 200, 20)]
    objects = list(map(PictureObject, ["red"] * 6 + ["blue"] * 4, boxes))
    objects.append(PictureObject("spot", Point(np.array([[200.0, 40.0]]))))
    for item in (1, 2):
        load_picture(project, item)
        project.save("Add", object_edits.add(project.picture_page(item), *objects))
    (project.folder / "b.png").unlink()
    assert scored(project)[0][0].id == objects[5].id
