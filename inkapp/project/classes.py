"""The project's classes, and edits to them.

A class is never deleted, and merging one only points it at another. So an id keeps its meaning,
and no edit here has to visit the objects of a class.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Role, default_role
from inkapp.project.store.database import insert_row, select_row, update_row
from inkapp.project.store.history import Recorder

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's. Black and yellow are
# left out, as a thin line of either vanishes on a dark or a light page.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    *("#999933", "#aa4499", "#44aa99", "#882255", "#6f63c4", "#cc6677"),
)
NAMED_COLOURS = {
    "black": "#222222",
    "grey": "#888888",
    "white": "#eeeeee",
    "red": "#cc3333",
    "orange": "#ee8833",
    "yellow": "#e6d040",
    "green": "#3d9140",
    "cyan": "#55bbcc",
    "blue": "#3366bb",
    "purple": "#884499",
    "pink": "#ee99bb",
    "brown": "#805533",
}
"""A class that is named after a colour starts with it."""


@dataclass(frozen=True)
class ObjectClass:
    """`colour` is "#rrggbb". `aliases` are its earlier names, and those of classes merged in."""

    id: int
    name: str
    colour: str
    aliases: tuple[str, ...]
    role: Role


class ClassTable:
    """The classes at one moment. Iterating gives those in use, oldest first."""

    def __init__(self, db: sqlite3.Connection) -> None:
        query = """SELECT *, listed OR EXISTS (SELECT 1 FROM objects WHERE class = classes.id)
                   AS in_use FROM classes ORDER BY id"""
        rows = {row["id"]: row for row in db.execute(query)}
        heirs = {class_id: _heir(rows, class_id) for class_id in rows}
        names = {heir: [rows[heir]["name"]] for heir in heirs.values()}
        for class_id, row in rows.items():
            names[heirs[class_id]] += [row["name"], *json.loads(row["aliases"])]
        classes = {heir: _class(rows[heir], names[heir]) for heir in sorted(names)}
        self._by_id = {class_id: classes[heir] for class_id, heir in heirs.items()}
        self._in_use = tuple(each for each in classes.values() if rows[each.id]["in_use"])
        # Later entries win. A class whose adding was undone must not hide another's old name.
        self._by_name = {each.name: each for each in classes.values()}
        self._by_name |= {alias: each for each in self._in_use for alias in each.aliases}
        self._by_name |= {each.name: each for each in self._in_use}

    def __iter__(self) -> Iterator[ObjectClass]:
        return iter(self._in_use)

    def still_has(self, classes: Iterable[ObjectClass]) -> bool:
        """Tell whether none of these classes has been changed or removed."""
        return set(classes) <= set(self._in_use)

    def with_id(self, class_id: int) -> ObjectClass:
        """Return the class with this id, or the one that it was merged into."""
        return self._by_id[class_id]

    def find(self, name: str) -> ObjectClass | None:
        """Return the class that has this name, or else the one that once had it."""
        return self._by_name.get(name)

    def name_now(self, name: str) -> str:
        """Follow a name through renames and merges. An unknown one stays as it is."""
        return known.name if (known := self.find(name)) else name


def ids_for(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, int]:
    """Map names and aliases to class ids, adding the classes that are new outside the history."""
    if not (wanted := sorted(set(names))):
        return {}
    table = ClassTable(db)
    in_use = set(table)
    ids = {}
    for name in wanted:
        known = table.find(name)
        ids[name] = known.id if known else _append(db, name)
        if known not in in_use:
            update_row(db, "classes", ids[name], {"listed": True})
    return ids


def add(recorder: Recorder, name: str) -> int:
    table = ClassTable(recorder.db)
    name = _checked_name(table, name)
    known = table.find(name)
    class_id = known.id if known and known.name == name else _append(recorder.db, name)
    recorder.update("classes", class_id, {"listed": True})
    return class_id


def add_missing(recorder: Recorder, names: Iterable[str]) -> dict[str, int]:
    """Do as `ids_for` does, but add the new classes as a part of the step."""
    table = ClassTable(recorder.db)
    in_use = set(table)
    return {
        name: known.id if (known := table.find(name)) and known in in_use else add(recorder, name)
        for name in dict.fromkeys(names)
    }


def rename(recorder: Recorder, class_id: int, name: str) -> None:
    row = select_row(recorder.db, "classes", class_id)
    if name.strip() != row["name"]:
        name = _checked_name(ClassTable(recorder.db), name)
        aliases = json.dumps([*json.loads(row["aliases"]), row["name"]])
        recorder.update("classes", class_id, {"name": name, "aliases": aliases})
        if row["role"] is None and default_role(name) is Role.NODE:
            # The new name says nothing of a role, so the one that the old name gave stays.
            role = default_role(row["name"])
            recorder.update("classes", class_id, {"role": None if role is Role.NODE else role})


def recolour(recorder: Recorder, class_id: int, colour: str) -> None:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise InkappError(f"{colour!r} is not a colour. Write it as #rrggbb.")
    recorder.update("classes", class_id, {"colour": colour.lower()})


def merge(recorder: Recorder, class_id: int, into: int) -> None:
    table = ClassTable(recorder.db)
    source, target = table.with_id(class_id), table.with_id(into)
    if source == target:
        raise InkappError("A class cannot be merged into itself. Choose another.")
    recorder.update("classes", source.id, {"merged_into": target.id})


def remove_unused(recorder: Recorder, names: Iterable[str]) -> int:
    """Unlist those of these classes that no object or correction has, and count them."""
    db, table = recorder.db, ClassTable(recorder.db)
    cited = "SELECT class FROM objects UNION SELECT class FROM corrections WHERE class IS NOT NULL"
    used = {table.with_id(row["class"]) for row in db.execute(cited)}
    unused = {table.find(name) for name in names} - used
    removed = [each for each in table if each in unused]
    for each in removed:
        recorder.update("classes", each.id, {"listed": False})
    suggested = "SELECT item, json_extract(value, '$.class') FROM suggestions, json_each(objects)"
    void = {(item,) for item, key in db.execute(suggested) if table.with_id(key) in removed}
    db.executemany("DELETE FROM suggestions WHERE item = ?", void)
    return len(removed)


def _class(row: sqlite3.Row, names: Iterable[str]) -> ObjectClass:
    name = row["name"]
    role = Role(row["role"] or default_role(name))
    return ObjectClass(row["id"], name, row["colour"], tuple(sorted({*names} - {name})), role)


def _heir(rows: dict[int, sqlite3.Row], class_id: int) -> int:
    merged_into = rows[class_id]["merged_into"]
    return class_id if merged_into is None else _heir(rows, merged_into)


def _append(db: sqlite3.Connection, name: str) -> int:
    (count,) = db.execute("SELECT count(*) FROM classes").fetchone()
    colour = NAMED_COLOURS.get(name, PALETTE[count % len(PALETTE)])
    return insert_row(db, "classes", {"name": name, "colour": colour})


def _checked_name(table: ClassTable, name: str) -> str:
    name = name.strip()
    if not name or not name.isprintable():
        raise InkappError("A class needs a name of printable characters on one line. Type one.")
    if any(each.name == name for each in table):
        raise InkappError(f"There is already a class {name!r}. Choose another name, or merge them.")
    return name
