"""The fields of an annotation that give its geometry, read and written."""

import math
from array import array
from contextlib import suppress
from typing import Any

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.formats.annotations import figure_json, reading
from inkapp.formats.coco import rle
from inkapp.formats.coco.document import ATTRIBUTES, FIGURE, Entry
from inkapp.geometry import (
    Bounds,
    Box,
    Keypoints,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
    Polygon,
    RotatedBox,
    Shape,
    Skeleton,
)
from inkapp.geometry.outlines import rings_of

SEGMENTATION, AREA, BBOX = "segmentation", "area", "bbox"
KEYPOINTS, COUNT = "keypoints", "num_keypoints"
ROTATION = "rotation"
"""The attribute in which CVAT gives a box's angle, in degrees clockwise about its centre."""

_MASK, _UPRIGHT = {"shape_type": "mask"}, {"shape_type": "rectangle"}
"""Figures that say only that polygons were a mask, and that a box's `rotation` is no angle."""
_DECIMALS = 9
_DEGREES_OFF = 0.01

Fields = dict[str, Any]


def shape_of(entry: Entry, frame: Bounds) -> Shape | None:
    """Return None if it has no extent. With no keypoint placed, it is only its outline or box."""
    region, rows = _region(entry, frame), keypoint_rows(entry)
    if rows is None or not rows[:, 2].any():
        return region
    if region is None or isinstance(region, Box):
        return Keypoints.of(rows, region)
    if isinstance(region, RotatedBox):
        region = Polygon(region.points)
    outline = region if isinstance(region, Polygon | MultiPolygon) else region.mask(frame)
    return OutlinedKeypoints.joining(Keypoints.of(rows), outline)


def keypoint_rows(entry: Entry) -> Floats | None:
    """Return (n, 3) rows. A model's confidence in place of a visibility counts as visible."""
    if not (values := entry.get(KEYPOINTS)):
        return None
    if (rows := np.array(values, float)).size % 3:
        raise ValueError("keypoints must come as x, y and visibility")
    rows = rows.reshape(-1, 3)
    reading.points_from(rows[:, :2])
    rows[:, 2] = np.where(rows[:, 2] == 1, 1, 2 * (rows[:, 2] > 0))
    return rows


def region_fields(shape: Shape, frame: Bounds, given: Entry, *, is_crowd: bool) -> Fields | None:
    """Describe all but the keypoints, as it was `given` if that is still true.

    Return None if the shape covers nothing.
    """
    if isinstance(shape, Keypoints):
        shape = shape.outline if isinstance(shape, OutlinedKeypoints) else shape.box
    if not _is_as_given(shape, frame, given):
        return _described(shape, frame, is_crowd=is_crowd)
    fields = {key: given[key] for key in (SEGMENTATION, AREA, BBOX) if key in given}
    if isinstance(fields.get(SEGMENTATION), list):
        fields[SEGMENTATION] = _rings(given)
    if fields.get(AREA) is None or not fields.get(BBOX):
        described = _described(shape, frame, is_crowd=is_crowd) or {}
        fields |= {key: described[key] for key in (AREA, BBOX) if described and not fields.get(key)}
    return fields


def keypoint_fields(shape: Shape, skeleton: Skeleton | None, given: Entry) -> Fields:
    """Describe the keypoints. An object that has none of its class's has them all absent."""
    rows = shape.rows if isinstance(shape, Keypoints) else np.zeros((0, 3))
    lacking = len(skeleton.names) - len(rows) if skeleton else 0
    if (old := keypoint_rows(given)) is not None:
        is_still_blank = not (rows.size or old[:, 2].any()) and len(old) == lacking
        if is_still_blank or np.array_equal(old, rows):
            count = int(np.count_nonzero(old[:, 2]))
            return {KEYPOINTS: given[KEYPOINTS], COUNT: given.get(COUNT, count)}
    if not (skeleton or rows.size):
        return {}
    values = [value for x, y, seen in rows.tolist() for value in (x, y, int(seen))]
    return {KEYPOINTS: values + [0] * 3 * lacking, COUNT: int(np.count_nonzero(rows[:, 2]))}


def with_rotation(shape: Shape, attributes: Fields) -> Fields:
    """Return the fields that hold the attributes, and say whether `rotation` is an angle."""
    if isinstance(shape, RotatedBox):
        degrees = round(float(np.degrees(shape.angle)), _DECIMALS) % 360
        return {ATTRIBUTES: attributes | {ROTATION: degrees}}
    is_boxed = type(shape) in (Box, Keypoints)
    return {ATTRIBUTES: attributes} | (
        {FIGURE: _UPRIGHT} if is_boxed and _angle(attributes) else {}
    )


