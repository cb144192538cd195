"""The project's classes, and edits to them.

A class is never deleted, and merging one only points it at another. So an id keeps its meaning,
and no edit here has to visit the objects of a class.

A class that is merely suggested gets a row too, for its id and its colour. It is *listed*, and so
part of the dataset, only by a step of the history or by an import. `PAPER` never is.
"""

import json
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.geometry import Skeleton
from inkapp.ink.diagram.parts import Role, default_role
from inkapp.ink.strokes import PAPER
from inkapp.project.attributes import Attribute, decode_attributes, encode_attributes
from inkapp.project.class_list import Slot, Vacancy
from inkapp.project.objects import NO_CLASS, VOID_CLASS
from inkapp.project.store.database import insert_row, select_row
from inkapp.project.store.history import Recorder

# Three of Okabe and Ito's colours, then those that a search put farthest apart by CIEDE2000: as the
# light and the dark look show them, and with each of the three colour blindnesses.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#aa0066", "#bb2211", "#88ccdd"),
    *("#886644", "#0033aa", "#cc88aa", "#aabb77", "#dd6611", "#663333"),
    *("#ccaaff", "#775588", "#225544", "#ff4488"),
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

_INVISIBLE = {"Cf", "Zs"}
"""Unicode's joiners, direction marks and spaces. Many scripts need them inside a name."""

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}


@dataclass(frozen=True)
class ObjectClass:
    """A class. `colour` is "#rrggbb". `aliases` are its old names, and those of any merged in.

    Attributes:
        geometry: The one that was chosen for it, if any. `Project.geometries` has those in force.
        position: Sorts the list of classes.
        key: The one that the user fixed. See `organising.keys` for this and `kept_key`.
        fixed_id: Its id in exports, if the user fixed that.
        hidden: Whether its labels are kept off the canvas.
    """

    id: int
    name: str
    colour: str
    aliases: tuple[str, ...]
    role: Role
    skeleton: Skeleton | None = None
    geometry: str | None = None
    position: int = 0
    key: str | None = None
    kept_key: str | None = None
    fixed_id: int | None = None
    hidden: bool = False
    attributes: tuple[Attribute, ...] = ()


class _Index(NamedTuple):
    """All classes by id and by name, those in use, and the ids of the listed ones."""

    by_id: Mapping[int, ObjectClass]
    by_name: Mapping[str, ObjectClass]
    in_use: Mapping[int, ObjectClass]
    listed: Collection[int]
    in_order: tuple[ObjectClass, ...]


_IS_LABEL = "EXISTS (SELECT 1 FROM objects WHERE class = classes.id AND state = 'confirmed')"
_EDITION = f"""SELECT coalesce((SELECT token FROM class_edition), random()), group_concat(id)
               FROM classes WHERE (NOT listed OR merged_into IS NOT NULL) AND {_IS_LABEL}"""
"""Tells one state of the classes from any other, without visiting those that are listed."""

_OWN_NUMBERS = "SELECT id, number FROM classes WHERE number GROUP BY number HAVING count(*) = 1"

_MOST_INDEXES = 8
_indexes: dict[object, _Index] = {}


class ClassTable:
    """The classes at one moment. Iterating gives the dataset's, in the order of their numbers."""

    def __init__(self, db: sqlite3.Connection) -> None:
        edition = tuple(db.execute(_EDITION).fetchone())
        if (index := _indexes.get(edition)) is None:
            if len(_indexes) >= _MOST_INDEXES:
                _indexes.clear()
            index = _indexes[edition] = _indexed(db)
        self._by_id, self._by_name, self._in_use, self._listed, self._in_order = index

    def __iter__(self) -> Iterator[ObjectClass]:
        return iter(self._in_use.values())

    def is_listed(self, known: ObjectClass) -> bool:
        """Tell whether the class would be the dataset's even if nothing were labelled with it."""
        return known.id in self._listed

    def including(self, ids: Iterable[int], names: Iterable[str]) -> tuple[ObjectClass, ...]:
        """List the dataset's classes and those with these ids in the user's order.

        Any others with these names come last, so that they take no class's key.
        """

        def further(classes: Iterable[ObjectClass]) -> dict[int, ObjectClass]:
            return {c.id: c for c in classes if c.id not in self._in_use and c.name != PAPER}

        first = further(map(self.with_id, ids))
        last = further(c for c in filter(None, map(self.find, names)) if c.id not in first)
        if not (first or last):
            return self._in_order
        return (*_ordered([*self._in_order, *first.values()]), *_ordered(last.values()))

    def still_has(self, classes: Sequence[ObjectClass]) -> bool:
        """Tell whether none of these classes has been changed."""
        return classes is self._in_order or [self._by_id[c.id] for c in classes] == [*classes]

    def with_id(self, class_id: int) -> ObjectClass:
        """Return the class with this id, or the one that it was merged into."""
        return self._by_id[class_id]

    def name_of(self, class_id: int | None) -> str:
        return NO_CLASS if class_id is None else self.with_id(class_id).name

    def id_of(self, name: str | None) -> int | None:
        return self._by_name[name].id if name else None

    def find(self, name: str) -> ObjectClass | None:
        """Return the class that has this name, or else the one that once had it."""
        return self._by_name.get(name)

    def name_now(self, name: str) -> str:
        """Follow a name through renames and merges. An unknown one stays as it is."""
        return known.name if (known := self.find(name)) else name


