"""Takes a project of format 1 to format 2, with its history.

| Format 1 | Format 2 |
|---|---|
| A correction of kind "clean" | A request |
| One of a kind such as "carried mask" | A held suggestion |
| An item's flag `declined` | The rejection of a box around everything |
| An accepted picture with only brush strokes | A partial one |
| `suggestions`, and a model's `kind` | `answers`, and its `role` |
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from inkapp.geometry import Bounds
from inkapp.project.classes import ClassTable
from inkapp.project.edits.review import are_dabs
from inkapp.project.objects import new_id
from inkapp.project.store.database import Row, insert_row, select_row, update_row
from inkapp.project.store.pictures import read_object
from inkapp.project.store.shapes import ShapeRows

Change = tuple[str, int, dict[str, Any] | None, dict[str, Any] | None]

_CARRIED = "carried "
_ROLE = "CASE kind WHEN 'ink' THEN 'symbols' ELSE 'regions' END"


def migrate(db: sqlite3.Connection, schema: str) -> None:
    steps = {
        row["id"]: (row, [tuple(change) for change in json.loads(row["changes"])])
        for row in db.execute("SELECT * FROM steps ORDER BY id").fetchall()
    }
    rows = _Rows(db, chain.from_iterable(changes for _, changes in steps.values()))
    replaced = _replace_tables(db, schema)
    rows.move()
    _copy_answers(db)
    partial = _find_partial(db)
    editions: dict[int, int] = {}
    for step, changes in steps.values():
        _rewrite_step(db, step, [new for old in changes for new in rows.follow(old)], editions)
    _accept_as_partial(db, partial)
    _copy_models(db)
    _keep_what_was_learned(db)
    db.execute("UPDATE classes SET number = id")
    # The stand-in of a model that only groups was listed like a class.
    db.execute("UPDATE classes SET listed = 0 WHERE name = 'symbol'")
    for table in replaced:
        db.execute(f"DROP TABLE old_{table}")


def _replace_tables(db: sqlite3.Connection, schema: str) -> list[str]:
    """Make the new tables, with all that they share with the old, which stay as `old_<name>`."""
    query = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
    with closing(sqlite3.connect(":memory:")) as new:
        wanted = new.executescript(schema).execute(query).fetchall()
    present = list(map(tuple, db.execute(query)))
    counters = db.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    replaced = [each[1] for each in present if each[0] == "table" and each not in wanted]
    for sort, name, _ in present:
        if sort == "index":
            db.execute(f"DROP INDEX {name}")
    for table in replaced:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for sort, name, sql in wanted:
        if sort == "index" or (sort, name, sql) not in present:
            db.execute(sql)
        if name in replaced and name != "models":
            shared = ", ".join(_columns(db, name) & _columns(db, f"old_{name}"))
            db.execute(f"INSERT INTO {name} ({shared}) SELECT {shared} FROM old_{name}")
    for counter, table in counters:
        _count_from(db, table, counter)
    return replaced


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _count_from(db: sqlite3.Connection, table: str, counter: int) -> None:
    """Keep new rows from taking the id of one that the history may bring back."""
    db.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
    db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, counter))


class _Rows:
    """The rows that change tables, whether they are stored or only in the history."""

    def __init__(self, db: sqlite3.Connection, changes: Iterable[Change]) -> None:
        self._db = db
        self._kinds: dict[int, str] = dict(db.execute("SELECT id, kind FROM corrections"))
        for table, row_id, before, after in changes:
            if table == "corrections" and "kind" in (row := after or before or {}):
                self._kinds[row_id] = row["kind"]
        counters = Counter(dict(db.execute("SELECT name, seq FROM sqlite_sequence")))
        self._corrections = counters["corrections"]
        self._first_carried = counters["objects"]
        self._first_declined = self._first_carried + self._corrections
        self._last = self._first_declined + counters["items"]

    def move(self) -> None:
        db = self._db
        moved = "kind = 'clean' OR kind GLOB 'carried *'"
        old: list[Change] = [
            ("corrections", row["id"], None, dict(row))
            for row in db.execute(f"SELECT * FROM corrections WHERE {moved}")
        ]
        old += [
            ("items", item, {"declined": 0}, {"declined": 1})
            for (item,) in db.execute("SELECT id FROM old_items WHERE declined")
        ]
        for table, row_id, _, row in chain.from_iterable(map(self.follow, old)):
            insert_row(db, table, {**(row or {}), "id": row_id})
        db.execute(f"DELETE FROM corrections WHERE {moved}")
        _count_from(db, "objects", self._last)
        _count_from(db, "requests", self._corrections)

    def follow(self, change: Change) -> Iterator[Change]:
        """Say in format 2 what a change said in format 1."""
        table, row_id, before, after = change
        kind = self._kinds.get(row_id, "") if table == "corrections" else ""
        convert: Callable[[Row], dict[str, Any]]
        if kind == "clean":
            table, convert = "requests", _as_request
        elif kind.startswith(_CARRIED):
            table, row_id, convert = "objects", self._first_carried + row_id, _as_suggestion
        else:
            gone = {"items": "declined", "objects": "position", "corrections": "object"}.get(table)
            convert = lambda row: {key: row[key] for key in row if key != gone}  # noqa: E731
        if table == "items" and after and "declined" in after:
            key, box = self._first_declined + row_id, self._rejection(row_id)
            yield ("objects", key, None, box) if after["declined"] else ("objects", key, box, None)
        before, after = (None if row is None else convert(row) for row in (before, after))
        if before or after:
            yield table, row_id, before, after

    def _rejection(self, item: int) -> dict[str, Any]:
        size = select_row(self._db, "items", item)
        box = json.dumps({"points": [[0, 0], [size["width"] or 0, size["height"] or 0]]})
        state = {"state": "rejected", "origin": "model", "proposer": "predict"}
        return {"item": item, "shape": "box", "geometry": box, **state}


def _as_request(row: Row) -> dict[str, Any]:
    request = {key: row[key] for key in ("item", "class") if key in row}
    return request | ({"proposer": "clean"} if "item" in row else {})


def _as_suggestion(row: Row) -> dict[str, Any]:
    new = {key: row[key] for key in ("item", "class", "geometry", "blob") if key in row}
    if "kind" in row:
        new["shape"] = row["kind"].removeprefix(_CARRIED)
    if "item" in row:
        new |= {"state": "suggested", "origin": "model", "proposer": "carry"}
    return new


def _rewrite_step(
    db: sqlite3.Connection, step: Row, changes: list[Change], editions: dict[int, int]
) -> None:
    """A step that changes an item's objects gives it an edition, and them their time."""
    item, work = step["item"], step["label"] == "Accept"
    edited = [row_id for table, row_id, _, _ in changes if table == "objects"]
    work = work or any(table not in ("items", "classes") for table, *_ in changes)
    if edited and item is not None:
        changes.append(("items", item, {"edition": editions.get(item, 0)}, {"edition": step["id"]}))
        editions[item] = step["id"]
        if not step["undone"]:
            update_row(db, "items", item, {"edition": step["id"]})
            for row_id in edited:
                update_row(db, "objects", row_id, {"edited": step["created"]})
    update_row(db, "steps", step["id"], {"changes": json.dumps(changes), "work": work})


