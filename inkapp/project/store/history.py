"""Undo and redo for any table: a step is a list of rows as they were before and after."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from inkapp.project.objects import new_id
from inkapp.project.store.database import (
    Database,
    Row,
    delete_row,
    insert_row,
    select_row,
    select_rows,
    update_row,
)
from inkapp.project.store.signatures import Signature

Change = tuple[str, int, Row | None, Row | None]
"""A table, the id of a row, and its changed columns before and after. None is no row."""

ABANDONED, REPLAY = 2, 3
"""The further values of `steps.undone`, for rows that only merges read.

An abandoned step was undone, and can no longer be redone. A replay records an undo or a redo.
"""


@dataclass(frozen=True)
class Step:
    """One gesture in the history.

    Attributes:
        item: The item that it touched, or None for an edit of classes or of many items.
        work: Whether it changed or accepted their pages, as a tag does not.
    """

    label: str
    item: int | None
    work: bool = False


class Recorder:
    """A writer of rows inside a transaction, which remembers how to change them back.

    Attributes:
        signature: What the labels that it changes are signed with. With None, they keep the
            author and the time that they come with, as from a file or another project.
        pages: The items whose pages it has changed.
    """

    def __init__(self, db: sqlite3.Connection, signature: Signature | None = None) -> None:
        self.db, self.signature = db, signature
        self.pages: set[int] = set()
        self._changes: list[Change] = []

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    def insert(self, table: str, row: Row) -> int:
        row_id = insert_row(self.db, table, row)
        self._changes.append((table, row_id, None, row))
        return row_id

    def update(self, table: str, row_id: int, values: Row) -> None:
        """Record only the columns that differ, so that undo leaves the row's others alone."""
        row = select_row(self.db, table, row_id, *values)
        if after := {column: value for column, value in values.items() if row[column] != value}:
            update_row(self.db, table, row_id, after)
            self._changes.append((table, row_id, {column: row[column] for column in after}, after))

    def update_all(self, table: str, rows: Mapping[int, Row]) -> None:
        """Do as `update` does, with one query, for rows that are given the same columns."""
        changes: list[Change] = []
        for old in select_rows(self.db, table, rows, *next(iter(rows.values()), ())):
            values = rows[old["id"]].items()
            if after := {column: value for column, value in values if old[column] != value}:
                changes.append((table, old["id"], {column: old[column] for column in after}, after))
        _apply(self.db, changes)
        self._changes += changes

    def delete(self, table: str, row_id: int) -> None:
        self._changes.append((table, row_id, select_row(self.db, table, row_id), None))
        delete_row(self.db, table, row_id)

    def absorb(self, other: "Recorder") -> None:
        """Take over the changes that another has just made."""
        self._changes += other._changes
        self.pages |= other.pages

    def add_to_history(self, step: Step) -> None:
        """Make the changes, if there are any, the newest step. That abandons what was undone."""
        if self._changes:
            _abandon_undone(self.db)
            row = {**asdict(step), "token": new_id(), "changes": json.dumps(self._changes)}
            step_id = insert_row(self.db, "steps", row)
            self._note_items(step, step_id)

    def join_step(self, step: Step) -> None:
        """Make the changes a part of the newest step if it is this one, or else a step like it.

        An undo or a redo ends a step.
        """
        row = self.db.execute("SELECT * FROM steps ORDER BY id DESC LIMIT 1").fetchone()
        if row is None or row["undone"] or _step(row) != step:
            self.add_to_history(step)
        elif self._changes:
            changes = json.dumps([*json.loads(row["changes"]), *self._changes])
            update_row(self.db, "steps", row["id"], {"token": new_id(), "changes": changes})
            self._note_items(step, row["id"])

    def _note_items(self, step: Step, step_id: int) -> None:
        if step.item is None:
            note_items(self.db, step_id, self.pages | items_of(self._changes))


