import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inkapp.geometry import Bounds, Box, Mask, Point, Polygon, Scribble, free_area, union

FRAME = Bounds(0, 0, 9, 7)
pixels = arrays(bool, FRAME.shape)


@given(pixels, pixels)
def test_cropped_masks_combine_as_whole_arrays_do(first, second):
    one, other = Mask.of(first), Mask.of(second)
    assert (union(one, other).over(FRAME) == first | second).all()
    assert (one.without([other]).over(FRAME) == first & ~second).all()
    assert one.meets(other) == (first & second).any()
    assert bool(one) == first.any()


@given(st.integers(0, 2**32), st.integers(3, 8))
def test_a_polygon_covers_the_pixel_centres_inside_it(seed, count):
    points = np.random.default_rng(seed).uniform(-3, 12, (count, 2))
    y, x = np.indices(FRAME.shape) + 0.5
    inside = np.zeros(FRAME.shape, bool)
    for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, axis=0), strict=True):
        inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    assert (Polygon(points).mask(FRAME).over(FRAME) == inside).all()


def test_boxes_points_and_taps_cover_exact_pixels():
    assert Box.between(np.array([5, 1]), np.array([2, 4])).mask(FRAME).bounds == (2, 1, 5, 4)
    place = np.array([[3.9, 2.1]])
    assert Point(place).mask(FRAME).bounds == (3, 2, 4, 3)
    assert Scribble(place, 0.1).mask(FRAME).bounds == (3, 2, 4, 3)
    assert not Point(-place).mask(FRAME)


def test_a_wall_divides_the_free_area_and_a_gap_the_parts():
    wall = Box(np.array([[4, 0], [5, 7]])).mask(FRAME)
    assert free_area([wall], FRAME, 1, 1).bounds == (0, 0, 4, 7)
    rest = Mask.of(np.ones(FRAME.shape, bool)).without([wall])
    assert [part.bounds for part in rest.parts()] == [(0, 0, 4, 7), (5, 0, 9, 7)]
