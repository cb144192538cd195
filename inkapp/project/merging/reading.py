"""An item's rows as facts."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inkapp.project.items import Status
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import (
    COLUMNS,
    FIELDS,
    NO_DETAILS,
    Details,
    Fact,
    Facts,
    Label,
    Topic,
    as_json,
    digest,
)
from inkapp.project.merging.ink import Layout, read_ink, unused_name
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.past import Rows, Snapshot
from inkapp.project.store.database import Row
from inkapp.project.store.shapes import geometry_text

_LEAST_RANDOM_ID = 2**32
"""The first format numbered its objects, so copies of it gave one id to different ones."""

_NO_INK = Layout({})


class Reading(NamedTuple):
    """The facts of a page, and the rows that they are from.

    Attributes:
        objects: The row of each subject.
    """

    facts: Facts
    layout: Layout
    objects: Mapping[str, Row]


def read_page(
    db: sqlite3.Connection,
    keys: ClassKeys,
    snapshot: Snapshot,
    ledger: Ledger,
    same_ink: Reading | None = None,
) -> Reading:
    """Read rows as a later state of what the ledger shows. It gains their subjects and blobs.

    `same_ink` is a reading of the same strokes for this ledger, which spares reading them again.
    """
    rows, blobs = snapshot.rows, Blobs(db, ledger)
    facts, layout = Facts(), _NO_INK
    if same_ink:
        facts = {fact: each for fact, each in same_ink.facts.items() if fact.topic is Topic.INK}
        layout = same_ink.layout
    elif rows["strokes"]:
        strokes = rows["strokes"].values()
        facts, layout = read_ink(strokes, ledger.shown_facts(), ledger.former(Topic.INK), blobs)
    (item,) = rows["items"].values()
    facts |= dict.fromkeys(_item_facts(item), NO_DETAILS)
    objects: dict[str, Row] = {}
    for _, row in sorted(rows["objects"].items()):
        label, uid = _label(row, keys, layout, blobs), row["uid"] or row["id"]
        if (subject := ledger.subjects.get(uid)) is None or subject in objects:
            is_imported = not snapshot.step
            subject = ledger.subjects[uid] = unused_name(
                subject_of(uid, label, is_imported), objects
            )
        objects[subject] = row
        facts[Fact(Topic.OBJECT, subject, label)] = _details(row, uid, keys)
    subjects = {row["id"]: subject for subject, row in objects.items()}
    for row in rows["links"].values():
        link = f"{subjects[row['object']]} {row['kind']}"
        facts[Fact(Topic.LINK, link, subjects.get(row["other"], ""))] = NO_DETAILS
    if rows["corrections"]:
        facts[Fact(Topic.CORRECTIONS, "", _corrections(rows, keys, layout))] = NO_DETAILS
    return Reading(facts, layout, objects)


def _item_facts(item: Row) -> Iterator[Fact]:
    """A column that is empty says nothing, so whoever fills it in is not contradicted."""
    for topic in FIELDS:
        value = item[topic]
        if topic is Topic.PARTIAL and (value or item["status"] == Status.ACCEPTED):
            yield Fact(topic, "", "partial" if value else "complete")
        elif value and (topic, value) != (Topic.STATUS, Status.NEW):
            yield Fact(topic, "", str(value))
    for name in COLUMNS:
        if isinstance(value := item[name], str) or value == 1:
            yield Fact(Topic.COLUMN, name, json.dumps(value))
    if item["tags"] != "[]":
        yield from (Fact(Topic.TAG, tag, "") for tag in json.loads(item["tags"]))


def subject_of(uid: int, label: Label, is_imported: bool) -> str:
    """Each project gives its own ids to the objects of one file, so those go by their geometry."""
    if uid >= _LEAST_RANDOM_ID and not is_imported:
        return f"{uid:x}"
    return digest(f"{'' if is_imported else uid} {label.geometry} {label.blob}".encode())


def _label(row: Row, keys: ClassKeys, layout: Layout, blobs: Blobs) -> Label:
    geometry, segments, attributes = row["geometry"], row["segments"], row["attributes"]
    if row["shape"] == "ink":
        geometry = as_json(layout.ranges(json.loads(geometry)))
    elif " " in geometry:
        geometry = geometry_text(json.loads(geometry))
    if segments != "[]":
        segments = json.dumps([s | {"ink": layout.ranges(s["ink"])} for s in json.loads(segments)])
    return Label(
        row["state"],
        keys.key_of(row["class"]),
        row["shape"],
        geometry,
        blobs.of_mask(row["blob"], geometry),
        row["curves"],
        segments,
        attributes if attributes == "{}" else json.dumps(json.loads(attributes), sort_keys=True),
        bool(row["hidden"]),
        bool(row["locked"]),
    )


def _details(row: Row, uid: int, keys: ClassKeys) -> Details:
    return Details(
        row["edited"] or "",
        row["author"] or "",
        uid,
        (0.0, "", float(row["id"])),
        row["origin"],
        row["proposer"],
        float(row["confidence"]),
        bool(row["changed"]),
        row["source"],
        keys.skeleton_of(keys.key_of(row["class"])),
    )


def _corrections(rows: Rows, keys: ClassKeys, layout: Layout) -> str:
    """They build on each other, so they are one fact."""

    def geometry(row: Row) -> object:
        stored = json.loads(row["geometry"])
        return [*map(layout.ranges, stored)] if rows["strokes"] else stored

    ordered = sorted(rows["corrections"].values(), key=lambda row: row["position"])
    return as_json([(row["kind"], keys.key_of(row["class"]), geometry(row)) for row in ordered])
