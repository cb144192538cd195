"""The image pyramid, which brings objects of any size to about one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.geometry import Bounds

MOST_ZOOM = 3.3
RARE, THRIFT = 0.1, 0.4
"""A finer level is four times the work. So it is added only if over the share `RARE` of a class's
objects are too small, by `THRIFT` of an octave more than would take them to any other level."""

TILE = 1280
_MARGIN = 2.5
"""Tiles overlap by this many objects on each side."""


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
    def around(cls, sizes: Floats, size: float) -> "Pyramid":
        """Bring the median of some sizes to `size`."""
        return cls(size, min(size / float(np.median(sizes)), MOST_ZOOM))

    def covering(self, classes: Iterable[Floats]) -> "Pyramid":
        """Take the levels that objects need, given the sizes of each class's."""
        low, high = self.exact_levels(np.array([np.quantile(e, [RARE, 0.99]) for e in classes])).T
        finest = max(round(low.min() + THRIFT), ceil(np.log2(self.zoom / MOST_ZOOM)))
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
        counts = (ceil(side * zoom / TILE) for side in frame[2:])
        xs, ys = (
            np.linspace(0, side, count + 1).round().astype(int).tolist()
            for side, count in zip(frame[2:], counts, strict=True)
        )
        for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
            part = Bounds(xs[column], ys[row], xs[column + 1], ys[row + 1])
            yield part, Bounds.around(part.corners, margin) & frame
