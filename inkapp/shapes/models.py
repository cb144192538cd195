"""Shapes as sources of points: how many each gives, how noisily, and where along it."""

from dataclasses import dataclass
from functools import cached_property
from math import gamma, pi
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.shapes.families import Family

MOST_NOISE = 0.15
"""A band that is wider than this, where the points' spread is 1, is no shape."""

BASE_COST = 9.0
"""What a shape costs beyond stating its parameters, in nats."""

_BINS, _REACH = 32, 3.0
"""A profile has this many bins, over this many standard deviations to either side."""

_EVEN = 1 / (1 + (np.linspace(-_REACH, _REACH, _BINS) / 3**0.5) ** 16)
_EVEN_POINTS = 30
"""A profile leans towards an even segment as if this many points had shown one."""

_BEYOND = 1e-4
"""The share that any bin has at least, so that a shape can grow past its ends."""


@dataclass(frozen=True, eq=False)
class Models:
    """Several shapes, one a row.

    Attributes:
        counts: How many points each is expected to give.
        variances: The squared scale of its noise.
        steps: The length of a bin of its profile.
        profiles: (shapes, bins) the density of its points along it. 1 for a homography.
    """

    kinds: Ints
    parameters: Floats
    counts: Floats
    variances: Floats
    steps: Floats
    profiles: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, rows: NDArray[Any]) -> "Models":
        return Models(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Models") -> "Models":
        return Models(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True, eq=False)
class Explanation:
    """Models, and what they make of some points. Both arrays are (shapes, points).

    Attributes:
        intensities: The density of each shape's points at each point.
        trust: How much a point counts in a fit, if it is the shape's: less in the noise's tails.
    """

    models: Models
    intensities: Floats
    trust: Floats

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, rows: NDArray[Any]) -> "Explanation":
        return Explanation(self.models[rows], self.intensities[rows], self.trust[rows])

    def __add__(self, other: "Explanation") -> "Explanation":
        return Explanation(
            self.models + other.models,
            np.vstack([self.intensities, other.intensities]),
            np.vstack([self.trust, other.trust]),
        )


@dataclass(frozen=True, eq=False)
class Estimator:
    """Fits a family's shapes to these points, with noise from `floor` to `ceiling`."""

    family: Family
    points: Floats
    floor: float
    ceiling: float = MOST_NOISE

    @cached_property
    def terms(self) -> Floats:
        return self.family.terms(self.points)

    def estimate(self, kinds: Ints, shares: Floats, trust: Floats | float = 1.0) -> Explanation:
        """Fit a shape to each row of `shares`: how much of each point is that shape's.

        This is one step of expectation-maximisation for Student's t.
        """
        weights = shares * trust
        parameters = self.family.fit(weights @ self.terms, kinds)
        squares, along = self.family.locate(self.points, parameters)
        counts = shares.sum(axis=1) + 1e-9
        freedom = (
            self.family.dimensions * weights.sum(axis=1) * np.maximum(1 - kinds / counts, 0.05)
            + 1e-9
        )
        variances = (np.vecdot(weights, squares) / freedom).clip(
            self.floor**2, max(self.floor, self.ceiling) ** 2
        )
        steps, profiles = np.ones(len(kinds)), np.ones((len(kinds), 1))
        bins = None
        if along is not None:
            spreads = np.sqrt(np.vecdot(shares, along * along) / counts + 9 * variances)
            steps = spreads * (2 * _REACH / _BINS)
            bins = _bins(along, steps)
            profiles = _profiles(bins, shares) / steps[:, None]
        models = Models(kinds, parameters, counts, variances, steps, profiles)
        return self._explanation(models, squares, bins)

    def explain(self, models: Models) -> Explanation:
        squares, along = self.family.locate(self.points, models.parameters)
        return self._explanation(
            models, squares, None if along is None else _bins(along, models.steps)
        )

    def prices(self, models: Models) -> Floats:
        """Return each shape's description length, in nats.

        A shape passes exactly through the few points that determine it, so it must give back what
        it gains on those. The finer its noise, the more that is.
        """
        area = 6.0
        sharpness = np.log1p(area * self._peaks(models) * models.profiles.max(axis=1))
        return np.asarray(BASE_COST + models.kinds * sharpness)

    def _peaks(self, models: Models) -> Floats:
        """Return the density of each shape's noise at no distance."""
        tails, half = self.family.tails, self.family.dimensions / 2
        return gamma(tails / 2 + half) / gamma(tails / 2) / (tails * pi * models.variances) ** half

    def _explanation(self, models: Models, squares: Floats, bins: Ints | None) -> Explanation:
        tails, power = self.family.tails, (self.family.tails + self.family.dimensions) // 2
        heights = models.counts * self._peaks(models)
        intensities, trust = _student(squares, tails * models.variances, heights, power)
        if bins is not None:
            intensities *= models.profiles.take(bins)
        return Explanation(models, intensities, trust)


@kernel
def _student(squares: Floats, widths: Floats, heights: Floats, power: int) -> tuple[Floats, Floats]:
    """Return height / (1 + square / width) ** power, and 1 / (1 + square / width)."""
    densities, trust = np.empty_like(squares), np.empty_like(squares)
    for row in range(len(squares)):
        width, height = widths[row], heights[row]
        for point in range(squares.shape[1]):
            trust[row, point] = width / (width + squares[row, point])
            densities[row, point] = height * trust[row, point]
        for _ in range(power - 1):
            for point in range(squares.shape[1]):
                densities[row, point] *= trust[row, point]
    return densities, trust


def _bins(along: Floats, steps: Floats) -> Ints:
    """Return indices into the flattened profiles."""
    bins = (along / steps[:, None] + _BINS / 2).clip(0, _BINS - 1).astype(np.intp)
    return bins + _BINS * np.arange(len(steps))[:, None]


def _profiles(bins: Ints, shares: Floats) -> Floats:
    """Return the share of each shape's points in each bin. One shape may so span a gap."""
    counts = np.bincount(bins.ravel(), shares.ravel(), len(bins) * _BINS).reshape(-1, _BINS)
    smooth = (
        convolve1d(counts.astype(float), [0.25, 0.5, 0.25]) + _EVEN_POINTS * _EVEN / _EVEN.sum()
    )
    return np.asarray(smooth / smooth.sum(axis=1, keepdims=True) + _BEYOND)
