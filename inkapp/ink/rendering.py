"""Ink as a picture, with the pixels of each symbol."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools, Floats
from inkapp.geometry import Bounds, Mask
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Drawing, Symbol

MARGIN = 0.02
"""The paper around the ink, as a share of the picture's longest side."""

_PAPER, _INK = 255, 20
_HALF_COVERED = 128
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Rendering:
    """A drawing whose points are in the pixels of `frame`. Pictures are drawn when first used."""

    drawing: Drawing
    frame: Bounds
    pen_width: int

    @cached_property
    def rgb(self) -> Rgb:
        """Dark, anti-aliased ink on white."""
        shades = np.linspace(_PAPER, _INK, 256).round().astype(np.uint8)
        grey = cv2.LUT(self._coverage, shades)
        return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)

    @cached_property
    def ink(self) -> Bools:
        """The pixels that the pen covers by half or more."""
        return self._coverage >= _HALF_COVERED

    @cached_property
    def masks(self) -> tuple[Mask, ...]:
        """One for each symbol. Where symbols cross, their masks overlap."""
        return tuple(map(self._mask_of, self.drawing.symbols))

    @cached_property
    def _coverage(self) -> NDArray[np.uint8]:
        return self._draw([stroke.points for stroke in self.drawing.strokes], self.frame)

    def _mask_of(self, symbol: Symbol) -> Mask:
        # A piece's line runs on to the next point, so that a shared stroke has no gap.
        lines = [
            self.drawing.strokes[s].points[start : stop + 1] for s, start, stop in symbol.pieces
        ]
        area = Bounds.around(np.vstack(lines), self.pen_width + 2) & self.frame
        return Mask.of(self._draw(lines, area) >= _HALF_COVERED, area.left, area.top)

    def _draw(self, lines: Sequence[Floats], area: Bounds) -> NDArray[np.uint8]:
        coverage = np.zeros(area.shape, np.uint8)
        first_centre = np.array([area.left, area.top]) + 0.5
        for line in lines:
            # OpenCV draws nothing for a lone point, and a dot for a repeated one.
            points = (np.vstack([line[:1], line]) - first_centre) * 2**_SUBPIXEL_BITS
            fixed = [points.round().astype(np.int32)]
            cv2.polylines(coverage, fixed, False, 255, self.pen_width, cv2.LINE_AA, _SUBPIXEL_BITS)
        return coverage


def render(drawing: Drawing, longest_side: int = 1600, pen_width: int | None = None) -> Rendering:
    """Fit a drawing into a picture. `pen_width` is in pixels, before anti-aliasing adds one."""
    pen_width = pen_width or max(1, round(longest_side / 800))
    if not drawing.strokes:
        return Rendering(drawing, Bounds(0, 0, longest_side, longest_side), pen_width)
    points = np.concatenate([stroke.points for stroke in drawing.strokes])
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    margin = min(MARGIN * longest_side + pen_width, longest_side / 2)
    scale = (longest_side - 2 * margin) / (extent.max() or 1)
    width, height = np.rint(extent * scale + 2 * margin).astype(int).tolist()
    strokes = tuple(replace(s, points=(s.points - low) * scale + margin) for s in drawing.strokes)
    return Rendering(replace(drawing, strokes=strokes), Bounds(0, 0, width, height), pen_width)
