"""Figures as labelme spells them. Our COCO files use the same words, beside the pixels."""

from collections.abc import Mapping
from typing import Any

from inkapp.formats.annotations.reading import points_from
from inkapp.geometry import (
    Arc,
    Box,
    Circle,
    Figure,
    Line,
    Point,
    Polygon,
    RotatedBox,
    Scribble,
    Shape,
)

_THIN, _MAX_RADIUS = 1.5, 5000
_NAMES: dict[type[Shape], str] = {
    Polygon: "polygon",
    Box: "rectangle",
    RotatedBox: "oriented_rectangle",
    Point: "point",
    Line: "line",
    Circle: "circle",
}
_POLYGONS = ("polygon", "rotation", "oriented_rectangle", "quadrilateral")

FIGURES: tuple[type[Shape], ...] = (*_NAMES, Scribble, Arc)
"""The kinds of shape that have a spelling."""


def to_json(shape: Shape) -> dict[str, Any] | None:
    """labelme has no arcs, and its line strips have no width, so both get a key of our own."""
    match shape:
        case Scribble():
            return _strip(shape) | {"radius": shape.radius}
        case Arc():
            return _strip(shape) | {"arc": shape.points.tolist()}
        case Figure() if type(shape) in _NAMES:
            return {"shape_type": _NAMES[type(shape)], "points": shape.points.tolist()}
    return None


def from_json(shape: Mapping[str, Any]) -> Figure | None:
    """Return None for an unknown kind, or for the wrong number of points."""
    kind, points = shape.get("shape_type") or "polygon", points_from(shape["points"])
    match kind, len(points):
        case "rectangle", 2 | 4:
            return Box.between(points.min(axis=0), points.max(axis=0))
        case "rotation" | "oriented_rectangle", 4:
            return RotatedBox(points)
        case "point", 1:
            return Point(points)
        case "line", 2:
            return Line(points)
        case "circle", 2:
            return Circle(points)
        case "linestrip", count if count:
            arc = points_from(shape.get("arc", ()))
            # If the strip was edited elsewhere, it is no longer the arc.
            if len(arc) == 3 and Arc(arc).outline.round(3).tolist() == points.round(3).tolist():
                return Arc(arc)
            radius = shape.get("radius")
            has_radius = isinstance(radius, int | float) and 0 < radius <= _MAX_RADIUS
            return Scribble(points, shape["radius"] if has_radius else _THIN)
    return Polygon(points) if kind in _POLYGONS and len(points) >= 3 else None


def _strip(figure: Figure) -> dict[str, Any]:
    return {"shape_type": "linestrip", "points": figure.outline.tolist()}
