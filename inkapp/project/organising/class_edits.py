"""Ordering, numbering, hiding, describing and deleting classes, and taking another project's."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise

from inkapp.errors import InkappError
from inkapp.project import classes
from inkapp.project.attributes import Attribute, encode_attributes
from inkapp.project.class_geometry import stored_geometries
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.items import Kind
from inkapp.project.models import shown_classes
from inkapp.project.objects import VOID_CLASS, new_id
from inkapp.project.organising.keys import KEYS, class_keys, keys_kept
from inkapp.project.store import answers
from inkapp.project.store.database import Database, Row, select_row
from inkapp.project.store.history import Recorder, Step, recording

HIGHEST_ID = 10_000

_PORTABLE = ("name", "colour", "role", "key", "skeleton", "attributes", "source")
"""The columns that mean the same in another project."""


class ClassEdits:
    """The edits that organise classes. Each method is one step of undo.

    `kind` is that of the item in hand, whose models' classes are in the list too.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def move(self, class_id: int, place: int, kind: Kind) -> None:
        """Put a class at a place in the list. Keys that are not fixed follow, and ids stay."""
        with self._step("Reorder classes") as recorder:
            shown = shown_classes(recorder.db, kind)
            order = [each.id for each in shown if each.id != class_id]
            order.insert(max(place, 0), class_id)
            if order != [each.id for each in shown]:
                for key, was in zip(order, shown, strict=True):
                    recorder.update("classes", key, {"position": was.position, "kept_key": None})

    def set_key(self, class_id: int, key: str | None, kind: Kind) -> None:
        """Fix a class's key, or free it. The class that had the key gets this one's."""
        if key is not None and key not in [*KEYS]:
            raise InkappError(f"“{key}” cannot choose a class. Type one digit, from 0 to 9.")
        with self._step("Set key") as recorder:
            db = recorder.db
            keys = {each.id: own for own, each in class_keys(shown_classes(db, kind)).items()}
            for (other,) in db.execute("SELECT id FROM classes WHERE key = ?", (key,)).fetchall():
                recorder.update("classes", other, {"key": None})
            for each, own in keys.items():
                kept = keys.get(class_id) if own == key else own
                recorder.update("classes", each, {"kept_key": kept})
            recorder.update("classes", class_id, {"key": key, "kept_key": None})

    def set_id(self, class_id: int, number: int) -> None:
        """Fix a class's id in exports, counting from 1. The class that had it gets this one's."""
        if not 1 <= number <= HIGHEST_ID:
            raise InkappError(f"An id is a whole number from 1 to {HIGHEST_ID:,}. Type one.")
        with self._step("Set id") as recorder:
            table = ClassTable(recorder.db)
            if (name := table.name_of(class_id)) == VOID_CLASS:
                raise InkappError(f"{VOID_CLASS} marks pixels of no class, so it has no id.")
            classes.enlist(recorder, table, [name])
            _renumber(recorder, class_id, number)

    def set_hidden(self, class_id: int, hidden: bool) -> None:
        """Keep a class's labels off the canvas. They are still learned from and exported."""
        with self._step("Hide class" if hidden else "Show class") as recorder:
            recorder.update("classes", class_id, {"hidden": hidden})

    def set_attributes(self, class_id: int, attributes: Sequence[Attribute]) -> None:
        """Define the attributes of a class's objects. The values that they have stay."""
        with self._step("Define attributes") as recorder:
            table = ClassTable(recorder.db)
            classes.enlist(recorder, table, [table.name_of(class_id)])
            recorder.update("classes", class_id, {"attributes": encode_attributes(attributes)})

    def delete(self, class_id: int, kind: Kind) -> int:
        """Delete a class with its objects and hints, and count the labels among those."""
        with recording(self._database, Step("Delete class", None, work=True)) as recorder:
            db, table = recorder.db, ClassTable(recorder.db)
            rows = db.execute("SELECT id FROM classes").fetchall()
            own = [key for (key,) in rows if table.with_id(key).id == class_id]
            with keys_kept(recorder, lambda: shown_classes(db, kind)):
                count = _delete_citing(recorder, own)
                for key in own:
                    recorder.update("classes", key, {"listed": False, "key": None, "hidden": False})
            return count

    def definitions(self) -> list[Row]:
        """Describe the dataset's classes in the list's order, each with its id and its key."""
        with self._database.reading() as db:
            listed = ClassTable(db).including((), ())
            keys = {each.id: key for key, each in class_keys(listed).items()}
            ids = {
                slot: number
                for number, slot in enumerate(classes.numbering(db), 1)
                if isinstance(slot, str)
            }
            shapes = stored_geometries(db)
            return [
                {
                    **_portable(db, each),
                    "kept_key": keys.get(each.id),
                    "number": ids.get(each.name),
                    "geometry": shapes.get(each.name),
                }
                for each in listed
                if each.name != VOID_CLASS
            ]

    def adopt(self, definitions: Sequence[Row]) -> int:
        """Add those of another project's classes that this one lacks, and count them.

        They keep their ids and keys, unless classes here have those.
        """
        with self._step("Take classes") as recorder:
            db, table = recorder.db, ClassTable(recorder.db)
            own = table.including((), ())
            had = {name for each in own for name in (each.name, *each.aliases)}
            new = [each for each in definitions if each["name"] not in had]
            taken = class_keys(own)
            for key, holder in taken.items() if new else ():
                recorder.update("classes", holder.id, {"kept_key": key})
            used = {n for (n,) in db.execute("SELECT number FROM classes WHERE number AND listed")}
            last = max([0, *used, *(each["number"] or 0 for each in new)])
            table = classes.knowing(db, (each["name"] for each in new))
            known = [table.with_id(table.id_of(each["name"]) or 0) for each in new]
            positions = sorted(each.position for each in known)
            for each, row, position in zip(new, known, positions, strict=True):
                values: dict[str, object] = {
                    **each,
                    "listed": True,
                    "number_fixed": True,
                    "position": position,
                }
                if each["number"] in used:
                    values["number"] = last = last + 1
                values |= {key: None for key in ("key", "kept_key") if each[key] in taken}
                recorder.update("classes", row.id, values)
            return len(new)

    def _step(self, label: str) -> AbstractContextManager[Recorder]:
        return recording(self._database, Step(label, None))


