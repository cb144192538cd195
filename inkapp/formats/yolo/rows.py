"""YOLO's rows: a class, coordinates, and perhaps keypoints, a confidence and a track id."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.quadrilaterals import quadrilateral
from inkapp.formats.annotations.text_labels import read_rows
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.review import among_predictions
from inkapp.geometry import Bounds, Box, Figure, Keypoints, Polygon, Shape, Skeleton
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject

YOLO = "yolo"
TRACK = "track_id"
"""The attribute that keeps a track id."""

_BOX = 5
"""The words of a row that is just a class and a box."""
_MOST_WORDS = 2 * reading.MOST_VERTICES + 3
_WHOLE = re.compile(r"-?\d{1,15}(\.0*)?")
_SURE = 0.5
"""The confidence from which a predicted keypoint is taken as placed."""
_HALVES = np.array([[-0.5], [0.5]])
_PRECISION = 0.76e-6
"""How far a corner may be off, if its box's centre and size have the usual six decimals."""
_MOST_OVERSHOOT = 1.0
"""Rows may reach this share of the picture beyond it. Any farther, and they are in pixels."""


class KeypointShape(NamedTuple):
    """A pose set's `kpt_shape`: its keypoints, and 2 numbers for each or 3 with a visibility."""

    points: int
    dimensions: int


def words_of(row: str) -> list[str]:
    return row.partition("#")[0].split(maxsplit=_MOST_WORDS)


def numbers_in(words: Sequence[str]) -> Floats:
    """Return none if any word is not a number."""
    try:
        return np.array(words, float)
    except ValueError:
        return np.zeros(0)


def box_of(values: Floats, frame: Bounds) -> Box:
    """Read a centre and a size, as shares of the frame."""
    return Box.between(*in_pixels(values[:2] + _HALVES * values[2:4], frame))


def shape_of(values: Floats, frame: Bounds) -> Figure:
    """Read a box, or three or more vertices."""
    if len(values) == 4:
        return box_of(values, frame)
    return Polygon(in_pixels(values.reshape(-1, 2), frame))


def keypoints_of(values: Floats, layout: KeypointShape, frame: Bounds, named: int) -> Keypoints:
    """Read a box and its keypoints. Those after the `named` ones may only fill the row.

    In place of a visibility, a model gives its confidence in the point.
    """
    rows = values[4:].reshape(layout)
    is_placed = rows[:, :2].any(axis=1) & (rows[:, :2] >= 0).all(axis=1)
    flags: Floats = rows[:, 2] if layout.dimensions == 3 else np.where(is_placed, 2.0, 0)
    if not np.isin(flags, (0, 1, 2)).all():
        flags = np.where(is_placed & (flags >= _SURE), 2.0, 0)
    points = np.column_stack([in_pixels(rows[:, :2], frame), flags])
    return Keypoints.of(points if flags[named:].any() else points[:named], box_of(values, frame))


def in_pixels(shares: Floats, frame: Bounds) -> Floats:
    """Scale (n, 2) shares of the frame, each to the roundest number that it could be written for.

    22 of 30 pixels is written as 0.733333, and a side at 21.99999 covers other pixels than at 22.
    """
    size = np.array(frame[2:])
    points = exact = reading.points_from(shares * size)
    for decimals in (2, 1, 0):
        rounded = exact.round(decimals)
        points = np.where(np.abs(rounded - exact) <= _PRECISION * size, rounded, points)
    return points + 0.0  # Makes 0 of -0.


class _Columns(NamedTuple):
    """The columns that follow the coordinates in a set's rows."""

    has_tracks: bool
    has_scores: bool


