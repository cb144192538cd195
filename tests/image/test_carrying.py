import cv2
import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.image.carrying import carry


def texture(seed):
    noise = np.random.default_rng(seed).integers(0, 200, (50, 70, 3), np.uint8)
    return cv2.resize(noise, (420, 300), interpolation=cv2.INTER_CUBIC)


def square(left, top, side=40):
    return Mask.of(np.ones((side, side), bool), left, top)


@pytest.mark.parametrize("zoom", [1, 4])
def test_objects_move_with_their_own_planes(zoom):
    before = texture(0)
    before[60:100, 100:140] = before[200:240, 200:240] = 255
    after = texture(1)
    after[:150, 60:], after[150:, :-30] = before[:150, :-60], before[150:, 30:]
    before, after = (cv2.resize(each, None, fx=zoom, fy=zoom) for each in (before, after))
    masks = [
        square(*np.multiply(place, zoom))
        for place in [(100, 60, 40), (200, 200, 40), (380, 20, 30)]
    ]
    upper, lower, gone, empty = carry(before, after, [*masks, NO_PIXELS])
    frame = Bounds(0, 0, 420 * zoom, 300 * zoom)
    for found, true in [
        (upper, masks[0].moved(60 * zoom, 0)),
        (lower, masks[1].moved(-30 * zoom, 0)),
    ]:
        assert (found.over(frame) ^ true.over(frame)).sum() < 0.05 * true.pixels.sum()
    assert not gone
    assert not empty


def test_the_same_picture_keeps_its_objects_even_thin_ones():
    thin = Mask.of(np.ones((1, 80), bool), 50, 51)
    (found,) = carry(texture(0), texture(0), [thin])
    assert found.bounds == thin.bounds


@pytest.mark.parametrize(
    "after", [texture(1), np.zeros((300, 420, 3), np.uint8), np.zeros((1, 1, 3), np.uint8)]
)
def test_unrelated_pictures_have_too_few_matches(after):
    with pytest.raises(InkappError, match="too few matches"):
        carry(texture(0), after, [square(10, 10)])
