"""Whether a class of pictures is countable objects, and in which shape, or a region.

A class's *geometry* is a `Shape.name`, or `REGION`. Unless the user has chosen it or a file has
stated it, it is what most of the class's first labels are.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from inkapp.geometry import (
    GEOMETRIES,
    Box,
    Circle,
    Keypoints,
    Mask,
    MultiPolygon,
    OutlinedKeypoints,
    Polygon,
    RotatedBox,
)
from inkapp.project.classes import ClassTable
from inkapp.project.models import ModelRole
from inkapp.project.objects import VOID_CLASS, PictureObject
from inkapp.project.picture_page import CARRY, DETECT, POINTED, SIMILAR

REGION = "region"
"""The geometry of a class that is not counted, such as sky or rust."""

OBJECT_GEOMETRIES = (Box.name, RotatedBox.name, Mask.name, Polygon.name)
"""Those in which a detector learns and suggests."""

VOTERS = 50
"""This many of a class's first labels decide its geometry, which then stays as it is."""

Geometries = Mapping[str, str]
"""By class name. A class is missing if nothing tells its geometry yet."""

_ALIKE = {
    MultiPolygon.name: Polygon.name,
    OutlinedKeypoints.name: Polygon.name,
    Circle.name: Mask.name,
}
_BOXES = (Box.name, RotatedBox.name, Keypoints.name)

_VOTES = f"""SELECT shape, proposer, source != '{{}}' FROM objects
             WHERE class = ? AND state = 'confirmed' AND proposer != '{CARRY}'
             ORDER BY id LIMIT {VOTERS}"""
"""A carried label has no say, as it only repeats another, and often as a mask."""


def role_of(geometry: str | None) -> ModelRole | None:
    """Return the role that learns a class of this geometry. Points and keypoints have none."""
    if geometry == REGION:
        return ModelRole.REGIONS
    return ModelRole.OBJECTS if geometry in OBJECT_GEOMETRIES else None


def geometries_of(labels: Iterable[PictureObject], stated: Geometries) -> dict[str, str]:
    """Give each class of some labels its geometry, unless that is `stated`."""
    votes = defaultdict[str, list[str]](list)
    for each in labels:
        if each.proposer != CARRY:
            votes[each.class_name].append(_vote(each.shape.name, each.proposer, bool(each.source)))
    return {name: _elected(own) for name, own in votes.items()} | dict(stated)


def stored_geometries(db: sqlite3.Connection, names: Iterable[str] | None = None) -> dict[str, str]:
    """Give these classes of a project their geometries, or else all its classes.

    Masks and polygons that the model of regions already suggests stay regions.
    """
    table, ids = ClassTable(db), defaultdict[int, list[int]](list)
    for (key,) in db.execute("SELECT id FROM classes ORDER BY id"):
        ids[table.with_id(key).id].append(key)  # Its own, and those of classes merged into it.
    query = "SELECT class FROM model_classes WHERE role = ?"
    regions = {table.with_id(key).id for (key,) in db.execute(query, (ModelRole.REGIONS,))}
    asked = map(table.with_id, ids) if names is None else filter(None, map(table.find, names))
    geometries = {}
    for each in asked:
        rows = (row for key in ids[each.id] for row in db.execute(_VOTES, (key,)))
        votes = [_vote(*row) for row in rows if row["shape"] in GEOMETRIES]
        usual = _elected(votes) if votes else None
        if each.id in regions and usual not in _BOXES:
            usual = REGION
        if (geometry := each.geometry or usual) and each.name != VOID_CLASS:
            geometries[each.name] = geometry
    return geometries


def _vote(shape: str, proposer: str, has_source: bool) -> str:
    """A mask is an object if it was singled out: by a click, a detector, or an entry of a file."""
    if shape == Mask.name:
        return shape if has_source or proposer in (POINTED, DETECT, SIMILAR) else REGION
    return REGION if GEOMETRIES[shape].dimension == 1 else _ALIKE.get(shape, shape)


def _elected(votes: list[str]) -> str:
    return Counter(votes[:VOTERS]).most_common(1)[0][0]
