"""Carrying labels from one picture to the next, in the window."""

import cv2
import numpy as np
import pytest
from gui.driver import RIGHT, covers, line
from PIL import Image

from inkapp.geometry import Box, Mask, Point

SHIFT = (20, 10)
MOVED = (80, 70, 160, 150)


def texture(seed):
    noise = np.random.default_rng(seed).integers(0, 160, (60, 80, 3), np.uint8)
    return cv2.resize(noise, (320, 240), interpolation=cv2.INTER_CUBIC)


@pytest.fixture
def carrying(user, tmp_path):
    """The window on `c`, which is `a` shifted. `a` has three objects, and `b` is another scene."""
    first = texture(0)
    first[60:140, 60:100], first[60:140, 100:140] = (250, 240, 40), (250, 250, 250)
    folder = tmp_path / "views"
    folder.mkdir()
    pictures = {"a": first, "b": texture(1), "c": np.roll(first, SHIFT, axis=(1, 0))}
    for name, rgb in pictures.items():
        Image.fromarray(rgb).save(folder / f"{name}.png")
    user.open(folder)
    user.settle_picture()
    user.press("O")
    for corner in ((60, 60), (140, 60), (140, 140), (60, 140), (60, 60)):
        user.click(corner)
    user.press("Esc", "/")
    user.answer("patch")
    user.press("R")
    user.drag(line((180, 100), (260, 180)))
    user.press(".")
    user.click((100, 200))
    for _ in "bc":
        user.press("D")
        user.settle_picture()
    return user


def test_objects_arrive_as_a_suggestion_that_outlasts_reopening(carrying):
    carrying.press("Shift+A")
    page = carrying.settle_picture()
    tile, box, point = page.suggested
    assert [each.class_name for each in page.suggested] == ["object", "patch", "patch"]
    assert [type(each.shape) for each in page.suggested] == [Mask, Box, Point]
    assert covers(page, tile, MOVED)
    assert np.allclose(box.shape.points, [[200, 110], [280, 190]], atol=4)
    assert np.allclose(point.shape.points, [[120, 210]], atol=2)
    carrying.press("Ctrl+Z")
    assert not carrying.settle_picture().suggested
    carrying.press("Ctrl+Shift+Z", "Del")
    assert not carrying.settle_picture().suggested
    carrying.press("Ctrl+Z", "Shift+Return")
    page = carrying.settle_picture()
    assert (len(page.confirmed), page.suggested) == (3, ())


def test_carrying_again_repeats_neither_a_label_nor_a_rejection(carrying):
    carrying.press("Shift+A")
    carrying.settle_picture()
    carrying.press("U", "Del", "U", "Shift+Return", "Shift+A")
    page = carrying.settle_picture()
    kinds = [
        [type(o.shape) for o in some] for some in (page.rejected, page.confirmed, page.suggested)
    ]
    assert kinds == [[Mask], [Box], [Point]]


def test_scribbles_revise_what_was_carried(carrying, device):
    carrying.press("Shift+A", "P")
    carrying.settle_picture()
    carrying.drag(line((128, 80), (152, 80), (152, 140), (128, 140)), device=device, button=RIGHT)
    page = carrying.settle_picture()
    assert len(page.suggested) == 3
    assert page.suggested[0].shape.over(page.frame)[110, [100, 140]].tolist() == [True, False]
    carrying.press("Ctrl+Z")
    page = carrying.settle_picture()
    assert covers(page, page.suggested[0], MOVED)


def test_a_scribble_of_its_class_adds_to_a_carried_object(carrying):
    carrying.press("Shift+A", "P", "1")
    carrying.settle_picture()
    carrying.drag(line((100, 140), (100, 170)))
    tile = carrying.settle_picture().suggested[0]
    assert tile.shape.over(carrying.page.frame)[[100, 168], 100].all()


def test_too_few_matches_and_nothing_to_carry_are_explained(carrying):
    for reason in ("too few matches", "No earlier picture"):
        carrying.press("A")
        before = carrying.settle_picture()
        carrying.press("Shift+A")
        assert carrying.settle_picture().revision == before.revision
        assert reason in carrying.notice
