"""What every kind of shape answers."""

import json
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from inkapp.geometry import (
    GEOMETRIES,
    NO_PIXELS,
    Arc,
    Bounds,
    Box,
    Circle,
    Keypoints,
    Line,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
    Point,
    Polygon,
    RotatedBox,
    Scribble,
    iou,
)

FRAME = Bounds(0, 0, 9, 7)
pixels = arrays(bool, FRAME.shape)


def points(*coordinates):
    return np.array(coordinates, float).reshape(-1, 2)


SHAPES = {
    "mask": Mask.of(np.array([[1, 0, 1], [1, 0, 0]], bool), 2, 1),
    "polygon": Polygon(points(1, 1, 8, 1, 1, 6)),
    "box": Box(points(1, 1, 8, 6)),
    "rotated box": RotatedBox(points(1, 1, 8, 1, 8, 6, 1, 6)),
    "keypoints": Keypoints.of(np.array([[2, 2, 2], [0, 0, 0], [6, 5, 1]], float)),
    "polygons": MultiPolygon(
        (Polygon(points(1, 1, 4, 1, 1, 6)), Polygon(points(6, 2, 8, 2, 8, 6)))
    ),
    "outlined keypoints": OutlinedKeypoints.joining(
        Keypoints.of(np.array([[2, 2, 2], [0, 0, 0]], float)), Polygon(points(1, 1, 8, 1, 1, 6))
    ),
    "point": Point(points(2.5, 3.5)),
    "scribble": Scribble(points(1, 1, 5, 1), 1.5),
    "line": Line(points(1, 1, 5, 1)),
    "arc": Arc(points(1, 4, 4, 1, 7, 4)),
    "circle": Circle(points(4, 3, 6, 3)),
}


@pytest.fixture(params=GEOMETRIES)
def shape(request):
    return SHAPES[request.param]


def test_a_shape_is_decoded_as_it_was_encoded(shape):
    fields, data = shape.encode()
    decoded = GEOMETRIES[shape.name].decode(json.loads(json.dumps(fields)), data)
    assert type(decoded) is type(shape)
    assert decoded.encode() == (fields, data)
    assert iou(decoded.mask(FRAME), shape.mask(FRAME)) == 1


@pytest.mark.parametrize(
    ("name", "text", "bits"),
    [
        ("mask", '{"bounds": [2, 1, 5, 3]}', bytes([0b10110000])),
        ("box", '{"points": [[1.0, 1.0], [8.0, 6.0]]}', b""),
        ("scribble", '{"points": [[1.0, 1.0], [5.0, 1.0]], "radius": 1.5}', b""),
    ],
)
def test_the_encoding_is_the_one_that_projects_hold(name, text, bits):
    fields, data = SHAPES[name].encode()
    assert (json.dumps(fields), data and zlib.decompress(data)) == (text, bits)


def test_a_shift_is_a_transform(shape):
    shifted = shape.transformed(np.array([[1.0, 0, 3], [0, 1, -2]]))
    assert shifted.encode() == shape.moved(3, -2).encode()


def test_a_handle_goes_where_it_is_dragged(shape):
    place = np.array([0.5, 0.25])
    turning = isinstance(shape, RotatedBox)
    for index in range(len(shape.handles) - turning):
        assert place.tolist() in shape.with_handle(index, place).handles.tolist()


@given(pixels)
def test_masks_turn_flip_and_double_exactly(array):
    for matrix, expected in (
        ([[0, 1, 0], [-1, 0, 9]], np.rot90(array)),
        ([[-1, 0, 9], [0, 1, 0]], np.fliplr(array)),
        ([[2, 0, 0], [0, 2, 0]], array.repeat(2, axis=0).repeat(2, axis=1)),
    ):
        transformed = Mask.of(array).transformed(np.array(matrix, float))
        assert transformed.encode() == Mask.of(expected).encode()


def test_a_turned_box_stays_upright_and_a_scaled_scribble_widens():
    matrix = np.array([[0.0, 2, 0], [-2, 0, 18]])
    assert SHAPES["box"].transformed(matrix).points.tolist() == [[2, 2], [12, 16]]
    assert SHAPES["scribble"].transformed(matrix).radius == pytest.approx(3)


def test_a_polygon_gains_handles_on_long_sides_and_keeps_three():
    triangle = SHAPES["polygon"]
    ((index, middle),) = triangle.splits(8).items()
    split = triangle.with_new_handle(index, middle)
    assert split.handles.tolist() == [[1, 1], [8, 1], [4.5, 3.5], [1, 6]]
    assert split.without_handle(index).encode() == triangle.encode()
    assert triangle.without_handle(0) is None


def test_only_points_and_lines_are_hit_from_a_distance(shape):
    above = shape.apex - (0, 4)
    assert shape.is_hit(above, reach=5) == (shape.name in ("point", "line", "arc"))
    assert not shape.is_hit(above, reach=1)


def test_an_eraser_touches_a_box_only_at_its_sides():
    inside, side = (Point(points(x, 3)).mask(FRAME) for x in (4, 1))
    assert [SHAPES["box"].is_touched(track) for track in (inside, side)] == [False, True]


def test_boxes_and_points_are_fitted_to_a_mask():
    mask = SHAPES["mask"]
    assert Box.from_mask(mask).points.tolist() == [[2, 1], [5, 3]]
    assert Point.from_mask(mask).points.tolist() == [[3.5, 2]]
    assert Circle.from_mask(mask) is mask


def test_a_frame_clips_a_box_exactly_but_not_a_polygon():
    small = Bounds(0, 0, 5, 5)
    assert SHAPES["box"].exact_box(small).tolist() == [[1, 1], [5, 5]]
    assert SHAPES["box"].exact_polygon(small).tolist() == [[1, 1], [5, 1], [5, 5], [1, 5]]
    assert SHAPES["polygon"].exact_polygon(FRAME) is SHAPES["polygon"].points
    assert SHAPES["polygon"].exact_polygon(small) is None


@given(pixels, pixels)
def test_iou_is_that_of_whole_arrays(first, second):
    expected = (first & second).sum() / max((first | second).sum(), 1)
    assert iou(Mask.of(first), Mask.of(second)) == expected
    assert iou(Mask.of(first), NO_PIXELS) == 0
