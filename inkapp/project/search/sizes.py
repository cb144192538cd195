"""The sizes of stored objects: the longer side of the box around each."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Box, Mask, Polygon, Shape
from inkapp.project.store.shapes import ShapeRows, decode_shape
from inkapp.project.store.strokes import StrokeRows


class Ruler:
    """The measurer of one item's objects. It reads the strokes only when they are needed."""

    def __init__(self, db: sqlite3.Connection, item: int) -> None:
        self._db, self._item = db, item
        self._points: dict[int, Floats] | None = None

    def size(self, shape: str, geometry: str, blob: int | bytes | None) -> float:
        """The usual shapes are measured without being built, which would take most of the time."""
        if shape in (Box.name, Polygon.name):
            return _longer_side(msgspec.json.decode(geometry)["points"])
        if shape == "ink":
            return self._ink_size(msgspec.json.decode(geometry))
        if shape == Mask.name:
            left, top, right, bottom = msgspec.json.decode(geometry)["bounds"]
            return float(max(right - left, bottom - top))
        if isinstance(blob, bytes):
            return shape_size(decode_shape(shape, geometry, blob))
        return shape_size(ShapeRows().read(self._db, shape, geometry, blob))

    def _ink_size(self, pieces: Iterable[Sequence[int]]) -> float:
        if self._points is None:
            read = StrokeRows().read(self._db, self._item)
            self._points = {k: each.points for k, each in zip(read.ids, read.strokes, strict=True)}
        return ink_size([self._points[key][start:stop] for key, start, stop in pieces])


def shape_size(shape: Shape) -> float:
    if isinstance(shape, Box | Polygon):
        return _longer_side(shape.points.tolist())
    return max(shape.bounds.shape)


def ink_size(pieces: Sequence[Floats]) -> float:
    points = np.concatenate(pieces)
    return float((points.max(axis=0) - points.min(axis=0)).max())


def _longer_side(points: Iterable[Sequence[float]]) -> float:
    xs, ys = map(sorted, zip(*points, strict=True))
    return float(max(xs[-1] - xs[0], ys[-1] - ys[0]))
