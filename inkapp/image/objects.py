"""The shapes of objects in pictures, as plain data, and the pixels that each covers.

Coordinates are x then y, in pixels of the upright picture. Pixel (0, 0) is the square from (0, 0)
to (1, 1), and a shape covers the pixels whose centres it holds. Shapes are never changed, and
compare by identity.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.shapes.curve import Curve, CurveKind


class Bounds(NamedTuple):
    """A half-open rectangle of pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: Floats, margin: float = 0) -> "Bounds":
        low, high = np.floor(points.min(axis=0) - margin), np.floor(points.max(axis=0) + margin)
        return cls(int(low[0]), int(low[1]), int(high[0]) + 1, int(high[1]) + 1)

    @property
    def shape(self) -> tuple[int, int]:
        """Its height and width, as an array's."""
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    def __and__(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __or__(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def within(self, outer: "Bounds") -> tuple[slice, slice]:
        """Index these pixels in an array that covers `outer`, which must hold them."""
        (height, width), top, left = self.shape, self.top - outer.top, self.left - outer.left
        return slice(top, top + height), slice(left, left + width)


@dataclass(frozen=True, eq=False)
class Mask:
    """Any set of pixels, cropped to its bounds. It is false if it has none."""

    bounds: Bounds
    pixels: Bools

    @classmethod
    def of(cls, pixels: Bools, left: int = 0, top: int = 0) -> "Mask":
        """Crop and copy an array whose first pixel is at (`left`, `top`)."""
        rows = np.flatnonzero(pixels.any(axis=1))
        if not len(rows):
            return NO_PIXELS
        band = pixels[rows[0] : rows[-1] + 1]
        columns = np.flatnonzero(band.any(axis=0))
        cropped = band[:, columns[0] : columns[-1] + 1].copy()
        left, top = left + int(columns[0]), top + int(rows[0])
        return cls(Bounds(left, top, left + cropped.shape[1], top + cropped.shape[0]), cropped)

    def __bool__(self) -> bool:
        return not self.bounds.is_empty

    def over(self, area: Bounds) -> Bools:
        """Return a new array of the pixels in an area."""
        return paint([self], area)

    def stamp(self, labels: Ints, label: int) -> None:
        """Give its pixels a label, in an array of the whole picture."""
        left, top, right, bottom = self.bounds
        np.putmask(labels[top:bottom, left:right], self.pixels, label)

    def meets(self, other: "Mask") -> bool:
        common = self.bounds & other.bounds
        return not common.is_empty and bool((self.over(common) & other.over(common)).any())

    def without(self, others: Iterable["Mask"]) -> "Mask":
        """Take pixels away. If that takes none, the result is this very mask."""
        meeting = [other for other in others if self.meets(other)]
        if not meeting:
            return self
        return Mask.of(self.pixels & ~paint(meeting, self.bounds), *self.bounds[:2])

    def parts(self) -> Iterator["Mask"]:
        """Yield the parts that do not touch, even at a corner."""
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(self.pixels.view(np.uint8))
        for label in range(1, count):
            x, y, width, height = map(int, boxes[label, :4])
            pixels = labels[y : y + height, x : x + width] == label
            yield Mask.of(pixels, self.bounds.left + x, self.bounds.top + y)

    def grown(self, reach: int) -> "Mask":
        square = np.ones((2 * reach + 1,) * 2, np.uint8)
        pixels = cv2.dilate(np.pad(self.pixels, reach).view(np.uint8), square)
        return Mask.of(pixels > 0, self.bounds.left - reach, self.bounds.top - reach)

    def moved(self, dx: float, dy: float) -> "Mask":
        x, y, (left, top, right, bottom) = round(dx), round(dy), self.bounds
        return Mask(Bounds(left + x, top + y, right + x, bottom + y), self.pixels)

    def mask(self, frame: Bounds) -> "Mask":
        """Return the pixels that it covers inside `frame`."""
        area = self.bounds & frame
        return self if area == self.bounds else Mask.of(self.over(area), *area[:2])


NO_PIXELS = Mask(Bounds(0, 0, 0, 0), np.zeros((0, 0), bool))


def paint(masks: Iterable[Mask], area: Bounds) -> Bools:
    """Return which pixels of an area are in any of the masks."""
    pixels = np.zeros(area.shape, bool)
    for mask in masks:
        if not (common := mask.bounds & area).is_empty:
            pixels[common.within(area)] |= mask.pixels[common.within(mask.bounds)]
    return pixels


def union(first: Mask, *others: Mask) -> Mask:
    area = first.bounds
    for other in others:
        area |= other.bounds
    return Mask.of(paint((first, *others), area), *area[:2])


def free_area(walls: Iterable[Mask], frame: Bounds, x: int, y: int) -> Mask:
    """Return the pixels that can be reached from one without crossing a wall."""
    state = paint(walls, frame).view(np.uint8)
    if state[y - frame.top, x - frame.left]:
        return NO_PIXELS
    cv2.floodFill(state, None, (x - frame.left, y - frame.top), (2,))
    return Mask.of(state == 2, *frame[:2])


@dataclass(frozen=True, eq=False)
class Figure:
    """A shape that is given by (n, 2) points."""

    points: Floats

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.around(self.outline, self._margin())

    @property
    def vertices(self) -> Floats:
        """The places at which it can be reshaped, in order."""
        return self.points

    @property
    def outline(self) -> Floats:
        """Points along it, to be joined by straight lines."""
        return self.vertices

    def with_vertex(self, index: int, place: Floats) -> Self:
        points = self.points.copy()
        points[index] = place
        return replace(self, points=points)

    def moved(self, dx: float, dy: float) -> Self:
        return replace(self, points=self.points + np.array([dx, dy]))

    def mask(self, frame: Bounds) -> Mask:
        """Return the pixels that it covers inside `frame`."""
        area = self.bounds & frame
        return NO_PIXELS if area.is_empty else Mask.of(self._cover(area), *area[:2])

    def _margin(self) -> float:
        return 0

    def _cover(self, area: Bounds) -> Bools:
        """Fill the outline by the even-odd rule. `cv2.fillPoly` would add a rim to it."""
        height, width = area.shape
        centred = self.outline - area[:2] - 0.5
        crossings = np.zeros((height, width + 1), bool)
        for (x0, y0), (x1, y1) in zip(centred, np.roll(centred, 1, axis=0), strict=True):
            rows = np.arange(*np.ceil(sorted((y0, y1))).clip(0, height).astype(int))
            if len(rows):
                columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0))
                crossings[rows, columns.clip(0, width).astype(int)] ^= True
        return np.logical_xor.accumulate(crossings, axis=1)[:, :width]