def _portable(db: sqlite3.Connection, known: ObjectClass) -> Row:
    return select_row(db, "classes", known.id, *_PORTABLE)


def _renumber(recorder: Recorder, class_id: int, number: int) -> None:
    """Swap two places, and store every place as the id that exports give it."""
    places = [[row["id"] for row in rows] for _, rows in classes.places(recorder.db)]
    places += ([] for _ in range(number - len(places)))
    old = next(index for index, ids in enumerate(places) if class_id in ids)
    places[old], places[number - 1] = places[number - 1], places[old]
    for index, ids in enumerate(places):
        for key in ids:
            recorder.update("classes", key, {"number": index + 1})
    after_gaps = (key for before, ids in pairwise(places) if not before for key in ids)
    for key in (*places[old], *places[number - 1], *after_gaps):
        recorder.update("classes", key, {"number_fixed": True})
    if void := ClassTable(recorder.db).find(VOID_CLASS):
        recorder.update("classes", void.id, {"number": len(places) + 1})


def _delete_citing(recorder: Recorder, class_ids: Sequence[int]) -> int:
    """Delete every row that has one of these classes, and the links of those that are objects."""
    db, given = recorder.db, (json.dumps(class_ids),)
    among = "class IN (SELECT value FROM json_each(?1))"
    objects = f"SELECT id FROM objects WHERE {among}"
    (labels,) = db.execute(
        f"SELECT count(*) FROM ({objects} AND state = 'confirmed')", given
    ).fetchone()
    conditions = {
        "links": f"object IN ({objects}) OR other IN ({objects})",
        **dict.fromkeys(("objects", "corrections", "requests"), among),
    }
    items = set()
    for table, condition in conditions.items():
        for row, item in db.execute(
            f"SELECT id, item FROM {table} WHERE {condition}", given
        ).fetchall():
            recorder.delete(table, row)
            items.add(item)
    remaining = "SELECT id FROM corrections WHERE item = ? ORDER BY position"
    for item in items:
        for position, (row,) in enumerate(db.execute(remaining, (item,)).fetchall()):
            recorder.update("corrections", row, {"position": position})
        recorder.update("items", item, {"edition": new_id()})
        db.execute("DELETE FROM answers WHERE item = ?", (item,))
        answers.advance_revision(db, item)
        answers.update_doubt(db, item)
    return int(labels)
