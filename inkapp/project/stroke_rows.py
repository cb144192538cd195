"""Strokes as rows, and the translation between their stored ids and a page's indices."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from weakref import WeakValueDictionary

import numpy as np

from inkapp.ink.strokes import Channel, Piece, Stroke
from inkapp.project.database import insert_row, select_row
from inkapp.project.history import Recorder
from inkapp.project.pieces import Pieces

Geometry = list[list[int]]
"""Stored ink: [stroke id, start, stop] for each piece."""

_SAMPLE_TYPE = np.dtype("<f8")


class StrokeIds:
    """The stored ids of a page's strokes, in drawing order."""

    def __init__(self, ids: Iterable[int]) -> None:
        self._ids = list(ids)
        self._indices = {stroke_id: index for index, stroke_id in enumerate(self._ids)}

    def geometry(self, pieces: Pieces) -> Geometry:
        return [[self._ids[stroke], int(start), int(stop)] for stroke, start, stop in pieces]

    def pieces(self, geometry: Geometry) -> Pieces:
        """Leave out strokes that are no longer on the page, which a suggestion may still cite."""
        return tuple(
            Piece(self._indices[stroke_id], start, stop)
            for stroke_id, start, stop in geometry
            if stroke_id in self._indices
        )


class StrokeRows:
    """Reads and writes strokes. One id gives one `Stroke` object for as long as that is in use."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[int, Stroke] = WeakValueDictionary()

    def read(self, db: sqlite3.Connection, item: int) -> tuple[tuple[Stroke, ...], StrokeIds]:
        rows = _rows(db, item)
        strokes = tuple(self._stroke(db, row) for row in rows)
        return strokes, StrokeIds(row["id"] for row in rows)

    def write(self, recorder: Recorder, item: int, strokes: Sequence[Stroke]) -> StrokeIds:
        """Make these the item's strokes. Those that it has already must be in their old order."""
        stored = {self._stroke(recorder.db, row): row for row in _rows(recorder.db, item)}
        ids: list[int] = []
        rows = [stored.pop(stroke, None) for stroke in strokes]
        for erased in stored.values():
            recorder.delete("strokes", erased["id"])
        for stroke, row, position in zip(strokes, rows, _positions(rows), strict=True):
            ids.append(row["id"] if row else self._insert(recorder, item, stroke, position))
        return StrokeIds(ids)

    def _stroke(self, db: sqlite3.Connection, row: sqlite3.Row) -> Stroke:
        return self._known.get(row["id"]) or self._known.setdefault(row["id"], _load(db, row))

    def _insert(self, recorder: Recorder, item: int, stroke: Stroke, position: float) -> int:
        columns = [stroke.points, *(channel.values for channel in stroke.channels.values())]
        data = np.column_stack(columns).astype(_SAMPLE_TYPE).tobytes()
        properties = {name: dict(channel.properties) for name, channel in stroke.channels.items()}
        row = {
            "item": item,
            "position": position,
            "samples": insert_row(recorder.db, "blobs", {"data": data}),
            "channels": json.dumps(properties),
        }
        stroke_id = recorder.insert("strokes", row)
        self._known[stroke_id] = stroke
        return stroke_id


def _rows(db: sqlite3.Connection, item: int) -> list[sqlite3.Row]:
    query = "SELECT * FROM strokes WHERE item = ? ORDER BY position, id"
    return db.execute(query, (item,)).fetchall()


def _load(db: sqlite3.Connection, row: sqlite3.Row) -> Stroke:
    properties = json.loads(row["channels"])
    data = select_row(db, "blobs", row["samples"])["data"]
    samples = np.frombuffer(data, _SAMPLE_TYPE).reshape(-1, 2 + len(properties))
    channels = {
        name: Channel(samples[:, column], properties[name])
        for column, name in enumerate(properties, start=2)
    }
    return Stroke(samples[:, :2].copy(), channels)


def _positions(rows: Sequence[sqlite3.Row | None]) -> list[float]:
    """Space new strokes (None) between their stored neighbours, so that no other row changes."""
    anchors = {-1: 0.0} | {index: row["position"] for index, row in enumerate(rows) if row}
    last = max(anchors)
    anchors[len(rows)] = anchors[last] + len(rows) - last
    positions: list[float] = np.interp(range(len(rows)), [*anchors], [*anchors.values()]).tolist()
    return positions
