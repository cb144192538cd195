"""Rotated boxes, from the pen and the mouse to the store."""

import numpy as np
import pytest
from gui.driver import RIGHT, line

from inkapp.geometry import RotatedBox

CORNERS = [[100, 60], [180, 120], [150, 160], [70, 100]]


def boxes(user):
    return [each.shape for each in user.stored().confirmed]


@pytest.fixture
def drawn(viewing, device):
    viewing.press("Shift+R")
    viewing.drag(line(*CORNERS[:2]), device=device)
    viewing.click((110, 130), device=device)
    return viewing


def test_a_side_and_a_click_make_a_box(drawn):
    (box,) = boxes(drawn)
    assert isinstance(box, RotatedBox)
    assert box.points.round().tolist() == CORNERS


def test_three_clicks_do_too_and_it_shows_before_the_last(viewing, device):
    viewing.press("Shift+R")
    for corner in CORNERS[:2]:
        viewing.click(corner, device=device)
    bare = viewing.colour_at((110, 130))
    viewing.send("move", CORNERS[2], device=device)
    assert viewing.colour_at((110, 130)) != bare
    viewing.press("Return")
    viewing.click(CORNERS[2], device=device)
    assert boxes(viewing)[0].points.round().tolist() == CORNERS


def test_a_dragged_corner_keeps_it_a_rectangle(drawn, device):
    drawn.drag(line(CORNERS[1], (220, 100)), device=device, button=RIGHT)
    (box,) = boxes(drawn)
    assert box.points.round().tolist() == [[124, 28], [220, 100], [166, 172], [70, 100]]


def test_an_edge_handle_moves_one_side(drawn, device):
    drawn.drag(line((165, 140), (181, 152)), device=device)
    assert boxes(drawn)[0].points.round().tolist() == [[100, 60], [196, 132], [166, 172], [70, 100]]


def test_a_box_begun_at_a_corner_is_a_new_one(drawn, device):
    drawn.drag(line(CORNERS[1], (260, 180)), device=device)
    drawn.click((230, 220), device=device)
    first, _ = boxes(drawn)
    assert first.points.round().tolist() == CORNERS


def test_its_handle_turns_it_even_from_outside_the_picture(drawn, device):
    (old,) = boxes(drawn)
    drawn.drag(line(old.handles[-1], old.centre - 150), device=device)
    (new,) = boxes(drawn)
    assert np.degrees(new.angle) == pytest.approx(-45)
    assert [*new.centre, *new.size] == pytest.approx([*old.centre, *old.size])
    drawn.press("Esc")
    assert drawn.look() == drawn.look_afresh()


def test_it_is_copied_and_undone(drawn):
    drawn.press("Ctrl+C", "Ctrl+V")
    first, second = boxes(drawn)
    assert (second.angle, *second.size) == pytest.approx((first.angle, *first.size))
    drawn.press("Ctrl+Z", "Ctrl+Z")
    assert not boxes(drawn)
