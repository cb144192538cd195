"""Importing a corrected label file, as a merge with the version of it that was imported before."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inkapp.geometry import Bounds, Keypoints
from inkapp.ink.diagram.parts import Link
from inkapp.ink.strokes import Stroke
from inkapp.project import classes
from inkapp.project.imports import adopted
from inkapp.project.matching import LEAST_IOU, shape_ious
from inkapp.project.merging import past
from inkapp.project.merging.agreement import SAME_OBJECT
from inkapp.project.merging.blobs import stroke_digest
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import (
    NO_DETAILS,
    Details,
    Fact,
    Ink,
    Label,
    Topic,
    as_json,
)
from inkapp.project.merging.ink import Layout, Placed, unused_name
from inkapp.project.merging.past import Past
from inkapp.project.merging.reading import subject_of
from inkapp.project.merging.tracking import Tracked
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.project.store.database import insert_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.signatures import Signature

_UNMOVED = 0.995
"""From this IoU, a shape differs only by a format's rounding."""

_Labels = Mapping[str, Label]
"""By subject."""


class Revision(NamedTuple):
    """What a file of truth says of an item.

    Attributes:
        classes: Those of its dataset.
        links: They name `objects` by index.
    """

    objects: Sequence[Object]
    classes: Sequence[str] = ()
    strokes: Sequence[Stroke] = ()
    links: Sequence[Link] = ()


def revise(recorder: Recorder, history: Past, item: int, revision: Revision) -> bool:
    """Take what a file has changed, if it is a new version of an earlier one. Tell if it is."""
    db, snapshots = recorder.db, history.snapshots(item)
    table = classes.knowing(db, [each.class_name for each in revision.objects])
    objects = adopted(table, revision.objects, revision.classes)
    keys, row = ClassKeys(db), next(iter(snapshots[-1].rows["merges"].values()), dict[str, int]())
    mine, file = Tracked(db, keys, snapshots), past.stored_ledger(db, row.get("imported"))
    if not file.entries:
        first = Tracked(db, keys, snapshots[:1]).page.facts if snapshots[1:] else mine.page.facts
        file.advance({f: d for f, d in first.items() if f.topic is Topic.LINK or _is_label(f)})
    before = file.shown_facts()
    old = {f.subject: f.value for f in before if isinstance(f.value, Label)}
    if not old or (layout := _layout(mine, revision.strokes)) is None:
        return False
    new = [_label(mine, each, layout) for each in objects]
    pairs = _pairs(mine, old, new)
    if not (spoken_of := _spoken_of(keys, old, new, revision, is_related=bool(pairs))):
        return False
    facts = {f: d for f, d in before.items() if f.subject in old.keys() - spoken_of}
    dropped = (fact.subject for fact in mine.ledger.former(Topic.OBJECT))
    taken, subjects = {*old, *dropped}, list[str]()
    for place, (each, label) in enumerate(zip(objects, new, strict=True)):
        subject, overlap = pairs.get(place) or (unused_name(subject_of(0, label, True), taken), 0)
        taken.add(subject)
        subjects.append(subject)
        said = _as_change(mine, old[subject], label, overlap) if subject in old else label
        facts[Fact(Topic.OBJECT, subject, said)] = _details(each, place)
    for start, kind, end in revision.links:
        other = "" if end is None else subjects[end]
        facts[Fact(Topic.LINK, f"{subjects[start]} {kind}", other)] = NO_DETAILS
    if facts.keys() == before.keys():
        return False
    file.advance(facts)
    mine.ledger.join(file)
    classes.enlist(recorder, table, (each.class_name for each in objects if each.is_confirmed))
    mine.store(recorder, mine.resolve())
    (key,) = past.read_rows(db, item)["merges"]
    recorder.update("merges", key, {"imported": insert_row(db, "blobs", {"data": file.encode()})})
    return True


def _is_label(fact: Fact) -> bool:
    return isinstance(fact.value, Label) and fact.value.is_confirmed


