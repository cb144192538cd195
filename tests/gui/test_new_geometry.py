"""A geometry that nothing knows of but the table works throughout the window."""

import numpy as np
import pytest
from gui.driver import line
from toy_geometry import Diamond

from inkapp.geometry import GEOMETRIES
from inkapp.project.edits import object_edits
from inkapp.project.objects import PictureObject


@pytest.fixture
def user_with_diamond(viewing, monkeypatch):
    monkeypatch.setitem(GEOMETRIES, Diamond.name, Diamond)
    viewing.press("/")
    viewing.answer("gem")
    gem = PictureObject("gem", Diamond(np.array([[160.0, 60], [190, 60]])))
    viewing.project.save("Add", object_edits.add(viewing.page, gem))
    viewing.reload()
    viewing.press("V")
    return viewing


def stored(user):
    shapes = [each.shape for each in user.stored().confirmed]
    assert all(type(shape) is Diamond for shape in shapes)
    return [shape.points.round().tolist() for shape in shapes]


def test_it_is_painted_and_selected_only_where_it_lies(user_with_diamond):
    user, inside, outside = user_with_diamond, (160, 60), (135, 35)
    shown = [user.colour_at(place) for place in (inside, outside)]
    user.click(outside)
    assert not user.selection
    user.click(inside)
    user.press("H")
    assert user.colour_at(inside) != shown[0]
    assert user.colour_at(outside) == shown[1]


def test_it_is_reshaped_moved_copied_and_stored(user_with_diamond, device):
    user = user_with_diamond
    user.click((160, 60), device=device)
    user.drag(line((160, 90), (160, 100)), device=device)
    assert stored(user) == [[[160, 60], [160, 100]]]
    user.drag(line((160, 60), (150, 80)), device=device)
    assert stored(user) == [[[150, 80], [150, 120]]]
    user.press("Ctrl+C", "Ctrl+V")
    assert len(stored(user)) == 2
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert stored(user) == [[[160, 60], [190, 60]]]
