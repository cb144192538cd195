"""The shapes of objects in pictures, as plain data, and the pixels that each covers.

To add a geometry, derive a class from `Shape`, `Figure` or `Polygonal`, and list it in
`GEOMETRIES`.
"""

from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.figures import (
    CURVED,
    Arc,
    Box,
    Circle,
    Curved,
    Figure,
    Line,
    Point,
    Polygon,
    Polygonal,
    Scribble,
)
from inkapp.geometry.keypoints import Keypoints, Skeleton, Visibility
from inkapp.geometry.masks import NO_PIXELS, Mask, free_area, iou, paint, union
from inkapp.geometry.multi_polygon import MultiPolygon
from inkapp.geometry.outlined_keypoints import OutlinedKeypoints
from inkapp.geometry.rotated_box import RotatedBox

__all__ = [
    "CURVED",
    "GEOMETRIES",
    "NO_PIXELS",
    "Arc",
    "Bounds",
    "Box",
    "Circle",
    "Curved",
    "Figure",
    "Keypoints",
    "Line",
    "Mask",
    "MultiPolygon",
    "OutlinedKeypoints",
    "Point",
    "Polygon",
    "Polygonal",
    "RotatedBox",
    "Scribble",
    "Shape",
    "Skeleton",
    "Visibility",
    "free_area",
    "iou",
    "paint",
    "union",
]

GEOMETRIES: dict[str, type[Shape]] = {
    each.name: each
    for each in (
        *(Mask, Polygon, MultiPolygon, Box, RotatedBox, Point, Keypoints, OutlinedKeypoints),
        *(Scribble, Line, Arc, Circle),
    )
}
"""Every kind of shape, by the name that it is stored under."""
