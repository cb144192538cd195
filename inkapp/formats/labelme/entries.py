"""An object as the shapes of a labelme or an X-AnyLabeling file."""

import math
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np
from PIL import Image

from inkapp.formats.annotations import figure_json, writing
from inkapp.formats.labelme.shapes import (
    ATTRIBUTES,
    DESCRIPTION,
    DIFFICULT,
    FLAGS,
    GROUP,
    KIND,
    LABELME,
    SCORE,
    Entry,
    Placed,
    label_of,
    poses,
)
from inkapp.formats.picture_copies import picture_file
from inkapp.geometry import (
    Box,
    Keypoints,
    MultiPolygon,
    OutlinedKeypoints,
    RotatedBox,
    Shape,
    Skeleton,
    Visibility,
)
from inkapp.geometry.outlines import outline_of
from inkapp.project.objects import PictureObject

_GEOMETRY = ("points", KIND, "mask", "direction", "radius", "arc")
_MOST_GROUP_DIGITS = 9


class Groups:
    """The groups of one file. Two objects in one would be read back as one."""

    def __init__(self, objects: Iterable[PictureObject]) -> None:
        self._last = max(filter(None, map(_group_of, objects)), default=0)
        self._labels: dict[int, set[str | None]] = {}

    def number(self, each: PictureObject) -> int | None:
        """Give an object its own group if that is free, or else a new one if it needs any."""
        is_pose = isinstance(each.shape, Keypoints) and bool(each.shape.placed)
        group = _group_of(each)
        if group is not None and (labels := self._labels.get(group)):
            group = None if is_pose or labels & {each.class_name, None} else group
        has_parts = isinstance(each.shape, MultiPolygon | OutlinedKeypoints)
        if group is None and (is_pose or has_parts or len(each.source.get(LABELME, ())) > 1):
            group = self._last = self._last + 1
        if group is not None:
            self._labels.setdefault(group, set()).add(None if is_pose else each.class_name)
        return group


