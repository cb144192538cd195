"""Shapes that are given by points, and the pixels that each covers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.geometry.outlines import fill
from inkapp.geometry.pixels import NO_PIXELS, Bounds, Mask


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
        return fill(self.outline, area)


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
