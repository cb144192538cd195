import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from inkapp.geometry import Bounds, Mask
from inkapp.geometry.outlines import fill, outline_of

AREA = Bounds(-2, 1, 9, 8)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)).filter(np.any))
def test_an_outline_fills_to_exactly_its_mask(pixels):
    mask, area = Mask.of(pixels, 3, 5), Bounds(0, 0, 20, 20)
    assert np.array_equal(fill(outline_of(mask), area), mask.over(area))


def test_a_square_has_four_corners_and_keeps_its_size():
    outline = outline_of(Mask.of(np.ones((10, 10), bool)))
    assert sorted(outline.tolist()) == [[0, 0], [0, 10], [10, 0], [10, 10]]


@given(st.integers(0, 1000))
def test_filling_agrees_with_a_ray_from_each_centre(seed):
    outline = np.random.default_rng(seed).uniform(-5, 12, (7, 2))
    y, x = np.mgrid[AREA.top : AREA.bottom, AREA.left : AREA.right] + 0.5
    inside = np.zeros(AREA.shape, bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        inside ^= ((y0 > y) != (y1 > y)) & (x > x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    assert np.array_equal(fill(outline, AREA), inside)
