"""The samples and masks that facts name by their digests."""

import sqlite3
import zlib
from collections.abc import Iterable

from inkapp.geometry import Shape
from inkapp.ink.strokes import Stroke
from inkapp.project.merging.facts import Label, digest
from inkapp.project.merging.ledger import Ledger
from inkapp.project.store.database import insert_row
from inkapp.project.store.patches import read_patched
from inkapp.project.store.shapes import decode_shape
from inkapp.project.store.strokes import decode_stroke


class Blobs:
    """The bulk data of one ledger, in its own project's file."""

    def __init__(self, db: sqlite3.Connection, ledger: Ledger) -> None:
        self._db, self._rows = db, ledger.blobs
        self._digests = {place: name for name, place in self._rows.items()}

    def of_mask(self, blob: int | None, geometry: str) -> str:
        """Name a shape's row by its pixels, as versions of zlib pack them differently."""
        if blob is None:
            return ""
        if (name := self._digests.get(place := (blob, geometry))) is None:
            name = digest(geometry.encode() + zlib.decompress(self._read(*place)))
            self._rows[name] = place
        return name

    def of_stroke(self, blob: int, channels: str) -> str:
        """Name a stroke's row by its points, to the precision that every format of ink keeps."""
        if (name := self._digests.get(place := (blob, channels))) is None:
            name = digest(
                decode_stroke(channels, self._read(*place)).points.astype("<f4").tobytes()
            )
            self._rows[name] = place
        return name

    def place(self, name: str) -> tuple[int, str]:
        """Return the row of a digest, and the geometry or the channels that go with it."""
        return self._rows[name]

    def stroke(self, name: str) -> Stroke:
        blob, channels = self._rows[name]
        return decode_stroke(channels, self._read(blob, channels))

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
