"""Takes a project of format 1 to format 2, with its history, a step at a time.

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
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

from inkapp.geometry import Bounds
from inkapp.project.edits.review import are_dabs
from inkapp.project.objects import VOID_CLASS, Origin, PictureObject, new_id
from inkapp.project.store.database import Row, insert_row, select_row, update_row
from inkapp.project.store.history import Change
from inkapp.project.store.migrations.tables import count_from, replacing
from inkapp.project.store.shapes import ShapeRows

_CARRIED = "carried "
_MOVED = "kind = 'clean' OR kind GLOB 'carried *'"
_DROPPED_COLUMNS = {"items": "declined", "objects": "position", "corrections": "object"}

_PLACEHOLDER = "symbol"
"""What a model that only groups called all ink. Format 1 listed it like a class."""


def migrate(db: sqlite3.Connection, schema: str) -> None:
    with replacing(db, schema, left_empty={"steps", "models"}):
        rows = _MovedRows(db)
        rows.move()
        _copy_steps(db, rows)
        _mark_partial(db)
        _copy_answers(db)
        _copy_models(db)
        _keep_what_was_learned(db)
        _mark_void(db)
        _number_classes(db)


class _MovedRows:
    """The rows that change tables, whether they are stored or only in the history.

    Each takes an id that follows from its old one, above those of all the objects.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._kinds: dict[int, str] = {}
        counters = Counter(dict(db.execute("SELECT name, seq FROM sqlite_sequence")))
        self._first_carried = counters["objects"]
        self._first_declined = self._first_carried + counters["corrections"]
        count_from(db, "objects", self._first_declined + counters["items"])
        count_from(db, "requests", counters["corrections"])

    def move(self) -> None:
        db = self._db
        corrections = db.execute(f"SELECT * FROM old_corrections WHERE {_MOVED}")
        declined = db.execute("SELECT id FROM old_items WHERE declined")
        stored: Iterable[Change] = chain(
            (("corrections", row["id"], None, dict(row)) for row in corrections),
            (("items", item, {"declined": 0}, {"declined": 1}) for (item,) in declined),
        )
        for table, row_id, _, row in chain.from_iterable(map(self.follow, stored)):
            insert_row(db, table, {**(row or {}), "id": row_id})
        db.execute(f"DELETE FROM corrections WHERE {_MOVED}")

    def follow(self, change: Change) -> Iterator[Change]:
        """Say in format 2 what a change said. A row's insertion must come before its updates."""
        table, row_id, before, after = change
        if table == "items" and after and "declined" in after:
            key, box = self._first_declined + row_id, self._rejection(row_id)
            yield ("objects", key, None, box) if after["declined"] else ("objects", key, box, None)
        kind = self._moved_kind(row_id, after or {}) if table == "corrections" else None
        convert: Callable[[Row], Row]
        if kind == "clean":
            table, convert = "requests", _as_request
        elif kind:
            table, row_id, convert = "objects", self._first_carried + row_id, _as_suggestion
        else:
            convert = partial(_without, _DROPPED_COLUMNS.get(table))
        before, after = before and convert(before), after and convert(after)
        if before or after:
            yield table, row_id, before, after

    def _moved_kind(self, correction: int, row: Row) -> str | None:
        if (kind := row.get("kind", "")) == "clean" or kind.startswith(_CARRIED):
            self._kinds[correction] = kind
        return self._kinds.get(correction)

    def _rejection(self, item: int) -> Row:
        size = select_row(self._db, "items", item)
        box = json.dumps({"points": [[0, 0], [size["width"] or 0, size["height"] or 0]]})
        state = {"state": "rejected", "origin": "model", "proposer": "predict"}
        return {"item": item, "shape": "box", "geometry": box, **state}


def _without(column: str | None, row: Row) -> Row:
    return {key: value for key, value in row.items() if key != column}


def _as_request(row: Row) -> Row:
    request = {key: row[key] for key in ("item", "class") if key in row}
    return request | ({"proposer": "clean"} if "item" in row else {})


def _as_suggestion(row: Row) -> Row:
    new = {key: row[key] for key in ("item", "class", "geometry", "blob") if key in row}
    if "kind" in row:
        new["shape"] = row["kind"].removeprefix(_CARRIED)
    if "item" in row:
        new |= {"state": "suggested", "origin": "model", "proposer": "carry"}
    return new


