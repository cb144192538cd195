"""Figures as labelme spells them. Our COCO files use the same words, beside the pixels."""

from collections.abc import Mapping
from typing import Any

from inkapp.formats.annotations.reading import points_from
from inkapp.geometry import Arc, Box, Circle, Figure, Line, Point, Polygon, Scribble

_THIN, _MAX_RADIUS = 1.5, 5000
_NAMES = {Polygon: "polygon", Box: "rectangle", Point: "point", Line: "line", Circle: "circle"}
_POLYGONS = ("polygon", "rotation", "oriented_rectangle", "quadrilateral")


def to_json(figure: Figure) -> dict[str, Any]:
    """labelme has no arcs, and its line strips have no width, so both get a key of our own."""
    if isinstance(figure, Scribble | Arc):
        strip = {"shape_type": "linestrip", "points": figure.outline.tolist()}
        if isinstance(figure, Scribble):
            return strip | {"radius": figure.radius}
        return strip | {"arc": figure.points.tolist()}
    if type(figure) not in _NAMES:
        nearest = "polygon" if figure.dimension == 2 else "linestrip"
        return {"shape_type": nearest, "points": figure.outline.tolist()}
    return {"shape_type": _NAMES[type(figure)], "points": figure.points.tolist()}


def from_json(shape: Mapping[str, Any]) -> Figure | None:
    """Return None for an unknown kind, or for the wrong number of points."""
    kind, points = shape.get("shape_type") or "polygon", points_from(shape["points"])
    match kind, len(points):
        case "rectangle", 2 | 4:
            return Box.between(points.min(axis=0), points.max(axis=0))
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
