"""Tracing a picture in the window, and the labels' way back to it."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from gui.coins import stalled
from gui.driver import line
from PIL import Image, ImageDraw

from inkapp.gui.theme import LIGHT
from inkapp.project.items import Status
from inkapp.proposers.trace import TracedLabels

PICTURE, DRAWING = 1, 2


@pytest.fixture
def traced(user, tmp_path):
    """The window on the tracing of a box and a ring."""
    photo = Image.new("RGB", (360, 200), (225, 210, 170))
    pen = ImageDraw.Draw(photo)
    pen.rectangle((30, 50, 170, 140), outline=(30, 30, 70), width=3)
    pen.ellipse((230, 50, 320, 140), outline=(30, 30, 70), width=3)
    photo.save(tmp_path / "sketch.png")
    user.open(tmp_path / "sketch.png")
    user.settle_picture()
    user.press("Shift+P")
    user.wait_for_job()
    assert user.item == DRAWING, user.notice
    user.settle()
    return user


def accept(user):
    user.press("Return")
    user.wait_for_traced_picture()
    return user.stored()


def test_a_tracing_is_labelled_over_its_photograph(traced):
    points = np.concatenate([stroke.points for stroke in traced.stored().strokes])
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([31, 51, 320, 140], abs=3)
    assert traced.stored().suggested
    assert traced.items[DRAWING].name == "sketch.png, traced"
    assert traced.colour_at((200, 180)).name() != LIGHT.paper


def test_tracing_again_opens_the_same_drawing_and_fills_it_once_undone(traced):
    count = len(traced.page.strokes)
    for undo in ([], ["Ctrl+Z"]):
        traced.press(*undo, "A")
        traced.settle_picture()
        traced.press("Shift+P")
        traced.wait(lambda: traced.underlay)
        assert (traced.page.item, len(traced.stored().strokes)) == (DRAWING, count)


def test_accepting_suggests_masks_on_the_picture_and_one_undo_takes_both_back(traced):
    names = [each.class_name for each in traced.page.suggested]
    picture = accept(traced)
    assert [each.class_name for each in picture.suggested] == names
    assert any(each.shape.over(picture.frame)[51, 100] for each in picture.suggested)
    assert not picture.confirmed
    traced.press("Ctrl+Z")
    with traced.store() as project:
        assert not project.picture_page(PICTURE).shown
        assert project.item(DRAWING).status is Status.IN_PROGRESS
    assert traced.items[PICTURE].status is Status.NEW


def test_accepting_again_keeps_what_the_user_changed_on_the_picture(traced):
    first, *others = accept(traced).shown
    traced.set_object_class(first.id, "x")
    traced.press("D")
    traced.settle()
    traced.press("Ctrl+A", "L")
    kept, *renewed = accept(traced).shown
    assert replace(kept, shape=first.shape) == first.edit(class_name="x")
    assert len(renewed) == len(others)


def test_a_confirmed_mask_gets_no_second_one_when_the_tracing_is_classed_anew(traced):
    count = len(accept(traced).suggested)
    traced.press("Shift+Return", "D")
    traced.settle()
    traced.press("Ctrl+A", "/")
    traced.answer("part")
    traced.settle()
    traced.press("Shift+Return")
    picture = accept(traced)
    assert (len(picture.confirmed), picture.suggested) == (count, ())


def test_labels_reach_a_picture_that_was_edited_meanwhile(traced):
    count = len(traced.page.suggested)
    with stalled(TracedLabels, "propose"):
        traced.press("Return")
        traced.settle_picture()
        traced.press("R")
        traced.drag(line((5, 5), (20, 20)))
    traced.wait_for_traced_picture()
    picture = traced.stored()
    assert (len(picture.confirmed), len(picture.suggested)) == (1, count)


def test_tracing_adds_no_class_to_a_project_of_photographs(traced, tmp_path):
    traced.press("A")
    traced.settle_picture()
    traced.press("/")
    traced.answer("ring")
    traced.press("R")
    traced.drag(line((225, 45), (325, 145)))
    assert traced.classes.shortcuts == [("1", "ring")]
    traced.press("Return")
    traced.settle()
    traced.export("yolo", tmp_path / "out")
    with traced.store() as project:
        assert [each.name for each in project.classes()] == ["ring"]
    (path,) = (tmp_path / "out").rglob("data.yaml")
    assert yaml.safe_load(path.read_text())["names"] == {0: "ring"}


def test_a_tracing_opens_without_its_photograph(traced, tmp_path):
    (tmp_path / "sketch.png").unlink()
    traced.open(tmp_path)
    traced.press("D")
    traced.settle()
    assert traced.page.strokes
    assert traced.underlay is None
