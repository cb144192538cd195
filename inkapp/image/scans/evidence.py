"""Each pixel's log odds of being ink, before any smoothing or scribbles."""

from dataclasses import dataclass, replace
from itertools import count
from math import sqrt

import cv2
import numpy as np

from inkapp.arrays import Bools
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scans.borders import border_marks
from inkapp.image.scans.cues import (
    REACH,
    Cues,
    darkness,
    flattened,
    has_light_ink,
    ink_strength,
    stroke_width,
)
from inkapp.image.scans.network import STRIDE, ink_odds
from inkapp.image.scans.outline import inside, page_outline
from inkapp.image.scans.solids import solid_ink
from inkapp.image.scans.tiling import Tile, tiles
from inkapp.progress import Progress
from inkapp.threads import in_threads

STEPS = 8
"""Log odds are stored in a byte, in this many steps to the nat."""

WIDEST = 7.0
"""A picture with wider strokes is shrunk until they have this width, which the network knows."""

PAGE_PIXELS, FINEST = 4_000_000, 2.0
"""A larger picture is shrunk too, so that several rules are in view, but to no finer a stroke."""

RULED, WIDESPREAD = 0.25, 0.5
"""A black-and-white page is ruled if this share of its lines seem paper, over this share of it."""

SPECK, CONVINCING = 60, 2
"""A spot of fewer pixels is ink only if some pixel's odds pass so many nats."""

_CELLS = 12
_SURE = np.int8(127)
_TILE = 1088
_MARGIN = 2 * STRIDE


@dataclass(frozen=True, eq=False)
class InkEvidence:
    """The unary evidence for ink in a scan, in two bytes a pixel.

    Attributes:
        odds: (h, w) int8 log odds of ink, in `STEPS`.
        dark: (h, w) uint8 `darkness`.
        paper: The darkness of bare paper.
        strength: How much darker than that the ink is.
        zoom: How many times the picture was shrunk for the network.
    """

    odds: Pixels
    dark: Pixels
    paper: float
    strength: float
    zoom: float = 1.0

    def enlarged(self, factor: float) -> "InkEvidence":
        levels: Pixels = self.odds.view(np.uint8) + np.uint8(128)
        levels, dark = (
            cv2.resize(each, None, None, factor, factor, cv2.INTER_CUBIC)
            for each in (levels, self.dark)
        )
        odds = (levels - np.uint8(128)).view(np.int8)
        return replace(self, odds=odds, dark=dark, zoom=self.zoom * factor)


def read_evidence(rgb: Pixels, progress: Progress) -> InkEvidence:
    progress(0, "Finding the ink")
    if has_light_ink(rgb):
        rgb = cv2.bitwise_not(rgb)
    black = _black_of_clean_page(rgb)
    height, width = rgb.shape[:2]
    dark = darkness(flattened(rgb, max(REACH, min(height, width) // 16), cautious=True))
    paper, strength = ink_strength(dark)
    pen = stroke_width(dark, paper + strength / 2)
    zoom = max(1.0, pen / WIDEST, min(pen / FINEST, sqrt(dark.size / PAGE_PIXELS)))
    small = averaged(rgb, shape_within(rgb.shape, dark.size / zoom**2))
    levels = cv2.resize(_network_odds(small, progress), (width, height))
    odds = (levels - np.uint8(128)).view(np.int8)
    if black is not None and not _is_ruled(black, odds > 0):
        return InkEvidence(np.where(black, _SURE, -_SURE), black * np.uint8(255), 0, 255)
    outline = page_outline(rgb, odds > 0)
    odds[~inside(outline, odds.shape)] = -_SURE
    odds[solid_ink(rgb, odds > 0, outline, strength)] = _SURE
    odds[border_marks(dark, odds > 0, outline)] = -_SURE
    return InkEvidence(odds, dark, paper, strength, zoom)


def _network_odds(rgb: Pixels, progress: Progress) -> Pixels:
    """Return the log odds in `STEPS` plus 128, as OpenCV interpolates only unsigned bytes."""
    cues = Cues(rgb)
    levels = np.empty(rgb.shape[:2], np.uint8)
    parts = tiles(levels.shape, _TILE, _MARGIN, STRIDE)
    started = count()

    def weigh_tile(tile: Tile) -> None:
        progress(next(started) / len(parts), "Finding the ink")
        odds = ink_odds(cues.within(tile.seen))
        levels[tile.own] = np.rint(STEPS * odds[tile.kept] + 128).clip(1, 255)

    in_threads(weigh_tile, parts)
    _doubt_specks(levels)
    return levels


def _doubt_specks(levels: Pixels) -> None:
    """Turn over the odds of small spots that are nowhere sure: grain, or the crumbs of a rule."""
    ink = levels > 128
    count, numbered = cv2.connectedComponents(ink.view(np.uint8))
    spots, own = np.asarray(numbered, np.int32)[ink], levels[ink]
    sure = np.bincount(spots[own > 128 + STEPS * CONVINCING], minlength=count) > 0
    specks = ~sure & (np.bincount(spots, minlength=count) < SPECK)
    levels[ink] = np.where(specks[spots], 255 - own, own)


def _black_of_clean_page(rgb: Pixels) -> Pixels | None:
    """A page with next to no middle tones may have areas of solid ink, and keeps its specks."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    black, white = np.count_nonzero(grey < 32), np.count_nonzero(grey >= 224)
    return grey < 128 if grey.size - black - white < min(black, white) / 200 else None


def _is_ruled(black: Bools, ink: Bools) -> bool:
    """Tell whether a page was thresholded with its rules. Solid areas do not count."""
    lines = cv2.morphologyEx(black.view(np.uint8), cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8))
    kept = cv2.dilate(ink.view(np.uint8), np.ones((5, 5), np.uint8))
    dropped = lines > kept
    rows, columns = (np.unique(np.arange(_CELLS) * side // _CELLS) for side in black.shape)
    cells = np.logical_or.reduceat(np.logical_or.reduceat(dropped, rows), columns, axis=1)
    return bool(dropped.sum() > RULED * lines.sum() and cells.mean() > WIDESPREAD)
