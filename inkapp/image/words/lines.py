"""Cutting a text's pixels into lines, which may slope and touch.

Lengths are in letter heights.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from inkapp.arrays import Bools, Bytes, Floats, Ints
from inkapp.image.words.patches import Patch

SLOPES = np.tan(np.radians(sorted(range(-24, 25, 2), key=abs)))
SMOOTHING = 0.22
CLOSEST = 0.8
"""The least distance between the middles of two lines."""

FAINTEST, SHALLOWEST = 0.1, 0.4
"""A line's peak has this share of the highest, and falls by this share towards its neighbour."""

SHARED = 0.3
"""A blot is cut in two if so much of it is nearer to another line."""

ELONGATED = 1.5
"""Text may be turned if its lines would then be this many times as long as high."""

UP, DOWN = -1, 1
"""The quarter turns that level a text which runs upwards, or downwards."""

SCALES = 0.6, 0.35, 1.0
"""Of the measured height of the letters, in the order in which lines are looked for."""

MOST_CUT = 0.8
"""If this much of the ink would be cut, two peaks are the top and the bottom of one line."""

TRIM = 0.01
"""The share of a line's ink at its top, and at its bottom, that does not count for its height."""

PADDING = 0.1, 0.25
"""The paper left above and beside a line, as shares of its height."""


@dataclass(frozen=True, eq=False)
class Block:
    """The ink of a text, turned so that it is taken to run from left to right.

    Attributes:
        points: (n, 2) the x and y of the ink's pixels.
        slope: Of its lines.
        owners: (n,) the line of each, from the top.
    """

    darkness: Bytes
    points: Ints
    slope: float
    owners: Ints

    @classmethod
    def of(cls, patch: Patch, quarters: int = 0, scale: float = 1) -> Self:
        """Find the lines of a patch that has ink, after some quarter turns anticlockwise.

        Letters that touch seem too high, so `scale` multiplies the height that is measured.
        """
        darkness = np.rot90(patch.darkness, quarters).copy()
        ink = np.rot90(patch.ink, quarters).copy()
        points = np.argwhere(ink)[:, ::-1]
        _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
        blots, letter = np.asarray(labels, np.int64)[ink], _letter_height(np.asarray(stats[1:]))
        letter *= scale
        crossings = np.argwhere(ink[:, 1:] & ~ink[:, :-1])[:, ::-1]
        slope = _slope(crossings, letter) if len(crossings) else 0.0
        middles = _middles(crossings @ [-slope, 1], letter) if len(crossings) else np.zeros(1)
        return cls(darkness, points, slope, _owners(points @ [-slope, 1], blots, middles, letter))

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1

    @property
    def elongation(self) -> float:
        """The ratio of width to height that its lines have on average."""
        sizes = [np.ptp(self._level(self.owners == n), axis=0) + 1 for n in range(self.count)]
        width, height = np.sum(sizes, axis=0)
        return float(width / height)

    def lines(self) -> list[Bytes]:
        """Draw each line level and alone, dark on white."""
        return [self._line(self.owners == number) for number in range(self.count)]

    @property
    def _turn(self) -> Floats:
        return np.asarray([[1, self.slope], [-self.slope, 1]] / np.hypot(1, self.slope))

    def _level(self, own: Bools) -> Floats:
        return np.asarray(self.points[own] @ self._turn.T)

    def _line(self, own: Bools) -> Bytes:
        others = np.zeros_like(self.darkness)
        others[*self.points[~own].T[::-1]] = 1
        others = np.asarray(cv2.dilate(others, np.ones((3, 3), np.uint8)), np.uint8)
        others[*self.points[own].T[::-1]] = 0
        level = self._level(own)
        low, high = level.min(axis=0), level.max(axis=0)
        low[1], high[1] = np.quantile(level[:, 1], [TRIM, 1 - TRIM])
        width, height = high - low + 1
        height = max(height, width / 40)
        size = np.ceil([width, height] + 2 * height * np.array(PADDING[::-1]))
        centre = (low + high) / 2
        matrix = np.column_stack([self._turn, np.round((size - 1) / 2 - centre)])
        alone = np.where(others, 0, self.darkness)
        line = cv2.warpAffine(alone, matrix, size.astype(int).tolist(), flags=cv2.INTER_CUBIC)
        return np.asarray(255 - line, np.uint8)


def likely_turns(patch: Patch) -> tuple[int, ...]:
    """List the quarter turns that may level the text, from the likeliest."""
    level = Block.of(patch).elongation
    turned = Block.of(patch, UP).elongation if level < 2 * ELONGATED else 0
    if turned <= max(ELONGATED, level):
        return (0,)
    return (UP, DOWN, 0) if turned > 2 * max(level, 1) else (0, UP, DOWN)


def _letter_height(stats: Ints) -> float:
    heights, areas = stats[:, cv2.CC_STAT_HEIGHT], stats[:, cv2.CC_STAT_AREA]
    return max(float(np.quantile(heights, 0.5, weights=np.sqrt(areas), method="inverted_cdf")), 4)


def _profile(levels: Floats, spread: float) -> tuple[Floats, float]:
    """Count the points at each level. Also return the level of the first count."""
    top = float(levels.min()) - 4 * spread - 1
    rows = np.rint(levels - top).astype(np.int64)
    counts = np.bincount(rows, minlength=int(rows.max() + 4 * spread) + 2).astype(float)
    return gaussian_filter1d(counts, spread, mode="constant"), top


def _slope(crossings: Ints, letter: float) -> float:
    """Choose that with the sharpest profile. A short word says little, and is left level."""
    if np.ptp(crossings[:, 0]) < 3 * letter:
        return 0.0
    profiles = (_profile(crossings @ [-slope, 1], SMOOTHING * letter)[0] for slope in SLOPES)
    sharpness = np.array([each @ each for each in profiles])
    return float(SLOPES[np.argmax(sharpness * (1 - SLOPES**2))])


def _middles(levels: Floats, letter: float) -> Floats:
    """A row through a line crosses many strokes, and one through bars and tails only a few."""
    from scipy.signal import find_peaks  # It is slow to import, and most commands read nothing.

    profile, top = _profile(levels, SMOOTHING * letter)
    peaks, found = find_peaks(
        profile, FAINTEST * profile.max(), distance=CLOSEST * letter, prominence=0
    )
    return np.asarray(top + peaks[found["prominences"] >= SHALLOWEST * profile[peaks]], float)


def _owners(levels: Floats, blots: Ints, middles: Floats, letter: float) -> Ints:
    """Give each blot to the line that most of it is near, or if it joins two lines, cut it."""
    distances = np.abs(levels[:, None] - middles)
    nearest = distances.argmin(axis=1)
    votes, cores = np.zeros((2, blots.max() + 1, len(middles)))
    np.add.at(votes, (blots, nearest), 1)
    np.add.at(cores, (blots, nearest), distances.min(axis=1) < 0.15 * letter)
    is_shared = ((cores > 0) & (votes > SHARED * votes.max(axis=1, keepdims=True))).sum(axis=1) > 1
    if len(middles) == 2 and is_shared[blots].mean() > MOST_CUT:
        return np.zeros(len(blots), np.int64)
    owners = np.where(is_shared[blots], nearest, votes.argmax(axis=1)[blots])
    return np.asarray(np.unique(owners, return_inverse=True)[1])
