"""Thinning ink to lines one pixel wide, and listing the branches between their junctions."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import kernel

_AROUND = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
"""The steps to a pixel's neighbours, anticlockwise from the right. Odd ones are diagonal."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The middle lines of ink, as branches that end at junctions and loose ends.

    Attributes:
        points: (n, 2) the centre of each pixel, x then y.
        widths: (n,) of the ink there.
        path: The pixels of every branch in turn, with both its ends. A dot is one pixel.
        first: (branches + 1,) where each branch begins in `path`, then the length of that.
    """

    points: Floats
    widths: Floats
    path: Ints
    first: Ints

    @classmethod
    def of(cls, ink: Bools) -> "Skeleton":
        padded = np.pad(np.ascontiguousarray(ink), 1)
        depth = cv2.distanceTransform(padded.view(np.uint8), cv2.DIST_L2, 3).ravel()
        steps = _AROUND @ (1, padded.shape[1])
        pixels = _thin(padded.ravel(), steps)
        y, x = np.divmod(pixels, padded.shape[1])
        neighbours = _neighbours(pixels, steps)
        degree = (neighbours >= 0).sum(axis=1)
        path, first = _walk(neighbours, degree, np.argsort(degree == 2, kind="stable"))
        return cls(np.column_stack([x, y]) - 0.5, 2 * depth[pixels] - 0.5, path, first)

    @property
    def ends(self) -> Ints:
        """(branches, 2): the first and last pixel of each."""
        return np.asarray(self.path[np.column_stack([self.first[:-1], self.first[1:] - 1])])

    @property
    def lengths(self) -> Floats:
        steps = np.hypot(*np.diff(self.points[self.path], axis=0).T)
        travelled = np.append(0, np.cumsum(steps))
        return np.asarray(travelled[self.first[1:] - 1] - travelled[self.first[:-1]])


def _removable() -> tuple[Bools, Bools]:
    """Tabulate Guo and Hall's two passes by a pixel's neighbours, taken as the bits of a byte.

    A pixel goes if that splits nothing, shortens no line, and it lies on the pass's side.
    """
    ring = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    side, corner = ring[::2], ring[1::2]
    next_side = np.roll(side, -1, axis=0)
    crossings = (~side & (corner | next_side)).sum(axis=0)
    company = np.minimum((side | corner).sum(axis=0), (corner | next_side).sum(axis=0))
    spare = (crossings == 1) & (company >= 2) & (company <= 3)
    sheltered = side & (corner | next_side | ~np.roll(corner, 1, axis=0))
    return spare & ~sheltered[0], spare & ~sheltered[2]


def _thin(ink: Bools, steps: Ints) -> Ints:
    """Peel a flattened picture with a blank border in place, and return the pixels that stay.

    Only the neighbours of peeled pixels are looked at again, so a thick blot costs just its area.
    """
    pixels = np.flatnonzero(ink)
    exposed: Ints = pixels
    passes = _removable()
    touched = np.zeros_like(ink)
    while len(exposed):
        for removable in passes:
            gone = removable[np.packbits(ink[exposed[:, None] + steps], bitorder="little")]
            ink[exposed[gone]] = False
            bared = (exposed[gone, None] + steps).ravel()
            touched[bared] = True
            bared = bared[ink[bared]]
            exposed = _distinct(np.append(exposed[~gone], bared))
        exposed = exposed[touched[exposed]]
        touched[exposed] = False
    return pixels[ink[pixels]]


def _distinct(pixels: Ints) -> Ints:
    """As `np.unique`, whose hashing is several times slower on these nearly sorted indices."""
    pixels = np.sort(pixels)
    return np.asarray(pixels[np.diff(pixels, prepend=-1) > 0])


def _neighbours(pixels: Ints, steps: Ints) -> Ints:
    """Return (n, 8) neighbours or -1. A diagonal is left out if two straight steps lead there."""
    wanted = pixels[:, None] + steps
    found = np.searchsorted(pixels, wanted).clip(max=len(pixels) - 1)
    present = pixels[found] == wanted
    present[:, 1::2] &= ~present[:, ::2] & ~np.roll(present[:, ::2], -1, axis=1)
    return np.where(present, found, -1)


@kernel
def _walk(neighbours: Ints, degree: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Use up every link. Pixels within lines come last in `starts`, and so begin only loops."""
    room = degree.sum() + 2 * len(degree)
    path, first = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
    size = branches = 0
    for start in starts:
        while degree[start] == 0 or _way_on(neighbours, start) >= 0:
            path[size] = pixel = start
            size += 1
            way = _way_on(neighbours, pixel)
            while way >= 0:
                following = neighbours[pixel, way]
                neighbours[pixel, way] = neighbours[following, (way + 4) % 8] = -1
                path[size] = pixel = following
                size += 1
                way = _way_on(neighbours, pixel) if degree[pixel] == 2 else -1
            branches += 1
            first[branches] = size
            if degree[start] == 0:
                break
    return path[:size], first[: branches + 1]


@kernel
def _way_on(neighbours: Ints, pixel: int) -> int:
    for way in range(8):
        if neighbours[pixel, way] >= 0:
            return way
    return -1
