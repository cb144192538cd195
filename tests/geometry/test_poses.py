"""Rotated boxes, keypoints and skeletons."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp.geometry import Bounds, Box, Keypoints, RotatedBox, Skeleton, Visibility, iou

FRAME = Bounds(0, 0, 200, 200)
places = st.tuples(st.floats(0, 200), st.floats(0, 200)).map(np.array)
boxes = st.builds(
    RotatedBox.about, st.just(np.full(2, 100.0)), st.just(np.array([80.0, 30])), st.floats(-3, 3)
)


@given(boxes, st.integers(0, 4), places)
def test_a_rotated_box_stays_a_rectangle(box, handle, place):
    a, b, c, d = box.with_handle(handle, place).points
    assert a + c == pytest.approx(b + d)
    assert (b - a) @ (c - b) == pytest.approx(0, abs=1e-6)


@given(boxes)
def test_a_rotated_box_is_fitted_to_its_pixels(box):
    assert iou(RotatedBox.from_mask(box.mask(FRAME)).mask(FRAME), box.mask(FRAME)) > 0.85


def test_a_fitted_box_follows_its_points_and_a_set_one_only_grows():
    rows, place = np.array([[10.0, 10, 2], [110, 60, 2]]), np.array([60.0, 30])
    fitted = Keypoints.of(rows).with_point(1, place, Visibility.VISIBLE)
    assert fitted.box.points.tolist() == [[5, 5], [65, 35]]
    boxed = Keypoints.of(rows, Box(np.array([[0.0, 0], [50, 50]])))
    assert boxed.with_point(1, place, Visibility.VISIBLE).box.points.tolist() == [[0, 0], [60, 50]]
    assert boxed.with_point(1, place, Visibility.OCCLUDED).box is boxed.box


def test_mere_numbers_pair_with_as_many_names():
    named, numbered = Skeleton(("head", "tail"), ((0, 1),)), Skeleton.numbered(2)
    assert named | numbered == numbered | named == named
    assert named.origins_in(numbered) == [0, 1]
    assert Skeleton(("2", "1")).origins_in(numbered) == [1, 0]
