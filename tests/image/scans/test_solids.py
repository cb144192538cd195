import cv2
import numpy as np
import pytest

from inkapp.image.scans import Scan

SHAPE = 600, 800
PAPER = 235


def drawn(draw):
    mask = np.zeros(SHAPE, np.uint8)
    draw(mask)
    return mask > 0


LINES = drawn(lambda m: [cv2.line(m, (150, y), (650, y + 9), 1, 3) for y in (110, 200, 500)])
FILLED = [
    drawn(lambda m: cv2.rectangle(m, (150, 260), (330, 400), 1, -1)),
    drawn(lambda m: cv2.line(m, (400, 440), (680, 430), 1, 36)),
    drawn(lambda m: cv2.circle(m, (140, 110), 22, 1, -1)),
    drawn(lambda m: cv2.fillPoly(m, [np.array([[640, 180], [640, 240], [710, 210]])], 1)),
]


def ink_of(marks, colour=(35, 35, 45), light=1.0):
    colours = PAPER + (LINES | marks)[..., None] * (np.array(colour, float) - PAPER)
    seen = cv2.GaussianBlur(colours * np.atleast_3d(light), (0, 0), 0.9)
    seen += np.random.default_rng(0).normal(0, 3, seen.shape)
    return Scan(seen.clip(0, 255).astype(np.uint8)).ink()


@pytest.mark.parametrize("colour", [(35, 35, 45), (210, 35, 40)])
def test_filled_shapes_are_ink(colour):
    marks = np.any(FILLED, axis=0)
    ink = ink_of(marks, colour, np.linspace(1, 0.7, SHAPE[1])[None])
    assert min(ink[each].mean() for each in FILLED) > 0.95
    assert (marks | LINES)[ink].mean() > 0.93


def test_shadows_the_desk_and_a_hole_are_not():
    soft = cv2.GaussianBlur(FILLED[0].astype(float), (0, 0), 12)
    pale = drawn(lambda m: cv2.circle(m, (480, 330), 60, 1, -1))
    from_outside = drawn(lambda m: cv2.line(m, (820, 330), (640, 330), 1, 70))
    desk = drawn(lambda m: cv2.rectangle(m, (0, 560), (800, 600), 1, -1))
    hole = drawn(lambda m: cv2.circle(m, (40, 300), 14, 1, -1))
    light = (1 - 0.8 * soft) * (1 - 0.45 * pale) * (1 - 0.8 * (from_outside | desk | hole))
    ink = ink_of(LINES, light=light)
    assert max(ink[each].mean() for each in (FILLED[0], pale, from_outside, desk, hole)) < 0.2
