"""A user's ONNX detector suggests in the window, and stays until the user replaces it."""

import sys

import numpy as np
import pytest
import toy_detector
from PIL import Image
from toy_onnx import PETS, dense, onnx_file

from inkapp.geometry import Skeleton
from inkapp.gui.commands.table import Command
from inkapp.models import kinds
from inkapp.models.predictor import read_model
from inkapp.project.models import Making, ModelRole


@pytest.fixture
def pets(tmp_path):
    (path := tmp_path / "pets.onnx").write_bytes(onnx_file(PETS))
    return path


def drop(user, path):
    assert user.drop(path)
    user.wait_for_job()
    return user.settle_picture()


def names(page):
    return sorted(each.class_name for each in page.suggested)


def makings(user):
    return [each.making for each in user.project.models.history(ModelRole.OBJECTS)]


def test_a_dropped_model_suggests_at_its_own_threshold_and_is_kept(viewing, pets):
    assert names(drop(viewing, pets)) == ["cat", "dog"]
    assert "does not learn" in viewing.notice
    pets.unlink()
    viewing.reopen()
    viewing.settle_picture()
    viewing.press("D")
    assert names(viewing.settle_picture()) == ["cat", "dog"]


def test_it_can_be_chosen_from_the_menu_and_saved_as_it_came(viewing, pets, tmp_path):
    for command, path in (Command.USE_MODEL, pets), (Command.SAVE_MODEL, tmp_path / "copy.onnx"):
        viewing.choose(command)
        viewing.choose_path(path)
        viewing.wait_for_job()
    assert (tmp_path / "copy.onnx").read_bytes() == pets.read_bytes()


@pytest.mark.parametrize(
    ("geometry", "shapes"), [("rotated box", ["rotated box"] * 2), ("region", [])]
)
def test_it_is_saved_to_suggest_what_the_window_does(viewing, pets, tmp_path, geometry, shapes):
    drop(viewing, pets)
    cat = next(each for each in viewing.page.classes if each.name == "cat")
    viewing.project.set_geometry(cat.id, geometry)
    viewing.picture_panel.set_threshold(0.15)
    viewing.choose(Command.SAVE_MODEL)
    viewing.choose_path(saved := tmp_path / "saved.onnx")
    viewing.wait_for_job()
    found = read_model(saved).predict(np.zeros((64, 64, 3), np.uint8))
    assert [each.shape.name for each in found if each.class_name == "cat"] == shapes
    viewing.picture_panel.set_threshold(0.8)
    drop(viewing, saved)
    assert viewing.picture_panel.threshold == "15%"


@pytest.mark.parametrize("is_away", [False, True])
def test_the_user_hears_of_suggestions_that_a_new_model_withdraws(viewing, pets, tmp_path, is_away):
    (cats := tmp_path / "cats.onnx").write_bytes(onnx_file(dense([16, 24, 16, 8, 0.9, 0])))
    drop(viewing, pets)
    if is_away:
        viewing.press("D")
        viewing.settle_picture()
    drop(viewing, cats)
    if is_away:
        viewing.press("A")
    viewing.wait(lambda: "withdrawn 1 suggestion " in viewing.advice)


def test_raising_the_threshold_is_not_reported_as_a_withdrawal(viewing, pets):
    drop(viewing, pets)
    viewing.picture_panel.set_threshold(0.8)
    viewing.wait(lambda: names(viewing.page) == ["cat"])
    viewing.settle_picture()
    assert "withdrawn" not in viewing.advice


def test_neither_accepting_nor_untested_retraining_replaces_it(viewing, pets):
    viewing.tick(Command.KEEP_LEARNING)
    drop(viewing, pets)
    viewing.press("Return")
    viewing.wait_for_learning()
    assert names(viewing.settle_picture()) == ["cat", "dog"]
    viewing.choose(Command.RETRAIN)
    viewing.wait_for_job()
    assert "Kept your model" in viewing.notice
    assert makings(viewing) == [Making.FILE]
    assert not viewing.was_warned


def test_retraining_replaces_it_only_by_a_better_model(user, pets, tmp_path, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", (toy_detector.KIND, *kinds.KINDS))  # It scores 0.5.
    (folder := tmp_path / "five").mkdir()
    for shade in range(5):
        Image.new("L", (128, 64), shade).save(folder / f"{shade}.png")
    user.open(folder)
    user.settle_picture()
    drop(user, pets)
    for _ in range(5):
        user.press("Return")
        user.settle_picture()
    user.choose(Command.RETRAIN)
    user.wait_for_job()
    assert user.notice.startswith("Kept your model")

    pets.write_bytes(onnx_file(PETS, names=["dog", "cat"]))
    drop(user, pets)
    user.choose(Command.RETRAIN)
    user.wait_for_job()
    assert "replaces yours" in user.notice
    assert makings(user)[:2] == [Making.RETRAINED, Making.FILE]


def test_its_project_opens_without_the_extra_and_says_so(viewing, album, pets, monkeypatch):
    drop(viewing, pets)
    viewing.close_project()
    Image.new("L", (128, 64)).save(album / "c.png")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    viewing.open(album / "c.png")
    viewing.wait(lambda: "the extra 'onnx'" in viewing.notice)
    viewing.choose(Command.START_EMPTY)
    viewing.wait_for_job()
    assert names(viewing.settle_picture()) == []


def test_putting_it_aside_takes_its_suggestions_away(viewing, pets):
    drop(viewing, pets)
    viewing.choose(Command.START_EMPTY)
    viewing.wait_for_job()
    assert names(viewing.settle_picture()) == []


def test_a_model_that_does_not_work_replaces_nothing(viewing, pets, tmp_path):
    drop(viewing, pets)
    (bad := tmp_path / "bad.onnx").write_bytes(onnx_file(PETS, names=["cat"]))
    assert names(drop(viewing, bad)) == ["cat", "dog"]
    assert viewing.notice.startswith(f"Cannot use {bad}: The model's output")


def test_poses_follow_the_skeleton_as_the_user_edits_it(viewing, tmp_path):
    table = dense([32, 32, 20, 20, 0.9, 24, 28, 40, 36])
    pose = {"task": "pose", "names": ["cow"], "kpt_shape": [2, 2], "kpt_names": ["head", "tail"]}
    (path := tmp_path / "cows.onnx").write_bytes(onnx_file(table, **pose))
    page = drop(viewing, path)
    (cow,), head, tail = page.classes, [120, 100], [200, 140]
    assert cow.skeleton == Skeleton(("head", "tail"))
    assert page.suggested[0].shape.points.tolist() == [head, tail]
    viewing.project.set_skeleton(cow.id, Skeleton(("tail", "head")), [1, 0])
    viewing.reload()
    viewing.press("D")
    assert viewing.settle_picture().suggested[0].shape.points.tolist() == [tail, head]


def test_only_a_model_is_taken_and_only_into_a_project(user, pets, album):
    assert not user.drop(album / "a.png")
    assert user.drop(pets)
    assert user.notice.startswith("Open the folder")
