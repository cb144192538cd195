"""Merging classes. Where two people changed a setting differently, the user's own shows."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from inkapp.project.classes import PALETTE, ClassTable
from inkapp.project.merging.facts import NO_DETAILS, Fact, Facts, Topic
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.options import Option, preference
from inkapp.project.merging.past import CLASSES, Snapshot, ledger_of, read_rows, store_ledger
from inkapp.project.store.database import Row, insert_row
from inkapp.project.store.history import Recorder

_BLANK: Row = {
    **dict.fromkeys(("name", "colour", "role", "number", "key", "kept_key")),
    **dict.fromkeys(("position", "geometry", "skeleton", "merged_into")),
    "listed": 0,
    "hidden": 0,
    "number_fixed": 0,
    "source": "{}",
}
_UNIQUE = ("number", "key", "kept_key")


class ClassKeys:
    """The names that classes have in facts: the one that each first had, which no edit changes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.table, seen = ClassTable(db), Counter[str]()
        self.ids: dict[str, int] = {}
        for row in db.execute("SELECT id, name, aliases FROM classes ORDER BY id"):
            first = [*json.loads(row["aliases"]), row["name"]][0]
            self.ids[first + "\n" * seen[first]] = row["id"]
            seen[first] += 1
        self._keys = {class_id: key for key, class_id in self.ids.items()}
        self._skeletons = {
            key: json.dumps(skeleton.encode())
            for key, class_id in self.ids.items()
            if (skeleton := self.table.with_id(class_id).skeleton)
        }

    def key_of(self, class_id: int | None) -> str:
        return "" if class_id is None else self._keys[class_id]

    def name_of(self, key: str) -> str:
        """Return what the class is called now, after any merging."""
        return self.table.name_of(self.ids.get(key))

    def skeleton_of(self, key: str) -> str:
        return self._skeletons.get(key, "")

    def move_keypoints_of(self, earlier: "ClassKeys") -> bool:
        """Tell whether a skeleton has changed since then."""
        return not earlier._skeletons.items() <= self._skeletons.items()


def class_ledger(db: sqlite3.Connection, snapshots: Sequence[Snapshot]) -> Ledger:
    keys = ClassKeys(db)
    return ledger_of(db, snapshots, lambda snapshot, _: _facts(keys, snapshot))


def settings_of(ledger: Ledger, classes: Container[str]) -> set[tuple[Topic, str]]:
    """Return the keys of a ledger's facts about the classes of these keys."""
    facts = (entry.fact for entry in ledger.entries.values() if entry.fact)
    return {fact.key for fact in facts if json.loads(fact.subject)[0] in classes}


def merge_classes(recorder: Recorder, ledger: Ledger, theirs: Ledger) -> None:
    """Give the project, whose `ledger` this is, what another has done to its classes."""
    if ledger.join(theirs):
        write_classes(recorder, ledger)


def rivals_in(ledger: Ledger) -> dict[str, list[Option]]:
    """List the values that hold for each setting of each class, the one that shows first."""
    held = defaultdict[str, list[Option]](list)
    for fact_id, entry in ledger.entries.items():
        if entry.holds and (fact := entry.fact):
            held[fact.subject].append(Option(fact, NO_DETAILS, (fact_id,), entry.is_own))
    return {subject: sorted(rivals, key=preference) for subject, rivals in held.items()}


