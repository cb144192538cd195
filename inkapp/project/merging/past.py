"""A project's rows as they were at earlier points of its history, without undoing anything."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from inkapp.project.merging import journal
from inkapp.project.merging.facts import COLUMNS, FIELDS, Facts
from inkapp.project.merging.journal import Event, Marks
from inkapp.project.merging.ledger import Ledger
from inkapp.project.store.database import Row, insert_row, select_row, select_rows
from inkapp.project.store.history import ABANDONED, Recorder

Rows = dict[str, dict[int, Row]]
"""Those of one item, or of the classes, by table and id."""

CLASSES = None
"""Stands in the place of an item for the project's classes."""

SETTLING = "Settle conflict"
"""How the label of a step that settles conflicts begins."""

_OF_ITEM = ("strokes", "objects", "links", "corrections", "merges")
_ITEM_COLUMNS = ", ".join(
    ("id", *FIELDS, *COLUMNS, "tags", "conflicts", "correction_count", "width", "height")
)


class _Change(NamedTuple):
    event: Event
    table: str
    row: int
    before: Row | None


class Snapshot(NamedTuple):
    """Rows as they were after an event of the journal, or with a `step` of 0, before any.

    Attributes:
        is_settling: Whether their stored ledger came of settling a conflict, and not of a merge.
        detours: For each such ledger that has just been undone, the snapshots that had it.
    """

    step: int
    rows: Rows
    is_settling: bool = False
    detours: Sequence[Sequence["Snapshot"]] = ()

    @property
    def ledger_blob(self) -> int | None:
        return next((row["ledger"] for row in self.rows["merges"].values()), None)


class Past:
    """The journal of a project, sorted by item, and the events of it that matter to a merge."""

    def __init__(self, db: sqlite3.Connection, marks: Marks, wanted: Collection[str]) -> None:
        self._db, self._defaults = db, {table: _default_row(db, table) for table in _OF_ITEM}
        self._checkpoints = [event for mark, event in marks.items() if mark in wanted]
        self._changes = defaultdict[int | None, list[_Change]](list)
        owners: dict[tuple[str, int], int] = {}
        unowned: list[_Change] = []
        for event in journal.events(db, self._checkpoints):
            for table, key, before, after in event.changes:
                unowned.append(_Change(event, table, key, before))
                if table in _OF_ITEM and not (before and after):
                    owners[table, key] = (before or after or {})["item"]
        for change in unowned:
            _, table, key, _ = change
            if table in _OF_ITEM:
                if (table, key) not in owners and (rows := select_rows(db, table, [key], "item")):
                    owners[table, key] = rows[0]["item"]
                if (table, key) in owners:
                    self._changes[owners[table, key]].append(change)
            elif table in ("items", "classes"):
                self._changes[key if table == "items" else CLASSES].append(change)

    def items(self) -> set[int]:
        """Return those that the journal has changed, or that others may have had otherwise."""
        shared = self._db.execute("SELECT key FROM settings WHERE key GLOB 'shared *'")
        changed = {item for item in self._changes if item is not CLASSES}
        return changed | {int(key.split()[1]) for (key,) in shared}

    def snapshots(self, item: int | None) -> list[Snapshot]:
        """List the rows at first, at each checkpoint, before each merge, and now."""
        rows, changes = read_rows(self._db, item), self._changes_of(item)
        merges = {each.event.id for each in changes if each.table == "merges"}
        found, later = list[Snapshot](), None
        for event, table, key, before in reversed(changes):
            if event.id != later and (
                later is None
                or later in merges
                or journal.has_checkpoint(self._checkpoints, event.id, later)
            ):
                found.append(Snapshot(event.id, rows))
                rows = {name: dict(some) for name, some in rows.items()}
            later = event.id
            if table == "merges" and event.forwards and event.step["label"].startswith(SETTLING):
                found[-1] = found[-1]._replace(is_settling=True)
            if before is None:
                rows[table].pop(key, None)
            else:
                row = rows[table].get(key) or {**self._defaults[table], "id": key}
                rows[table][key] = {k: _as_stored(before.get(k, v)) for k, v in row.items()}
        return _without_detours([Snapshot(0, rows), *reversed(found)])

    def _changes_of(self, item: int | None) -> list[_Change]:
        """Leave out the abandoned steps that were made on what a file has since replaced."""
        changes = self._changes.get(item, [])
        if all(each.event.step["undone"] != ABANDONED for each in changes):
            return changes
        query = "SELECT coalesce(max(value), 0) FROM settings WHERE key = ?"
        (read,) = self._db.execute(query, (f"read {item}",)).fetchone()
        steps = (each.event.step for each in changes)
        void = {s["id"] for s in steps if s["undone"] == ABANDONED and s["id"] <= read}
        return [each for each in changes if each.event.step["id"] not in void]


def _as_stored(value: object) -> object:
    return int(value) if isinstance(value, bool) else value


def _default_row(db: sqlite3.Connection, table: str) -> Row:
    """A step records only the columns that it gave to a new row."""
    query = "SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?)"
    names, defaults = zip(*db.execute(query, (table,)), strict=True)
    return dict(zip(names, db.execute(f"SELECT {', '.join(defaults)}").fetchone(), strict=True))


def _without_detours(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """Set aside those whose stored ledger was undone, on the snapshot that comes back from them."""
    line: list[list[Snapshot]] = []
    for blob, group in groupby(snapshots, lambda each: each.ledger_blob):
        first, *rest = group
        blobs = [run[0].ledger_blob for run in line]
        if blob in blobs:
            left = line[(place := blobs.index(blob) + 1) :]
            inner = [detour for run in left for each in run for detour in each.detours]
            del line[place:]
            line[-1] += first._replace(detours=[*inner, *left]), *rest
        else:
            line.append([first, *rest])
    return [each for run in line for each in run]


def note_reading(db: sqlite3.Connection, item: int) -> None:
    """Record that a file is about to replace an item's page, which is no event of the journal."""
    if db.execute(f"SELECT 1 FROM steps WHERE undone = {ABANDONED} LIMIT 1").fetchone():
        db.execute(
            "REPLACE INTO settings VALUES (?, ?)", (f"read {item}", journal.latest_event(db))
        )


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
