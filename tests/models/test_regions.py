"""The window and the command line learn, and suggest, the same regions."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from toy_pictures import disc

from inkapp.formats.masks.png import read_ids
from inkapp.geometry import Mask
from inkapp.models import regions
from inkapp.models.estimator import FitOptions
from inkapp.models.in_use import ModelInUse
from inkapp.models.predictor import read_model
from inkapp.progress import silent
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import VOID_CLASS, PictureObject, State
from inkapp.tasks.labelling import label
from inkapp.tasks.learning import Learner
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.retraining import retrain
from inkapp.tasks.training import train_to_file

ROLE = ModelRole.REGIONS
DISCS = {1: (1, 30), 2: (2, 60), 3: (0, 40)}
"""The class and place of each item's disc. The last is of grass, so it does not show."""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: False)
    (tmp_path / "pictures").mkdir()
    for item, shown in DISCS.items():
        Image.fromarray(disc(*shown)[0]).save(tmp_path / f"pictures/{item}.png")
    with open_project(tmp_path / "pictures").project as project:
        yield project


def accept(project, item, *names, partial=False):
    load_picture(project, item)
    objects = tuple(PictureObject(name, Mask.of(disc(*DISCS[item])[1] > 0)) for name in names)
    page = project.save("Draw", replace(project.picture_page(item), objects=objects))
    return project.accept(page, partial=partial)


def learned(project):
    """Name the classes that the model has seen pixels of."""
    model = ModelInUse(project, ROLE).get()
    return {model.classes[label] for label in model.exemplars.labels}


def suggested(project, item):
    return ModelInUse(project, ROLE).predict(disc(*DISCS[item])[0], silent)


@pytest.mark.parametrize("partial", [False, True])
def test_train_and_the_window_make_the_same_model(project, tmp_path, partial):
    accept(project, 2, "pond", partial=partial)
    accept(project, 3, partial=partial)
    page = accept(project, 1, "ball", partial=partial)
    pending = PictureObject("cloud", Mask.of(np.ones((9, 9), bool)), state=State.SUGGESTED)
    assert project.save("Suggest", page.add([pending])).accepted
    retrain(Learner(project, ROLE))
    train_to_file([project.folder], tmp_path / "model", FitOptions())
    assert (tmp_path / "model").read_bytes() == ModelInUse(project, ROLE).get().to_bytes()
    assert learned(project) == {"ball", "pond"} | (set() if partial else {"background"})


def test_accepting_as_partial_after_all_unlearns_the_background(project):
    learner = Learner(project, ROLE)
    page = accept(project, 1, "ball")
    learner.learn()
    assert learned(project) == {"background", "ball"}
    project.accept(project.refreshed(page), partial=True)
    learner.learn()
    assert learned(project) == {"ball"}


@pytest.mark.parametrize("partial", [False, True])
def test_a_picture_with_no_known_pixel_teaches_nothing(project, partial):
    load_picture(project, 1)
    page = project.picture_page(1)
    void = PictureObject(VOID_CLASS, Mask.of(np.ones(page.frame.shape, bool)))
    project.accept(project.save("Draw", page.add([void])), partial=partial)
    assert not Learner(project, ROLE).learn()


def test_the_background_is_not_offered_as_a_class(project):
    accept(project, 1, "ball")
    Learner(project, ROLE).learn()
    assert [each.name for each in project.classes_for(Kind.IMAGE)] == ["ball"]


def test_label_writes_what_the_window_suggests(project, tmp_path):
    accept(project, 1, "ball")
    train_to_file([project.folder], tmp_path / "model", FitOptions())
    Learner(project, ROLE).learn()
    label([project.folder], tmp_path / "out", read_model(tmp_path / "model"))
    (ball,) = suggested(project, 1)
    assert (ball.class_name, ball.state) == ("ball", State.SUGGESTED)
    pixels = ball.shape.over(project.picture_page(1).frame)
    assert np.array_equal(read_ids(tmp_path / "out/1.png"), pixels)


def test_a_picture_of_nothing_may_come_first(project):
    learner = Learner(project, ROLE)
    accept(project, 3)
    assert not learner.learn()
    accept(project, 1, "ball")
    assert learner.learn()
    assert learner.current().item_count == 2
    assert [each.class_name for each in suggested(project, 1)] == ["ball"]


def test_a_class_goes_with_the_acceptance_that_taught_it(project):
    learner = Learner(project, ROLE)
    for item, name in (1, "ball"), (2, "pond"):
        accept(project, item, name)
        learner.learn()
    assert [each.class_name for each in suggested(project, 2)] == ["pond"]
    project.undo()
    learner.learn()
    assert "pond" not in {each.class_name for each in suggested(project, 2)}


def test_a_missing_picture_is_reported_and_the_rest_train(project):
    accept(project, 1, "ball")
    accept(project, 2, "pond")
    (project.folder / "2.png").unlink()
    report = retrain(Learner(project, ROLE)).report
    assert (report.done, len(report.problems)) == (1, 1)


def test_specks_make_one_region_between_them():
    pixels = np.zeros((100, 100), bool)
    pixels[10:30, 10:30] = pixels[50:90, 50:90] = pixels[0, 0] = pixels[99, 0] = True
    pixels[60:80, 60:80], pixels[70, 70] = False, True
    assert [each.pixels.sum() for each in regions.connected_regions(pixels)] == [400, 1200, 3]