def write_classes(recorder: Recorder, ledger: Ledger) -> None:
    """Make the project's classes those of a ledger, and store it."""
    db, held = recorder.db, rivals_in(ledger)
    wanted = defaultdict[str, dict[str, list[Any]]](dict)
    for subject, rivals in held.items():
        key, field = json.loads(subject)
        wanted[key][field] = [json.loads(str(each.fact.value)) for each in rivals]
    known = ClassKeys(db).ids
    for key in sorted(wanted.keys() - known, key=lambda k: (wanted[k].get("number", [0]), k)):
        insert_row(db, "classes", {"name": key.rstrip("\n"), "colour": wanted[key]["colour"][0]})
    keys, rows = ClassKeys(db), read_rows(db, CLASSES)
    new = {keys.ids[k]: _row(k, said, keys, rows["classes"]) for k, said in wanted.items()}
    _untangle(new, rows["classes"])
    for class_id, row in new.items():
        recorder.update("classes", class_id, row)
    ledger.shown = {}
    for fact in _facts(keys, Snapshot(0, read_rows(db, CLASSES))):
        ledger.show(fact, NO_DETAILS, tuple(each.covered[0] for each in held.get(fact.subject, ())))
    store_ledger(recorder, CLASSES, rows, ledger)
    _tell_apart(recorder, {*keys.ids.values()} - {*known.values()})


def _facts(keys: ClassKeys, snapshot: Snapshot) -> Facts:
    def said(row: Row) -> Iterator[tuple[str, object]]:
        values = {**row, "merged_into": keys.key_of(row["merged_into"]) or None}
        yield from ((name, values[name]) for name, blank in _BLANK.items() if values[name] != blank)
        yield from ((f"alias {name}", name) for name in json.loads(row["aliases"]))
        yield from ((f"attribute {p[0]}", p) for p in json.loads(row["attributes"]).items())

    return {
        Fact(Topic.CLASS, json.dumps([keys.key_of(key), field]), json.dumps(value)): NO_DETAILS
        for key, row in snapshot.rows["classes"].items()
        for field, value in said(row)
    }


def _row(
    key: str, said: Mapping[str, list[Any]], keys: ClassKeys, rows: Mapping[int, Row]
) -> dict[str, Any]:
    """A name that loses becomes an alias, so that files which use it still find the class."""
    old = rows[keys.ids[key]]
    row = {name: said.get(name, [blank])[0] for name, blank in _BLANK.items()}
    row |= {name: row[name] or old[name] for name in ("name", "colour")}
    row["merged_into"] = keys.ids.get(row["merged_into"])
    aliases = {values[0] for field, values in said.items() if field.startswith("alias ")}
    aliases.update(said.get("name", [])[1:])
    if aliases != {*json.loads(old["aliases"])}:
        first = key.rstrip("\n")
        row["aliases"] = json.dumps([first, *sorted(aliases - {first})] if aliases else [])
    attributes = dict(values[0] for field, values in said.items() if field.startswith("attribute "))
    if attributes != json.loads(old["attributes"]):
        row["attributes"] = json.dumps(attributes)
    return row


def _untangle(new: Mapping[int, dict[str, Any]], old: Mapping[int, Row]) -> None:
    """Let no two classes share a number or a key, and none be merged into itself in the end."""
    for column in _UNIQUE:
        taken = {row[column] for key, row in new.items() if row[column] == old[key][column]}
        last = max((row["number"] or 0 for row in new.values()), default=0)
        for key, row in new.items():
            if row[column] not in (None, old[key][column]) and row[column] in taken:
                last += 1
                row[column] = last if column == "number" else None
            taken.add(row[column])
    for key in sorted(new, key=lambda key: new[key]["merged_into"] == old[key]["merged_into"]):
        chain = [key]
        while (into := new.get(chain[-1], old[chain[-1]])["merged_into"]) and into not in chain:
            chain.append(into)
        if into == key:
            new[key]["merged_into"] = None


def _tell_apart(recorder: Recorder, added: set[int]) -> None:
    """Everyone's next class gets the same colour, so an added one may need a free one.

    The ledger takes that for the user's own edit, and so it lasts.
    """
    colours = dict(map(tuple, recorder.db.execute("SELECT id, colour FROM classes")))
    taken = {colour for key, colour in colours.items() if key not in added}
    free = (colour for colour in PALETTE if colour not in colours.values())
    for key in sorted(added):
        if colours[key] in taken and colours[key] in PALETTE:
            recorder.update("classes", key, {"colour": next(free, colours[key])})
        taken.add(colours[key])
