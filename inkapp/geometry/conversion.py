"""Converting between masks, polygons, boxes and rotated boxes."""

import numpy as np

from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds, extent_of
from inkapp.geometry.figures import Box, Polygon
from inkapp.geometry.masks import Mask
from inkapp.geometry.multi_polygon import MultiPolygon, as_one
from inkapp.geometry.outlines import simple_outlines_of
from inkapp.geometry.rotated_box import RotatedBox


def converted(shape: Shape, name: str, frame: Bounds) -> Shape:
    """Return a shape as a mask, a polygon, a box or a rotated box, inside a picture.

    Pixels that become a polygon are simplified, and several parts make a `MultiPolygon`. A shape
    that is of the kind already, or that covers no pixel, is returned itself.

    Args:
        shape: Any shape.
        name: The `Shape.name` of one of those four kinds.
        frame: The picture's bounds.
    """
    if kind_of(shape) == name or not (mask := shape.mask(frame)):
        return shape
    return _CONVERTERS[name](shape, mask, frame)


def kind_of(shape: Shape) -> str:
    """Return a shape's name, counting several polygons as one."""
    return Polygon.name if isinstance(shape, MultiPolygon) else shape.name


def _as_mask(shape: Shape, mask: Mask, frame: Bounds) -> Shape:
    return mask


def _as_polygon(shape: Shape, mask: Mask, frame: Bounds) -> Shape:
    if (vertices := shape.exact_polygon(frame)) is not None:
        return Polygon(vertices)
    return as_one(list(map(Polygon, simple_outlines_of(mask))))


def _as_box(shape: Shape, mask: Mask, frame: Bounds) -> Shape:
    if (corners := shape.exact_box(frame)) is not None:
        return Box(corners)
    if (vertices := shape.exact_polygon(frame)) is not None:
        return Box(np.reshape(extent_of(vertices), (2, 2)))
    return Box.from_mask(mask)


def _as_rotated_box(shape: Shape, mask: Mask, frame: Bounds) -> Shape:
    if isinstance(shape, Box):
        return RotatedBox(shape.vertices)
    vertices = shape.exact_polygon(frame)
    return RotatedBox.from_mask(mask) if vertices is None else RotatedBox.around(vertices)


_CONVERTERS = {
    Mask.name: _as_mask,
    Polygon.name: _as_polygon,
    Box.name: _as_box,
    RotatedBox.name: _as_rotated_box,
}
