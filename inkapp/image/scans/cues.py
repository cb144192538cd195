"""What the network is told of a picture: how dark and what colour it is beside its own paper."""

import cv2
import numpy as np
from scipy.ndimage import percentile_filter

from inkapp.arrays import Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scans.tiling import Window, tiles

CUES = 6

REACH = 60
"""Whatever is dark and wider than this many pixels is taken for shadow, or for the desk."""

FAINTEST = 0.12
"""A page's ink takes at least this share of the light, so that blank paper is not magnified."""

LIGHT_LEAD = 2.0
"""Ink is taken to be light only if light marks outweigh dark ones this many times."""

_PREVIEW_PIXELS = 250_000
_PLAIN = 40
"""A mark with more contrast counts no more, so that a glint cannot outvote a page of pencil."""

_CELL = 4
_RULED_CELL = 48
_CUE_TILE = 1024
_TOUCHING = np.ones((3, 3), np.uint8)
_NEARBY = np.ones((9, 9), np.uint8)


def has_light_ink(rgb: Pixels) -> bool:
    """Tell chalk on a board from pen on paper, by the side of the local median that marks lie on.

    Overall brightness would mislead, since paper in shadow or on a desk is often dark.
    """
    grey = cv2.cvtColor(averaged(rgb, shape_within(rgb.shape, _PREVIEW_PIXELS)), cv2.COLOR_RGB2GRAY)
    side = max(max(grey.shape) // 20, 15) | 1
    around, reach = cv2.medianBlur(grey, side), np.ones((2 * side + 1,) * 2, np.uint8)
    # A mark must stand out from all backgrounds nearby, or the corner of a page would be one.
    light = cv2.subtract(grey, cv2.dilate(around, reach))
    dark = cv2.subtract(cv2.erode(around, reach), grey)
    lights, darks = (np.sum((each.clip(max=_PLAIN) / _PLAIN) ** 3) for each in (light, dark))
    return bool(lights > LIGHT_LEAD * darks)


def flattened(rgb: Pixels, reach: int = REACH, *, cautious: bool = False) -> Pixels:
    """Divide a picture by the local colour of its paper, which becomes white.

    Each channel has its own paper, which cancels tinted light. The edge of a hard shadow leaves a
    dark line, unless `cautious`, which dims the ink beside it instead.
    """
    side = reach // _CELL | 1
    # Beyond its border the picture goes on as it ends, or a shadow's tip would count as a stroke.
    coarse = np.pad(_coarse(rgb), ((side, side), (side, side), (0, 0)), "edge")
    closed = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    if cautious:
        closed = cv2.erode(closed, _TOUCHING)
    paper = cv2.resize(np.maximum(closed[side:-side, side:-side], 1), rgb.shape[1::-1])
    return cv2.divide(rgb, paper, paper, scale=255)


def darkness(flat: Pixels) -> Pixels:
    """Return the (h, w) share of light that a `flattened` picture lacks, from 0 to 255.

    The darkest channel counts extra, so that a bright pen is not lost.
    """
    dark = np.empty(flat.shape[:2], np.uint8)
    for tile in tiles(dark.shape, _CUE_TILE):
        light = flat[tile.own]
        red, green, blue = cv2.split(light)
        grey, darkest = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), cv2.min(cv2.min(red, green), blue)
        dark[tile.own] = cv2.bitwise_not(cv2.addWeighted(grey, 0.65, darkest, 0.35, 0))
    return dark


def ink_strength(dark: Pixels) -> tuple[float, float]:
    """Return the `darkness` of bare paper, and how much more the cores of strokes have."""
    counts = cv2.calcHist([cv2.blur(dark, (2, 2))], [0], None, [256], [0, 256]).ravel()
    shares = counts.cumsum(dtype=float) / counts.sum(dtype=float)
    low, paper = np.searchsorted(shares, (0.16, 0.5))
    grain = max(1, paper - low)
    # Otsu's threshold alone would split the grain of a page that has little ink.
    start = int(min(255, max(_otsu(dark), paper + 5 * grain)))
    core = np.searchsorted(shares, shares[start] + 0.75 * (1 - shares[start]) - 1e-9)
    return float(paper), float(max(core - paper, 255 * FAINTEST, min(7 * grain, 100)))


def stroke_width(dark: Pixels, threshold: float) -> float:
    """Return the usual width in pixels of what is darker than the threshold, or 0 if nothing is."""
    found = []
    for tile in tiles(dark.shape, _CUE_TILE):
        ink = np.pad(cv2.blur(dark[tile.own], (3, 3)) > threshold, 1)
        depth = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)
        found.append(depth[ink & (depth >= cv2.dilate(depth, _TOUCHING))])
    ridges = np.concatenate(found)
    return 2 * float(np.median(ridges)) - 0.5 if len(ridges) else 0.0


class Cues:
    """The network's view of one picture, with its lighting and its ink's strength taken out."""

    def __init__(self, rgb: Pixels) -> None:
        self._rgb, self._flat = rgb, flattened(rgb)
        self.dark = darkness(self._flat)
        self.paper, self.strength = ink_strength(self.dark)
        self._ruling = ruling_darkness(self.dark)

    def within(self, window: Window = np.s_[:, :]) -> Floats:
        """Return (CUES, h, w) planes.

        They are darkness beside the page's ink and beside nearby ink, the shading, the darkness of
        the ruling, and two of colour. The shading tells the rim of a stain or a shadow, which is a
        step, from a stroke.
        """
        dark, scale = self.dark[window], np.float32(1 / self.strength)
        planes = np.empty((CUES, *dark.shape), np.float32)
        overall = (dark - np.float32(self.paper)) * scale
        strongest = cv2.blur(cv2.dilate(_coarse(overall), _NEARBY), _NEARBY.shape)
        level = np.log(cv2.cvtColor(self._rgb[window], cv2.COLOR_RGB2GRAY) + np.float32(32))
        red, green, blue = (each * (4 * scale) for each in cv2.split(self._flat[window]))
        planes[0] = 2 * overall
        planes[1] = overall / cv2.resize(strongest.clip(0) + 0.2, dark.shape[::-1])
        planes[2] = (cv2.blur(level, (25, 25)) - level) * (160 * scale)
        planes[3] = (self._ruling[window] - np.float32(self.paper)) * (2 * scale)
        planes[4] = red - green
        planes[5] = blue - (red + green) / 2
        return planes.clip(-4, 4, out=planes)


def ruling_darkness(dark: Pixels) -> Pixels:
    """Return the (h, w) darkness that recurs all around each pixel: that of rules, or of grain.

    Nearly every cell holds a piece of a rule, and only some hold ink.
    """
    rows, columns = (np.arange(0, side, _RULED_CELL) for side in dark.shape)
    smooth = cv2.blur(dark, (2, 2))
    peaks = cv2.dilate(smooth, np.ones((_RULED_CELL,) * 2, np.uint8), anchor=(0, 0))
    recurring = percentile_filter(peaks[np.ix_(rows, columns)], 30, size=9)
    return cv2.resize(recurring, dark.shape[::-1])


def _coarse(picture: Pixels) -> Pixels:
    return averaged(picture, (-(-picture.shape[0] // _CELL), -(-picture.shape[1] // _CELL)))


def _otsu(dark: Pixels) -> float:
    return cv2.threshold(dark, 0, 255, cv2.THRESH_OTSU)[0]
