"""What merges could not decide, as two versions of each thing, and settling it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from inkapp.errors import InkappError
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import Details, Fact, Facts, Ink, Label, Range, Topic
from inkapp.project.merging.ink import Layout, in_order
from inkapp.project.merging.options import Dispute, Option
from inkapp.project.merging.past import SETTLING
from inkapp.project.merging.resolving import Resolution, settle
from inkapp.project.merging.tracking import Tracked
from inkapp.project.objects import (
    NO_CLASS,
    InkObject,
    Object,
    Origin,
    PictureObject,
    State,
    Traits,
)
from inkapp.project.store.database import Database
from inkapp.project.store.history import Recorder, Step


class Side(StrEnum):
    """The version to keep. Mine is the one that the page shows."""

    MINE = "mine"
    THEIRS = "theirs"


@dataclass(frozen=True)
class Version:
    """One side of a conflict.

    Attributes:
        text: What it says, in a few words: "cat", "deleted", "skipped".
        author: Who made it, if that is known.
        objects: Those in dispute. There are none if it deleted them, or for an item's field.
        strokes: The whole drawing in this version, which the pieces of `objects` index.
    """

    text: str
    author: str | None
    objects: tuple[Object, ...]
    strokes: tuple[Stroke, ...]


@dataclass(frozen=True)
class Conflict:
    """Two versions of one thing in an item.

    Attributes:
        key: Tells it from the item's other conflicts.
        topic: One of object, ink, link, status, partial, subset, note and writer.
    """

    item: int
    key: str
    topic: str
    mine: Version
    theirs: Version


class Conflicts:
    """The conflicts of a project. Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def items(self) -> list[int]:
        query = "SELECT id FROM items WHERE conflicts > 0 AND listed ORDER BY id"
        with self._database.reading() as db:
            return [item for (item,) in db.execute(query)]

    def of(self, item: int) -> list[Conflict]:
        with self._database.reading() as db:
            tracked = Tracked.since_merge(db, ClassKeys(db), item)
            return [
                Conflict(item, each.key, each.topic, *_versions(tracked, each))
                for each in _open_disputes(tracked)
            ]

    def settle(self, conflict: Conflict, keep: Side) -> None:
        with self._database.writing() as db:
            tracked = Tracked.since_merge(db, ClassKeys(db), conflict.item)
            disputes = {each.key: each for each in _open_disputes(tracked)}
            if conflict.key not in disputes:
                raise InkappError("That conflict has changed meanwhile. Look at it again.")
            _decide(tracked, disputes[conflict.key], keep)
            tracked.store(recorder := Recorder(db), tracked.resolve())
            recorder.add_to_history(Step(SETTLING, conflict.item, work=True))

    def settle_all(self, items: Iterable[int], keep: Side) -> None:
        with self._database.writing() as db:
            settle_items(recorder := Recorder(db), items, keep)
            recorder.add_to_history(Step(f"{SETTLING}s", None, work=True))


def settle_items(recorder: Recorder, items: Iterable[int], keep: Side) -> None:
    keys = ClassKeys(recorder.db)
    for item in dict.fromkeys(items):
        tracked = Tracked.since_merge(recorder.db, keys, item)
        if disputes := _open_disputes(tracked):
            while disputes:
                _decide(tracked, disputes[0], keep)
                disputes = (resolution := tracked.resolve()).disputes
            tracked.store(recorder, resolution)


def _decide(tracked: Tracked, dispute: Dispute, keep: Side) -> None:
    sides = dispute.mine, dispute.theirs
    settle(tracked.ledger, *(sides if keep is Side.MINE else sides[::-1]))


def _open_disputes(tracked: Tracked) -> list[Dispute]:
    """An edit since the merge may have left their version unopposed, or come to agree with it."""
    if not tracked.state["conflicts"]:
        return []
    resolution, page = tracked.resolve(), tracked.page.facts
    drift = _drift(resolution, page)
    is_due = bool(drift.theirs) or not resolution.disputes
    return [drift] * is_due + resolution.disputes


def _drift(resolution: Resolution, page: Facts) -> Dispute:
    on_page = {fact.key for fact in page}
    objects = (each for each in resolution.shown if each.fact.topic is Topic.OBJECT)
    return Dispute(Topic.OBJECT, (), [each for each in objects if each.fact.key not in on_page])


def _versions(tracked: Tracked, dispute: Dispute) -> Iterator[Version]:
    for options in (dispute.mine, dispute.theirs):
        replaced = {each.fact.key for each in options}
        facts = {f: d for f, d in tracked.page.facts.items() if f.key not in replaced}
        facts |= {each.fact: each.details for each in options}
        layout = Layout(dict(enumerate(in_order(facts))))
        objects = tuple(_objects(tracked, options, facts, layout))
        authors = dict.fromkeys(each.details.author for each in options if each.details.author)
        texts = [_text(tracked, each.fact) for each in options]
        nothing = "deleted" if dispute.theirs else "the same, since your edits"
        yield Version(
            ", ".join(dict.fromkeys(texts) if dispute.topic is Topic.INK else texts) or nothing,
            ", ".join(authors) or None,
            objects,
            tuple(tracked.blobs.stroke(part.samples) for _, part in layout.strokes.values()),
        )


def _objects(
    tracked: Tracked, options: Sequence[Option], facts: Facts, layout: Layout
) -> Iterator[Object]:
    """Strokes stand as one symbol with no class, and a link as its ends."""
    said = [each.fact for each in options]
    ink = [
        (f.subject, p.start, p.stop)
        for f in said
        if isinstance(f.value, Ink)
        for p in f.value.parts
    ]
    if ink:
        yield InkObject(NO_CLASS, _pieces(ink, layout))
    subjects = {f.subject for f in said if f.topic is Topic.OBJECT}
    subjects.update(
        s for f in said if f.topic is Topic.LINK for s in (f.subject.split()[0], str(f.value))
    )
    for fact, details in facts.items():
        if isinstance(label := fact.value, Label) and fact.subject in subjects:
            yield as_object(label, details, tracked.keys, tracked.blobs, layout)


def as_object(
    label: Label, details: Details, keys: ClassKeys, blobs: Blobs, layout: Layout
) -> Object:
    name, fields = keys.name_of(label.class_key), _fields(label, details)
    if label.shape == "ink":
        return InkObject(name, _pieces(label.ranges, layout), **fields)
    return PictureObject(name, blobs.shape(label), **fields)


def _pieces(ranges: Iterable[Range], layout: Layout) -> tuple[Piece, ...]:
    return tuple(Piece(*each) for each in layout.geometry(ranges))


def _fields(label: Label, details: Details) -> dict[str, Any]:
    attributes = tuple(json.loads(label.attributes).items())
    return {
        "id": details.uid,
        "state": State(label.state),
        "origin": Origin(details.origin),
        "traits": Traits(attributes=attributes),
        "confidence": details.confidence,
        "author": details.author,
    }


def _text(tracked: Tracked, fact: Fact) -> str:
    value = fact.value
    if isinstance(value, Label):
        name = tracked.keys.name_of(value.class_key)
        said = ", ".join(f"{key}: {each}" for key, each in json.loads(value.attributes).items())
        text = f"{name} ({said})" if said else name
        return f"rejected {text}".strip() if value.state == State.REJECTED else text
    if fact.topic is Topic.INK:
        return "this ink" if value else "erased"
    if fact.topic is Topic.LINK:
        ends = (f for f in tracked.page.facts if f.key == (Topic.OBJECT, value))
        return f"{fact.subject.split()[1]}: {next((_text(tracked, f) for f in ends), 'nothing')}"
    return "deleted" if value is None else str(value)
