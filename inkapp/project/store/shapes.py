"""Shapes as the columns `shape`, `geometry` and `blob`."""

import json
import sqlite3
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from inkapp.geometry import GEOMETRIES, Mask, Shape
from inkapp.project.store.database import Row, insert_row, select_row
from inkapp.project.store.patches import read_patched, write_patch

Encoded = tuple[str, str, bytes]
"""A shape's kind, its geometry as JSON, and its bulk data, if it has any."""


class ShapeRows:
    """The reader and writer of shapes. It converts each only once, while that is in use."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[object, Shape] = WeakValueDictionary()
        self._packed: WeakKeyDictionary[Shape, Encoded] = WeakKeyDictionary()

    def read(self, db: sqlite3.Connection, kind: str, geometry: str, blob: int | None) -> Shape:
        shape = self._known.get((kind, geometry, blob))
        if shape is None:
            shape = self._known[kind, geometry, blob] = _read(db, kind, geometry, blob)
        return shape

    def write(self, db: sqlite3.Connection, shape: Shape) -> tuple[str, Row]:
        """Store any bulk data, and return the shape's kind and its other columns."""
        kind, geometry, data = self._packed.get(shape) or encode_shape(shape)
        blob = insert_row(db, "blobs", {"data": data}) if data else None
        self._known[kind, geometry, blob] = shape
        return kind, {"geometry": geometry, "blob": blob}

    def rewrite(
        self, db: sqlite3.Connection, shape: Shape, former: Shape, former_blob: int | None
    ) -> tuple[str, Row]:
        """Do as `write` does, for a shape that is an edit of a stored one."""
        if isinstance(shape, Mask) and isinstance(former, Mask) and former_blob is not None:
            blob = write_patch(db, shape, former, former_blob)
            if blob is not None:
                geometry = geometry_text({"bounds": shape.bounds})
                self._known[shape.name, geometry, blob] = shape
                return shape.name, {"geometry": geometry, "blob": blob}
        return self.write(db, shape)

    def pack(self, shape: Shape) -> Encoded:
        """Encode a shape that has no row of its own, such as a suggestion's."""
        encoded = self._packed[shape] = self._packed.get(shape) or encode_shape(shape)
        self._known[encoded] = shape
        return encoded

    def unpack(self, encoded: Encoded) -> Shape:
        kind, geometry, data = encoded
        shape = self._known.get(encoded)
        if shape is None:
            shape = self._known[encoded] = decode_shape(kind, geometry, data)
            self._packed[shape] = encoded
        return shape


def geometry_text(fields: object) -> str:
    """Give a geometry as JSON. This writes floats ten times as fast as `json` does."""
    return msgspec.json.encode(fields, enc_hook=float).decode()


def _read(db: sqlite3.Connection, kind: str, geometry: str, blob: int | None) -> Shape:
    if blob is None:
        return decode_shape(kind, geometry, b"")
    if (patched := read_patched(db, blob, geometry)) is not None:
        return patched
    return decode_shape(kind, geometry, select_row(db, "blobs", blob)["data"])


def encode_shape(shape: Shape) -> Encoded:
    fields, data = shape.encode()
    return shape.name, geometry_text(fields), data


def decode_shape(kind: str, geometry: str, data: bytes) -> Shape:
    return GEOMETRIES[kind].decode(json.loads(geometry), data)
