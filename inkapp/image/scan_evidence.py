"""What a picture says of each pixel being ink, before any smoothing or scribbles."""

from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from inkapp.image.resizing import Pixels, averaged
from inkapp.image.scan_cues import REACH, cues, darkness, has_light_ink, ink_strength, stroke_width
from inkapp.image.scan_network import STRIDE, ink_odds
from inkapp.image.scan_tiles import Tile, tiles
from inkapp.progress import Progress
from inkapp.threads import in_threads

STEPS = 8
"""Log odds are stored in a byte, in this many steps to the nat."""

WIDEST = 7.0
"""A picture with wider strokes is shrunk until they have this width, which the network knows."""

_TILE = 704
_MARGIN = 3 * STRIDE


@dataclass(frozen=True, eq=False)
class InkEvidence:
    """Two bytes for each pixel of the picture.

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


def read_evidence(rgb: Pixels, progress: Progress) -> InkEvidence:
    progress(0, "Finding the ink")
    if has_light_ink(rgb):
        rgb = cv2.bitwise_not(rgb)
    if (black := _black_of_clean_page(rgb)) is not None:
        return InkEvidence(
            np.where(black, np.int8(127), np.int8(-127)), black * np.uint8(255), 0, 255
        )
    height, width = rgb.shape[:2]
    dark = darkness(rgb, max(REACH, min(height, width) // 16), cautious=True)
    paper, strength = ink_strength(dark)
    zoom = max(1.0, stroke_width(dark, paper + strength / 2) / WIDEST)
    if zoom > 1:
        rgb = averaged(rgb, (max(1, round(height / zoom)), max(1, round(width / zoom))))
    odds = (cv2.resize(_weigh(rgb, progress), (width, height)) - np.uint8(128)).view(np.int8)
    return InkEvidence(odds, dark, paper, strength, zoom)


def _weigh(rgb: Pixels, progress: Progress) -> Pixels:
    """Return the log odds in `STEPS` plus 128, as OpenCV interpolates only unsigned bytes."""
    # Without a frame, a shadow's edge leaves a speck where it meets the border.
    inner = np.s_[STRIDE:-STRIDE, STRIDE:-STRIDE]
    rgb = cv2.copyMakeBorder(rgb, STRIDE, STRIDE, STRIDE, STRIDE, cv2.BORDER_REPLICATE)
    dark = darkness(rgb)
    paper, strength = ink_strength(dark[inner])
    levels = np.empty(dark.shape, np.uint8)
    parts = tiles(dark.shape, _TILE, _MARGIN, STRIDE)
    started = count()

    def weigh_tile(tile: Tile) -> None:
        progress(next(started) / len(parts), "Finding the ink")
        odds = ink_odds(cues(rgb[tile.seen], dark[tile.seen], paper, strength))
        levels[tile.own] = np.rint(STEPS * odds[tile.kept] + 128).clip(1, 255)

    in_threads(weigh_tile, parts)
    return levels[inner]


def _black_of_clean_page(rgb: Pixels) -> Pixels | None:
    """A page with next to no middle tones needs no cleaning, and may have areas of solid ink."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    black, white = np.count_nonzero(grey < 32), np.count_nonzero(grey >= 224)
    return grey < 128 if grey.size - black - white < min(black, white) / 200 else None