def _layout(mine: Tracked, strokes: Sequence[Stroke]) -> Layout | None:
    """Find a file's strokes among all that the item has had."""
    known: dict[str, list[Placed]] = {}
    for fact in (entry.fact for entry in mine.ledger.entries.values() if entry.fact):
        for part in fact.value.parts if isinstance(fact.value, Ink) else ():
            if (placed := Placed(fact.subject, part)) not in known.setdefault(part.samples, []):
                known[part.samples].append(placed)
    found = {}
    for index, name in enumerate(map(stroke_digest, strokes)):
        if not known.get(name):
            return None
        found[index] = known[name].pop(0)
    return Layout(found)


def _label(mine: Tracked, each: Object, layout: Layout) -> Label:
    if isinstance(each, InkObject):
        shape = "ink", as_json(layout.ranges([[*piece] for piece in each.pieces])), ""
    else:
        assert isinstance(each, PictureObject)
        shape = mine.blobs.of_shape(each.shape)
    key = mine.keys.key_of(mine.keys.table.id_of(each.class_name))
    attributes, traits = json.dumps(dict(each.traits.attributes), sort_keys=True), each.traits
    return Label(
        each.state.value, key, *shape, "[]", "[]", attributes, traits.hidden, traits.locked
    )


def _details(each: Object, place: int) -> Details:
    return Details(
        each.edited or Signature.now("").edited,
        each.author,
        each.id,
        (0.0, "", float(place)),
        each.origin.value,
        each.proposer,
        float(each.confidence),
        source=json.dumps(each.source),
    )


def _pairs(mine: Tracked, old: _Labels, new: Sequence[Label]) -> dict[int, tuple[str, float]]:
    """Map the places of new labels to the subjects of the old ones that they are, and their IoU."""
    pairs: dict[int, tuple[str, float]] = {}
    free = {*old}
    for *_, place, subject, overlap in sorted(_likenesses(mine, old, new)):
        if place not in pairs and subject in free:
            pairs[place] = subject, overlap
            free.remove(subject)
    return pairs


def _likenesses(
    mine: Tracked, old: _Labels, new: Sequence[Label]
) -> Iterator[tuple[float, bool, int, str, float]]:
    if not new:
        return
    subjects, labels = [*old], [*old.values()]
    if new[0].shape == "ink":
        overlaps = np.equal.outer(
            *(np.array([o.geometry for o in s], object) for s in (new, labels))
        )
    else:
        frame = Bounds(0, 0, mine.state["width"], mine.state["height"])
        own, others = ([*map(mine.blobs.shape, some)] for some in (new, labels))
        overlaps = shape_ious(own, others, frame)
    for place, column in np.argwhere(overlaps >= SAME_OBJECT).tolist():
        label, was, overlap = new[place], labels[column], float(overlaps[place, column])
        differ = mine.keys.name_of(label.class_key) != mine.keys.name_of(was.class_key)
        if label.shape == was.shape and (overlap >= LEAST_IOU or not differ):
            yield -overlap, differ, place, subjects[column], overlap


def _spoken_of(
    keys: ClassKeys, old: _Labels, new: Sequence[Label], revision: Revision, *, is_related: bool
) -> set[str]:
    """Tell a corrected file from one that adds other classes or other kinds of shape.

    One that shares an object with the old replaces it all. Any other replaces only objects of its
    own classes and shapes.
    """
    names = {*map(keys.table.name_now, revision.classes), *(keys.name_of(o.class_key) for o in new)}
    shapes = {each.shape for each in new}
    return {
        subject
        for subject, label in old.items()
        if is_related
        or label.shape == "ink"
        or (
            (not names or keys.name_of(label.class_key) in names)
            and label.shape in (shapes or [label.shape])
        )
    }


def _as_change(mine: Tracked, was: Label, label: Label, overlap: float) -> Label:
    """Keep what the file merely spells otherwise, or cannot hold."""
    if mine.keys.name_of(label.class_key) == mine.keys.name_of(was.class_key):
        label = replace(label, class_key=was.class_key)
    if overlap >= _UNMOVED and (
        was.shape == "ink" or not isinstance(mine.blobs.shape(was), Keypoints)
    ):
        same = {name: getattr(was, name) for name in ("geometry", "blob", "curves", "segments")}
        label = replace(label, **same)
    return label
