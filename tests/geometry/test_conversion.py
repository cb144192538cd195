import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from inkapp.geometry import Bounds, Box, Mask, MultiPolygon, Polygon, RotatedBox, iou
from inkapp.geometry.conversion import converted
from inkapp.geometry.outlines import inner_outline_of, outline_of
from inkapp.geometry.simplification import LEAST_IOU, TOLERANCE

FRAME = Bounds(0, 0, 120, 120)
KINDS = [Mask.name, Polygon.name, Box.name, RotatedBox.name]


def disc(radius, x=60, y=60):
    rows, columns = np.ogrid[:120, :120]
    return (columns - x) ** 2 + (rows - y) ** 2 <= radius**2


@st.composite
def blobs(draw):
    """Masks with parts and holes of any size, from speckle to a few smooth lumps."""
    noise = np.random.default_rng(draw(st.integers(0, 10**6))).normal(size=(60, 60))
    smooth = ndimage.gaussian_filter(noise, draw(st.floats(0.7, 12)))
    return Mask.of(smooth > np.quantile(smooth, draw(st.floats(0.1, 0.95))), 7, 9)


def as_polygon(mask):
    return converted(mask, Polygon.name, FRAME)


def as_yolo(mask):
    return Polygon(inner_outline_of(mask))


@pytest.mark.parametrize("traced", [as_polygon, as_yolo])
@given(mask=blobs())
def test_a_simplified_outline_is_within_the_tolerance(traced, mask):
    filled = traced(mask).mask(FRAME)
    before, after = mask.over(FRAME), filled.over(FRAME)
    across = ndimage.distance_transform_edt(before) + ndimage.distance_transform_edt(~before)
    assert (across[before != after] - 0.5 <= TOLERANCE).all()
    assert iou(mask, filled) >= LEAST_IOU


@pytest.mark.parametrize("traced", [as_polygon, as_yolo])
def test_hairs_specks_slits_and_pinholes_survive(traced):
    hair, slit = np.zeros((2, 120, 120), np.uint8)
    cv2.line(hair, (60, 60), (118, 97), (1,))
    cv2.line(slit, (50, 55), (22, 44), (1,))
    kept, left = (hair > 0) | disc(1, 5, 5), (slit > 0) | disc(0, 60, 40) | disc(2, 60, 80)
    filled = traced(Mask.of((disc(45) | kept) & ~left)).mask(FRAME).over(FRAME)
    assert filled[kept].all()
    assert not filled[left].any()


@pytest.mark.parametrize("traced", [as_polygon, as_yolo])
def test_a_smooth_outline_loses_most_of_its_vertices(traced):
    mask = Mask.of(disc(50))
    assert len(traced(mask).points) < len(outline_of(mask)) / 5


def test_separate_parts_become_separate_polygons():
    shape = as_polygon(Mask.of(disc(15, 20) | disc(15, 90)))
    assert isinstance(shape, MultiPolygon)
    assert len(shape.polygons) == 2
    assert converted(shape, Polygon.name, FRAME) is shape


@pytest.mark.parametrize("first", KINDS)
@pytest.mark.parametrize("second", KINDS)
def test_a_rectangle_is_the_same_in_every_geometry(first, second):
    box = Box(np.array([[10.0, 20], [50, 45]]))
    shape = converted(converted(box, first, FRAME), second, FRAME)
    assert shape.name == second
    assert shape.mask(FRAME).equals(box.mask(FRAME))


def test_a_rotated_box_comes_back_from_its_polygon():
    box = RotatedBox.about(np.array([60, 60]), np.array([50, 20]), 0.4)
    back = converted(converted(box, Polygon.name, FRAME), RotatedBox.name, FRAME)
    assert sorted(back.size) == pytest.approx([20, 50], abs=1e-3)
