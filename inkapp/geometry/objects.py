"""The shapes of objects in pictures, as plain data, and the pixels that each covers.

Coordinates are x then y, in pixels of the upright picture. Pixel (0, 0) is the square from (0, 0)
to (1, 1), and a shape covers the pixels whose centres it holds. Shapes are never changed, and
compare by identity.
"""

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
    Scribble,
)
from inkapp.geometry.pixels import NO_PIXELS, Bounds, Mask, free_area, paint, union

__all__ = [
    "CURVED",
    "NO_PIXELS",
    "Arc",
    "Bounds",
    "Box",
    "Circle",
    "Curved",
    "Figure",
    "Line",
    "Mask",
    "Point",
    "Polygon",
    "Scribble",
    "Shape",
    "free_area",
    "paint",
    "union",
]

Shape = Mask | Figure
