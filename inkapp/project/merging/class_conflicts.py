"""The settings of classes that two people changed in different ways, and settling them."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from inkapp.project.merging import journal, past
from inkapp.project.merging.classes import ClassKeys, class_ledger, rivals_in, write_classes
from inkapp.project.merging.conflicts import Side
from inkapp.project.merging.facts import NO_DETAILS, Fact, Topic
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.options import Dispute, disputes_among
from inkapp.project.merging.past import CLASSES, Past, Snapshot
from inkapp.project.merging.resolving import settle
from inkapp.project.merging.tracking import Tracked
from inkapp.project.store.history import Recorder

_CHOSEN = ("name", "role", "key", "geometry", "skeleton", "merged_into", "attribute")
"""The fields that only a person sets. A class is also given a colour and a number unasked."""

_TITLES = {"number": "id", "merged_into": "merged into"}


@dataclass(frozen=True)
class ClassConflict:
    """Two values of one setting of a class, in words. `key` tells it from the others."""

    key: str
    class_name: str
    setting: str
    mine: str
    theirs: str

    @property
    def text(self) -> str:
        return f"{self.class_name}, {self.setting}: mine is {self.mine}, theirs is {self.theirs}"


def class_conflicts(db: sqlite3.Connection) -> list[ClassConflict]:
    keys = ClassKeys(db)
    return [_described(each, keys) for each in _disputes(_ledger(db))]


def settle_classes(recorder: Recorder, keep: Side, only: ClassConflict | None = None) -> None:
    """Settle one conflict or all. Keypoints follow a skeleton that is taken."""
    db = recorder.db
    ledger, earlier = _ledger(db), ClassKeys(db)
    disputes = [each for each in _disputes(ledger) if not only or each.key == only.key]
    if not disputes:
        return
    for (mine,), group in groupby(disputes, lambda each: each.mine):
        theirs = [each.theirs[0] for each in group]
        kept, *dropped = (mine, *theirs) if keep is Side.MINE else (*theirs, mine)
        settle(ledger, [kept], dropped)
        for each in dropped:
            _keep_as_alias(ledger, each.fact)
    write_classes(recorder, ledger)
    if (keys := ClassKeys(db)).move_keypoints_of(earlier):
        history = Past(db, journal.marks_of(db), journal.known_marks(db))
        for (item,) in db.execute("SELECT id FROM items WHERE kind = 'image'").fetchall():
            Tracked(db, earlier, history.snapshots(item)).conform(recorder, keys)


def _ledger(db: sqlite3.Connection) -> Ledger:
    """Go by the stored one and the classes alone. An edit of a setting since then settles it."""
    return class_ledger(db, [Snapshot(journal.latest_event(db), past.read_rows(db, CLASSES))])


def _disputes(ledger: Ledger) -> Iterator[Dispute]:
    held = rivals_in(ledger)
    for subject, rivals in sorted(held.items()):
        key, field = json.loads(subject)
        is_fixed = json.dumps([key, "number_fixed"]) in held
        for each in disputes_among(rivals):
            is_recoloured = field == "colour" and ledger.entries[each.theirs[0].covered[0]].parents
            is_chosen = field.split()[0] in _CHOSEN or (field == "number" and is_fixed)
            if is_chosen or is_recoloured:
                yield each


def _keep_as_alias(ledger: Ledger, fact: Fact) -> None:
    """Files that use a name which has lost still find the class."""
    key, field = json.loads(fact.subject)
    if field == "name":
        subject = json.dumps([key, f"alias {json.loads(str(fact.value))}"])
        alias = Fact(Topic.CLASS, subject, fact.value)
        ledger.affirm(alias.id, alias, NO_DETAILS, ())


def _described(dispute: Dispute, keys: ClassKeys) -> ClassConflict:
    facts = dispute.mine[0].fact, dispute.theirs[0].fact
    key, field = json.loads(facts[0].subject)
    values = (_in_words(field, json.loads(str(each.value)), keys) for each in facts)
    name = key.rstrip("\n") if field == "merged_into" else keys.name_of(key)
    return ClassConflict(dispute.key, name, _TITLES.get(field, field), *values)


def _in_words(field: str, value: Any, keys: ClassKeys) -> str:
    match field.split()[0]:
        case "merged_into":
            return keys.name_of(value)
        case "skeleton":
            skeleton = json.loads(value)
            return f"{' '.join(skeleton['names'])} (edges: {len(skeleton['edges'])})"
        case "attribute":
            return " ".join([value[1]["type"], *value[1].get("choices", ())])
    return str(value)
