"""Shapes as the values of results. Lengths are in percent of the picture's width and height.

A rotation is in degrees, clockwise about `x` and `y`: a rectangle's top left corner, or an
ellipse's centre.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.annotations.ellipses import Ellipse
from inkapp.formats.annotations.reading import points_from
from inkapp.formats.label_studio import brush
from inkapp.geometry import (
    Bounds,
    Box,
    Keypoints,
    OutlinedKeypoints,
    Point,
    Polygon,
    RotatedBox,
    Shape,
)

KINDS = RECTANGLE, POLYGON, ELLIPSE, KEYPOINT, BRUSH = (
    "rectangle",
    "polygon",
    "ellipse",
    "keypoint",
    "brush",
)
_PLACE, _SIZE, _RADII = ("x", "y"), ("width", "height"), ("radiusX", "radiusY")
GEOMETRY = (*_PLACE, *_SIZE, *_RADII, "rotation", "points", "closed", "format", "rle")
"""The keys that a shape stands for."""

_TELLING = {"rle": BRUSH, "points": POLYGON, "radiusX": ELLIPSE, "height": RECTANGLE, "x": KEYPOINT}
_DOT = 0.5
"""The width at which a keypoint is shown."""
_DECIMALS = 9
"""Enough to undo the rounding of a percentage, so that whole pixels come back whole."""


def kind_of(value: Mapping[str, Any]) -> str:
    """Tell by its keys, as a result of the type `labels` may be of any kind. Empty if of none."""
    return next((kind for key, kind in _TELLING.items() if key in value), "")


def can_hold_points(value: Mapping[str, Any]) -> bool:
    kind = kind_of(value)
    return kind in (POLYGON, BRUSH) or (kind == RECTANGLE and not _angle(value))


def region_of(shape: Shape) -> Shape:
    """Return what is drawn for an object, apart from any keypoints."""
    if isinstance(shape, OutlinedKeypoints):
        return shape.outline
    return shape.box if isinstance(shape, Keypoints) else shape


def read(value: Mapping[str, Any], frame: Bounds) -> Shape | None:
    """Return None for a shape that is degenerate."""
    kind = kind_of(value)
    if kind == BRUSH:
        return brush.decode(value["rle"], frame) or None
    if kind == POLYGON:
        points = _pixels(value["points"], frame)
        return Polygon(points) if len(points) >= 3 else None
    if kind == KEYPOINT:
        return Point(_pixels([value[key] for key in _PLACE], frame))
    keys = (*_PLACE, *(_RADII if kind == ELLIPSE else _SIZE))
    (place, size), angle = _pixels([value[key] for key in keys], frame), _angle(value)
    if not size.all():
        return None
    if kind == ELLIPSE:
        return Ellipse(place, size, angle).shape
    if not angle:
        return Box.between(place, (place + size).round(_DECIMALS))
    box = RotatedBox.about(place, size, angle)
    return box.moved(*place - box.points[0])


def write(shape: Shape, frame: Bounds) -> dict[str, Any] | None:
    """Return None for a shape that has to be written as its pixels, and covers none."""

    def fields(keys: tuple[str, ...], pixels: Floats) -> dict[str, Any]:
        return dict(zip(keys, _percent(pixels, frame), strict=True))

    def turned(place: Floats, keys: tuple[str, ...], size: Floats, angle: float) -> dict[str, Any]:
        degrees = round(float(np.degrees(angle)), _DECIMALS) % 360
        return fields(_PLACE, place) | fields(keys, size) | {"rotation": degrees}

    if ellipse := Ellipse.of(shape):
        return turned(ellipse.centre, _RADII, ellipse.radii, ellipse.angle)
    match shape:
        case Box():
            return turned(shape.points[0], _SIZE, np.ptp(shape.points, axis=0), 0)
        case RotatedBox():  # Its corners may go anticlockwise.
            corner = RotatedBox.about(shape.centre, shape.size, shape.angle).points[0]
            return turned(corner, _SIZE, shape.size, shape.angle)
        case Polygon():
            return {"points": _percent(shape.points, frame), "closed": True}
        case Point():
            return fields(_PLACE, shape.points[0]) | {"width": _DOT}
    mask = shape.mask(frame)
    return {"format": "rle", "rle": brush.encode(mask, frame)} if mask else None


def _pixels(percent: Any, frame: Bounds) -> Floats:
    return points_from((points_from(percent) * frame[2:] / 100).round(_DECIMALS))


def _percent(pixels: Floats, frame: Bounds) -> list[Any]:
    return list((pixels * 100 / frame[2:]).tolist())


def _angle(value: Mapping[str, Any]) -> float:
    return float(np.radians(points_from([value.get("rotation") or 0, 0])[0, 0] % 360))
