"""Each pixel's log odds of being ink, before any smoothing or scribbles.

The scan's lighting, ink strength and resolution are normalised away, and a small U-Net turns the
resulting cues into log odds. Work is done in overlapping tiles, which bounds its memory.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import count, pairwise, product

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.learning import archive
from inkapp.progress import Progress
from inkapp.threads import in_threads

Window = tuple[slice, ...]


@dataclass(frozen=True)
class Tile:
    """A rectangle of a picture, with a margin that overlaps its neighbours.

    Attributes:
        own: The pixels that no other tile answers for.
        seen: Those, with a margin around them.
        kept: Where `own` lies within `seen`.
    """

    own: Window
    seen: Window
    kept: Window


def tiles(shape: tuple[int, ...], side: int, margin: int = 0, multiple: int = 1) -> list[Tile]:
    """Cover a picture with even tiles of about `side` at most, which start at a `multiple`."""

    def spans(length: int) -> list[tuple[slice, slice, slice]]:
        count = -(-length // side)
        starts = [length * index // count // multiple * multiple for index in range(count)]
        found = []
        for start, stop in pairwise([*starts, length]):
            first, last = max(0, start - margin), min(length, stop + margin)
            found.append(
                (slice(start, stop), slice(first, last), slice(start - first, stop - first))
            )
        return found

    return [Tile(*zip(*pair, strict=True)) for pair in product(spans(shape[0]), spans(shape[1]))]


CUES = 3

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
    for tile in tiles(dark.shape, _CUE_TILE):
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
    for tile in tiles(dark.shape, _CUE_TILE):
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


LEVELS = 4

STRIDE = 2**LEVELS
"""The side of the pixels that one cell of the deepest level stands for."""

_RUN = 2048
"""So many pixels are convolved at a time, to stay in the cache."""


def ink_odds(cues: Floats) -> Floats:
    """Map (cues, h, w) to (h, w). Each 2x2 block of pixels goes through the network as one."""
    count, height, width = cues.shape
    padded = np.pad(cues, ((0, 0), (0, -height % STRIDE), (0, -width % STRIDE)), "symmetric")
    rows, columns = padded.shape[1] // 2, padded.shape[2] // 2
    blocks = padded.reshape(count, rows, 2, columns, 2).transpose(0, 2, 4, 1, 3)
    planes = _layer("mix", _level(blocks.reshape(-1, rows, columns), 0))
    odds = _convolve("out", planes).reshape(2, 2, rows, columns).transpose(2, 0, 3, 1)
    return odds.reshape(2 * rows, 2 * columns)[:height, :width]


def _level(planes: Floats, depth: int) -> Floats:
    """Return a level's features, with those of all coarser levels added."""
    planes = _layer(f"across.{depth}", _layer(f"down.{depth}", planes))
    if depth + 1 < LEVELS:
        pairs = planes[:, ::2] + planes[:, 1::2]
        halved = (pairs[..., ::2] + pairs[..., 1::2]) / 4
        wider = _layer(f"up.{depth}", _level(halved, depth + 1)).repeat(2, axis=2)
        planes[:, ::2] += wider
        planes[:, 1::2] += wider
    return planes


def _layer(name: str, planes: Floats) -> Floats:
    return np.maximum(_convolve(name, planes), 0)


def _convolve(name: str, planes: Floats) -> Floats:
    """Apply 3x3 filters. In a padded plane laid out flat, each tap is a plain shift."""
    weights, bias = _weights()[f"{name}.weight"], _weights()[f"{name}.bias"]
    count, height, width = planes.shape
    pitch = width + 2
    flat = np.pad(planes, ((0, 0), (1, 2), (1, 1))).reshape(count, -1)
    filters = weights.reshape(len(weights), -1)
    result = np.empty((len(weights), height * pitch), np.float32)
    taps = np.empty((count, 9, _RUN), np.float32)
    for start in range(0, height * pitch, _RUN):
        run = min(_RUN, height * pitch - start)
        for tap in range(9):
            first = start + tap // 3 * pitch + tap % 3
            taps[:, tap, :run] = flat[:, first : first + run]
        result[:, start : start + run] = filters @ taps.reshape(-1, _RUN)[:, :run] + bias[:, None]
    return result.reshape(-1, height, pitch)[..., :width]


@cache
def _weights() -> archive.Arrays:
    data = files("inkapp.resources").joinpath("scans.model").read_bytes()
    with archive.unpacked(data, "scans") as (_, arrays):
        return dict(arrays)


STEPS = 8
"""Log odds are stored in a byte, in this many steps to the nat."""

WIDEST = 7.0
"""A picture with wider strokes is shrunk until they have this width, which the network knows."""

_TILE = 704
_MARGIN = 3 * STRIDE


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
    odds = (cv2.resize(_network_odds(rgb, progress), (width, height)) - np.uint8(128)).view(np.int8)
    return InkEvidence(odds, dark, paper, strength, zoom)


def _network_odds(rgb: Pixels, progress: Progress) -> Pixels:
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
