"""The image pyramid that brings objects of any size to one, and the views that are cut from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import cv2
import numpy as np

from inkapp.arrays import Bytes, Floats, Ints
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.features import Features
from inkapp.image.resizing import averaged

SIZE = 36
MOST_ZOOM = 3.3
RARE = 0.1
"""If fewer than this share of a class's objects are tiny, they get no level of their own."""

TILE = 1024
_MARGIN = 2.5
"""Tiles overlap by this many objects on each side."""

_MOST_GAIN = 6
_GLANCE = 256

COLOUR_STRIDE, COLOUR_CHANNELS = 2, 3
TURNS = 8


@dataclass(frozen=True)
class Pyramid:
    """The zooms at which a picture is looked at. Each level halves the one before.

    Attributes:
        size: What each level brings its objects to, as the root of a box's area in pixels.
        zoom: That of level 0.
        finest, coarsest: The levels in use.
    """

    size: float
    zoom: float
    finest: int = 0
    coarsest: int = 0

    @classmethod
    def around(cls, sizes: Floats) -> "Pyramid":
        return cls(SIZE, min(SIZE / float(np.median(sizes)), MOST_ZOOM))

    def covering(self, classes: Iterable[Floats]) -> "Pyramid":
        """Take the levels that objects need, given the sizes of each class's."""
        low, high = self.exact_levels(np.array([np.quantile(e, [RARE, 0.99]) for e in classes])).T
        finest = max(round(low.min()), ceil(np.log2(self.zoom / MOST_ZOOM)))
        return replace(self, finest=finest, coarsest=max(round(high.max()), finest))

    def is_sound(self) -> bool:
        is_near = 0 < self.zoom_at(self.finest) <= 2 * MOST_ZOOM
        return 0 < len(self.levels) <= 20 and 8 <= self.size <= 256 and is_near

    @property
    def levels(self) -> range:
        return range(self.finest, self.coarsest + 1)

    def zoom_at(self, level: int) -> float:
        return self.zoom * 2.0**-level

    def exact_levels(self, sizes: Floats) -> Floats:
        return np.asarray(np.log2(np.maximum(sizes, 1) * self.zoom / self.size))

    def levels_of(self, sizes: Floats) -> Ints:
        return self.exact_levels(sizes).round().clip(self.finest, self.coarsest).astype(int)

    def tiles(self, frame: Bounds, level: int) -> Iterator[tuple[Bounds, Bounds]]:
        """Cut a picture into parts. Yield each, and the larger area that is looked at for it."""
        zoom = self.zoom_at(level)
        margin = ceil(_MARGIN * self.size / zoom)
        counts = (ceil(side * zoom / (1.25 * TILE)) for side in frame[2:])
        xs, ys = (
            np.linspace(0, side, count + 1).round().astype(int).tolist()
            for side, count in zip(frame[2:], counts, strict=True)
        )
        for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
            part = Bounds(xs[column], ys[row], xs[column + 1], ys[row + 1])
            yield part, Bounds.around(part.corners, margin) & frame


@dataclass(frozen=True, eq=False)
class View:
    """The features of part of a picture, at some zoom and perhaps turned.

    Attributes:
        maps: (rows, columns, channels) for each of `strides`.
        matrix: (2, 3), from the picture's coordinates to the view's.
        turn: Its bits say whether the view is mirrored in x, mirrored in y, and then transposed.
    """

    maps: tuple[Bytes, ...]
    strides: tuple[int, ...]
    frame: Bounds
    matrix: Floats
    level: int
    turn: int

    @classmethod
    def of(
        cls,
        rgb: Rgb,
        area: Bounds,
        zoom: Floats | float,
        level: int,
        features: Features,
        turn: int = 0,
        tones: Bytes | None = None,
    ) -> "View":
        extent = np.array(area.shape[::-1])
        size = np.maximum(extent * zoom, 4).round().astype(int)
        pixels = _resized(rgb[area.top : area.bottom, area.left : area.right], *size.tolist())
        matrix = np.column_stack([np.diag(size / extent), -size / extent * area[:2]])
        for axis in (0, 1):
            if turn >> axis & 1:
                pixels = np.asarray(cv2.flip(pixels, 1 - axis), np.uint8)
                matrix[axis] = (0, 0, size[axis]) - matrix[axis]
        if turn & 4:
            pixels, matrix = np.asarray(cv2.transpose(pixels), np.uint8), matrix[::-1]
        if tones is not None:
            pixels = np.asarray(cv2.LUT(pixels, tones), np.uint8)
        colours = np.asarray(cv2.cvtColor(cv2.pyrDown(pixels), cv2.COLOR_RGB2Lab), np.uint8)
        maps = (colours, *features.compact_maps(pixels))
        frame = Bounds(0, 0, pixels.shape[1], pixels.shape[0])
        return cls(maps, (COLOUR_STRIDE, *features.strides), frame, matrix, level, turn)

    @property
    def zoom(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.matrix[:, :2]))))

    def inward(self, found: Floats) -> Floats:
        """Map boxes from the picture into the view."""
        return boxes.transformed(found, self.matrix)

    def outward(self, found: Floats) -> Floats:
        return boxes.transformed(found, np.asarray(cv2.invertAffineTransform(self.matrix), float))


def exposure(rgb: Rgb) -> Floats:
    """Return what each of the 256 values becomes, from 0 to 1, if a dim picture is stretched."""
    step = max(max(rgb.shape[:2]) // _GLANCE, 1)
    low, high = np.quantile(rgb[::step, ::step], [0.002, 0.998])
    span = max(high - low, 255 / _MOST_GAIN)
    return np.asarray((np.arange(256) - min(low, 255 - span)) / span).clip(0, 1)


def as_tones(curve: Floats) -> Bytes:
    return np.asarray(255 * curve + 0.5).clip(0, 255).astype(np.uint8)


def _resized(rgb: Rgb, width: int, height: int) -> Rgb:
    if width < 0.8 * rgb.shape[1]:
        return averaged(rgb, (height, width))
    return np.asarray(cv2.resize(rgb, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
