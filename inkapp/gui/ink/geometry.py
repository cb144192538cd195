"""Finds the ink at a place on the page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from inkapp.arrays import Bools, Floats
from inkapp.gui.canvas.geometry import (
    array,
    bounds,
    meeting,
)
from inkapp.gui.ink.brushes import ink_radius
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.changes import common_ends
from inkapp.project.objects import InkObject

_FEW = 100
"""Fewer strokes than this have no grain to speak of."""


def inside(points: Floats, loop: Floats) -> Bools:
    """Tell which points a closed loop encloses, by the even-odd rule."""
    x, y = points.T[:, :, None]
    (x0, y0), (x1, y1) = loop.T, np.roll(loop, 1, axis=0).T
    crosses = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (x1 - x0) * (y - y0)) == (y1 > y0))
    odd: Bools = crosses.sum(axis=1) % 2 == 1
    return odd


def surrounded(point: Floats, lines: Iterable[Floats]) -> float:
    """Return the share of the directions from a point in which one of these polylines lies."""
    directions = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    blocked = np.zeros(len(directions), bool)
    for line in lines:
        bearings = np.unwrap(np.arctan2(*(line - point).T[::-1]))
        blocked |= (directions - bearings.min()) % (2 * np.pi) <= np.ptp(bearings)
    return float(blocked.mean())


def approach(points: Floats, target: Floats) -> tuple[float, int]:
    """Return a polyline's distance from `target`, and its vertex nearest to the closest place."""
    steps = np.diff(points, axis=0, append=points[-1:])
    lengths = (steps**2).sum(axis=1)
    along = (((target - points) * steps).sum(axis=1) / np.where(lengths, lengths, 1)).clip(0, 1)
    distances = np.hypot(*(points + along[:, None] * steps - target).T)
    nearest = int(distances.argmin())
    return float(distances[nearest]), nearest + round(float(along[nearest]))


class Hit(NamedTuple):
    """A stroke that passes near a place, and its vertex there."""

    distance: float
    vertex: int
    stroke: int

    @property
    def point(self) -> Piece:
        return Piece(self.stroke, self.vertex, self.vertex + 1)


class StrokeIndex:
    """A page's strokes with their bounding boxes, of which an `earlier` index lends what it can.

    `has_brushes` is false only if none of them has one.
    """

    def __init__(
        self, strokes: Sequence[Stroke] = (), earlier: "StrokeIndex | None" = None
    ) -> None:
        self.strokes = strokes
        old, boxes = (earlier.strokes, earlier._boxes) if earlier else ((), np.empty((0, 4)))
        head, tail = common_ends(old, strokes)
        between = strokes[head : len(strokes) - tail]
        had_brushes = earlier is not None and earlier.has_brushes and head + tail > 0
        self.has_brushes: bool = had_brushes or any(stroke.brush for stroke in between)
        found = ink_boxes(between)
        self._boxes: Floats = np.vstack([boxes[:head], found, boxes[len(old) - tail :]])

    def boxes_of(self, symbols: Sequence[InkObject]) -> Floats:
        """Return for each symbol the box around the strokes that it has any part of."""
        boxes = self._boxes[[piece.stroke for symbol in symbols for piece in symbol.pieces]]
        return _enclosing(boxes[:, :2], boxes[:, 2:], [len(each.pieces) for each in symbols])

    def bounds(self, strokes: Iterable[int] | None = None) -> QRectF | None:
        """Return the box around some strokes, by default all, or None if there are none."""
        boxes = self._boxes if strokes is None else self._boxes[list(strokes)]
        return bounds(boxes.reshape(-1, 2)) if len(boxes) else None

    def boxes(self, strokes: Sequence[int]) -> Floats:
        return self._boxes[list(strokes)]

    def sizes(self, strokes: Sequence[int]) -> Floats:
        """Return the longer side of each stroke's box."""
        left, top, right, bottom = self.boxes(strokes).T
        return np.asarray(np.maximum(right - left, bottom - top))

    def grain(self) -> float:
        """Return the size of a typical stroke, or the room that each has if that is less."""
        if len(self._boxes) < _FEW:
            return np.inf
        sizes = self.sizes(range(len(self._boxes)))
        room = np.ptp(self._boxes.reshape(-1, 2), axis=0).prod() / len(sizes)
        return float(min(np.median(sizes), np.sqrt(room)))

    def middles(self, strokes: Sequence[int]) -> Floats:
        """Return the middle of each stroke's box, which for a dot is its place."""
        middles: Floats = self._boxes[list(strokes)].reshape(-1, 2, 2).mean(axis=1)
        return middles

    def within(self, area: QRectF) -> list[int]:
        """List the strokes whose boxes meet an area, in drawing order."""
        return meeting(self._boxes, area)

    def near(self, point: QPointF, reach: float) -> list[Hit]:
        """List the strokes within reach, the nearest first."""
        corner = QPointF(reach, reach)
        hits = (
            Hit(*approach(self.strokes[index].points, array(point)), index)
            for index in self.within(QRectF(point - corner, point + corner))
        )
        return sorted(
            hit for hit in hits if hit.distance <= reach + ink_radius(self.strokes[hit.stroke])
        )

    def along(self, start: QPointF, end: QPointF, reach: float) -> list[Hit]:
        """List the hits along a line, since a quick pointer jumps over strokes between samples."""
        steps = int(QLineF(start, end).length() / reach) + 1
        places = (start + (end - start) * ((step + 1) / steps) for step in range(steps))
        return [hit for place in places for hit in self.near(place, reach)]


def ink_boxes(strokes: Sequence[Stroke]) -> Floats:
    """Return the (n, 4) left, top, right and bottom of the strokes, with their brushes' width."""
    lines = [stroke.points for stroke in strokes]
    points = np.concatenate([np.empty((0, 2)), *lines])
    margins = np.outer([*map(ink_radius, strokes)], (-1, -1, 1, 1))
    return _enclosing(points, points, [*map(len, lines)]) + margins


def _enclosing(lows: Floats, highs: Floats, counts: Sequence[int]) -> Floats:
    """Return a box for each run of rows, from their least and greatest corners."""
    starts = np.cumsum([0, *counts])[:-1]
    return np.hstack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)])