class Polygon(Figure):
    """Three or more vertices."""


class Box(Figure):
    """Its top left corner, then its bottom right."""

    @classmethod
    def between(cls, first: Floats, second: Floats) -> Self:
        return cls(np.sort([first, second], axis=0))

    @property
    def vertices(self) -> Floats:
        (left, top), (right, bottom) = self.points
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    def with_vertex(self, index: int, place: Floats) -> Self:
        return self.between(self.vertices[index - 2], place)


class Point(Figure):
    """One point, which covers the pixel that it lies in."""

    def _cover(self, area: Bounds) -> Bools:
        return np.ones(area.shape, bool)


@dataclass(frozen=True, eq=False)
class Scribble(Figure):
    """The track of a round brush, which is at least one pixel wide."""

    radius: float

    def _margin(self) -> float:
        return self.radius + 2

    def _cover(self, area: Bounds) -> Bools:
        pixels = np.zeros(area.shape, np.uint8)
        line = (np.floor(self.points) - area[:2]).astype(np.int32)
        line = np.vstack([line, line[-1:]])  # A tap is a line from a point to itself.
        cv2.polylines(pixels, [line], False, (1,), max(round(2 * self.radius) - 1, 1))
        return pixels.view(bool)


class Curved(Figure):
    """The points of a `Curve`. It covers a thin track, unless it is closed."""

    kind: ClassVar[CurveKind]

    @cached_property
    def outline(self) -> Floats:
        return Curve(self.kind, self.points).outline()

    def _margin(self) -> float:
        return 1

    def _cover(self, area: Bounds) -> Bools:
        return Scribble(self.outline, 1.5)._cover(area)


class Line(Curved):
    kind = CurveKind.LINE


class Arc(Curved):
    kind = CurveKind.ARC


class Circle(Curved):
    kind = CurveKind.CIRCLE

    def with_vertex(self, index: int, place: Floats) -> Self:
        """Its rim follows its centre."""
        return super().with_vertex(index, place) if index else self.moved(*place - self.points[0])

    def _cover(self, area: Bounds) -> Bools:
        (x, y), radius = self.points[0] - 0.5, np.hypot(*(self.points[1] - self.points[0]))
        rows, columns = np.ogrid[area.top : area.bottom, area.left : area.right]
        return np.asarray((columns - x) ** 2 <= radius**2 - (rows - y) ** 2)


CURVED: dict[str, type[Curved]] = {each.kind: each for each in (Line, Arc, Circle)}

Shape = Mask | Figure