def numbering(db: sqlite3.Connection) -> list[Slot]:
    """List the dataset's classes in order, with the numbers that are no longer used."""
    return [slot for slot, _ in places(db)]


def places(db: sqlite3.Connection) -> list[tuple[Slot, list[sqlite3.Row]]]:
    """List what has each id of an export, and its rows. Vacancies keep a fixed id in its place."""
    in_use = {each.id for each in ClassTable(db)}
    query = """SELECT id, name, number, number_fixed, source FROM classes WHERE name != ?
               ORDER BY number IS NULL, number, id"""
    found: list[tuple[Slot, list[sqlite3.Row]]] = []
    for number, sharing in groupby(db.execute(query, (VOID_CLASS,)), itemgetter("number")):
        rows = [*sharing]
        if number and any(row["number_fixed"] for row in rows):
            found += [(Vacancy({}), [])] * (number - 1 - len(found))
        if used := [row for row in rows if row["id"] in in_use]:
            found += ((row["name"], [row]) for row in used)
        elif number:
            found.append((Vacancy(json.loads(rows[0]["source"])), rows))
    return found


def knowing(db: sqlite3.Connection, names: Iterable[str]) -> ClassTable:
    """Return the table, after giving a row to each of these names that has none."""
    table = ClassTable(db)
    new = [name for name in dict.fromkeys(names) if name != NO_CLASS and not table.find(name)]
    for name in new:
        _append(db, name)
    return ClassTable(db) if new else table


def enlist(recorder: Recorder, table: ClassTable, names: Iterable[str]) -> None:
    """Make classes that the table knows part of the dataset, if they are not."""
    known = filter(None, (table.find(name) for name in dict.fromkeys(names) if name != PAPER))
    if new := dict.fromkeys(each.id for each in known if not table.is_listed(each)):
        _list(recorder, *new)


def add(recorder: Recorder, name: str) -> int:
    table = ClassTable(recorder.db)
    name = _checked_name(table, name)
    known = table.find(name)
    class_id = known.id if known and known.name == name else _append(recorder.db, name)
    _list(recorder, class_id)
    return class_id


def rename(recorder: Recorder, class_id: int, name: str) -> None:
    row = select_row(recorder.db, "classes", class_id)
    if name.strip() == row["name"]:
        return
    table = ClassTable(recorder.db)
    name = _checked_name(table, name)
    if (twin := table.find(name)) and twin.name == name:  # It is only suggested.
        recorder.update("classes", twin.id, {"merged_into": class_id})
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


def adopt_roles(db: sqlite3.Connection, roles: Mapping[str, Role]) -> None:
    """Give classes the roles that a file or a model states, unless the user has chosen theirs."""
    table = ClassTable(db)
    for name, role in roles.items():
        if (known := table.find(name)) and known.role is not role:
            db.execute(
                "UPDATE classes SET role = ? WHERE id = ? AND role IS NULL", (role, known.id)
            )


def set_skeleton(recorder: Recorder, class_id: int, skeleton: Skeleton) -> None:
    """Store a class's skeleton. Its objects' points keep their numbers."""
    recorder.update("classes", class_id, {"skeleton": json.dumps(skeleton.encode())})


def merge(recorder: Recorder, class_id: int, into: int) -> None:
    table = ClassTable(recorder.db)
    source, target = table.with_id(class_id), table.with_id(into)
    if source == target:
        raise InkappError("A class cannot be merged into itself. Choose another.")
    if table.is_listed(source):
        enlist(recorder, table, [target.name])
    recorder.update("classes", source.id, {"merged_into": target.id})
    own = {each.name for each in target.attributes}
    if gained := [each for each in source.attributes if each.name not in own]:
        both = encode_attributes([*target.attributes, *gained])
        recorder.update("classes", target.id, {"attributes": both})


def remove_unused(recorder: Recorder, names: Iterable[str]) -> int:
    """Unlist those of these classes that no label, correction or request has, and count them."""
    db, table = recorder.db, ClassTable(recorder.db)
    cited = """SELECT class FROM objects WHERE state = 'confirmed'
               UNION SELECT class FROM corrections UNION SELECT class FROM requests"""
    used = {table.with_id(class_id) for (class_id,) in db.execute(cited) if class_id}
    removed = {*table}.intersection(map(table.find, names)) - used
    for (class_id,) in db.execute("SELECT id FROM classes WHERE listed").fetchall():
        if table.with_id(class_id) in removed:
            recorder.update("classes", class_id, {"listed": False})
    return len(removed)


