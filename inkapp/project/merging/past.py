"""A project's rows as they were at earlier points of its history, without undoing anything."""

import json
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from inkapp.project.merging.facts import COLUMNS, FIELDS, Facts, digest
from inkapp.project.merging.ledger import Ledger
from inkapp.project.store.database import Row, insert_row, select_row
from inkapp.project.store.history import Recorder

Rows = dict[str, dict[int, Row]]
"""Those of one item, or of the classes, by table and id."""

Marks = dict[str, int]
"""The ids of a history's steps, in order, by digests that are the same in copies of it."""

CLASSES = None
"""Stands in the place of an item for the project's classes."""

_STEPS = """SELECT id, coalesce(token, id || created || changes) AS identity
            FROM steps WHERE undone = 0"""
_OF_ITEM = ("strokes", "objects", "links", "corrections", "merges")
_ITEM_COLUMNS = ", ".join(
    ("id", *FIELDS, *COLUMNS, "tags", "conflicts", "correction_count", "width", "height")
)


class _Change(NamedTuple):
    step: int
    table: str
    row: int
    before: Row | None


class Snapshot(NamedTuple):
    """Rows as they were after a step, or with a `step` of 0, before any."""

    step: int
    rows: Rows

    @property
    def ledger_blob(self) -> int | None:
        return next((row["ledger"] for row in self.rows["merges"].values()), None)


def _mark(step: sqlite3.Row) -> str:
    return digest(str(step["identity"]).encode())


def marks_of(db: sqlite3.Connection) -> Marks:
    steps = db.execute(f"{_STEPS} ORDER BY id")
    return {_mark(step): step["id"] for step in steps}


def latest_mark(db: sqlite3.Connection) -> set[str]:
    return set(map(_mark, db.execute(f"{_STEPS} ORDER BY id DESC LIMIT 1")))


def known_marks(db: sqlite3.Connection) -> set[str]:
    """Return the steps, of any project, at which work is known to have changed hands."""
    row = db.execute("SELECT value FROM settings WHERE key = 'marks'").fetchone()
    return set(row["value"].split()) if row else set()


