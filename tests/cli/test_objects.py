"""`train --task`, and the way from labels to a detector's suggestions."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from toy_annotations import block, export, labelled, put, put_picture, thing
from toy_pictures import write_mask_folder

from inkapp.formats.exchange import BACKGROUND
from inkapp.geometry import Box
from inkapp.models.predictor import load_model
from inkapp.project.objects import State
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project

INK = """<ink><trace id="0">0 0, 9 9</trace><traceGroup><annotation type="truth">line</annotation>
<traceView traceDataRef="0"/></traceGroup></ink>"""


def box(name, left, **attributes):
    return thing(name, Box(block(left, 2, left + 6, 10).bounds.corners), **attributes)


SKY = thing("sky", block(0, 12, 30, 20))


@pytest.fixture(autouse=True)
def files(inkapp, tmp_path, monkeypatch):
    """Leave a COCO set of `boxes`, a folder of `masks`, and `ink.inkml`."""
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: False)
    export(Path("boxes"), "coco", labelled(box("cat", 2), box("cat", 20, iscrowd=True)), ["cat"])
    write_mask_folder(Path("masks"))
    put(Path("ink.inkml"), INK)


class Taught(Exception):
    """The end of a training, with the pictures that the detector was given."""


@pytest.fixture
def taught(inkapp, monkeypatch):
    """Run `train` as far as the detector, and give what that would learn from."""

    def fit(pictures, *_, **__):
        raise Taught([each.read() for each in pictures])

    def run(*words):
        monkeypatch.setattr("inkapp.image.objects.train.fitting.fit", fit)
        with pytest.raises(Taught) as stop:
            inkapp("train", *words, "-o", "model")
        return stop.value.args[0]

    return run


def names(objects):
    return [each.class_name for each in objects]


def write_project(*objects, rejected=(), partial=False):
    put_picture(Path("project/a.png"))
    with open_project(Path("project")).project as project:
        (item,) = project.items()
        load_picture(project, item.id)
        turned_down = tuple(each.but(state=State.REJECTED) for each in rejected)
        page = replace(project.picture_page(item.id), objects=objects, rejected=turned_down)
        project.accept(project.save("Draw", page), partial=partial)


def test_a_detector_is_trained_labels_and_is_evaluated(inkapp, caplog):
    result = inkapp("train", "masks", "--task", "objects", "-o", "model")
    assert result == (0, "Trained model on 3 pictures.\n", [])
    scores = json.loads(inkapp("evaluate", "masks", "--model", "model", "--json")[1])
    assert scores["masks"]["classes"]["ball"]["f1"] == 1
    assert inkapp("label", "masks", "-o", "out", "--model", "model", "--format", "coco")[0] == 0
    (index,) = Path("out/annotations").iterdir()
    assert len(json.loads(index.read_text())["annotations"]) == scores["found"]
    assert inkapp("evaluate", "boxes", "--model", "model")[0] == 0
    assert "are none of the dataset's" in caplog.text
    for words, cause in (
        (["--task", "regions"], "Leave out --task or --from"),
        (["--learner", "ssvm"], "Leave out --learner"),
        (["--engine", "neural"], "is classic, not neural"),
    ):
        assert cause in inkapp("train", "masks", "-o", "new", "--from", "model", *words)[2][0]


def test_boxes_train_a_detector_to_which_a_crowd_is_unknown(taught):
    (picture,) = taught("boxes")
    assert [each.box for each in picture.objects] == [(2, 2, 8, 10)]
    assert picture.unknown.bounds == (20, 2, 26, 10)
    assert picture.is_complete


@pytest.mark.parametrize(
    "words", ["masks", "masks boxes", "boxes --learner ssvm", "boxes --task regions"]
)
def test_regions_are_trained(inkapp, words):
    assert inkapp("train", *words.split(), "-o", "model")[0] == 0
    assert load_model("model").kind.role == "regions"


def test_a_detector_of_a_project_suggests_its_classes_as_chosen(inkapp, monkeypatch):
    released = Path(__file__).parents[1] / "fixtures" / "detector-1" / "classic.model"
    detector = load_model(str(released)).model
    monkeypatch.setattr("inkapp.image.objects.train.fitting.fit", lambda *_, **__: detector)
    write_project(box("disc", 2))
    with open_project(Path("project")).project as project:
        (disc,) = (each for each in project.classes() if each.name == "disc")
        project.set_geometry(disc.id, "polygon")
    assert inkapp("train", "project", "-o", "model")[0] == 0
    assert load_model("model").options_with(None).geometries == {"disc": "polygon"}


def test_each_task_learns_its_own_classes_of_a_project(inkapp, taught):
    write_project(SKY, box("cat", 2), box("cat", 12))
    assert names(taught("project")[0].objects) == ["cat", "cat"]
    out = inkapp("train", "project", "-o", "model", "--task", "regions")[1]
    assert "not regions: cat. Train another model with --task objects." in out
    assert load_model("model").model.classes == (BACKGROUND, "sky")
    scores = json.loads(inkapp("evaluate", "project", "--model", "model", "--json")[1])
    assert np.isfinite(scores["pixels"])


def test_rejections_teach_and_are_never_exported(inkapp, taught):
    write_project(box("cat", 2), rejected=[box("cat", 20)], partial=True)
    (picture,) = taught("project")
    assert [each.box for each in picture.rejected] == [(20, 2, 26, 10)]
    assert not picture.is_complete
    inkapp("export", "project", "--unreviewed", "--format", "coco", "-o", "out")
    (exported,) = taught("out")
    assert (len(exported.objects), len(exported.rejected)) == (1, 0)


def test_suggestions_teach_only_if_asked_to(inkapp, taught):
    suggested = box("cat", 12).but(state=State.SUGGESTED, confidence=0.9)
    export(Path("found"), "coco", labelled(suggested, accepted=False), ["cat"])
    assert len(taught("boxes", "found")) == 1
    assert len(taught("boxes", "found", "--unreviewed")) == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ink.inkml --task objects", "Leave out --task"),
        ("boxes --task objects --learner ssvm", "Leave out --learner"),
        ("boxes --task objects --from flowchart", "finds symbols, not objects"),
    ],
)
def test_a_senseless_combination_is_one_line(inkapp, words, cause):
    status, _, (error,) = inkapp("train", *words.split(), "-o", "model")
    assert status == 1
    assert cause in error
    assert not Path("model").exists()