class Rows:
    """The parser of one set's rows. Where a row is ambiguous, the set's other rows decide."""

    def __init__(
        self,
        files: Sequence[Path],
        classes: ClassList,
        keypoints: KeypointShape | None,
        *,
        are_rotated: bool,
        may_be_short: bool,
    ) -> None:
        """`may_be_short` lets a row have fewer keypoints than the others."""
        self._files, self._names, self._keypoints = files, classes, keypoints
        self._are_rotated, self._may_be_short = are_rotated, may_be_short
        self._pose_words = _BOX + math.prod(keypoints) if keypoints else 0

    def labels(self, file: Path, frame: Bounds) -> PictureLabels:
        objects = reading.limited(self._object(*row, frame) for row in read_rows(file))
        labels = PictureLabels(frame, objects)
        return among_predictions(labels) if not objects and self._columns.has_scores else labels

    def _object(self, line: int, row: str, frame: Bounds) -> PictureObject:
        """After any track id, a number that is left over from the pairs is a confidence."""
        words, points = self._split(line, row)
        if len(words) > _MOST_WORDS:
            raise InkappError(
                f"line {line} has over {reading.MOST_VERTICES:,} vertices. Simplify it."
            )
        is_tracked = _may_be_tracked(words) and (_is_tracked(words) or self._columns.has_tracks)
        attributes = {TRACK: int(float(words.pop()))} if is_tracked else {}
        numbers = numbers_in(words)
        if len(numbers) < _BOX or len(numbers_in(points)) < len(points):
            raise InkappError(
                f"line {line} is not a class id and four or more numbers. "
                "Correct it, with spaces between numbers and points in decimals."
            )
        if not (numbers[0].is_integer() and 0 <= numbers[0] < len(self._names)):
            raise InkappError(
                f"line {line} has the class {words[0]:.20}, but the classes end at "
                f"{len(self._names) - 1}. Correct it, or add to the list of classes."
            )
        stop = len(numbers) - 1 + len(numbers) % 2
        if not (np.abs(numbers[1:stop] - 0.5) <= 0.5 + _MOST_OVERSHOOT).all():
            raise InkappError(
                f"line {line} has coordinates far from 0 to 1. Divide them by the picture's size."
            )
        score = numbers[stop] if stop < len(numbers) else None
        name = self._names[int(numbers[0])]
        kept = [*words[1:stop], *points]
        shape = self._shape(name, numbers_in(kept), frame, is_pose=bool(points))
        return reading.imported(name, shape, attributes, score, {YOLO: " ".join(kept)})

    def _shape(self, name: str, values: Floats, frame: Bounds, *, is_pose: bool) -> Shape:
        if self._keypoints and is_pose:
            named = len(self._names.skeletons.get(name, Skeleton(())).names)
            pose = keypoints_of(values, self._keypoints, frame, named)
            return pose if len(pose.points) else pose.box
        shape = shape_of(values, frame)
        return quadrilateral(shape.points) if self._are_rotated and len(values) == 8 else shape

    def _split(self, line: int, row: str) -> tuple[list[str], list[str]]:
        """Return a row's words apart from those of its keypoints, and then those."""
        words, stop = words_of(row), self._pose_words
        if not self._keypoints or len(words) <= _BOX:
            return words, []
        if self._may_be_short and (len(words) - _BOX) % self._keypoints.dimensions == 0:
            words += ["0"] * (stop - len(words))
        if not stop <= len(words) <= stop + 2:
            raise InkappError(
                f"line {line} has {len(words)} numbers, but a class, a box and the kpt_shape "
                f"{list(self._keypoints)} make {stop}. Correct one of them."
            )
        return words[:_BOX] + words[stop:], words[_BOX:stop]

    @cached_property
    def _columns(self) -> _Columns:
        """A last 0 or 1 may be a coordinate. It is an id if others are, or if all rows agree."""
        has_ids, all_agree, shapes = False, True, set()
        for file in self._files:
            with suppress(InkappError), reading.naming(file):
                for words in (self._split(*row)[0] for row in read_rows(file)):
                    has_ids |= _is_tracked(words)
                    all_agree = all_agree and _is_tracked_box(words)
                    shapes.add((len(words), _may_be_tracked(words)))
        has_tracks = has_ids or all_agree
        lengths = (length - (has_tracks and may_be) for length, may_be in shapes)
        return _Columns(has_tracks, any(length > _BOX and length % 2 == 0 for length in lengths))


def _may_be_tracked(words: Sequence[str]) -> bool:
    return len(words) > _BOX and bool(_WHOLE.fullmatch(words[-1]))


def _is_tracked(words: Sequence[str]) -> bool:
    return _may_be_tracked(words) and float(words[-1]) not in (0, 1)


def _is_tracked_box(words: Sequence[str]) -> bool:
    """Tell whether what could be a triangle is a box in the picture, a confidence and an id."""
    if len(words) != _BOX + 2 or not words[-1].isdecimal() or not len(numbers := numbers_in(words)):
        return False
    centre, size, confidence = numbers[1:3], numbers[3:5], numbers[5]
    return bool((np.abs(centre - 0.5) + size / 2 < 0.501).all() and 0 < confidence < 1)
