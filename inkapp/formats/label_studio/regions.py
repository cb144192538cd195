"""A region is the results that share an id: a shape, its labels, and answers about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inkapp.formats.annotations import reading
from inkapp.formats.label_studio import shapes
from inkapp.formats.label_studio.document import (
    ATTRIBUTE,
    CHOICES,
    CONTROL,
    PARENT,
    Entry,
    labels_key,
)
from inkapp.geometry import (
    Bounds,
    Box,
    Keypoints,
    Mask,
    OutlinedKeypoints,
    Point,
    Polygon,
    Shape,
    Skeleton,
    Visibility,
)

ANSWERS = {
    CHOICES: CHOICES,
    "textarea": "text",
    **{each: each for each in ("number", "rating", "taxonomy", "datetime")},
}
"""The types of result that are attributes, each with the key of its value."""
HIDDEN = "hidden"

_FLAGS = {"true": True, "false": False}


@dataclass
class Region:
    """One object's results. `points` are the keypoints that have it as their parent."""

    results: list[Entry]
    points: list["Region"] = field(default_factory=list)

    @property
    def drawn(self) -> Entry:
        """The result that holds its shape."""
        return next(filter(_is_drawn, self.results))

    @property
    def labels(self) -> list[str]:
        values = (each["value"] for each in self.results)
        names = (name for value in values for name in value.get(labels_key(value)) or ())
        return [*map(reading.class_name_of, names)]

    @property
    def class_name(self) -> str:
        return next(iter(self.labels), reading.class_name_of(None))

    @property
    def answers(self) -> dict[str, Any]:
        return dict(answer(each) for each in self.results if each.get("type") in ANSWERS)

    def all_results(self) -> Iterator[Entry]:
        for each in self, *self.points:
            yield from each.results

    def shape(self, frame: Bounds, skeleton: Skeleton | None) -> Shape | None:
        shape = shapes.read(self.drawn["value"], frame)
        if not (self.points and skeleton and isinstance(shape, Box | Polygon | Mask)):
            return shape
        rows = np.zeros((len(skeleton.names), 3))
        for each in self.points:
            point = shapes.read(value := each.drawn["value"], frame)
            assert isinstance(point, Point)
            seen = Visibility.OCCLUDED if value.get(HIDDEN) else Visibility.VISIBLE
            rows[skeleton.names.index(each.class_name)] = (*point.points[0], seen)
        if isinstance(shape, Box):
            return Keypoints.of(rows, shape)
        return OutlinedKeypoints.joining(Keypoints.of(rows), shape)


def answer(result: Entry) -> tuple[str, Any]:
    """Return an attribute's name and value. A list of one is that one."""
    value = result["value"].get(ANSWERS[result["type"]])
    if isinstance(value, list) and len(value) <= 1:
        value = next(iter(value), None)
    if result["type"] == CHOICES and isinstance(value, str):
        value = _FLAGS.get(value, value)
    return reading.text_of(result.get(ATTRIBUTE, result.get(CONTROL, result["type"]))), value


def regions_in(results: Sequence[Entry]) -> list[Region]:
    """Some programs give all regions one id, so a control's second shape starts another."""
    groups: list[list[Entry]] = []
    latest: dict[object, list[Entry]] = {}
    for result in results:
        if not isinstance(result.get("value"), dict):
            continue
        group = latest.get(result.get("id") or object(), [])
        if not group or any(each.get(CONTROL) == result.get(CONTROL) for each in group):
            groups.append(group := [])
            latest[result.get("id")] = group
        group.append(result)
    return _with_points([Region(each) for each in groups if any(map(_is_drawn, each))])


def _is_drawn(result: Entry) -> bool:
    return bool(shapes.kind_of(result["value"]))


def _with_points(regions: list[Region]) -> list[Region]:
    """A region takes its children as keypoints, if each has a name of its own."""
    parents = {
        each.drawn["id"]: each
        for each in regions
        if each.drawn.get("id") and shapes.can_hold_points(each.drawn["value"])
    }
    children = [
        each
        for each in regions
        if shapes.kind_of(each.drawn["value"]) == shapes.KEYPOINT
        and each.drawn.get(PARENT) in parents
    ]
    names = Counter((each.drawn[PARENT], each.class_name) for each in children)
    unclear = {parent for (parent, _), count in names.items() if count > 1}
    for each in children:
        if each.drawn[PARENT] not in unclear:
            parents[each.drawn[PARENT]].points.append(each)
    taken = {id(point) for each in parents.values() for point in each.points}
    return [each for each in regions if id(each) not in taken]