def _copy_steps(db: sqlite3.Connection, rows: _MovedRows) -> None:
    """A step gives the objects that it changes its time, and their items its id as an edition."""
    editions: dict[int, int] = {}
    for step in db.execute("SELECT * FROM old_steps ORDER BY id"):
        followed = chain.from_iterable(map(rows.follow, json.loads(step["changes"])))
        changes = [_dated(change, step["created"]) for change in followed]
        objects = [change for change in changes if change[0] == "objects"]
        is_work = any(table not in ("items", "classes") for table, *_ in changes)
        # Accepting a tracing changes its picture too.
        items = {(after or before or {}).get("item", step["item"]) for *_, before, after in objects}
        for item in items:
            edition = {"edition": step["id"]}
            changes.append(("items", item, {"edition": editions.get(item, 0)}, edition))
            editions[item] = step["id"]
            if not step["undone"]:
                update_row(db, "items", item, edition)
        for _, row_id, _, _ in () if step["undone"] else objects:
            update_row(db, "objects", row_id, {"edited": step["created"]})
        new = {"changes": json.dumps(changes), "work": is_work or step["label"] == "Accept"}
        insert_row(db, "steps", dict(step) | new)


def _dated(change: Change, time: str) -> Change:
    """What undo brings back has no known time."""
    table, row_id, before, after = change
    if table != "objects" or after is None:
        return change
    return table, row_id, before and {**before, "edited": None}, {**after, "edited": time}


def _mark_partial(db: sqlite3.Connection) -> None:
    """Make each picture partial for just as long as its history has it accepted with dabs."""
    query = """SELECT id, width, height FROM items WHERE kind = 'image'
               AND EXISTS (SELECT 1 FROM steps WHERE item = items.id AND label = 'Accept')"""
    names = _class_names(db)
    for item, width, height in db.execute(query).fetchall():
        is_dabbed = partial(_is_dabbed, db, names, Bounds(0, 0, width or 0, height or 0))
        was, flips = False, []
        for step, status, objects in _statuses(db, item):
            if (now := status == "accepted" and is_dabbed(objects)) != was:
                flips.append((step, was := now))
        for step, now in flips:
            change = ("items", item, {"partial": not now}, {"partial": now})
            changes = json.dumps([*json.loads(step["changes"]), change])
            update_row(db, "steps", step["id"], {"changes": changes})
            if not step["undone"]:
                update_row(db, "items", item, {"partial": now})


def _statuses(db: sqlite3.Connection, picture: int) -> Iterator[tuple[Row, str, Collection[Row]]]:
    """Yield each step that sets a picture's status, with that and the objects which it leaves."""

    def put(table: str, row_id: int, row: Row | None) -> None:
        if table != "objects":
            return
        if row is None:
            objects.pop(row_id, None)
        elif row_id in objects or row.get("item") == picture:
            objects[row_id] = {**objects.get(row_id, {}), **row}

    stored = db.execute("SELECT * FROM objects WHERE item = ?", (picture,))
    objects: dict[int, Row] = {row["id"]: dict(row) for row in stored}
    own = """SELECT * FROM steps
             WHERE item IN (SELECT ?1 UNION ALL SELECT id FROM items WHERE traced_from = ?1)"""
    for step in db.execute(f"{own} AND NOT undone ORDER BY id DESC", (picture,)):
        for table, row_id, before, _ in reversed(json.loads(step["changes"])):
            put(table, row_id, before)
    for step in db.execute(f"{own} ORDER BY id", (picture,)):
        status = None
        for table, row_id, _, after in json.loads(step["changes"]):
            put(table, row_id, after)
            if (table, row_id) == ("items", picture):
                status = after.get("status", status)
        if status:
            yield step, status, objects.values()


def _is_dabbed(
    db: sqlite3.Connection, names: Mapping[int, str], frame: Bounds, rows: Iterable[Row]
) -> bool:
    labels = [row for row in rows if row.get("state") != "rejected"]
    if any((row["origin"], row["shape"]) != (Origin.USER, "mask") for row in labels):
        return False
    shapes = ShapeRows()
    masks = [
        PictureObject(
            names.get(row["class"], ""), shapes.read(db, "mask", row["geometry"], row["blob"])
        )
        for row in labels
    ]
    return are_dabs(masks, frame)


