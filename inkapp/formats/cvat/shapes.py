"""Shapes as CVAT's elements. Rotations are in degrees, clockwise about the centre."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations.ellipses import Ellipse
from inkapp.formats.annotations.reading import MOST_MASK_PIXELS, class_name_of, points_from
from inkapp.formats.coco import rle
from inkapp.formats.cvat.document import OCCLUDED, is_set
from inkapp.geometry import (
    Arc,
    Bounds,
    Box,
    Circle,
    Keypoints,
    Line,
    Mask,
    OutlinedKeypoints,
    Point,
    Polygon,
    RotatedBox,
    Scribble,
    Shape,
    Skeleton,
    Visibility,
)

_SIDES, _ELLIPSE = ("xtl", "ytl", "xbr", "ybr"), ("cx", "cy", "rx", "ry")
_PLACE = ("left", "top", "width", "height")

TAGS = ("box", "polygon", "polyline", "points", "ellipse", "mask", "skeleton")
GEOMETRY = (*_SIDES, *_ELLIPSE, *_PLACE, "rotation", "points", "rle")
"""The XML attributes that a shape stands for."""
KINDS = (
    Mask,
    Polygon,
    Box,
    RotatedBox,
    Point,
    Keypoints,
    OutlinedKeypoints,
    Line,
    Scribble,
    Circle,
)

_THIN = 1.5
"""The radius of a polyline's track. A wider one is written as its pixels."""
_DECIMALS = 6


def read(element: Element, frame: Bounds, skeleton: Skeleton | None) -> list[Shape]:
    """Return an element's shape, or each of its loose points. It has none if it is degenerate."""
    match element.tag:
        case "box":
            box = Box.between(*_pairs(element, _SIDES))
            centre, size = box.points.mean(axis=0), np.ptp(box.points, axis=0)
            is_rotated = "rotation" in element.attrib
            return [RotatedBox.about(centre, size, _angle(element)) if is_rotated else box]
        case "ellipse":
            centre, radii = _pairs(element, _ELLIPSE)
            return [Ellipse(centre, radii, _angle(element)).shape]
        case "mask":
            return [mask] if (mask := _read_mask(element).mask(frame)) else []
        case "skeleton":
            return [shape] if (shape := _read_skeleton(element, skeleton)).placed else []
    points = _points(element)
    if element.tag == "points":
        return [Point(point[None]) for point in points]
    if element.tag == "polygon":
        return [Polygon(points)] if len(points) >= 3 else []
    return [Line(points) if len(points) == 2 else Scribble(points, _THIN)] if len(points) else []


def write(shape: Shape, frame: Bounds, skeleton: Skeleton | None) -> Element | None:
    """Return None for a shape that has to be written as its pixels, and covers none."""
    if ellipse := Ellipse.of(shape):
        return _ellipse(ellipse)
    match shape:
        case Box():
            return Element("box", _fields(_SIDES, shape.points))
        case RotatedBox():
            corners = shape.centre + np.outer([-0.5, 0.5], shape.size)
            return Element("box", _fields(_SIDES, corners) | {"rotation": _degrees(shape.angle)})
        case Polygon():
            return _listing("polygon", shape.points)
        case Point():
            return _listing("points", shape.points)
        case Keypoints():
            return _write_skeleton(shape, skeleton or Skeleton.numbered(len(shape.points)))
        case Line() | Arc() | Scribble() if is_polyline(shape):
            return _listing("polyline", shape.outline)
    return _write_mask(mask) if (mask := shape.mask(frame)) else None


def is_polyline(shape: Shape) -> bool:
    if isinstance(shape, Scribble):
        return shape.radius == _THIN and len(shape.points) > 1
    return isinstance(shape, Line | Arc)


def _pairs(element: Element, keys: tuple[str, ...]) -> Floats:
    return points_from([element.attrib[key] for key in keys])


def _points(element: Element) -> Floats:
    return points_from([pair.split(",") for pair in element.attrib["points"].split(";") if pair])


def _angle(element: Element) -> float:
    return float(np.radians(points_from([element.get("rotation", 0), 0])[0, 0]))


def _read_mask(element: Element) -> Mask:
    """The runs go along the rows, so they are those of COCO for the transposed pixels."""
    left, top, width, height = map(round, _pairs(element, _PLACE).ravel().tolist())
    if width * height > MOST_MASK_PIXELS:
        raise InkappError(f"a mask has {width:,} x {height:,} pixels. Correct its size.")
    runs = [*map(int, element.attrib["rle"].split(","))]
    turned = rle.decode(runs, Bounds(0, 0, height, width))
    return Mask.of(turned.pixels.T, left + turned.bounds.top, top + turned.bounds.left)


def _read_skeleton(element: Element, skeleton: Skeleton | None) -> Keypoints:
    names = skeleton.names if skeleton else ()
    rows = np.zeros((len(names), 3))
    for point in element.iterfind("points"):
        seen = Visibility.OCCLUDED if is_set(point, OCCLUDED) else Visibility.VISIBLE
        seen = Visibility.ABSENT if is_set(point, "outside") else seen
        if len(places := _points(point)):
            rows[names.index(class_name_of(point.get("label")))] = (*places[0], seen)
    return Keypoints.of(rows)


def _number(value: float) -> str:
    """Two decimals as CVAT writes them, and more only where they are needed."""
    return np.format_float_positional(round(value, _DECIMALS) + 0.0, min_digits=2)


def _degrees(angle: float) -> str:
    return _number(round(np.degrees(angle), _DECIMALS) % 360)


def _fields(keys: tuple[str, ...], values: Floats) -> dict[str, str]:
    return dict(zip(keys, map(_number, values.ravel().tolist()), strict=True))


def _listing(tag: str, points: Floats, fields: Mapping[str, str] | None = None) -> Element:
    listed = ";".join(",".join(map(_number, point)) for point in points.tolist())
    return Element(tag, {**(fields or {}), "points": listed})


def _ellipse(ellipse: Ellipse) -> Element:
    element = Element("ellipse", _fields(_ELLIPSE, np.r_[ellipse.centre, ellipse.radii]))
    if float(rotation := _degrees(ellipse.angle)):
        element.set("rotation", rotation)
    return element


def _write_mask(mask: Mask) -> Element:
    pixels, (height, width) = mask.pixels.ravel(), mask.bounds.shape
    changes = np.flatnonzero(np.diff(pixels, prepend=False))
    runs = np.diff(changes, prepend=0, append=pixels.size)
    place = map(str, (mask.bounds.left, mask.bounds.top, width, height))
    return Element("mask", dict(zip(_PLACE, place, strict=True)), rle=", ".join(map(str, runs)))


def _write_skeleton(shape: Keypoints, skeleton: Skeleton) -> Element:
    element, rows = Element("skeleton"), shape.rearranged(range(len(skeleton.names))).rows
    for name, row in zip(skeleton.names, rows, strict=True):
        flags = {"outside": row[2] == Visibility.ABSENT, OCCLUDED: row[2] == Visibility.OCCLUDED}
        fields = {"label": name} | {key: str(int(flag)) for key, flag in flags.items()}
        element.append(_listing("points", row[None, :2], fields))
    return element
