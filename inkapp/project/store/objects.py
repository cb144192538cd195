"""The columns that the objects of drawings and pictures share, and how their rows are changed."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from inkapp.project import classes
from inkapp.project.classes import ClassTable
from inkapp.project.objects import Object, Origin, SomeObject, State, Traits, new_id
from inkapp.project.store.database import Row
from inkapp.project.store.history import Recorder

_LABELLING = frozenset({"state", "class", "shape", "geometry", "blob"})
"""The columns that a model learns from."""

_PLAIN = Traits()


def object_rows(db: sqlite3.Connection, item: int) -> dict[int, sqlite3.Row]:
    """Map each lasting id to its row, from the bottom up."""
    rows = db.execute("SELECT * FROM objects WHERE item = ? ORDER BY id", (item,))
    return {row["uid"] or row["id"]: row for row in rows}


def read_fields(row: sqlite3.Row) -> dict[str, Any]:
    """Return the keyword arguments of an `Object`."""
    hidden, locked, attributes = row["hidden"], row["locked"], row["attributes"]
    traits = _PLAIN
    if hidden or locked or attributes != "{}":
        traits = Traits(bool(hidden), bool(locked), tuple(json.loads(attributes).items()))
    return {
        "id": row["uid"] or row["id"],
        "state": State(row["state"]),
        "origin": Origin(row["origin"]),
        "traits": traits,
        "confidence": row["confidence"],
        "proposer": row["proposer"],
        "changed": bool(row["changed"]),
    }


def parted(objects: Iterable[SomeObject]) -> tuple[tuple[SomeObject, ...], tuple[SomeObject, ...]]:
    """Return those that show, and the rejected ones."""
    objects = tuple(objects)
    rejected = tuple(each for each in objects if each.state is State.REJECTED)
    if rejected:
        objects = tuple(each for each in objects if each.state is not State.REJECTED)
    return objects, rejected


class ObjectWriter:
    """The writer of one edit's objects, which notes whether that changes the item's labels.

    `rows` maps lasting ids to rows, and is kept up to date.
    """

    def __init__(
        self, recorder: Recorder, table: ClassTable, item: int, rows: Mapping[int, sqlite3.Row]
    ) -> None:
        self.rows = dict(rows)
        self._recorder, self._table, self._item = recorder, table, item
        self._changes_labels = False

    def write(
        self,
        gone: Iterable[SomeObject],
        come: Sequence[SomeObject],
        geometry: Callable[[SomeObject], Row],
    ) -> None:
        """An object that has both gone and come, by its id, keeps its row."""
        recorder, now = self._recorder, f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
        classes.enlist(recorder, self._table, (o.class_name for o in come if o.is_confirmed))
        for each in come:
            row, values = self.rows.get(each.id), {**self._columns(each), **geometry(each)}
            if row is None:
                values |= {"item": self._item, "uid": each.id}
            elif not (values := changed_columns(self._table, row, values)):
                continue
            self._note(values.keys(), each.state, row["state"] if row else State.SUGGESTED)
            author = None if each.state is State.SUGGESTED else recorder.author
            values |= {"class": self._table.id_of(each.class_name), "author": author, "edited": now}
            if row is None:
                row_id = recorder.insert("objects", values)
            else:
                recorder.update("objects", row_id := row["id"], values)
            query = "SELECT * FROM objects WHERE id = ?"
            self.rows[each.id] = recorder.db.execute(query, (row_id,)).fetchone()
        for erased in sorted({each.id for each in gone} - {each.id for each in come}):
            row = self.rows.pop(erased)
            self._note(_LABELLING, row["state"])
            recorder.delete("objects", row["id"])
        if self._changes_labels:
            recorder.update("items", self._item, {"edition": new_id()})

    def as_stored(
        self, objects: Iterable[SomeObject], come: Iterable[SomeObject]
    ) -> tuple[SomeObject, ...]:
        """Return a page's objects as reading would: in their rows' order, under today's names."""
        renamed = {
            each.id: replace(each, class_name=name)
            for each in come
            if (name := self._table.name_now(each.class_name)) != each.class_name
        }
        if renamed:
            objects = (renamed.get(each.id, each) for each in objects)
        return tuple(sorted(objects, key=lambda each: self.rows[each.id][0]))

    def _note(self, columns: Iterable[str], *states: str) -> None:
        if not _LABELLING.isdisjoint(columns) and {*states} != {State.SUGGESTED}:
            self._changes_labels = True

    def _columns(self, each: Object) -> dict[str, Any]:
        return {
            "state": each.state,
            "class": self._table.id_of(each.class_name),
            "origin": each.origin,
            "proposer": each.proposer,
            "confidence": float(each.confidence),
            "changed": each.changed,
            "hidden": each.traits.hidden,
            "locked": each.traits.locked,
            "attributes": json.dumps(dict(each.traits.attributes)),
        }


def changed_columns(table: ClassTable, row: sqlite3.Row, values: Row) -> dict[str, Any]:
    """A merged class's id means the class that it was merged into already."""
    meaning = dict(row) | {"class": row["class"] and table.with_id(row["class"]).id}
    return {column: value for column, value in values.items() if meaning[column] != value}


def write_row(
    recorder: Recorder, table: ClassTable, name: str, row: sqlite3.Row | None, values: Row
) -> None:
    """Insert or update a row that has a class."""
    if row is None:
        recorder.insert(name, values)
    elif changed := changed_columns(table, row, values):
        recorder.update(name, row["id"], changed)
