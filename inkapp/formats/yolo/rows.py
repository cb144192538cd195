"""YOLO's rows: a class, coordinates, and perhaps keypoints, a confidence and a track id."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.review import among_predictions
from inkapp.geometry import Bounds, Box, Figure, Polygon
from inkapp.project.objects import PictureObject

MEGABYTES = 64
TRACK = "track_id"
"""The attribute that keeps a track id."""

_BOX = 5
"""The words of a row that is just a class and a box."""
_MOST_WORDS = 2 * reading.MOST_VERTICES + 3
_HALVES = np.array([[-0.5], [0.5]])
_PRECISION = 0.76e-6
"""How far a corner may be off, if its box's centre and size have the usual six decimals."""
_MOST_OVERSHOOT = 1.0
"""Rows may reach this share of the picture beyond it. Any farther, and they are in pixels."""


def read_rows(file: Path) -> Iterator[tuple[int, str]]:
    """Yield each row that is not blank or a comment, with its line's number."""
    lines = reading.read_limited(file, MEGABYTES).decode("utf-8-sig").splitlines()
    rows = enumerate((line.partition("#")[0].strip() for line in lines), 1)
    return ((number, row) for number, row in rows if row)


def shape_of(values: Floats, frame: Bounds) -> Figure:
    """Read a centre and a size, or three or more vertices, all as shares of the frame."""
    shares = values.reshape(-1, 2)
    if len(shares) == 2:
        return Box.between(*in_pixels(shares[0] + _HALVES * shares[1], frame))
    return Polygon(in_pixels(shares, frame))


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

    def __init__(self, files: Sequence[Path], names: Sequence[str], keypoint_values: int) -> None:
        self._files, self._names, self._keypoint_values = files, names, keypoint_values

    def labels(self, file: Path, frame: Bounds) -> PictureLabels:
        objects = reading.limited(self._object(*row, frame) for row in read_rows(file))
        labels = PictureLabels(frame, objects, losses=("keypoints",) * bool(self._keypoint_values))
        return among_predictions(labels) if not objects and self._columns.has_scores else labels

    def _object(self, line: int, row: str, frame: Bounds) -> PictureObject:
        """After any track id, a number that is left over from the pairs is a confidence."""
        words = self._words(row)
        if len(words) > _MOST_WORDS:
            raise InkappError(
                f"line {line} has over {reading.MOST_VERTICES:,} vertices. Simplify it."
            )
        is_tracked = _may_be_tracked(words) and (_is_tracked(words) or self._columns.has_tracks)
        attributes = {TRACK: words.pop()} if is_tracked else {}
        numbers = _numbers(words)
        if len(numbers) < _BOX:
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
        return reading.imported(name, shape_of(numbers[1:stop], frame), attributes, score)

    def _words(self, row: str) -> list[str]:
        """Split a row, and leave out its keypoints."""
        words = row.split(maxsplit=_MOST_WORDS)
        if self._keypoint_values:
            rest = words[_BOX + self._keypoint_values :]
            return words[:_BOX] + (rest if len(rest) <= 2 else [])
        return words

    @cached_property
    def _columns(self) -> _Columns:
        """A last 0 or 1 may be a coordinate. It is an id if others are, or if all rows agree."""
        has_ids, all_agree, shapes = False, True, set()
        for file in self._files:
            with suppress(InkappError), reading.naming(file):
                for words in (self._words(row) for _, row in read_rows(file)):
                    has_ids |= _is_tracked(words)
                    all_agree = all_agree and _is_tracked_box(words)
                    shapes.add((len(words), _may_be_tracked(words)))
        has_tracks = has_ids or all_agree
        lengths = (length - (has_tracks and may_be) for length, may_be in shapes)
        return _Columns(has_tracks, any(length > _BOX and length % 2 == 0 for length in lengths))


def _may_be_tracked(words: Sequence[str]) -> bool:
    return len(words) > _BOX and words[-1].removeprefix("-").isdecimal()


def _is_tracked(words: Sequence[str]) -> bool:
    return _may_be_tracked(words) and words[-1] not in ("0", "1")


def _is_tracked_box(words: Sequence[str]) -> bool:
    """Tell whether what could be a triangle is a box in the picture, a confidence and an id."""
    if len(words) != _BOX + 2 or not _may_be_tracked(words) or not len(numbers := _numbers(words)):
        return False
    centre, size, confidence = numbers[1:3], numbers[3:5], numbers[5]
    return bool((np.abs(centre - 0.5) + size / 2 < 0.501).all() and 0 < confidence < 1)


def _numbers(words: Sequence[str]) -> Floats:
    """Return none if any word is not a number."""
    try:
        return np.array(words, float)
    except ValueError:
        return np.zeros(0)
