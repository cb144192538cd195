"""The named points of an object, such as a person's joints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.drawing import Grips, Joints, Primitive
from inkapp.geometry.figures import Box, Point
from inkapp.geometry.masks import Mask

_MARGIN = 0.1
"""The room around its points that a box gets, as a share of their longer extent."""


class Visibility(IntEnum):
    """What is known of a keypoint, numbered as in COCO and YOLO."""

    ABSENT = 0
    OCCLUDED = 1
    VISIBLE = 2


@dataclass(frozen=True)
class Skeleton:
    """The names of a class's keypoints, in order, and the edges between them, counted from 0."""

    names: tuple[str, ...]
    edges: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        if not all(0 <= end < len(self.names) for edge in self.edges for end in edge):
            raise InkappError("A skeleton has an edge to a point that it lacks. Correct its edges.")

    @classmethod
    def numbered(cls, count: int) -> Self:
        """Make one for points that came without names."""
        return cls(tuple(str(number + 1) for number in range(count)))

    def __or__(self, other: "Skeleton") -> "Skeleton":
        """Add the points and edges of another, matched by name."""
        if self._pairs_by_number(other):
            return other if self == self.numbered(len(self.names)) else self
        names = (*self.names, *(name for name in other.names if name not in self.names))
        own, number = [{*edge} for edge in self.edges], [*map(names.index, other.names)]
        edges = ((number[start], number[end]) for start, end in other.edges)
        return Skeleton(names, (*self.edges, *(edge for edge in edges if {*edge} not in own)))

    def origins_in(self, other: "Skeleton") -> list[int | None]:
        """List the number that each of its points has in another, or None if that lacks it."""
        if self.names == other.names or self._pairs_by_number(other):
            return list(range(len(self.names)))
        return [other.names.index(name) if name in other.names else None for name in self.names]

    def encode(self) -> dict[str, Any]:
        return {"names": list(self.names), "edges": [list(edge) for edge in self.edges]}

    @classmethod
    def decode(cls, fields: Mapping[str, Any]) -> Self:
        return cls(tuple(fields["names"]), tuple((start, end) for start, end in fields["edges"]))

    def _pairs_by_number(self, other: "Skeleton") -> bool:
        """Tell whether one has only numbers for the very points that the other names."""
        numbers = {*self.numbered(len(self.names)).names}
        is_numbered = [{*each.names} == numbers for each in (self, other)]
        return len(self.names) == len(other.names) and sum(is_numbered) == 1


@dataclass(frozen=True, eq=False)
class Keypoints(Shape):
    """An object's keypoints, in the order of its class's `Skeleton`, and its box, which it covers.

    Its handles are the points that are placed, and then the corners of the box.

    Attributes:
        points: (n, 2) places. That of an absent point means nothing.
        visibility: One for each point.
    """

    name = "keypoints"
    shows_handles = False  # They would hide which points are occluded.

    points: Floats
    visibility: tuple[Visibility, ...]
    box: Box

    @classmethod
    def of(cls, rows: Floats, box: Box | None = None) -> Self:
        """Make it from (n, 3) rows of x, y and visibility. Without a box, one fits the points."""
        visibility = tuple(Visibility(int(each)) for each in rows[:, 2])
        return cls(rows[:, :2], visibility, box or _box_around(rows[rows[:, 2] > 0, :2]))

    @classmethod
    def absent(cls, count: int, box: Box | None = None) -> Self:
        return cls.of(np.zeros((count, 3)), box)

    @classmethod
    def from_mask(cls, mask: Mask) -> Box:
        return Box.from_mask(mask)

    @property
    def rows(self) -> Floats:
        """Its points as (n, 3) rows of x, y and visibility."""
        return np.column_stack([self.points, self.visibility])

    @property
    def region(self) -> Shape | None:
        """What it says of its object's extent, or None if its box merely fits the points."""
        return None if np.allclose(self.box.points, self.of(self.rows).box.points) else self.box

    @cached_property
    def placed(self) -> list[int]:
        """The numbers of the points that are not absent."""
        return [index for index, each in enumerate(self.visibility) if each]

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.around(self.handles)

    @property
    def apex(self) -> Floats:
        return self.box.apex

    @cached_property
    def handles(self) -> Floats:
        return np.vstack([self.points[self.placed], self.box.vertices])

    def encode(self) -> tuple[dict[str, Any], bytes]:
        return {"points": self.rows.tolist(), "box": self.box.points.tolist()}, b""

    @classmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        rows = np.array(fields["points"], float).reshape(-1, 3)
        return cls.of(rows, Box(np.array(fields["box"], float)))

    def mask(self, frame: Bounds) -> Mask:
        return self.box.mask(frame)

    def exact_box(self, frame: Bounds) -> Floats | None:
        return self.box.exact_box(frame)

    def exact_polygon(self, frame: Bounds) -> Floats | None:
        return self.box.exact_polygon(frame)

    def drawing(self) -> Sequence[Primitive]:
        return [self._joints(self.box.vertices)]

    def guides(self) -> Sequence[Primitive]:
        return [Grips(self.box.vertices)]

    def is_touched(self, track: Mask) -> bool:
        dots = (Point(self.points[[index]]) for index in self.placed)
        return any(each.is_touched(track) for each in (self.box, *dots))

    def moved(self, dx: float, dy: float) -> Self:
        return self.transformed(np.array([[1, 0, dx], [0, 1, dy]]))

    def transformed(self, matrix: Floats) -> Self:
        points = self.points.copy()
        points[self.placed] = Point(points[self.placed]).transformed(matrix).points
        return replace(self, points=points, box=self.box.transformed(matrix))

    def with_point(self, index: int, place: Floats, visibility: Visibility) -> Self:
        """Return it with one point set.

        A box that was fitted to the points goes on fitting them. Any other only grows to hold a
        point that is visible.
        """
        rows, box = self.rows, self.box
        rows[index] = (*place, visibility) if visibility else 0
        if rows[:, 2].any() and self.region is None:
            return self.of(rows)
        if visibility is Visibility.VISIBLE:
            box = Box(np.array([np.fmin(box.points[0], place), np.fmax(box.points[1], place)]))
        return self.of(rows, box)

    def with_handle(self, index: int, place: Floats) -> Self:
        if index >= len(self.placed):
            return replace(self, box=self.box.with_vertex(index - len(self.placed), place))
        point = self.placed[index]
        return self.with_point(point, place, self.visibility[point])

    def without_handle(self, index: int) -> Self | None:
        if index >= len(self.placed):
            return None
        return self.with_point(self.placed[index], np.zeros(2), Visibility.ABSENT)

    def rearranged(self, origins: Sequence[int | None]) -> Self:
        """Return it with these of its points, in this order. One that it lacks is absent."""
        own = dict[int | None, Floats](enumerate(self.rows))
        rows = np.array([own.get(origin, np.zeros(3)) for origin in origins]).reshape(-1, 3)
        return self.of(rows, self.box)

    def _joints(self, corners: Floats | None) -> Joints:
        visible = [index for index in self.placed if self.visibility[index] is Visibility.VISIBLE]
        return Joints(self.points, self.placed, visible, corners)


def _box_around(points: Floats) -> Box:
    if not len(points):
        return Box(np.zeros((2, 2)))
    margin = max(_MARGIN * np.ptp(points, axis=0).max(), 1)
    return Box(np.array([points.min(axis=0) - margin, points.max(axis=0) + margin]))