def _region(entry: Entry, frame: Bounds) -> Shape | None:
    segmentation, figure = entry.get(SEGMENTATION), entry.get(FIGURE)
    region: Shape | None = None
    if isinstance(segmentation, dict):
        region = _decoded(segmentation, frame) if segmentation.get("counts") else None
    elif polygons := [Polygon(reading.points_from(ring)) for ring in _rings(entry)]:
        region = _of_polygons(polygons, _angle(entry.get(ATTRIBUTES)))
    if region:
        return _restored(region, figure, frame) if isinstance(figure, dict) else region
    if not entry.get(BBOX):
        return None
    corner, size = reading.points_from(entry[BBOX])
    if not size.all():
        return None
    if figure != _UPRIGHT and (degrees := _angle(entry.get(ATTRIBUTES))):
        return RotatedBox.about(corner + size / 2, abs(size), np.radians(degrees))
    return Box.between(corner, corner + size)


def _rings(entry: Entry) -> list[Any]:
    """List the polygons, without any of under three vertices, on which pycocotools fails."""
    rings = entry.get(SEGMENTATION) or []
    rings = rings if not rings or isinstance(rings[0], list) else [rings]
    return [ring for ring in rings if len(ring) >= (3 if ring and isinstance(ring[0], list) else 6)]


def _angle(attributes: Any) -> float | None:
    angle = attributes.get(ROTATION) if isinstance(attributes, dict) else None
    is_number = isinstance(angle, int | float) and not isinstance(angle, bool)
    return angle % 360 if angle is not None and is_number and math.isfinite(angle) else None


def _of_polygons(polygons: list[Polygon], degrees: float | None) -> Shape:
    """Four corners whose first side runs at the stated angle are a rotated box."""
    if len(polygons) > 1:
        return MultiPolygon(tuple(polygons))
    if degrees is not None and len(polygons[0].points) == 4:
        box = RotatedBox(polygons[0].points)
        if abs((np.degrees(box.angle) - degrees + 180) % 360 - 180) < _DEGREES_OFF:
            return box
    return polygons[0]


def _decoded(segmentation: Entry, frame: Bounds) -> Mask:
    if tuple(map(int, segmentation["size"])) != frame.shape:
        raise ValueError("a mask has another size than its picture")
    return rle.decode(segmentation["counts"], frame)


def _restored(region: Shape, given: Entry, frame: Bounds) -> Shape:
    """Return the figure that we wrote beside the pixels, unless they have been changed since."""
    if given == _MASK and not (region.handles % 1).any():
        return region.mask(frame) or region
    figure = figure_json.from_json(given) if "points" in given else None
    return figure if figure and figure.mask(frame).equals(region.mask(frame)) else region


def _is_as_given(shape: Shape, frame: Bounds, given: Entry) -> bool:
    """A rotated box is always described anew, as CVAT's `bbox` does not enclose it."""
    if FIGURE in given or isinstance(shape, RotatedBox):
        return False
    with suppress(ValueError):  # Its mask may be of the picture before that was turned upright.
        return (region := _region(given, frame)) is not None and shape.equals(region)
    return False


def _described(shape: Shape, frame: Bounds, *, is_crowd: bool) -> Fields | None:
    if isinstance(shape, Box):
        low, high = corners = shape.exact_box(frame)
        area = round(float((high - low).prod()), _DECIMALS)
        return {SEGMENTATION: [], AREA: area, BBOX: _bbox(corners)} if area else None
    if not (mask := shape.mask(frame)):
        return None
    fields: Fields = {AREA: int(np.count_nonzero(mask.pixels)), BBOX: _bbox(mask.bounds.corners)}
    if isinstance(shape, Polygon | MultiPolygon | RotatedBox):
        parts = [each.points for each in _polygons(shape)]
        points = np.concatenate(parts).clip(frame[:2], frame[2:])
        fields[BBOX] = _bbox(np.array([points.min(axis=0), points.max(axis=0)]))
        return {SEGMENTATION: [part.ravel().tolist() for part in parts]} | fields
    figure = figure_json.to_json(shape)
    if is_crowd or (rings := rings_of(mask)) is None:
        runs = {"size": list(frame.shape), "counts": _packed(rle.encode(mask, frame))}
        return {SEGMENTATION: runs} | fields | ({FIGURE: figure} if figure else {})
    outlines = [_packed(ring) for ring in rings]
    return {SEGMENTATION: outlines} | fields | {FIGURE: figure or _MASK}


def _packed(numbers: Ints | Floats) -> "array[int]":
    """Every mask of an export is held until its end, and lists would take ten times the room."""
    narrowest = np.min_scalar_type(int(numbers.max()))
    return array(narrowest.char, numbers.astype(narrowest).tobytes())


def _polygons(shape: Polygon | MultiPolygon | RotatedBox) -> tuple[Polygon, ...]:
    return shape.polygons if isinstance(shape, MultiPolygon) else (Polygon(shape.points),)


def _bbox(corners: Floats) -> list[float]:
    low, high = corners
    return [*low.round(_DECIMALS).tolist(), *(high - low).round(_DECIMALS).tolist()]
