"""Shapes as four corners, which is how YOLO and DOTA give a rotated box."""

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.annotations.writing import without_keypoints
from inkapp.geometry import Bounds, Polygon, Polygonal, RotatedBox, Shape

_ROUNDING = 1.5
"""How many pixels a rectangle's corners may be off, once they are rounded to whole ones."""


def quadrilateral(corners: Floats) -> RotatedBox | Polygon:
    """Keep four corners as they are: as a rotated box if they make a rectangle."""
    diagonals = np.hypot(*(corners[2:] - corners[:2]).T)
    middles = (corners[:2] + corners[2:]) / 2
    fault = max(np.ptp(diagonals) / 2, np.hypot(*(middles[0] - middles[1])))
    return RotatedBox(corners) if fault <= _ROUNDING else Polygon(corners)


def own_corners(shape: Shape) -> Floats | None:
    """Return a shape's vertices if it has just four."""
    region = without_keypoints(shape)
    return region.vertices if isinstance(region, Polygonal) and len(region.vertices) == 4 else None


def enclosing_corners(shape: Shape, frame: Bounds) -> Floats | None:
    """Return the least rectangle around what a shape covers, or None if it covers nothing."""
    if (vertices := shape.exact_polygon(frame)) is not None:
        centre, size, degrees = cv2.minAreaRect(vertices.astype(np.float32))
        return RotatedBox.about(np.array(centre), np.array(size), np.radians(degrees)).points
    return RotatedBox.from_mask(mask).points if (mask := shape.mask(frame)) else None