def _copy_answers(db: sqlite3.Connection) -> None:
    """Leave out those that format 2 would give otherwise, so that they are worked out again.

    An answer repeated any carried objects, and did not say which symbols the user had classed.
    """
    query = """SELECT item, model, exact, objects, data, doubt,
                   CASE WHEN kind = 'image' OR item NOT IN (SELECT item FROM corrections)
                        THEN old_suggestions.revision END AS revision,
                   CASE WHEN item IN (SELECT item FROM requests) THEN 'clean'
                        WHEN kind = 'image' AND item IN (SELECT item FROM corrections)
                        THEN 'segment' ELSE 'predict' END AS proposer
               FROM old_suggestions JOIN items ON items.id = item
               WHERE item NOT IN (SELECT item FROM objects WHERE proposer = 'carry')
               AND (kind = 'ink' OR old_suggestions.revision = items.revision
                    OR proposer != 'predict')"""
    named = db.execute("SELECT id FROM classes WHERE name = ?", (_PLACEHOLDER,))
    placeholders = {class_id for (class_id,) in named}
    for answer in map(dict, db.execute(query)):
        objects: list[dict[str, Any]] = json.loads(answer["objects"])
        if placeholders.isdisjoint(each["class"] for each in objects):
            entries = (each | {"uid": new_id(), "proposer": answer["proposer"]} for each in objects)
            answer["models"] = json.dumps(list(filter(None, [answer.pop("model")])))
            insert_row(db, "answers", answer | {"objects": "\n".join(map(json.dumps, entries))})


def _copy_models(db: sqlite3.Connection) -> None:
    shared = "id, number, created, in_use, making, base, curve, data"
    role = "CASE kind WHEN 'ink' THEN 'symbols' ELSE 'regions' END"
    learned = """SELECT json_group_array(json_array(value, edition))
                 FROM json_each(old_models.learned) JOIN items ON items.id = value"""
    db.execute(
        f"""INSERT INTO models ({shared}, role, learned)
            SELECT {shared}, {role}, ({learned}) FROM old_models"""
    )


def _mark_void(db: sqlite3.Connection) -> None:
    """Format 1 imported void as the class "unlabelled". If no file brought it, it is the user's."""
    db.execute(
        """UPDATE classes SET name = ? WHERE name = 'unlabelled' AND EXISTS (
               SELECT 1 FROM objects JOIN items ON items.id = item
               WHERE class = classes.id AND kind = 'image' AND origin = ?)""",
        (VOID_CLASS, Origin.IMPORT),
    )


def _number_classes(db: sqlite3.Connection) -> None:
    """They keep their ids in exports. The placeholder stays only if the user made it their own.

    A class that is out of use had no id, so it shares the number of the one before it.
    """
    db.execute(
        """UPDATE classes SET listed = 0 WHERE name = ?
           AND NOT EXISTS (SELECT 1 FROM objects WHERE class = classes.id)
           AND NOT EXISTS (SELECT 1 FROM corrections WHERE class = classes.id)
           AND NOT EXISTS (SELECT 1 FROM classes AS other WHERE other.merged_into = classes.id)
           AND NOT EXISTS (
               SELECT 1 FROM steps, json_each(changes) WHERE item IS NULL
               AND json_extract(value, '$[1]') = classes.id)""",
        (_PLACEHOLDER,),
    )
    query = """SELECT id FROM classes WHERE listed AND merged_into IS NULL
               UNION SELECT class FROM objects WHERE state = 'confirmed'"""
    names, number = _class_names(db), 0
    unnumbered = {names[class_id] for (class_id,) in db.execute(query)}
    for row in db.execute("SELECT id, name, merged_into FROM classes ORDER BY id").fetchall():
        if row["merged_into"] is None and row["name"] in unnumbered:
            unnumbered.remove(row["name"])
            number += 1
        update_row(db, "classes", row["id"], {"number": number})


def _class_names(db: sqlite3.Connection) -> dict[int, str]:
    """Give each class's id its name, or that of the class which it was merged into."""
    query = """WITH RECURSIVE named (id, name) AS (
                   SELECT id, name FROM classes WHERE merged_into IS NULL
                   UNION SELECT classes.id, named.name FROM classes
                   JOIN named ON merged_into = named.id)
               SELECT id, name FROM named"""
    return dict(map(tuple, db.execute(query)))


def _keep_what_was_learned(db: sqlite3.Connection) -> None:
    """Any edit took an item's acceptance away, which is no reason to refit the model in use."""
    db.execute(
        """INSERT INTO settings
           SELECT 'choice of ' || role, json_array(json_group_array(json(value)), json_array())
           FROM models, json_each(learned) JOIN items ON items.id = json_extract(value, '$[0]')
           WHERE in_use AND (status != 'accepted' OR NOT listed) GROUP BY role"""
    )