def _list(recorder: Recorder, *class_ids: int) -> None:
    """A class that was removed gets back a number that was its own."""
    db = recorder.db
    own = dict(map(tuple, db.execute(_OWN_NUMBERS)))
    (last,) = db.execute("SELECT coalesce(max(number), 0) FROM classes").fetchone()
    for class_id in class_ids:
        last += class_id not in own
        recorder.update("classes", class_id, {"listed": True, "number": own.get(class_id, last)})


def _indexed(db: sqlite3.Connection) -> _Index:
    query = f"""SELECT id, name, aliases, colour, role, skeleton, geometry, merged_into, listed,
                   coalesce(position, id) AS position, key, kept_key, hidden, attributes,
                   iif(number_fixed, number, NULL) AS fixed_id,
                   listed AND merged_into IS NULL OR {_IS_LABEL} AS in_use
               FROM classes ORDER BY number IS NULL, number, id"""
    rows = {row["id"]: row for row in db.execute(query)}
    owners = _owners(rows)
    meanings = {key: _meaning(rows, owners, key) for key in rows}
    names: defaultdict[int, list[str]] = defaultdict(list)
    for key, row in rows.items():
        names[meanings[key]] += _names(row)
    classes = {key: _class(rows[key], own) for key, own in names.items()}
    in_use = {meanings[key] for key, row in rows.items() if row["in_use"] and row["name"] != PAPER}
    return _Index(
        {key: classes[meaning] for key, meaning in meanings.items()},
        {name: classes[meanings[owner]] for name, owner in owners.items()},
        {key: classes[key] for key in rows if key in in_use},
        {key for key, row in rows.items() if row["listed"]},
        _ordered(classes[key] for key in in_use),
    )


def _ordered(classes: Iterable[ObjectClass]) -> tuple[ObjectClass, ...]:
    return tuple(sorted(classes, key=attrgetter("position", "id")))


def _class(row: sqlite3.Row, names: Iterable[str]) -> ObjectClass:
    name = row["name"]
    role = Role(row["role"] or default_role(name))
    aliases = tuple(sorted({*names} - {name}))
    skeleton = Skeleton.decode(json.loads(row["skeleton"])) if row["skeleton"] else None
    rest = {key: row[key] for key in ("geometry", "position", "key", "kept_key", "fixed_id")}
    rest |= {"hidden": bool(row["hidden"]), "attributes": decode_attributes(row["attributes"])}
    return ObjectClass(row["id"], name, row["colour"], aliases, role, skeleton, **rest)


def _names(row: sqlite3.Row) -> list[str]:
    return [row["name"], *json.loads(row["aliases"])]


def _owners(rows: Mapping[int, sqlite3.Row]) -> dict[str, int]:
    """Give each name to a class in use, then to one that has it still, and then to the oldest."""
    targets = {key: _target(rows, key) for key in rows}
    in_use = {targets[key] for key, row in rows.items() if row["in_use"]}
    claims = (
        (target not in in_use, name != rows[target]["name"], target, name)
        for key, target in targets.items()
        for name in _names(rows[key])
    )
    return {name: target for *_, target, name in sorted(claims, reverse=True)}


def _target(rows: Mapping[int, sqlite3.Row], class_id: int) -> int:
    merged_into = rows[class_id]["merged_into"]
    return class_id if merged_into is None else _target(rows, merged_into)


def _meaning(rows: Mapping[int, sqlite3.Row], owners: Mapping[str, int], class_id: int) -> int:
    """Follow merges and names, since undo and redo can give a row the name of another."""
    owner = owners[rows[_target(rows, class_id)]["name"]]
    return class_id if owner == class_id else _meaning(rows, owners, owner)


def _append(db: sqlite3.Connection, name: str) -> int:
    (count,) = db.execute("SELECT coalesce(max(id), 0) FROM classes").fetchone()
    colour = NAMED_COLOURS.get(name, PALETTE[count % len(PALETTE)])
    return insert_row(db, "classes", {"name": name, "colour": colour})


def printable_name(name: str) -> str:
    """Strip a name, and refuse one that no class can have."""
    name = name.strip()
    kinds = {*map(unicodedata.category, name)}
    if kinds <= _INVISIBLE or kinds & _UNPRINTABLE:
        raise InkappError("A class needs a name of printable characters on one line. Type one.")
    return name


def _checked_name(table: ClassTable, name: str) -> str:
    name = printable_name(name)
    if name == PAPER:
        raise InkappError(f"{PAPER} marks traced lines that nobody drew. Choose another name.")
    if any(each.name == name for each in table):
        raise InkappError(f"There is already a class {name!r}. Choose another name, or merge them.")
    return name
