"""Shapes as generative models of points: estimating their parameters, and proposing new ones.

A model says how many points a shape gives, how noisily, and where along it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import gamma, pi
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.geometry.shapes.families import Family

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
class ShapeModels:
    """The parameters of several shapes and of their noise, one shape a row.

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

    def __getitem__(self, rows: NDArray[Any]) -> "ShapeModels":
        return ShapeModels(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "ShapeModels") -> "ShapeModels":
        return ShapeModels(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Shape models evaluated at some points. Both arrays are (shapes, points).

    Attributes:
        intensities: The density of each shape's points at each point.
        tail_weights: How much a point counts in its shape's fit: less in the noise's tails.
    """

    models: ShapeModels
    intensities: Floats
    tail_weights: Floats

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, rows: NDArray[Any]) -> "Evaluation":
        return Evaluation(self.models[rows], self.intensities[rows], self.tail_weights[rows])

    def __add__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(
            self.models + other.models,
            np.vstack([self.intensities, other.intensities]),
            np.vstack([self.tail_weights, other.tail_weights]),
        )


@dataclass(frozen=True, eq=False)
class Estimator:
    """An EM estimator of a family's shapes from points, with noise from `floor` to `ceiling`."""

    family: Family
    points: Floats
    floor: float
    ceiling: float = MOST_NOISE

    @cached_property
    def terms(self) -> Floats:
        return self.family.terms(self.points)

    def estimate(
        self, kinds: Ints, shares: Floats, tail_weights: Floats | float = 1.0
    ) -> Evaluation:
        """Fit a shape to each row of `shares`: how much of each point is that shape's.

        This is one step of expectation-maximisation for Student's t.
        """
        weights = shares * tail_weights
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
        models = ShapeModels(kinds, parameters, counts, variances, steps, profiles)
        return self._evaluation(models, squares, bins)

    def evaluate(self, models: ShapeModels) -> Evaluation:
        squares, along = self.family.locate(self.points, models.parameters)
        return self._evaluation(
            models, squares, None if along is None else _bins(along, models.steps)
        )

    def description_lengths(self, models: ShapeModels) -> Floats:
        """Return each shape's description length, in nats.

        A shape passes exactly through the few points that determine it, so it must give back what
        it gains on those. The finer its noise, the more that is.
        """
        area = 6.0
        sharpness = np.log1p(area * self._peaks(models) * models.profiles.max(axis=1))
        return np.asarray(BASE_COST + models.kinds * sharpness)

    def _peaks(self, models: ShapeModels) -> Floats:
        """Return the density of each shape's noise at no distance."""
        tails, half = self.family.tails, self.family.dimensions / 2
        return gamma(tails / 2 + half) / gamma(tails / 2) / (tails * pi * models.variances) ** half

    def _evaluation(self, models: ShapeModels, squares: Floats, bins: Ints | None) -> Evaluation:
        tails, power = self.family.tails, (self.family.tails + self.family.dimensions) // 2
        heights = models.counts * self._peaks(models)
        intensities, tail_weights = _student(squares, tails * models.variances, heights, power)
        if bins is not None:
            intensities *= models.profiles.take(bins)
        return Evaluation(models, intensities, tail_weights)


@kernel
def _student(squares: Floats, widths: Floats, heights: Floats, power: int) -> tuple[Floats, Floats]:
    """Return height / (1 + square / width) ** power, and 1 / (1 + square / width)."""
    densities, tail_weights = np.empty_like(squares), np.empty_like(squares)
    for row in range(len(squares)):
        width, height = widths[row], heights[row]
        for point in range(squares.shape[1]):
            tail_weights[row, point] = width / (width + squares[row, point])
            densities[row, point] = height * tail_weights[row, point]
        for _ in range(power - 1):
            for point in range(squares.shape[1]):
                densities[row, point] *= tail_weights[row, point]
    return densities, tail_weights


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


OPTIMISM = 0.9
"""A proposal need gain only this share of its description length: its rivals have yet to adapt."""

_DRAWS = 8
"""Each point of a sample is the neediest, by lot, of this many neighbours."""

_INLYING = 0.35
"""The share of its neighbourhood that a new proposal starts with."""


def propose(
    estimator: Estimator,
    explained: Floats,
    need: Floats,
    counts: Sequence[int],
    rng: np.random.Generator,
) -> Evaluation:
    """Sample shapes, refine the better, and return the few that are worth trying together.

    Args:
        explained: The intensity that each point has so far.
        need: How often each point should start a proposal, relative to the others.
        counts: How many to sample, then how many go on to each step of refinement.
    """
    proposals = estimator.estimate(*_sample_proposals(estimator, need, counts[0], rng))
    for survivors in counts[1:]:
        worth = _gains(proposals, explained) - estimator.description_lengths(proposals.models)
        proposals = proposals[np.argsort(-worth)[:survivors]]
        shares = proposals.intensities / (proposals.intensities + explained)
        proposals = estimator.estimate(proposals.models.kinds, shares, proposals.tail_weights)
    description_lengths = estimator.description_lengths(proposals.models)
    chosen: list[int] = []
    while True:
        gains = _gains(proposals, explained)
        worth = np.where(
            gains > OPTIMISM * description_lengths, gains - description_lengths, -np.inf
        )
        worth[chosen] = -np.inf
        if worth.max() == -np.inf:
            return proposals[np.array(chosen, int)]
        chosen.append(int(worth.argmax()))
        explained = explained + proposals.intensities[chosen[-1]]


def _gains(proposals: Evaluation, explained: Floats) -> Floats:
    """Return by how much each proposal would raise the log likelihood, as part of a mixture."""
    ratios = proposals.intensities * (1 / explained)
    ratios += np.maximum(1 - proposals.models.counts / len(explained), 1e-9)[:, None]
    return np.asarray(np.log(ratios, out=ratios).sum(axis=1))


def _sample_proposals(
    estimator: Estimator, need: Floats, count: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return kinds and their points: those nearest a shape through a few neighbouring points.

    Neighbourhoods come in all sizes, since small ones are purer and large ones aim better.
    """
    family, points = estimator.family, estimator.points
    most, rows = max(family.kinds), np.arange(count)[:, None]
    kinds = rng.choice(family.kinds, count)
    seeds = rng.choice(len(points), count, p=need / need.sum())
    smallest = min(_DRAWS * most, len(points))
    sizes = smallest * max(1, len(points) / 2 / smallest) ** rng.random((count, 1))
    distances = (points**2).sum(axis=1) - 2 * points[seeds] @ points.T
    nearest = distances.argsort(axis=1)[:, : int(sizes.max())]

    strata = (np.arange(smallest + 1) * (sizes // 1) / smallest).astype(int)
    drawn = nearest[rows, rng.integers(strata[:, :-1], strata[:, 1:])]
    lots = rng.exponential(size=drawn.shape) / need[drawn]
    samples = estimator.terms[drawn[rows, lots.argsort(axis=1)[:, :most]]]
    samples[np.arange(most) >= kinds[:, None]] = 0
    squares, _ = family.locate(points, family.fit(samples.sum(axis=1), kinds))

    local = np.where(np.arange(nearest.shape[1]) < sizes, squares[rows, nearest], np.inf)
    kept = np.maximum(_INLYING * sizes**0.9, min(2 * most, smallest)).astype(int)
    shares = np.zeros_like(squares)
    shares[rows, nearest] = local <= np.sort(local, axis=1)[rows, kept - 1]
    return kinds, shares
