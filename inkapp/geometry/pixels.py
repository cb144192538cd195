"""Sets of pixels: rectangles, and masks that are cropped to theirs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints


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