@dataclass(frozen=True)
class Dialect:
    """The spelling of labelme or of X-AnyLabeling. Each refuses a file with the other's shapes."""

    is_x_anylabeling: bool
    skeletons: Mapping[str, Skeleton]

    def entries(
        self, each: PictureObject, as_read: PictureObject | None, group: int | None
    ) -> list[Placed]:
        """Describe an object. Of its source, what is still `as_read` goes back as it was.

        A new object is placed at -1.
        """
        given: Sequence[Placed] = each.source.get(LABELME) or [(-1, self._blank())]
        pose = next(iter(poses([entry for _, entry in given])), None)
        body, points = ([given[n] for n in own] for own in pose) if pose else (list(given), [])
        if not (as_read and as_read.shape.equals(each.shape)):
            body, points = self._body(each.shape, body), self._points(each, points, body[-1][0])
        is_described = as_read and repr(as_read.traits.attributes) == repr(each.traits.attributes)
        described = []
        for place, entry in body:
            own = dict(entry) if is_described else self._described(each, entry)
            if "label" not in own or label_of(own) != each.class_name:
                own = {"label": each.class_name} | own | {"label": each.class_name}
            own.setdefault(KIND, "polygon")
            described.append((place, own))
        is_scored = as_read and not each.is_confirmed and as_read.confidence == each.confidence
        return [
            (place, _grouped(entry if is_scored else _scored(each, entry), group))
            for place, entry in (*described, *points)
        ]

    def _blank(self) -> Entry:
        shared: dict[str, Any] = {GROUP: None, DESCRIPTION: "", FLAGS: {}}
        own: dict[str, Any] = {DIFFICULT: False, ATTRIBUTES: {}, "kie_linking": []}
        return shared | own if self.is_x_anylabeling else shared

    def _body(self, shape: Shape, given: Sequence[Placed]) -> list[Placed]:
        """Each part takes the other fields of the part that was in its place."""
        pairs = zip(self._figures(shape), chain(given, repeat(given[-1])), strict=False)
        return [(place, _reshaped(entry, figure)) for figure, (place, entry) in pairs]

    def _points(self, each: PictureObject, given: Sequence[Placed], last: int) -> list[Placed]:
        if not isinstance(shape := each.shape, Keypoints):
            return []
        numbered, skeleton = (
            Skeleton.numbered(len(shape.points)),
            self.skeletons.get(each.class_name),
        )
        names = (
            skeleton.names + numbered.names[len(skeleton.names) :] if skeleton else numbered.names
        )
        known = {label_of(entry): (place, entry) for place, entry in given}
        points: list[Placed] = []
        for index in shape.placed:
            place, entry = known.get(names[index], (last, {"label": names[index], **self._blank()}))
            entry = _reshaped(entry, {KIND: "point", "points": shape.points[[index]].tolist()})
            if (
                is_occluded := shape.visibility[index] is Visibility.OCCLUDED
            ) or DIFFICULT in entry:
                entry[DIFFICULT] = is_occluded
            points.append((place, entry))
        return points

    def _figures(self, shape: Shape) -> list[Entry]:
        match shape:
            case OutlinedKeypoints():
                boxes = self._figures(shape.box) if shape.placed else []
                return [*boxes, *self._figures(shape.outline)]
            case Keypoints():
                return self._figures(shape.box)
            case MultiPolygon():
                return [figure for part in shape.polygons for figure in self._figures(part)]
            case RotatedBox() if self.is_x_anylabeling:
                direction = shape.angle % math.tau
                return [{KIND: "rotation", "points": shape.points.tolist(), "direction": direction}]
            case Box() if self.is_x_anylabeling:
                return [{KIND: "rectangle", "points": shape.vertices.tolist()}]
        if figure := figure_json.to_json(shape):
            return [figure]
        mask = shape.mask(shape.bounds)
        if self.is_x_anylabeling:
            return [{KIND: "polygon", "points": outline_of(mask).tolist()}]
        left, top, right, bottom = mask.bounds
        png = picture_file(Image.fromarray(mask.pixels * np.uint8(255)), ".png")
        points = [[left, top], [right - 1, bottom - 1]]
        return [{KIND: "mask", "points": points, "mask": b64encode(png).decode()}]

    def _described(self, each: PictureObject, given: Entry) -> dict[str, Any]:
        """An attribute goes back where it was. A new one is a flag if it is true or false."""
        today, entry = dict(each.traits.attributes), dict(given)
        old = given.get(ATTRIBUTES) or {}
        today.pop(GROUP, None)
        if isinstance(today.get(DESCRIPTION, ""), str) and DESCRIPTION not in old:
            _set(entry, DESCRIPTION, today.pop(DESCRIPTION, ""))
        if DIFFICULT in given and isinstance(today.get(DIFFICULT, False), bool):
            _set(entry, DIFFICULT, today.pop(DIFFICULT, False))
        flags = {key: on for key, on in today.items() if isinstance(on, bool) and key not in old}
        others = {key: value for key, value in today.items() if key not in flags}
        _set(entry, FLAGS, flags)
        _set(entry, ATTRIBUTES, writing.as_given(others, old))
        return entry


def _group_of(each: PictureObject) -> int | None:
    group = str(dict(each.traits.attributes).get(GROUP, ""))
    digits = group.removeprefix("-")
    return int(group) if digits.isdecimal() and len(digits) <= _MOST_GROUP_DIGITS else None


def _set(entry: dict[str, Any], key: str, value: object) -> None:
    """A field that was empty and still is stays as it was: missing, null or blank."""
    if value or entry.get(key):
        entry[key] = value


def _reshaped(entry: Entry, figure: Entry) -> dict[str, Any]:
    kept = {key: value for key, value in entry.items() if key not in _GEOMETRY or value is None}
    return {**kept, **figure}


def _grouped(entry: Entry, group: int | None) -> Entry:
    return entry if entry.get(GROUP) == group else {**entry, GROUP: group}


def _scored(each: PictureObject, entry: Entry) -> Entry:
    return {
        **entry,
        **({SCORE: None} if SCORE in entry else {}),
        **writing.score_field(each, entry),
    }
