"""The columns that the objects of drawings and pictures share, and how their rows are changed."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from inkapp.project import classes
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.models import offered_classes
from inkapp.project.objects import (
    Object,
    Origin,
    SomeObject,
    State,
    Traits,
    by_id,
    id_of,
    in_state,
    new_id,
    signature_of,
)
from inkapp.project.store.database import Row
from inkapp.project.store.history import Recorder
from inkapp.project.store.signatures import Signature

_LABELLING = frozenset({"state", "class", "shape", "geometry", "blob"})
"""The columns that a model learns from."""

_UNSIGNED = frozenset({"hidden", "locked"})
"""The columns that can be changed without becoming a label's author."""

_SELECT = """SELECT id, coalesce(uid, id), state, class, origin, proposer, confidence, changed,
                 hidden, locked, attributes, shape, geometry, blob, curves, segments, source,
                 author, edited
             FROM objects"""

_STATES = {each.value: each for each in State}
_ORIGINS = {each.value: each for each in Origin}
_PLAIN = Traits()
_EMPTY = frozenset({None, False, "", "{}", "[]"})


class ObjectRow(NamedTuple):
    """The columns of an object that a page is made from. A tuple is quick to read and compare."""

    id: int
    uid: int
    state: str
    class_id: int | None
    origin: str
    proposer: str
    confidence: float
    changed: int
    hidden: int
    locked: int
    attributes: str
    shape: str
    geometry: str
    blob: int | None
    curves: str
    segments: str
    source: str
    author: str | None
    edited: str | None

    def columns(self) -> Row:
        return self._asdict() | {"class": self.class_id}


def object_rows(db: sqlite3.Connection, item: int) -> dict[int, ObjectRow]:
    """Map each lasting id to its row, from the bottom up."""
    return _selected(db, "item = ? ORDER BY id", item)


def rows_of(db: sqlite3.Connection, item: int, ids: Iterable[int]) -> dict[int, ObjectRow]:
    """Map those of these lasting ids that have a row to it."""
    condition = "item = ? AND coalesce(uid, id) IN (SELECT value FROM json_each(?))"
    return _selected(db, condition, item, json.dumps([*ids]))


def _selected(db: sqlite3.Connection, condition: str, *values: object) -> dict[int, ObjectRow]:
    cursor = db.cursor()
    cursor.row_factory = None
    rows = map(ObjectRow._make, cursor.execute(f"{_SELECT} WHERE {condition}", values))
    return {row.uid: row for row in rows}


def read_fields(row: ObjectRow, table: ClassTable) -> dict[str, Any]:
    """Return the fields of an `Object`."""
    traits = _PLAIN
    veiled = row.state == State.CONFIRMED and table.with_id(row.class_id or 0).hidden
    if row.hidden or row.locked or veiled or row.attributes != "{}":
        attributes = tuple(json.loads(row.attributes).items())
        traits = Traits(bool(row.hidden), bool(row.locked), attributes, veiled)
    return {
        "class_name": table.name_of(row.class_id),
        "id": row.uid,
        "state": _STATES[row.state],
        "origin": _ORIGINS[row.origin],
        "traits": traits,
        "confidence": row.confidence,
        "proposer": row.proposer,
        "changed": bool(row.changed),
        "source": {} if row.source == "{}" else json.loads(row.source),
        "author": row.author or "",
        "edited": row.edited or "",
    }


def page_classes(
    db: sqlite3.Connection, table: ClassTable, item: Row, proposed: Iterable[Object]
) -> tuple[ObjectClass, ...]:
    """List the dataset's classes, which include those of labels, and any others that may show."""
    query = "SELECT DISTINCT class FROM objects WHERE item = ? AND state != 'confirmed'"
    cited = (table.name_of(key) for (key,) in db.execute(query, (item["id"],)))
    names = {*cited, *map(attrgetter("class_name"), proposed)}
    return table.including(offered_classes(db, item["kind"]), names)


def parted(objects: Sequence[SomeObject]) -> tuple[tuple[SomeObject, ...], tuple[SomeObject, ...]]:
    """Return those that show, and the rejected ones, whose stacking means nothing."""
    if rejected := in_state(objects, State.REJECTED):
        objects = [each for each in objects if each.state is not State.REJECTED]
    return tuple(objects), tuple(sorted(rejected, key=id_of))


