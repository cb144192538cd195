"""Strokes as rows, and the translation between their stored ids and a page's indices."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from weakref import WeakValueDictionary

import numpy as np
from msgspec import convert

from inkapp.ink.strokes import Brush, Channel, Piece, Stroke
from inkapp.project.changes import common_ends
from inkapp.project.pieces import GONE, Pieces
from inkapp.project.store.database import insert_row
from inkapp.project.store.history import Recorder

Geometry = list[list[int]]
"""Stored ink: [stroke id, start, stop] for each piece."""

_Properties = Mapping[str, Mapping[str, str]]

_SAMPLE_TYPE = np.dtype("<f8")
_SAMPLES = """SELECT strokes.id, channels, data FROM strokes JOIN blobs ON blobs.id = samples
              WHERE strokes.id IN (SELECT value FROM json_each(?))"""


@dataclass(frozen=True, eq=False)
class StrokeIds:
    """A page's strokes in drawing order, with the id and the position of each one's row."""

    strokes: tuple[Stroke, ...]
    ids: tuple[int, ...]
    positions: tuple[float, ...]

    def keeps_numbers_of(self, other: "StrokeIds") -> bool:
        """Tell whether the two differ only in that one has more strokes at its end."""
        shared = min(len(self.ids), len(other.ids))
        return self is other or self.ids[:shared] == other.ids[:shared]

    def numbers_of(self, old: "StrokeIds") -> list[int]:
        """Return the number that each old stroke has here, or `GONE`."""
        return list(map(self._indices.get, old.ids, repeat(GONE)))

    def geometry(self, pieces: Pieces) -> Geometry:
        return [[self.ids[stroke], int(start), int(stop)] for stroke, start, stop in pieces]

    def pieces(self, geometry: Geometry) -> Pieces:
        """Leave out strokes that are no longer on the page, which a suggestion may still cite."""
        return tuple(
            Piece(self._indices[stroke_id], start, stop)
            for stroke_id, start, stop in geometry
            if stroke_id in self._indices
        )

    @cached_property
    def _indices(self) -> dict[int, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))


class StrokeRows:
    """The reader and writer of strokes. One id gives one `Stroke` object while that is in use."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[int, Stroke] = WeakValueDictionary()

    def read(self, db: sqlite3.Connection, item: int, old: StrokeIds | None = None) -> StrokeIds:
        cursor = db.cursor()
        cursor.row_factory = None
        query = "SELECT id, position FROM strokes WHERE item = ? ORDER BY position, id"
        places = dict(cursor.execute(query, (item,)))
        found = dict(zip(old.ids, old.strokes, strict=True)) if old else {}
        missing = []
        for stroke_id in places.keys() - found.keys():
            if known := self._known.get(stroke_id):
                found[stroke_id] = known
            else:
                missing.append(stroke_id)
        for stroke_id, channels, data in cursor.execute(_SAMPLES, (json.dumps(missing),)):
            found[stroke_id] = self._known.setdefault(stroke_id, decode_stroke(channels, data))
        strokes = tuple(map(found.__getitem__, places))
        return StrokeIds(strokes, tuple(places), tuple(places.values()))

    def write(
        self, recorder: Recorder, item: int, old: StrokeIds, strokes: tuple[Stroke, ...]
    ) -> StrokeIds:
        """Store these in place of the old strokes. Those that stay must be in their old order."""
        start, tail = common_ends(old.strokes, strokes)
        stop = len(old.strokes) - tail
        if start == len(old.strokes) == len(strokes):
            return old
        between = strokes[start : len(strokes) - tail]
        unclaimed = {old.strokes[index]: index for index in range(start, stop)}
        indices = [unclaimed.pop(stroke, None) for stroke in between]
        for erased in unclaimed.values():
            recorder.delete("strokes", old.ids[erased])
        positions = _spaced(
            [None if index is None else old.positions[index] for index in indices],
            after=old.positions[start - 1] if start else 0.0,
            before=old.positions[stop] if tail else None,
        )
        ids = tuple(
            self._insert(recorder, item, stroke, position) if index is None else old.ids[index]
            for stroke, index, position in zip(between, indices, positions, strict=True)
        )
        return StrokeIds(
            strokes,
            old.ids[:start] + ids + old.ids[stop:],
            old.positions[:start] + positions + old.positions[stop:],
        )

    def _insert(self, recorder: Recorder, item: int, stroke: Stroke, position: float) -> int:
        columns = [stroke.points, *(channel.values for channel in stroke.channels.values())]
        data = np.column_stack(columns).astype(_SAMPLE_TYPE).tobytes()
        row = {
            "item": item,
            "position": position,
            "samples": insert_row(recorder.db, "blobs", {"data": data}),
            "channels": _channel_text(stroke),
        }
        stroke_id = recorder.insert("strokes", row)
        self._known[stroke_id] = stroke
        return stroke_id


def _channel_text(stroke: Stroke) -> str:
    """Give the channels' properties by name. A stroke with a brush has a pair: those, and that."""
    properties = {name: dict(channel.properties) for name, channel in stroke.channels.items()}
    return json.dumps([properties, vars(stroke.brush)] if stroke.brush else properties)


@lru_cache(maxsize=256)
def _parsed(channel_text: str) -> tuple[_Properties, Brush | None]:
    """Most strokes of a page have the same text."""
    stored = json.loads(channel_text)
    return (stored, None) if isinstance(stored, dict) else (stored[0], convert(stored[1], Brush))


def decode_stroke(channel_text: str, data: bytes) -> Stroke:
    properties, brush = _parsed(channel_text)
    samples = np.frombuffer(data, _SAMPLE_TYPE).reshape(-1, 2 + len(properties))
    channels = {
        name: Channel(samples[:, column], properties[name])
        for column, name in enumerate(properties, start=2)
    }
    return Stroke(samples[:, :2].copy(), channels, brush)


def _spaced(
    positions: Sequence[float | None], after: float, before: float | None
) -> tuple[float, ...]:
    """Space new strokes (None) between their stored neighbours, so that no other row changes."""
    count = len(positions)
    anchors = {-1: after} | {at: each for at, each in enumerate(positions) if each is not None}
    last = max(anchors)
    anchors[count] = anchors[last] + count - last if before is None else before
    return tuple(np.interp(range(count), [*anchors], [*anchors.values()]).tolist())
