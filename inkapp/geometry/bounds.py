"""Rectangles of whole pixels."""

import math
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats

Extent = tuple[float, float, float, float]
"""The left, top, right and bottom of some points, which need not be whole pixels."""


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
    def corners(self) -> Floats:
        """Its top left corner, then its bottom right."""
        return np.array(self, float).reshape(2, 2)

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    def __and__(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def __or__(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def iou(self, other: "Bounds") -> float:
        """Return the intersection over union, which is 0 if either is empty."""
        common, own, others = (math.prod(each.shape) for each in (self & other, self, other))
        return common and common / (own + others - common)

    def gap(self, other: "Bounds") -> int:
        """Return how far another is, along the axis that parts them most, or 0 if they meet."""
        left, top, right, bottom = self & other
        return max(left - right, top - bottom, 0)

    def within(self, outer: "Bounds") -> tuple[slice, slice]:
        """Index these pixels in an array that covers `outer`, which must hold them."""
        (height, width), top, left = self.shape, self.top - outer.top, self.left - outer.left
        return slice(top, top + height), slice(left, left + width)


def extent_of(points: Floats) -> Extent:
    """For the few points of a figure, this takes a fraction of the time of NumPy's reductions."""
    xs, ys = points.T.tolist()
    xs.sort()  # Floats are sorted by a faster comparison than `min` and `max` use.
    ys.sort()
    return xs[0], ys[0], xs[-1], ys[-1]