def note_marks(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    if (every := (known := known_marks(db)).union(marks)) != known:
        db.execute("REPLACE INTO settings VALUES ('marks', ?)", (" ".join(sorted(every)),))


class Past:
    """The history of a project, sorted by item, and the steps of it that matter to a merge."""

    def __init__(
        self, db: sqlite3.Connection, steps: Iterable[sqlite3.Row], checkpoints: Iterable[int]
    ) -> None:
        self._db, self._checkpoints = db, sorted(checkpoints)
        self._changes = defaultdict[int | None, list[_Change]](list)
        owners: dict[tuple[str, int], int | None] = {}
        unowned: list[_Change] = []
        for step in steps:
            for table, key, before, after in json.loads(step["changes"]):
                unowned.append(_Change(step["id"], table, key, before))
                if table in _OF_ITEM and not (before and after):
                    owners[table, key] = (before or after)["item"]
        for change in unowned:
            _, table, key, _ = change
            if table in _OF_ITEM:
                if (table, key) not in owners:
                    owners[table, key] = select_row(db, table, key, "item")["item"]
                self._changes[owners[table, key]].append(change)
            elif table in ("items", "classes"):
                self._changes[key if table == "items" else CLASSES].append(change)

    @classmethod
    def of(cls, db: sqlite3.Connection, marks: Marks, wanted: Collection[str]) -> "Past":
        steps = db.execute("SELECT id, changes FROM steps WHERE NOT undone ORDER BY id")
        return cls(db, steps, (step for mark, step in marks.items() if mark in wanted))

    def items(self) -> set[int]:
        """Return those that the history has changed, or that were shared before it was undone."""
        shared = self._db.execute("SELECT key FROM settings WHERE key GLOB 'shared *'")
        changed = {item for item in self._changes if item is not CLASSES}
        return changed | {int(key.split()[1]) for (key,) in shared}

    def snapshots(self, item: int | None) -> list[Snapshot]:
        """List the rows at first, at each checkpoint, before each merge, and now."""
        rows, changes = read_rows(self._db, item), self._changes.get(item, [])
        merges = {each.step for each in changes if each.table == "merges"}
        found, later = list[Snapshot](), None
        for step, table, key, before in reversed(changes):
            if step != later and (
                later is None or later in merges or self._has_checkpoint(step, later)
            ):
                found.append(Snapshot(step, rows))
                rows = {name: dict(some) for name, some in rows.items()}
            later = step
            if before is None:
                rows[table].pop(key, None)
            else:
                row = rows[table].get(key)
                rows[table][key] = {k: before.get(k, v) for k, v in row.items()} if row else before
        return [Snapshot(0, rows), *reversed(found)]

    def _has_checkpoint(self, start: int, stop: int) -> bool:
        return bisect_left(self._checkpoints, start) < bisect_left(self._checkpoints, stop)


def read_rows(db: sqlite3.Connection, item: int | None) -> Rows:
    def rows(query: str, *values: object) -> dict[int, Row]:
        cursor = db.cursor()
        cursor.row_factory = None
        found = cursor.execute(query, values).fetchall()
        names = [column[0] for column in cursor.description] if found else []
        return {row[0]: dict(zip(names, row, strict=True)) for row in found}

    if item is CLASSES:
        merges = rows("SELECT * FROM merges WHERE item IS NULL")
        return {"classes": rows("SELECT * FROM classes"), "merges": merges}
    own = {table: rows(f"SELECT * FROM {table} WHERE item = ?", item) for table in _OF_ITEM}
    return own | {"items": rows(f"SELECT {_ITEM_COLUMNS} FROM items WHERE id = ?", item)}


def stored_ledger(db: sqlite3.Connection, blob: int | None) -> Ledger:
    return Ledger.decode(select_row(db, "blobs", blob)["data"]) if blob else Ledger()


def store_ledger(recorder: Recorder, item: int | None, rows: Rows, ledger: Ledger) -> None:
    blob = insert_row(recorder.db, "blobs", {"data": ledger.encode()})
    if rows["merges"]:
        recorder.update("merges", next(iter(rows["merges"])), {"ledger": blob})
    else:
        recorder.insert("merges", {"item": item, "ledger": blob})


def shared_row(item: int, snapshots: Sequence[Snapshot], ledger: Ledger) -> tuple[str, bytes]:
    """Give the setting that keeps, outside the history, what colleagues are told of an item."""
    told = snapshots[-1].ledger_blob, Ledger(ledger.entries).encode()
    return f"shared {item}", msgspec.msgpack.encode(told)


def shared_ledger(db: sqlite3.Connection, item: int, snapshots: Sequence[Snapshot]) -> Ledger:
    """Return what colleagues were last told, unless that came of a merge that has been undone.

    Undoing a merge says nothing against the work that it brought.
    """
    row = db.execute("SELECT value FROM settings WHERE key = ?", (f"shared {item}",)).fetchone()
    if row:
        merged, data = msgspec.msgpack.decode(row["value"])
        if any(each.ledger_blob == merged for each in snapshots):
            return Ledger.decode(data)
    return Ledger()


def ledger_of(
    db: sqlite3.Connection,
    snapshots: Sequence[Snapshot],
    read: Callable[[Snapshot, Ledger], Facts],
) -> Ledger:
    """Work out a ledger, starting from the stored one if that has seen all earlier snapshots."""
    blob = snapshots[-1].ledger_blob
    ledger = stored_ledger(db, blob)
    earlier = [each for each in snapshots if each.ledger_blob != blob]
    if not ledger.checkpoints.issuperset(each.step for each in earlier):
        older = ledger_of(db, earlier, read)
        ledger.join(older)
        ledger.blobs = older.blobs | ledger.blobs
        ledger.checkpoints |= older.checkpoints
    for each in snapshots[len(earlier) :]:
        ledger.advance(read(each, ledger))
        ledger.checkpoints.add(each.step)
    return ledger


def fork_of(mine: Mapping[str, int], theirs: Mapping[str, int]) -> set[str]:
    """Return the mark of the last step that two histories share, if they share any."""
    return {*[mark for mark in mine if mark in theirs][-1:]}