def _find_partial(db: sqlite3.Connection) -> list[int]:
    shapes, partial = ShapeRows(), []
    query = """SELECT items.* FROM items JOIN objects ON item = items.id
               WHERE kind = 'image' AND status = 'accepted' AND state = 'confirmed'
               GROUP BY item HAVING min(origin = 'user' AND shape = 'mask')"""
    for item in db.execute(query).fetchall():
        table = ClassTable(db)
        rows = db.execute(
            "SELECT * FROM objects WHERE item = ? AND state = 'confirmed'", (item["id"],)
        )
        objects = [read_object(db, shapes, table, row) for row in rows.fetchall()]
        if are_dabs(objects, Bounds(0, 0, item["width"], item["height"])):
            partial.append(item["id"])
    return partial


def _accept_as_partial(db: sqlite3.Connection, items: Iterable[int]) -> None:
    """Undoing the acceptance takes that back too."""
    query = """SELECT id, changes FROM steps WHERE item = ? AND label = 'Accept' AND NOT undone
               ORDER BY id DESC LIMIT 1"""
    for item in items:
        update_row(db, "items", item, {"partial": True})
        for step, changes in db.execute(query, (item,)).fetchall():
            change = ["items", item, {"partial": 0}, {"partial": 1}]
            update_row(db, "steps", step, {"changes": json.dumps([*json.loads(changes), change])})


def _copy_answers(db: sqlite3.Connection) -> None:
    """One that revises carried objects would now repeat them, so it is worked out again."""
    query = """SELECT old_suggestions.*, doubt, CASE
                   WHEN item IN (SELECT item FROM requests) THEN 'clean'
                   WHEN kind = 'image' AND item IN (SELECT item FROM corrections) THEN 'segment'
                   ELSE 'predict' END AS proposer
               FROM old_suggestions JOIN items ON items.id = item
               WHERE item NOT IN (SELECT item FROM objects WHERE proposer = 'carry')"""
    stand_ins = {key for (key,) in db.execute("SELECT id FROM classes WHERE name = 'symbol'")}
    for row in map(dict, db.execute(query).fetchall()):
        objects = [each | {"uid": new_id()} for each in json.loads(row["objects"])]
        for each in objects:
            if each["shape"] == "ink" and each["class"] in stand_ins:
                each["class"] = None
        models = list(filter(None, [row.pop("model")]))
        insert_row(
            db, "answers", row | {"models": json.dumps(models), "objects": json.dumps(objects)}
        )


def _copy_models(db: sqlite3.Connection) -> None:
    shared = "id, number, created, in_use, making, base, curve, data"
    learned = """SELECT json_group_array(json_array(value, edition))
                 FROM json_each(old_models.learned) JOIN items ON items.id = value"""
    db.execute(
        f"""INSERT INTO models ({shared}, role, learned)
            SELECT {shared}, {_ROLE}, ({learned}) FROM old_models"""
    )


def _keep_what_was_learned(db: sqlite3.Connection) -> None:
    """Any edit took an item's acceptance away, which is no reason to refit the model in use."""
    db.execute(
        """INSERT INTO settings
           SELECT 'choice of ' || role, json_array(json_group_array(json(value)), json_array())
           FROM models, json_each(learned) JOIN items ON items.id = json_extract(value, '$[0]')
           WHERE in_use AND (status != 'accepted' OR NOT listed) GROUP BY role"""
    )
