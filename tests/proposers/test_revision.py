import numpy as np

from inkapp.proposers.revision import spread

SHAPE = 240, 320
RGB = np.full((*SHAPE, 3), 40, np.uint8)
RGB[40:120, 40:120] = 200
IDS = np.ones(SHAPE, np.uint8)
SCRIBBLES = np.full(SHAPE, -1, np.int8)
SCRIBBLES[78:82, 60:100] = 2


def test_seeds_that_are_overrun_leave_no_dots():
    found = np.zeros(SHAPE, np.uint8)
    found[40:160, 40:120] = 1
    revised = spread(IDS, SCRIBBLES, RGB, lambda marks: np.where(marks < 0, found, marks))
    assert (revised[45:150, 45:115] == 2).all()
    assert (revised[found == 0] == 1).all()


def test_an_answer_that_floods_the_picture_is_held_by_the_seeds():
    revised = spread(IDS, SCRIBBLES, RGB, lambda marks: (marks != 0).astype(np.uint8))
    assert (revised[50:110, 50:110] == 2).all()
    assert (revised[RGB[..., 0] == 40] == 1).all()


def test_scribbles_that_agree_change_nothing():
    assert (spread(IDS, SCRIBBLES.clip(max=1), RGB, np.zeros_like) == IDS).all()
