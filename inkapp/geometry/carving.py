"""Adding to a shape, taking from it and cutting it in pieces. Each keeps the shape's kind."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import clipping
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.conversion import converted, kind_of
from inkapp.geometry.crumbs import is_speck, without_crumbs
from inkapp.geometry.figures import Box, Polygon, Polygonal, Scribble
from inkapp.geometry.masks import NO_PIXELS, Mask, union
from inkapp.geometry.multi_polygon import MultiPolygon, as_one
from inkapp.geometry.rotated_box import RotatedBox

Carvable = Mask | Polygon | MultiPolygon
"""The shapes that can take any outline."""
Convertible = Carvable | Box | RotatedBox
"""The shapes that are nothing but an area."""

MOST_VERTICES = 1000
"""Polygons with more are carved through their pixels, and so come out simplified."""

_BLADE = 1.5
"""The radius of the thinnest track that parts pixels even at their corners."""


def joined(shape: Shape, patch: Shape, frame: Bounds) -> Shape:
    """Return a mask or a polygon with an area added."""
    if exact := _clipped(clipping.united, shape, patch, frame):
        return as_one(exact)
    return converted(union(shape.mask(frame), patch.mask(frame)), kind_of(shape), frame)


def trimmed(shape: Shape, patch: Shape, frame: Bounds) -> Shape:
    """Return a mask or a polygon less an area and any crumbs, which may leave no pixels.

    If the area misses it, return this very shape.
    """
    mask = shape.mask(frame)
    if (rest := without_crumbs(mask, [patch.mask(frame)])) is mask:
        return shape
    parts = _clipped(clipping.subtracted, shape, patch, frame)
    if exact := [part for part in parts if part.mask(frame).meets(rest)]:
        return as_one(exact)
    return converted(rest, kind_of(shape), frame) if rest else NO_PIXELS


def cut(shape: Shape, path: Floats, frame: Bounds) -> list[Shape]:
    """Return the pieces that a line through (n, 2) points makes, the largest first.

    Together they cover the whole shape: a speck, or a part that the line does not touch, goes with
    the nearest piece. A shape that the line does not sever is its own only piece.
    """
    track, outlines = Scribble(path, _BLADE).mask(frame), _outlines(shape)
    if not track.meets(mask := shape.mask(frame)):
        return [shape]
    pieces: Sequence[Shape]
    if 0 < sum(map(len, outlines)) <= MOST_VERTICES:
        pieces = _cut_polygons(outlines, path, track, frame)
    else:
        pieces = _cut_mask(mask, track)
    if len(pieces) < 2:
        return [shape]
    pieces = sorted(pieces, key=lambda piece: -piece.mask(frame).area)
    return [converted(piece, kind_of(shape), frame) for piece in pieces]


def _cut_mask(mask: Mask, track: Mask) -> list[Mask]:
    parts = list(mask.without([track]).parts())
    if len(seeds := _severed(parts, track)) < 2:
        return []
    distances = np.full(mask.bounds.shape, np.inf, np.float32)
    owners = np.zeros(mask.bounds.shape, np.intp)
    for seed in seeds:
        away = cv2.distanceTransform(
            (~parts[seed].over(mask.bounds)).view(np.uint8), cv2.DIST_L2, 5
        )
        owners[away < distances] = seed
        np.minimum(distances, away, out=distances)
    for part in parts:
        own = owners[part.bounds.within(mask.bounds)]
        own[part.pixels] = np.bincount(own[part.pixels]).argmax()
    return [Mask.of(mask.pixels & (owners == seed), *mask.bounds[:2]) for seed in seeds]


def _cut_polygons(outlines: list[Floats], path: Floats, track: Mask, frame: Bounds) -> list[Shape]:
    parts = list(map(Polygon, clipping.severed(outlines, path)))
    if len(seeds := _severed([part.mask(frame) for part in parts], track)) < 2:
        return []

    def owner(number: int) -> int:
        points = parts[number].points[:, None]
        gaps = {seed: np.square(points - parts[seed].points).sum(axis=2).min() for seed in seeds}
        return number if number in seeds else min(seeds, key=gaps.__getitem__)

    owners = list(map(owner, range(len(parts))))
    return [as_one([p for p, o in zip(parts, owners, strict=True) if o == seed]) for seed in seeds]


def _severed(parts: Sequence[Mask], track: Mask) -> list[int]:
    """Number the parts beside a cut that are large enough to be objects."""
    around = track.grown(1)
    areas = {number: part.area for number, part in enumerate(parts) if part.meets(around)}
    return [number for number, area in areas.items() if not is_speck(area, max(areas.values()))]


def _clipped(
    operation: Callable[[clipping.Outlines, clipping.Outlines], list[Floats]],
    shape: Shape,
    patch: Shape,
    frame: Bounds,
) -> list[Polygon]:
    """Return nothing where only pixels will do."""
    if not (own := _outlines(shape)):
        return []
    others = _outlines(converted(patch, Polygon.name, frame))
    is_simple = sum(map(len, own + others)) <= MOST_VERTICES
    return list(map(Polygon, operation(own, others))) if is_simple else []


def _outlines(shape: Shape) -> list[Floats]:
    if isinstance(shape, MultiPolygon):
        return [each.points for each in shape.polygons]
    return [shape.vertices] if isinstance(shape, Polygonal) else []
