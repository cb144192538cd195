"""Shapes that are given by their pixels."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.drawing import Primitive, Raster


@dataclass(frozen=True, eq=False)
class Mask(Shape):
    """Any set of pixels, cropped to its bounds. It is false if it has none."""

    name = "mask"
    is_solid = True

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

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    def encode(self) -> tuple[dict[str, Any], bytes]:
        return {"bounds": self.bounds}, zlib.compress(np.packbits(self.pixels).tobytes(), level=1)

    @classmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        bounds = Bounds(*fields["bounds"])
        height, width = bounds.shape
        bits = np.unpackbits(np.frombuffer(zlib.decompress(data), np.uint8), count=height * width)
        return cls(bounds, bits.reshape(height, width).view(bool))

    def drawing(self) -> Sequence[Primitive]:
        return [Raster(self.bounds, self.pixels)]

    @property
    def apex(self) -> Floats:
        return np.array([self.bounds.left + self.pixels[0].argmax(), self.bounds.top], float)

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

    def share_in(self, other: "Mask") -> float:
        """Return the share of its pixels that another holds."""
        return 1 - self.without([other]).area / max(self.area, 1)

    def without(self, others: Iterable["Mask"]) -> "Mask":
        meeting = [other for other in others if self.meets(other)]
        if not meeting:
            return self
        return Mask.of(self.pixels & ~paint(meeting, self.bounds), *self.bounds[:2])

    def is_connected(self) -> bool:
        """Tell whether it has one part, in a fraction of the time that `parts` would take."""
        return bool(self) and cv2.connectedComponents(self.pixels.view(np.uint8))[0] == 2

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

    def transformed(self, matrix: Floats) -> "Mask":
        """Resample it from the nearest pixels, which is exact for flips and quarter turns."""
        if not self:
            return self
        left, top, right, bottom = self.bounds
        corners = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
        area = Bounds.around(corners @ matrix.T)
        # OpenCV counts from the centre of each array's first pixel.
        shift = matrix @ (left + 0.5, top + 0.5, 1) - area[:2] - 0.5
        warp, source = np.column_stack([matrix[:, :2], shift]), self.pixels.view(np.uint8)
        pixels = cv2.warpAffine(source, warp, area.shape[::-1], flags=cv2.INTER_NEAREST)
        return Mask.of(pixels.view(bool), *area[:2])

    def clipped(self, frame: Bounds) -> "Mask":
        return self.mask(frame)

    def mask(self, frame: Bounds) -> "Mask":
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


def iou(first: Mask, second: Mask) -> float:
    """Return the intersection over union, which is 0 if either has no pixels."""
    area = first.bounds & second.bounds
    if area.is_empty:
        return 0.0
    ours, theirs = (mask.pixels[area.within(mask.bounds)] for mask in (first, second))
    common = np.count_nonzero(ours & theirs)
    total = np.count_nonzero(first.pixels) + np.count_nonzero(second.pixels)
    return float(common / (total - common))


def free_area(walls: Iterable[Mask], frame: Bounds, x: int, y: int) -> Mask:
    """Return the pixels that can be reached from one without crossing a wall."""
    state = paint(walls, frame).view(np.uint8)
    if state[y - frame.top, x - frame.left]:
        return NO_PIXELS
    cv2.floodFill(state, None, (x - frame.left, y - frame.top), (2,))
    return Mask.of(state == 2, *frame[:2])
