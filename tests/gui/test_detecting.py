"""A project that learns its objects, alone and beside its regions."""

import numpy as np
import pytest
import toy_detector
from gui.coins import across, around
from gui.driver import line
from toy_pictures import COINS

from inkapp.errors import InkappError
from inkapp.gui.commands.table import Command
from inkapp.image import extra
from inkapp.image.segment.classic import ClassicEngine
from inkapp.models import kinds
from inkapp.models.in_use import ModelInUse
from inkapp.project.models import Making, ModelRole

OBJECTS, REGIONS = ModelRole.OBJECTS, ModelRole.REGIONS


@pytest.fixture(autouse=True)
def toy_kind(monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", (toy_detector.KIND, *kinds.KINDS))


def model(user, role):
    with user.store() as project:
        return ModelInUse(project, role).get()


def settled(user):
    user.wait_for_learning()
    user.wait(lambda: user.page and not user.page.wants_suggestion)
    return user.settle_picture()


def coins(objects):
    middles = (each.shape.bounds.corners.mean(axis=0) for each in objects)
    return sorted(int(np.hypot(*(COINS - middle).T).argmin()) for middle in middles)


def box_and_accept(user):
    user.tick(Command.KEEP_LEARNING)
    user.press("1", "R")
    user.drag(around(0, 0))
    user.press("Return")
    return settled(user)


def suggest_as(user, name):
    user.choose(Command.SET_GEOMETRY)
    user.answer(name)
    return settled(user)


@pytest.fixture
def detecting(counting):
    """Tray `b` with its first fifteen coins suggested, after a box was accepted on `a`."""
    box_and_accept(counting)
    return counting


def test_a_project_of_boxes_gets_boxes_and_no_model_of_regions(counting):
    assert counting.picture_panel.threshold is None
    page = box_and_accept(counting)
    assert coins(page.suggested) == [*range(15)]
    assert {each.shape.name for each in page.suggested} == {"box"}
    assert not counting.project.models.history(REGIONS)
    assert counting.picture_panel.threshold == "40%"
    assert "+click rejects" in counting.advice


def test_the_threshold_is_live_after_corrections_and_is_kept(detecting):
    detecting.drag(around(23, 0))
    detecting.reject_at(COINS[2])
    before = settled(detecting).suggested
    detecting.press("<", "<")
    page = settled(detecting)
    assert coins(page.suggested) == [0, 1, *range(3, 17)]
    assert {each.id for each in before} < {each.id for each in page.suggested}
    assert not any(each.changed for each in page.suggested)
    detecting.picture_panel.set_threshold(0.8)
    assert coins(settled(detecting).suggested) == [0, 1, 3, 4]
    detecting.press("Return")
    assert coins(detecting.stored(page.item).objects) == [0, 1, 3, 4, 23]
    detecting.reopen()
    detecting.settle_picture()
    assert detecting.picture_panel.threshold == "80%"


def test_drawing_an_object_again_takes_the_place_of_its_suggestion_alone(detecting):
    before = {each.id for each in detecting.page.suggested}
    detecting.drag(around(3, 7))
    detecting.press("Return")
    objects = detecting.stored(2).objects
    assert coins(objects) == [*range(15)]
    assert len(before & {each.id for each in objects}) == 14


def test_pictures_are_not_encoded_beside_a_detector_until_hints_are_wanted(detecting, monkeypatch):
    encoded = []
    monkeypatch.setattr(extra, "is_installed", lambda: True)
    monkeypatch.setattr(
        "inkapp.image.segment.neural.NeuralEngine",
        lambda rgb, progress, coarse: encoded.append(rgb) or ClassicEngine(rgb),
    )
    detecting.press("A")
    settled(detecting)
    assert not encoded
    detecting.press("K")
    detecting.wait(lambda: encoded)


def test_undo_brings_a_rejected_object_back(detecting):
    detecting.reject_at(COINS[2])
    assert 2 not in coins(settled(detecting).suggested)
    detecting.press("Ctrl+Z")
    assert coins(settled(detecting).suggested) == [*range(15)]


def test_a_picture_that_was_begun_before_the_first_model_gets_marked_suggestions(counting):
    counting.press("1", "R")
    counting.drag(around(0, 0))
    counting.press("Return")
    counting.settle_picture()
    counting.drag(around(1, 0))
    counting.tick(Command.KEEP_LEARNING)
    page = settled(counting)
    assert coins(page.suggested) == [0, *range(2, 15)]
    assert all(each.changed for each in page.suggested)


def test_a_partial_picture_with_only_rejections_teaches(detecting):
    detecting.press("Del", "Ctrl+Return")
    settled(detecting)
    assert model(detecting, OBJECTS) == toy_detector.CoinFinder(("coin",), 1, 15)


def test_a_class_changes_its_geometry_and_its_model_until_that_is_undone(detecting):
    assert {each.shape.name for each in suggest_as(detecting, "polygons").suggested} == {"polygon"}
    suggest_as(detecting, "a region")
    assert model(detecting, OBJECTS) is None
    assert "coin" in model(detecting, REGIONS).classes
    detecting.press("Ctrl+Z", "Ctrl+Z")
    assert {each.shape.name for each in settled(detecting).suggested} == {"box"}
    assert model(detecting, REGIONS) is None


def test_a_hint_gives_a_box_in_a_class_of_boxes_and_the_threshold_holds_it(detecting):
    detecting.press("X")
    detecting.drag(around(20))
    assert [each.shape.name for each in settled(detecting).proposed] == ["box"]
    detecting.picture_panel.set_threshold(0.9)
    assert coins(settled(detecting).suggested) == [0, 1, 20]


@pytest.mark.parametrize(("tool", "role"), [("X", OBJECTS), ("P", REGIONS)])
def test_a_hinted_mask_is_an_object_unless_it_was_scribbled(counting, tool, role):
    counting.tick(Command.KEEP_LEARNING)
    counting.press("1", tool)
    counting.drag(around(0) if tool == "X" else across(0))
    counting.settle_picture()
    counting.press("Return")
    settled(counting)
    assert [each for each in (OBJECTS, REGIONS) if model(counting, each)] == [role]


@pytest.fixture
def mixed(counting):
    """Both models, after some cloth was brushed beside the box."""
    counting.press("2", "B")
    counting.drag(line((10, 248), (370, 248)))
    box_and_accept(counting)
    return counting


def test_objects_and_regions_share_a_picture_and_the_model_menu(mixed, tmp_path):
    kinds = {(each.class_name, each.shape.name) for each in mixed.page.suggested}
    assert kinds == {("coin", "box"), ("token", "mask")}
    assert model(mixed, OBJECTS).classes == ("coin",)
    mixed.choose(Command.SAVE_MODEL)
    mixed.choose_path(tmp_path / "coins.model")
    mixed.wait_for_job()
    mixed.choose(Command.START_EMPTY)
    mixed.wait_for_job()
    assert not settled(mixed).suggested
    mixed.choose(Command.USE_MODEL)
    mixed.choose_path(tmp_path / "coins.model")
    mixed.wait_for_job()
    assert coins(settled(mixed).suggested) == [*range(19)]
    mixed.choose(Command.RETRAIN)
    mixed.wait_for_job()
    assert mixed.notice == "Regions: Learned from 1 picture. Objects: Learned from 1 picture."
    assert mixed.project.models.current(OBJECTS).making is Making.RETRAINED


def test_a_check_covers_both_models(mixed):
    mixed.press("Return")
    settled(mixed)
    mixed.choose(Command.CHECK)
    mixed.wait_for_job()
    outcomes = mixed.project.records.outcomes(mixed.page.kind)
    assert {each.confirmed for each in outcomes} == {"coin", "token"}


def test_a_model_that_fails_says_so_once_and_blocks_nothing(counting, monkeypatch):
    def fail(*_):
        raise InkappError("Cannot download the weights.")

    counting.press("1", "R")
    monkeypatch.setattr(ModelInUse, "predict", fail)
    counting.drag(around(0, 0))
    counting.project.models.add_base(OBJECTS, Making.FILE, b"model")
    counting.reload()
    counting.wait(lambda: counting.notice == "Cannot download the weights.")
    counting.drag(around(1, 0))
    counting.press("Return")
    assert coins(counting.stored(1).confirmed) == [0, 1]
    assert counting.stored(1).accepted


def test_weights_that_cannot_be_downloaded_get_a_notice(counting, monkeypatch):
    def download():
        raise InkappError("Cannot download the weights.")

    def shown(model, examples):
        return extra.load("auto", download, lambda: toy_detector.CoinFinder(("coin",)))

    monkeypatch.setattr(extra, "is_installed", lambda: True)
    monkeypatch.setattr("inkapp.gui.picture.encoder.Encoder._encode", lambda *_: None)
    monkeypatch.setattr(toy_detector.CoinFinder, "shown", shown)
    assert box_and_accept(counting).suggested
    assert counting.notice == "Cannot download the weights. Carrying on with the classic engine."
