"""Ink as plain data: strokes, pieces of them, symbols and drawings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats

PAPER = "(paper)"
"""The class of traced strokes that nobody drew, such as rules. It is learned, but never written."""

INKINESS = "INK"
"""The channel that only traced strokes have: the chance that each point is ink, and not paper."""

TRACED_AT = ("TX", "TY")
"""The channels of a traced stroke that has been moved: where each point is on its picture."""


@dataclass(frozen=True, eq=False)
class Channel:
    """One value for each point of a stroke, NaN where it is unknown.

    `properties` is what the source said of the values, such as their `units` and `max`.
    """

    values: Floats
    properties: Mapping[str, str] = field(default_factory=dict)


class Swell(StrEnum):
    """How a brush's width follows the channel `F`."""

    NOT = "not"
    GENTLY = "gently"
    IN_PROPORTION = "in proportion"


@dataclass(frozen=True)
class Brush:
    """How a stroke's file drew it. It is only ever shown: no model or digest sees it.

    `width` is in the unit of the points, and `colour` is `#rrggbb`. Either may be unknown.
    """

    width: float | None = None
    colour: str | None = None
    opacity: float = 1.0
    swell: Swell = Swell.GENTLY

    def scaled(self, factor: float) -> "Brush":
        return replace(self, width=self.width * factor if self.width else None)


@dataclass(frozen=True, eq=False)
class Stroke:
    """The samples from pen down to pen up. Strokes are never changed, and compare by identity.

    `points` is (n, 2) float64 with n >= 1, x then y, y growing downwards, in any one unit.
    `channels` holds whatever else was recorded, by InkML name: `T` is time and `F` pressure.
    """

    points: Floats
    channels: Mapping[str, Channel] = field(default_factory=dict)
    brush: Brush | None = None


class Piece(NamedTuple):
    """The points `start` to `stop`, half-open, of the stroke with index `stroke`."""

    stroke: int
    start: int
    stop: int

    def points(self, strokes: Sequence[Stroke]) -> Floats:
        return strokes[self.stroke].points[self.start : self.stop]

    def overlap(self, other: "Piece") -> int:
        """Count the points that both pieces hold."""
        if self.stroke != other.stroke:
            return 0
        return max(0, min(self.stop, other.stop) - max(self.start, other.start))


@dataclass(frozen=True)
class Symbol:
    """Ink that forms one thing. `confidence` is 1 unless a model suggested it.

    A suggestion `is_lookalike` if it has its class from a similar symbol that the user classed.
    """

    class_name: str
    pieces: tuple[Piece, ...]
    confidence: float = 1.0
    is_lookalike: bool = False


@dataclass(frozen=True)
class Drawing:
    """A page of strokes in drawing order, and its symbols. Some ink may be in no symbol."""

    strokes: tuple[Stroke, ...]
    symbols: tuple[Symbol, ...] = ()
    writer: str | None = None


def is_traced(strokes: Sequence[Stroke]) -> bool:
    """Tell whether most of a page was traced from a picture, and so has no drawing order."""
    return 2 * sum(INKINESS in stroke.channels for stroke in strokes) > len(strokes)


def as_traced(strokes: Sequence[Stroke]) -> tuple[Stroke, ...]:
    """Put the traced strokes that have been moved back on their picture's ink."""

    def put_back(stroke: Stroke) -> Stroke:
        places = [stroke.channels[name].values for name in TRACED_AT if name in stroke.channels]
        is_moved = len(places) == len(TRACED_AT) and np.isfinite(places).all()
        return replace(stroke, points=np.column_stack(places)) if is_moved else stroke

    return tuple(map(put_back, strokes))


def overlaps(ink: Sequence[Piece], other: Sequence[Piece]) -> bool:
    """Tell whether any point is in both."""
    return any(own.overlap(piece) for own in ink for piece in other)


def merge_pieces(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """Sort the pieces, and join those that touch or overlap."""
    merged: list[Piece] = []
    for piece in sorted(pieces):
        if merged and merged[-1].stroke == piece.stroke and piece.start <= merged[-1].stop:
            merged[-1] = merged[-1]._replace(stop=max(piece.stop, merged[-1].stop))
        else:
            merged.append(piece)
    return tuple(merged)
