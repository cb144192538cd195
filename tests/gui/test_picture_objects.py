"""Changing the objects of a picture: carving, converting, nudging, and the context menu."""

import pytest
from gui.driver import RIGHT, covers, line

from inkapp.gui.commands.table import Command

SQUARE, OTHER = (40, 40, 120, 120), (200, 40, 280, 120)
KEYS = {"mask": "M", "polygon": "P", "box": "B", "rotated box": "R"}


def convert(user, name):
    user.press(f"Ctrl+Shift+{KEYS[name]}")
    user.wait_for_job()


def outline(user, left, top, right, bottom, **how):
    for corner in ((left, top), (right, top), (right, bottom), (left, bottom)):
        user.click(corner, **how)
    user.press("Return")
    user.wait_for_job()


def corners(user):
    return [each.shape.points[0].tolist() for each in user.stored().confirmed]


@pytest.fixture
def boxed(viewing):
    """The window with two boxes, of which the square on the left is selected."""
    viewing.press("R")
    for each in (OTHER, SQUARE):
        viewing.drag(line(each[:2], each[2:]))
    return viewing


def test_an_object_goes_through_every_geometry_and_stays_itself(boxed):
    (old,) = boxed.selected_objects
    assert not boxed.can(Command.TO_BOX)
    for name in ("mask", "polygon", "rotated box", "box"):
        convert(boxed, name)
        new = boxed.stored().confirmed[-1]
        assert (new.id, new.shape.name) == (old.id, name)
        assert covers(boxed.page, new, SQUARE)


@pytest.mark.parametrize("name", KEYS)
def test_the_knife_makes_two_of_one(boxed, device, name):
    convert(boxed, name)
    boxed.press("Esc", "Shift+E")
    boxed.drag(line((90, 20), (90, 100)), device=device)
    boxed.wait_for_job()
    assert "cuts nothing" in boxed.advice
    boxed.drag(line((90, 20), (90, 140)), device=device)
    boxed.wait_for_job()
    _, left, right = boxed.stored().confirmed
    assert left.shape.name == right.shape.name == name
    assert covers(boxed.page, left, (40, 40, 90, 120))
    assert covers(boxed.page, right, (90, 40, 120, 120))
    boxed.press("Ctrl+Z")
    assert len(boxed.stored().confirmed) == 2


@pytest.mark.parametrize("name", ["mask", "polygon"])
def test_polygons_are_added_and_subtracted(boxed, device, name):
    convert(boxed, name)
    boxed.press("=")
    outline(boxed, 100, 40, 180, 120, device=device)
    boxed.press("Esc", "-")
    outline(boxed, 20, 80, 190, 140, device=device)
    _, carved = boxed.stored().confirmed
    assert carved.shape.name == name
    assert covers(boxed.page, carved, (40, 40, 180, 80))


def test_a_box_is_not_carved(boxed):
    boxed.press("-")
    outline(boxed, 20, 80, 190, 140)
    assert "convert a box" in boxed.advice


def test_a_run_of_nudges_is_one_step(boxed):
    boxed.press("Right", "Right", "Shift+Down", "Up", "Tab", "Left", "Left")
    assert corners(boxed) == [[198, 40], [42, 49]]
    boxed.press("Ctrl+Z")
    assert corners(boxed) == [[200, 40], [42, 49]]
    boxed.press("Left", "Ctrl+Z")
    assert corners(boxed) == [[200, 40], [42, 49]]
    boxed.press("Ctrl+Z")
    assert corners(boxed) == [[200, 40], [40, 40]]
    boxed.press("Ctrl+Shift+Z")
    assert corners(boxed) == [[200, 40], [42, 49]]


def test_the_arrows_are_left_to_a_prompt(boxed):
    boxed.press("/", "Down", "Up", "Up", "Left", "Esc")
    assert corners(boxed) == [[200, 40], [40, 40]]


def test_tab_goes_round_the_objects(boxed):
    first, second = boxed.page.confirmed
    boxed.press("Esc")
    for key, reached in (("Tab", first), ("Tab", second), ("Tab", first), ("Shift+Tab", second)):
        boxed.press(key)
        assert boxed.selected_objects == [reached]


def test_the_context_menu_offers_what_applies(boxed, device):
    boxed.press("N")
    boxed.answer("dog")
    boxed.press("V")
    boxed.click((240, 80), device=device, button=RIGHT)
    assert "Convert to box" not in boxed.context_menu
    boxed.pick("Class", "dog")
    boxed.press("Shift+F10")
    boxed.pick("Convert to mask")
    boxed.wait_for_job()
    changed = boxed.stored().confirmed[0]
    assert (changed.class_name, changed.shape.name) == ("dog", "mask")


def test_with_another_tool_the_first_right_click_only_selects(boxed, device):
    boxed.click((240, 80), device=device, button=RIGHT)
    assert not boxed.context_menu
    boxed.click((240, 80), device=device, button=RIGHT)
    boxed.pick("Delete")
    assert corners(boxed) == [[40, 40]]
