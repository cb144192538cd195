"""The samples and masks that facts name by their digests."""

import sqlite3
import zlib
from collections.abc import Iterable

from inkapp.geometry import Shape
from inkapp.ink.strokes import Stroke
from inkapp.project.merging.facts import DIGITS, Label, digest
from inkapp.project.merging.ledger import Ledger
from inkapp.project.sources import ink_content
from inkapp.project.store.database import insert_row
from inkapp.project.store.patches import read_patched
from inkapp.project.store.shapes import decode_shape, geometry_text
from inkapp.project.store.strokes import decode_stroke


def stroke_digest(stroke: Stroke) -> str:
    return ink_content([stroke])[:DIGITS]


def _mask_digest(geometry: str, data: bytes) -> str:
    """Go by the pixels, as versions of zlib pack them differently."""
    return digest(geometry.encode() + zlib.decompress(data))


class Blobs:
    """The bulk data of one ledger, in its own project's file."""

    def __init__(self, db: sqlite3.Connection, ledger: Ledger) -> None:
        self._db, self._rows = db, ledger.blobs
        self._strokes: dict[str, Stroke] = {}
        self._digests = {place: name for name, place in self._rows.items()}

    def of_mask(self, blob: int | None, geometry: str) -> str:
        """Name the row of a shape, if it has one."""
        if blob is None:
            return ""
        if (name := self._digests.get(place := (blob, geometry))) is None:
            name = _mask_digest(geometry, self._read(*place))
            self._rows[name] = place
        return name

    def of_shape(self, shape: Shape) -> tuple[str, str, str]:
        """Store any bulk data that is new, and return the shape's kind, geometry and digest."""
        fields, data = shape.encode()
        geometry = geometry_text(fields)
        if (name := _mask_digest(geometry, data) if data else "") and name not in self._rows:
            self._rows[name] = insert_row(self._db, "blobs", {"data": data}), geometry
        return shape.name, geometry, name

    def of_stroke(self, blob: int, channels: str) -> str:
        if (name := self._digests.get(place := (blob, channels))) is None:
            name = stroke_digest(stroke := decode_stroke(channels, self._read(*place)))
            self._rows[name], self._strokes[name] = place, stroke
        return name

    def place(self, name: str) -> tuple[int, str]:
        """Return the row of a digest, and the geometry or the channels that go with it."""
        return self._rows[name]

    def stroke(self, name: str) -> Stroke:
        blob, channels = self._rows[name]
        return self._strokes.get(name) or decode_stroke(channels, self._read(blob, channels))

    def shape(self, label: Label) -> Shape:
        data = self._read(*self._rows[label.blob]) if label.blob else b""
        return decode_shape(label.shape, label.geometry, data)

    def copy_from(self, other: "Blobs", names: Iterable[str] | None = None) -> None:
        """Store those of another project's that this one lacks: the named ones, or all."""
        for name in other._rows if names is None else names:
            if name and name not in self._rows:
                place = other._rows[name]
                blob = insert_row(self._db, "blobs", {"data": other._read(*place)})
                self._rows[name] = blob, place[1]

    def _read(self, blob: int, geometry: str) -> bytes:
        query = """SELECT data, EXISTS (SELECT 1 FROM patches WHERE blob = ?1)
                   FROM blobs WHERE id = ?1"""
        data, is_patch = self._db.execute(query, (blob,)).fetchone()
        mask = read_patched(self._db, blob, geometry) if is_patch else None
        return bytes(data) if mask is None else mask.encode()[1]
