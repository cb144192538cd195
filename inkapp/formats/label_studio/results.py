"""Writes objects as results. Those that an object came with go back, as far as they are true.

A new result names no control, which is left to the `Config`.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from inkapp.formats.annotations import reading, writing
from inkapp.formats.label_studio import shapes
from inkapp.formats.label_studio.document import (
    ATTRIBUTE,
    CHOICES,
    CONFIRMED,
    CONTROL,
    HEIGHT,
    NAME,
    PARENT,
    SCORE,
    WIDTH,
    Entry,
    labels_key,
)
from inkapp.formats.label_studio.regions import ANSWERS, HIDDEN, Region, answer, regions_in
from inkapp.geometry import Bounds, Keypoints, Point, Shape, Skeleton, Visibility
from inkapp.project.attributes import Value, as_text
from inkapp.project.objects import PictureObject

Result = dict[str, Any]


class ResultWriter:
    """The writer of one picture's results. `ids` are free for regions that have none."""

    def __init__(self, frame: Bounds, ids: Iterator[str], *, is_prediction: bool) -> None:
        self._frame, self._ids, self._is_prediction = frame, ids, is_prediction

    def results(self, each: PictureObject, skeleton: Skeleton | None) -> list[Result]:
        """An object that is written as its pixels, and covers none, has no results."""
        given = next(iter(regions_in(each.source.get(NAME, []))), None)
        own = self._drawn(shapes.region_of(shape := each.shape), each.class_name, given)
        if not own:
            return []
        answers = _answers(dict(each.traits.attributes), given)
        own += [_placed(result, own[0]) for result in answers]
        points = [*self._points(shape, skeleton, given)] if isinstance(shape, Keypoints) else []
        if not given or len(own) > 1 or points:
            region = (given and given.drawn.get("id")) or next(self._ids)
            own = [result | {"id": region} for result in own]
            own += [result | {PARENT: region} for result in points]
        elif "id" in given.drawn:
            own[0]["id"] = given.drawn["id"]
        return [self._reviewed(result, each) for result in own]

    def _drawn(self, shape: Shape, label: str, given: Region | None) -> list[Result]:
        """Return the results that hold a shape and its label."""
        is_same = given is not None and self._is_same(shape, given.drawn["value"])
        geometry = {} if is_same else shapes.write(shape, self._frame)
        if geometry is None:
            return []
        size = {WIDTH: self._frame.right, HEIGHT: self._frame.bottom}
        kind = shapes.kind_of(geometry)
        if given is None or not (is_same or kind == shapes.kind_of(given.drawn["value"])):
            value = geometry | {f"{kind}labels": [label]}
            return [{"type": f"{kind}labels", **size, "image_rotation": 0, "value": value}]
        kept = [each for each in given.results if each.get("type") not in ANSWERS]
        results = [{**each, **size, "value": each["value"] | geometry} for each in kept]
        if label != given.class_name:
            labelled = [each["value"] for each in results if labels_key(each["value"])]
            for value in labelled:
                value[labels_key(value)] = [label] if value is labelled[0] else []
            if not labelled:
                return self._drawn(shape, label, None)
        return results

    def _is_same(self, shape: Shape, value: Entry) -> bool:
        with suppress(ValueError):  # The picture has another size now.
            old = shapes.read(value, self._frame)
            return old is not None and (old.name, old.encode()) == (shape.name, shape.encode())
        return False

    def _points(
        self, shape: Keypoints, skeleton: Skeleton | None, given: Region | None
    ) -> Iterator[Result]:
        old = {each.class_name: each for each in given.points} if given else {}
        names = skeleton.names if skeleton else ()
        for index in shape.placed:
            name = names[index] if index < len(names) else str(index + 1)
            results = self._drawn(Point(np.array([shape.points[index]])), name, old.get(name))
            value = results[0]["value"]
            if bool(value.get(HIDDEN)) != (shape.visibility[index] is Visibility.OCCLUDED):
                value[HIDDEN] = not value.get(HIDDEN)
            if name in old:
                results += ({**r} for r in old[name].results if r.get("type") in ANSWERS)
            point = results[0].get("id") or next(self._ids)
            yield from ({"id": point, **each} for each in results)

    def _reviewed(self, result: Result, each: PictureObject) -> Result:
        """Give a suggestion its score, and mark a label that stands among predictions."""
        marks = writing.score_field(each, result)
        if each.is_confirmed and self._is_prediction:
            marks |= {CONFIRMED: True}
        value = {key: field for key, field in result["value"].items() if key != SCORE}
        rest = {key: field for key, field in result.items() if key not in (SCORE, CONFIRMED)}
        return rest | {"value": value} | marks


def _placed(result: Result, drawn: Result) -> Result:
    """An answer repeats its region's shape, unless it came without."""
    value = {key: each for key, each in result["value"].items() if key not in shapes.GEOMETRY}
    if CONTROL in result and value == result["value"]:
        return result
    geometry = {key: each for key, each in drawn["value"].items() if key in shapes.GEOMETRY}
    return result | {WIDTH: drawn[WIDTH], HEIGHT: drawn[HEIGHT], "value": geometry | value}


def _answers(attributes: dict[str, Value], given: Region | None) -> Iterator[Result]:
    """A changed answer stays with its control if that can hold it."""
    for old in given.results if given else ():
        if old.get("type") not in ANSWERS:
            continue
        name, value = answer(old)
        now = attributes.pop(name, None)
        if repr(reading.attributes_of({name: value}).get(name)) == repr(now):
            yield dict(old)
        elif now is not None and (fields := _answer_value(old["type"], now)):
            yield {**old, "value": old["value"] | fields}
        elif now is not None:
            attributes[name] = now
    for name, now in attributes.items():
        kind = (
            CHOICES if isinstance(now, bool) else "textarea" if isinstance(now, str) else "number"
        )
        yield {"type": kind, ATTRIBUTE: name, "value": _answer_value(kind, now)}


def _answer_value(kind: str, value: Value) -> Result | None:
    if kind == CHOICES or (kind == "textarea" and isinstance(value, str)):
        return {ANSWERS[kind]: [as_text(value)]}
    return (
        {kind: value}
        if kind in ("number", "rating") and not isinstance(value, str | bool)
        else None
    )
