"""What a scan looks like once its lighting, its ink's strength and its resolution are taken out."""

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scan_tiles import tiles

CUES = 3

REACH = 60
"""Whatever is dark and wider than this many pixels is taken for shadow, or for the desk."""

FAINTEST = 0.12
"""A page's ink takes at least this share of the light, so that blank paper is not magnified."""

LIGHT_LEAD = 2.0
"""Ink is taken to be light only if light marks outweigh dark ones this many times."""

_GLANCE_PIXELS = 250_000
_PLAIN = 40
"""A mark with more contrast counts no more, so that a glint cannot outvote a page of pencil."""

_CELL = 4
_TILE = 1024
_TOUCHING = np.ones((3, 3), np.uint8)
_NEARBY = np.ones((9, 9), np.uint8)


def has_light_ink(rgb: Pixels) -> bool:
    """Tell chalk on a board from pen on paper, by the side of the local median that marks lie on.

    Overall brightness would mislead, since paper in shadow or on a desk is often dark.
    """
    grey = cv2.cvtColor(averaged(rgb, shape_within(rgb.shape, _GLANCE_PIXELS)), cv2.COLOR_RGB2GRAY)
    side = max(max(grey.shape) // 20, 15) | 1
    around, reach = cv2.medianBlur(grey, side), np.ones((2 * side + 1,) * 2, np.uint8)
    # A mark must stand out from all backgrounds nearby, or the corner of a page would be one.
    light = cv2.subtract(grey, cv2.dilate(around, reach))
    dark = cv2.subtract(cv2.erode(around, reach), grey)
    lights, darks = (np.sum((each.clip(max=_PLAIN) / _PLAIN) ** 3) for each in (light, dark))
    return bool(lights > LIGHT_LEAD * darks)


def darkness(rgb: Pixels, reach: int = REACH, *, cautious: bool = False) -> Pixels:
    """Return the (h, w) share of the paper's light that is missing, from 0 to 255.

    Each channel has its own paper, which cancels tinted light. The darkest channel counts extra,
    so that a bright pen is not lost. The edge of a hard shadow leaves a dark line, unless
    `cautious`, which dims the ink beside it instead.
    """
    side = reach // _CELL | 1
    # Beyond its border the picture goes on as it ends, or a shadow's tip would count as a stroke.
    coarse = np.pad(_coarse(rgb), ((side, side), (side, side), (0, 0)), "edge")
    closed = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    if cautious:
        closed = cv2.erode(closed, _TOUCHING)
    paper = cv2.resize(np.maximum(closed[side:-side, side:-side], 1), rgb.shape[1::-1])
    dark = np.empty(rgb.shape[:2], np.uint8)
    for tile in tiles(dark.shape, _TILE):
        light = cv2.divide(rgb[tile.own], paper[tile.own], scale=255)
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
    for tile in tiles(dark.shape, _TILE):
        ink = np.pad(cv2.blur(dark[tile.own], (3, 3)) > threshold, 1)
        depth = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)
        found.append(depth[ink & (depth >= cv2.dilate(depth, _TOUCHING))])
    ridges = np.concatenate(found)
    return 2 * float(np.median(ridges)) - 0.5 if len(ridges) else 0.0


def cues(rgb: Pixels, dark: Pixels, paper: float, strength: float) -> Floats:
    """Return (CUES, h, w) darkness beside the page's ink, beside nearby ink, and the shading.

    The shading tells the rim of a stain or a shadow, which is a step, from a stroke.
    """
    overall = (dark.astype(np.float32) - paper) / strength
    strongest = cv2.blur(cv2.dilate(_coarse(overall), _NEARBY), _NEARBY.shape)
    nearby = overall / (cv2.resize(strongest, dark.shape[::-1]).clip(0) + 0.2)
    level = np.log(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) + np.float32(32))
    shading = (cv2.blur(level, (25, 25)) - level) * (160 / strength)
    return np.stack([2 * overall, nearby, shading]).clip(-4, 4)


def _coarse(picture: Pixels) -> Pixels:
    return averaged(picture, (-(-picture.shape[0] // _CELL), -(-picture.shape[1] // _CELL)))


def _otsu(dark: Pixels) -> float:
    return cv2.threshold(dark, 0, 255, cv2.THRESH_OTSU)[0]