class ObjectWriter:
    """The writer of one edit's objects, which notes whether that changes the item's labels."""

    def __init__(self, recorder: Recorder, table: ClassTable, item: int) -> None:
        self._recorder, self._table, self._item = recorder, table, item
        self._changes_labels = False
        self._signatures: dict[int, Signature] = {}
        self._arrival = Signature.now("").edited

    def write(
        self,
        rows: Mapping[int, ObjectRow],
        gone: Iterable[SomeObject],
        come: Sequence[SomeObject],
        geometry: Callable[[SomeObject], Row],
    ) -> None:
        """`rows` include those of the objects that have gone. One that also comes keeps its row."""
        recorder = self._recorder
        classes.enlist(recorder, self._table, (o.class_name for o in come if o.is_confirmed))
        for each in come:
            row, values = rows.get(each.id), {**self._columns(each), **geometry(each)}
            changed = changed_columns(self._table, row.columns(), values) if row else values
            signature = self._signatures[each.id] = self._signature(each, row, changed)
            always = {"class": values["class"], **signature.columns()}
            if row is None:
                self._note(_LABELLING, each.state)
                own = {"item": self._item, "uid": each.id}
                recorder.insert("objects", _unusual(values | always) | own)
            elif changed or signature != (row.author or "", row.edited or ""):
                self._note(changed, each.state, row.state)
                recorder.update("objects", row.id, changed | always)
        for erased in _erased(gone, come):
            self._note(_LABELLING, rows[erased].state)
            recorder.delete("objects", rows[erased].id)
        if self._changes_labels:
            recorder.update("items", self._item, {"edition": new_id()})

    def as_stored(
        self, old: Sequence[SomeObject], gone: Sequence[SomeObject], come: Sequence[SomeObject]
    ) -> tuple[SomeObject, ...]:
        """Apply a change as reading would show it: in the rows' order, under today's names."""
        objects = (*old, *map(self._named, come))
        if not gone:
            return objects
        kept = by_id(objects)
        for erased in _erased(gone, come):
            kept.pop(erased, None)
        return tuple(kept.values())

    def _named(self, each: SomeObject) -> SomeObject:
        name, own = self._table.name_now(each.class_name), signature_of(each)
        author, edited = self._signatures.get(each.id, own)
        known = self._table.find(name) if each.is_confirmed else None
        if (veiled := bool(known and known.hidden)) != each.traits.veiled:
            each = each.but(traits=replace(each.traits, veiled=veiled))
        is_same = name == each.class_name and (author, edited) == own
        return each if is_same else each.but(class_name=name, author=author, edited=edited)

    def _signature(self, each: Object, row: ObjectRow | None, changed: Iterable[str]) -> Signature:
        if self._recorder.signature is None:
            return Signature(each.author, each.edited or self._arrival)
        if each.state is State.SUGGESTED:
            return Signature()
        if row and _UNSIGNED.issuperset(changed):
            return Signature(row.author or "", row.edited or "")
        return self._recorder.signature

    def _note(self, columns: Iterable[str], *states: str) -> None:
        if not _LABELLING.isdisjoint(columns) and {*states} != {State.SUGGESTED}:
            self._changes_labels = True

    def _columns(self, each: Object) -> dict[str, Any]:
        attributes = each.traits.attributes
        return {
            "state": each.state,
            "class": self._table.id_of(each.class_name),
            "origin": each.origin,
            "proposer": each.proposer,
            "confidence": float(each.confidence),
            "changed": each.changed,
            "hidden": each.traits.hidden,
            "locked": each.traits.locked,
            "attributes": json.dumps(dict(attributes)) if attributes else "{}",
            "source": json.dumps(each.source) if each.source else "{}",
        }


def _erased(gone: Iterable[Object], come: Iterable[Object]) -> list[int]:
    return sorted({*map(id_of, gone)}.difference(map(id_of, come)))


def _unusual(values: Row) -> dict[str, Any]:
    """Leave out what is empty, as those columns are by default, to keep the history small."""
    return {
        column: value
        for column, value in values.items()
        if value not in _EMPTY or column in ("confidence", "geometry")
    }


def changed_columns(table: ClassTable, row: Row, values: Row) -> dict[str, Any]:
    """A merged class's id means the class that it was merged into already."""
    meaning = {**row, "class": row["class"] and table.with_id(row["class"]).id}
    return {column: value for column, value in values.items() if meaning[column] != value}


def write_row(
    recorder: Recorder, table: ClassTable, name: str, row: sqlite3.Row | None, values: Row
) -> None:
    """Insert or update a row that has a class."""
    if row is None:
        recorder.insert(name, values)
    elif changed := changed_columns(table, dict(row), values):
        recorder.update(name, row["id"], changed)