def _abandon_undone(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM step_items WHERE step IN (SELECT id FROM steps WHERE undone = 1)")
    db.execute(f"UPDATE steps SET undone = {ABANDONED}, item = NULL WHERE undone = 1")


def inverse(changes: Sequence[Change]) -> list[Change]:
    return [(table, key, after, before) for table, key, before, after in reversed(changes)]


def items_of(changes: Iterable[Change]) -> set[int]:
    """Return the items whose own rows were changed, or for which rows came or went."""
    rows = ({"item": key} if table == "items" else old or new for table, key, old, new in changes)
    return {row["item"] for row in rows if row and row.get("item")}


def note_items(db: sqlite3.Connection, step: int, items: Iterable[int]) -> None:
    db.execute(
        """INSERT OR IGNORE INTO step_items
           SELECT ?1, value, (SELECT work FROM steps WHERE id = ?1) FROM json_each(?2)""",
        (step, json.dumps(sorted(items))),
    )


def next_items(db: sqlite3.Connection, *, forwards: bool) -> list[int]:
    """List the items that `replay` would change, with the picture under a step's own item."""
    query = f"""WITH next AS (SELECT id, item FROM steps {_next(forwards)})
                SELECT item FROM next
                UNION ALL SELECT traced_from FROM items WHERE id = (SELECT item FROM next)
                UNION ALL SELECT item FROM step_items WHERE step = (SELECT id FROM next)"""
    return [item for (item,) in db.execute(query) if item]


@contextmanager
def recording(database: Database, step: Step, *, joins: bool = False) -> Iterator[Recorder]:
    """Make the block's changes one transaction and one step, signed by the user."""
    with database.writing() as db:
        recorder = Recorder(db, Signature.now(database.author))
        yield recorder
        (recorder.join_step if joins else recorder.add_to_history)(step)


def peek(db: sqlite3.Connection, *, forwards: bool) -> Step | None:
    """Return the step that `replay` would take."""
    row = db.execute(f"SELECT label, item, work FROM steps {_next(forwards)}").fetchone()
    return None if row is None else _step(row)


def next_size(db: sqlite3.Connection, *, forwards: bool) -> int:
    """Return the bytes of the changes that `replay` would make."""
    row = db.execute(
        f"SELECT length(CAST(changes AS BLOB)) FROM steps {_next(forwards)}"
    ).fetchone()
    return int(row[0]) if row else 0


def replay(
    db: sqlite3.Connection, follow: Callable[[Recorder, list[Change], str], None], *, forwards: bool
) -> Step | None:
    """Redo or undo one step, and return it. Return None at the end of the history.

    `follow` is given the changes as they were just made, and the time of the step, to bring along
    what has been imported since.
    """
    row = _next_row(db, forwards)
    if row is None:
        return None
    changes: list[Change] = json.loads(row["changes"])
    if not forwards:
        changes = inverse(changes)
    _apply(db, changes)
    follow(Recorder(db), changes, row["created"])
    turn: list[Change] = [("steps", row["id"], {"undone": forwards}, {"undone": not forwards})]
    _apply(db, turn)
    record = {"label": "", "undone": REPLAY, "token": new_id(), "changes": json.dumps(turn)}
    insert_row(db, "steps", record)
    return _step(row)


def _apply(db: sqlite3.Connection, changes: Iterable[Change]) -> None:
    for table, row_id, old, new in changes:
        if new is None:
            delete_row(db, table, row_id)
        elif old is None:
            insert_row(db, table, {**new, "id": row_id})
        else:
            update_row(db, table, row_id, new)


def _next_row(db: sqlite3.Connection, forwards: bool) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(f"SELECT * FROM steps {_next(forwards)}").fetchone()
    return row


def _next(forwards: bool) -> str:
    return f"WHERE undone = {int(forwards)} ORDER BY id {'ASC' if forwards else 'DESC'} LIMIT 1"


def _step(row: sqlite3.Row) -> Step:
    return Step(row["label"], row["item"], bool(row["work"]))
