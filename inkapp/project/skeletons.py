"""Changing a class's skeleton, so that every keypoint of its objects keeps its meaning."""

import json
import sqlite3
from collections.abc import Collection, Sequence

import numpy as np

from inkapp.errors import InkappError
from inkapp.geometry import GEOMETRIES, Keypoints, Shape, Skeleton
from inkapp.project import classes
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.objects import PictureObject, new_id
from inkapp.project.store.answers import advance_revision, forget_with_shape
from inkapp.project.store.history import Change, Recorder

Origins = Sequence[int | None]
"""For each point of a new skeleton, its number in the old one, or None if it is new."""


def check(skeleton: Skeleton) -> None:
    if not skeleton.names or not all(map(str.strip, skeleton.names)):
        raise InkappError("A skeleton needs points, and each of them a name. Type one.")
    if len({*skeleton.names}) < len(skeleton.names):
        raise InkappError("Two points have the same name. Rename one of them.")


def change(recorder: Recorder, class_id: int, skeleton: Skeleton, origins: Origins) -> None:
    """Give a class a skeleton. Its objects lose the points that are not among `origins`."""
    check(skeleton)
    _rearrange(recorder, class_id, origins)
    classes.set_skeleton(recorder, class_id, skeleton)


def merge(recorder: Recorder, class_id: int, into: int) -> None:
    """Before two classes are merged, give both the points and edges of either, matched by name."""
    table = ClassTable(recorder.db)
    source, target = table.with_id(class_id), table.with_id(into)
    if source.skeleton:
        both = (target.skeleton or source.skeleton) | source.skeleton
        for each in (source, target):
            _rearrange(recorder, each.id, both.origins_in(each.skeleton or both))
        classes.set_skeleton(recorder, target.id, both)


def follow_replay(recorder: Recorder, changes: Sequence[Change], since: str) -> None:
    """When a step changes a skeleton back or again, rearrange the objects imported `since` it."""
    for table, class_id, old, new in changes:
        if table == "classes" and old and new and old.get("skeleton") and new.get("skeleton"):
            was, now = (Skeleton.decode(json.loads(row["skeleton"])) for row in (old, new))
            replayed = {key for name, key, *_ in changes if name == "objects"}
            _rearrange(recorder, class_id, likely_origins(was, now), since, replayed)


def followed(each: PictureObject, was: Skeleton | None, now: Skeleton | None) -> PictureObject:
    """Put a model's keypoints in the order of their class's skeleton, which may since be edited."""
    if not (isinstance(each.shape, Keypoints) and was and now) or was.names == now.names:
        return each
    return each.but(shape=each.shape.rearranged(likely_origins(was, now)))


def have_changed(db: sqlite3.Connection, known: Sequence[ObjectClass]) -> bool:
    """Tell whether any skeleton of these classes is no longer as they have it."""
    posed = [each for each in known if each.skeleton]
    return any(ClassTable(db).with_id(each.id).skeleton != each.skeleton for each in posed)


def of_class(known: Sequence[ObjectClass], name: str) -> Skeleton | None:
    return next((each.skeleton for each in known if each.name == name), None)


def refitted(shape: Shape, old: Skeleton | None, new: Skeleton | None, class_name: str) -> Shape:
    """Carry keypoints over to the skeleton of another class, by their names."""
    if not isinstance(shape, Keypoints) or old is None or old == new:
        return shape
    new = new or Skeleton(())
    placed = (name for name, seen in zip(old.names, shape.visibility, strict=False) if seen)
    if lost := [name for name in placed if name not in new.names]:
        raise InkappError(f"“{class_name}” has no point “{lost[0]}”. Add it to its skeleton first.")
    return shape.rearranged(new.origins_in(old))


def conformed(each: PictureObject, given: Skeleton | None, known: Skeleton | None) -> PictureObject:
    """Put keypoints that follow a file's skeleton in the order of the one that takes that in."""
    if not isinstance(each.shape, Keypoints) or known is None:
        return each
    origins = (known | (given or known)).origins_in(given or known)
    is_same = origins == [*range(len(each.shape.points))]
    return each if is_same else each.but(shape=each.shape.rearranged(origins))


def likely_origins(was: Skeleton, now: Skeleton) -> Origins:
    """Points go by name, and one whose name is gone by its place, as it may have been renamed."""
    renamed = {place for place, name in enumerate(was.names) if name not in now.names}
    return [
        place if origin is None and place in renamed else origin
        for place, origin in enumerate(now.origins_in(was))
    ]


def _rearrange(
    recorder: Recorder,
    class_id: int,
    origins: Origins,
    since: str = "",
    spared: Collection[int] = (),
) -> None:
    db, table, items = recorder.db, ClassTable(recorder.db), set()
    kinds = [name for name, kind in GEOMETRIES.items() if issubclass(kind, Keypoints)]
    query = """SELECT id, item, class, geometry FROM objects WHERE class IS NOT NULL
               AND coalesce(edited, '') >= ? AND shape IN (SELECT value FROM json_each(?))"""
    for row in db.execute(query, (since, json.dumps(kinds))).fetchall():
        if table.with_id(row["class"]).id == class_id and row["id"] not in spared:
            old = json.loads(row["geometry"])
            points = Keypoints.of(np.reshape(old["points"], (-1, 3))).rearranged(origins)
            new = old | {"points": points.rows.tolist()}
            if new != old:
                recorder.update("objects", row["id"], {"geometry": json.dumps(new)})
                items.add(row["item"])
    for item in items:
        recorder.update("items", item, {"edition": new_id()})
        advance_revision(db, item)
    forget_with_shape(db, Keypoints.name)  # A model's points are in the old order.
