"""Rectangles at any angle. Angles are in radians, clockwise as the picture is shown."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.drawing import Polyline, Primitive
from inkapp.geometry.figures import Polygonal, Scribble
from inkapp.geometry.masks import Mask

_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_STALK = 0.25
"""How far the turning handle stands off, as a share of the mean side."""


class RotatedBox(Polygonal):
    """A rectangle at any angle, given by its four corners in order, either way round.

    The side from the first corner to the second is its top. Corners that come from a file are kept
    as they are, though rounding has left them a little off square. Its handles are the corners,
    and then one that turns it.
    """

    name = "rotated box"
    overhangs = True

    @classmethod
    def about(cls, centre: Floats, size: Floats, angle: float) -> Self:
        """Make it from its centre, its width and height, and its angle."""
        return cls(centre + (_CORNERS * size) @ _axes(angle))

    @classmethod
    def on_side(cls, start: Floats, end: Floats, opposite: Floats) -> Self:
        """Make it from its top side, and a place that the opposite side is in line with."""
        across = _axes(_direction(end - start))[1]
        depth = across * ((opposite - start) @ across)
        return cls(np.array([start, end, end + depth, start + depth]))

    @classmethod
    def around(cls, points: Floats) -> Self:
        """Make the smallest that holds some (n, 2) points."""
        origin = points.min(axis=0)  # OpenCV works in single precision.
        centre, size, degrees = cv2.minAreaRect((points - origin).astype(np.float32))
        return cls.about(origin + centre, np.array(size), np.radians(degrees))

    @classmethod
    def from_mask(cls, mask: Mask) -> Self:
        centres = cv2.convexHull(np.argwhere(mask.pixels)[:, ::-1].astype(np.float32))[:, 0] + 0.5
        return cls.around((centres[:, None] + _CORNERS).reshape(-1, 2) + mask.bounds[:2])

    @property
    def centre(self) -> Floats:
        return np.asarray(self.points.mean(axis=0))

    @property
    def size(self) -> Floats:
        """The length of its top side, and of the next."""
        return np.asarray(np.hypot(*np.diff(self.points[:3], axis=0).T))

    @property
    def angle(self) -> float:
        """The direction of its top side, from -pi to pi."""
        return _direction(self.points[1] - self.points[0])

    @property
    def handles(self) -> Floats:
        return np.vstack([self.points, self._stalk[1]])

    def exact_box(self, frame: Bounds) -> Floats:
        corners = np.array([self.points.min(axis=0), self.points.max(axis=0)])
        return corners.clip(frame[:2], frame[2:])

    def guides(self) -> Sequence[Primitive]:
        return [Polyline(self._stalk)]

    def is_touched(self, track: Mask) -> bool:
        """Only its sides count, so that what lies inside it can be erased alone."""
        return Scribble(self.points[[0, 1, 2, 3, 0]], 1).is_touched(track)

    def turned(self, angle: float) -> Self:
        """Return it turned further about its centre."""
        return replace(self, points=self.centre + (self.points - self.centre) @ _axes(angle))

    def with_vertex(self, index: int, place: Floats) -> Self:
        """The opposite corner and the angle stay as they are."""
        fixed, axes = self.points[index - 2], _axes(self.angle)
        along, across = (axes @ (place - fixed))[:, None] * axes
        before, after = (across, along) if index % 2 else (along, across)
        corners = np.array([place, fixed + after, fixed, fixed + before])
        return replace(self, points=np.roll(corners, index, axis=0))

    def with_handle(self, index: int, place: Floats) -> Self:
        if index < len(self.points):
            return self.with_vertex(index, place)
        foot, knob = self._stalk
        return self.turned(_direction(place - self.centre) - _direction(knob - foot))

    def sides(self, shortest: float) -> dict[int, Floats]:
        return self._middles(shortest)

    def with_side(self, index: int, place: Floats) -> Self:
        points, normal = self.points.copy(), _axes(self.angle)[index % 2]
        points[[index - 1, index]] += normal * ((place - points[index]) @ normal)
        return replace(self, points=points)

    def iou(self, other: "RotatedBox") -> float:
        ours, theirs = (each.points.astype(np.float32) for each in (self, other))
        common, _ = cv2.intersectConvexConvex(ours, theirs)
        return common and float(common / (self.size.prod() + other.size.prod() - common))

    def transformed(self, matrix: Floats) -> Self:
        image = super().transformed(matrix)
        return image.on_side(*image.points[:3])

    @property
    def _stalk(self) -> Floats:
        """The middle of its top side, and the turning handle that stands off from there."""
        foot, down = self.points[:2].mean(axis=0), _axes(self.angle)[1]
        outward = -down if (self.centre - foot) @ down >= 0 else down
        return np.array([foot, foot + outward * _STALK * self.size.mean()])


def _axes(angle: float) -> Floats:
    """Return the unit vectors along and across a side that has this direction."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


def _direction(vector: Floats) -> float:
    return float(np.arctan2(vector[1], vector[0]))
