"""Shapes that are given by points."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds, extent_of
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.geometry.drawing import Area, Band, Dot, Polyline, Primitive
from inkapp.geometry.masks import NO_PIXELS, Mask
from inkapp.geometry.outlines import fill


@dataclass(frozen=True, eq=False)
class Figure(Shape):
    """A shape that is given by (n, 2) points. Its handles are its vertices.

    A figure with further fields adds them in `encode`, under their own names.
    """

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

    @property
    def apex(self) -> Floats:
        return np.asarray(self.outline[self.outline[:, 1].argmin()])

    @property
    def handles(self) -> Floats:
        return self.vertices

    def encode(self) -> tuple[dict[str, Any], bytes]:
        return {"points": self.points.tolist()}, b""

    @classmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        return cls(**{**fields, "points": np.array(fields["points"], float)})

    def with_vertex(self, index: int, place: Floats) -> Self:
        points = self.points.copy()
        points[index] = place
        return replace(self, points=points)

    def with_handle(self, index: int, place: Floats) -> Self:
        return self.with_vertex(index, place)

    def moved(self, dx: float, dy: float) -> Self:
        """Rounding takes off the noise of adding decimals, which exports would spell out."""
        return replace(self, points=(self.points + np.array([dx, dy])).round(9))

    def transformed(self, matrix: Floats) -> Self:
        return replace(self, points=_mapped(self.points, matrix))

    def mask(self, frame: Bounds) -> Mask:
        area = self.bounds & frame
        return NO_PIXELS if area.is_empty else Mask.of(self._cover(area), *area[:2])

    def _margin(self) -> float:
        """Return how far beyond its outline it may cover a pixel."""
        return 0

    @abstractmethod
    def _cover(self, area: Bounds) -> Bools:
        """Return which pixels it covers in a part of its bounds."""


class Polygonal(Figure):
    """A figure that is the area inside its vertices."""

    def exact_polygon(self, frame: Bounds) -> Floats | None:
        left, top, right, bottom = extent_of(vertices := self.vertices)
        is_across = frame.left <= left and right <= frame.right
        return vertices if is_across and frame.top <= top and bottom <= frame.bottom else None

    def drawing(self) -> Sequence[Primitive]:
        return [Area(self.vertices, hollow=not self.is_solid)]

    def _cover(self, area: Bounds) -> Bools:
        return fill(self.vertices, area)

    def _middles(self, shortest: float) -> dict[int, Floats]:
        """Return the middles of the sides of at least a length, by the vertex that ends each."""
        ends, starts = self.vertices, np.roll(self.vertices, 1, axis=0)
        long = np.hypot(*(ends - starts).T) >= shortest
        return {int(index): (starts[index] + ends[index]) / 2 for index in np.flatnonzero(long)}


class Polygon(Polygonal):
    """A polygon of three or more vertices."""

    name = "polygon"
    is_solid = True

    def splits(self, shortest: float) -> dict[int, Floats]:
        return self._middles(shortest)

    def with_new_handle(self, index: int, place: Floats) -> Self:
        return replace(self, points=np.insert(self.points, index, place, axis=0))

    def without_handle(self, index: int) -> Self | None:
        points = np.delete(self.points, index, axis=0)
        return replace(self, points=points) if len(points) >= 3 else None


class Box(Polygonal):
    """An upright rectangle, given by its top left corner and then its bottom right."""

    name = "box"

    @classmethod
    def between(cls, first: Floats, second: Floats) -> Self:
        return cls(np.sort([first, second], axis=0))

    @classmethod
    def from_mask(cls, mask: Mask) -> Self:
        return cls(mask.bounds.corners)

    @property
    def vertices(self) -> Floats:
        (left, top), (right, bottom) = self.points
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    def exact_box(self, frame: Bounds) -> Floats:
        return self.points.clip(frame[:2], frame[2:])

    def exact_polygon(self, frame: Bounds) -> Floats:
        return self.vertices.clip(frame[:2], frame[2:])

    def is_touched(self, track: Mask) -> bool:
        """Only its sides count, so that what lies inside it can be erased alone."""
        return Scribble(self.vertices[[0, 1, 2, 3, 0]], 1).is_touched(track)

    def with_vertex(self, index: int, place: Floats) -> Self:
        return self.between(self.vertices[index - 2], place)

    def sides(self, shortest: float) -> dict[int, Floats]:
        return self._middles(shortest)

    def with_side(self, index: int, place: Floats) -> Self:
        points = self.points.copy()
        points.flat[index] = place[index % 2]
        return self.between(*points)

    def transformed(self, matrix: Floats) -> Self:
        vertices = _mapped(self.vertices, matrix)
        return self.between(vertices.min(axis=0), vertices.max(axis=0))


class Point(Figure):
    """One point, which covers the pixel that it lies in."""

    name = "point"
    dimension = 0
    shows_handles = False

    @classmethod
    def from_mask(cls, mask: Mask) -> Self:
        return cls(mask.bounds.corners.mean(axis=0, keepdims=True))

    def drawing(self) -> Sequence[Primitive]:
        return [Dot(self.points[0])]

    def _cover(self, area: Bounds) -> Bools:
        return np.ones(area.shape, bool)


@dataclass(frozen=True, eq=False)
class Scribble(Figure):
    """The track of a round brush, which is at least one pixel wide."""

    name = "scribble"
    shows_handles = False

    radius: float

    def encode(self) -> tuple[dict[str, Any], bytes]:
        fields, data = super().encode()
        return fields | {"radius": self.radius}, data

    def drawing(self) -> Sequence[Primitive]:
        return [Band(self.points, self.radius)]

    def transformed(self, matrix: Floats) -> Self:
        scale = float(abs(np.linalg.det(matrix[:, :2]))) ** 0.5
        return replace(super().transformed(matrix), radius=self.radius * scale)

    def _margin(self) -> float:
        return self.radius + 2

    def _cover(self, area: Bounds) -> Bools:
        pixels = np.zeros(area.shape, np.uint8)
        line = (np.floor(self.points) - area[:2]).astype(np.int32)
        line = np.vstack([line, line[-1:]])  # A tap is a line from a point to itself.
        cv2.polylines(pixels, [line], False, (1,), max(round(2 * self.radius) - 1, 1))
        return pixels.view(bool)


class Curved(Figure):
    """A figure that has the points of a `Curve`. It covers a thin track, unless it is closed."""

    kind: ClassVar[CurveKind]
    dimension = 1
    always_badged = False  # Fitted curves come in crowds.

    @cached_property
    def outline(self) -> Floats:
        return Curve(self.kind, self.points).outline()

    def drawing(self) -> Sequence[Primitive]:
        return [Polyline(self.outline, closed=self.dimension == 2)]

    def _margin(self) -> float:
        return 1

    def _cover(self, area: Bounds) -> Bools:
        return Scribble(self.outline, 1.5)._cover(area)


class Line(Curved):
    """A straight line between two ends."""

    name = "line"
    kind = CurveKind.LINE


class Arc(Curved):
    """An arc of a circle, given by its start, a point on the way and its end."""

    name = "arc"
    kind = CurveKind.ARC


class Circle(Curved):
    """A disc, given by its centre and a point of its rim."""

    name = "circle"
    kind = CurveKind.CIRCLE
    dimension = 2

    def with_vertex(self, index: int, place: Floats) -> Self:
        """Its rim follows its centre."""
        return super().with_vertex(index, place) if index else self.moved(*place - self.points[0])

    def _cover(self, area: Bounds) -> Bools:
        (x, y), radius = self.points[0] - 0.5, np.hypot(*(self.points[1] - self.points[0]))
        rows, columns = np.ogrid[area.top : area.bottom, area.left : area.right]
        return np.asarray((columns - x) ** 2 <= radius**2 - (rows - y) ** 2)


CURVED: dict[str, type[Curved]] = {each.kind: each for each in (Line, Arc, Circle)}


def _mapped(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]
