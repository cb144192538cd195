"""Shapes as the columns `shape`, `geometry` and `blob`."""

import json
import sqlite3
import zlib
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from inkapp.geometry.objects import (
    CURVED,
    Bounds,
    Box,
    Figure,
    Mask,
    Point,
    Polygon,
    Scribble,
    Shape,
)
from inkapp.project.store.database import Row, insert_row, select_row

_FIGURES: dict[str, type[Figure]] = {
    "polygon": Polygon,
    "box": Box,
    "point": Point,
    "scribble": Scribble,
    **CURVED,
}
_NAMES = {kind: name for name, kind in _FIGURES.items()}

Encoded = tuple[str, str, bytes]
"""A shape's kind, its geometry as JSON, and its bulk data, which only a mask has."""


class ShapeRows:
    """One stored shape gives one object while that is in use, so it is decoded only once."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[object, Shape] = WeakValueDictionary()

    def read(self, db: sqlite3.Connection, kind: str, geometry: str, blob: int | None) -> Shape:
        shape = self._known.get((kind, geometry, blob))
        if shape is None:
            data = b"" if blob is None else select_row(db, "blobs", blob)["data"]
            shape = self._known[kind, geometry, blob] = _decode(kind, json.loads(geometry), data)
        return shape

    def write(self, db: sqlite3.Connection, shape: Shape) -> tuple[str, Row]:
        """Store any bulk data, and return the shape's kind and its other columns."""
        kind, geometry, data = _encode(shape)
        blob = insert_row(db, "blobs", {"data": data}) if data else None
        self._known[kind, geometry, blob] = shape
        return kind, {"geometry": geometry, "blob": blob}

    def pack(self, shape: Shape) -> Encoded:
        """Encode a shape that has no row of its own, such as a suggestion's."""
        encoded = _encode(shape)
        self._known[encoded] = shape
        return encoded

    def unpack(self, encoded: Encoded) -> Shape:
        kind, geometry, data = encoded
        shape = self._known.get(encoded)
        if shape is None:
            shape = self._known[encoded] = _decode(kind, json.loads(geometry), data)
        return shape


def _encode(shape: Shape) -> Encoded:
    if isinstance(shape, Mask):
        data = zlib.compress(np.packbits(shape.pixels).tobytes(), level=1)
        return "mask", json.dumps({"bounds": shape.bounds}), data
    radius = {"radius": shape.radius} if isinstance(shape, Scribble) else {}
    return _NAMES[type(shape)], json.dumps({"points": shape.points.tolist(), **radius}), b""


def _decode(kind: str, geometry: dict[str, Any], data: bytes) -> Shape:
    if kind == "mask":
        bounds = Bounds(*geometry["bounds"])
        height, width = bounds.shape
        bits = np.unpackbits(np.frombuffer(zlib.decompress(data), np.uint8), count=height * width)
        return Mask(bounds, bits.reshape(height, width).view(bool))
    return _FIGURES[kind](np.array(geometry.pop("points"), float), **geometry)
