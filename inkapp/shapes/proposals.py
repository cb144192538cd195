"""Guessing shapes that would explain what the present ones do not."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.shapes.models import Estimator, Explanation

OPTIMISM = 0.9
"""A guess is admitted if it gains this share of its price, since its rivals have yet to adapt."""

_DRAWS = 8
"""Each point of a sample is the neediest, by lot, of this many neighbours."""

_INLYING = 0.35
"""The share of its neighbourhood that a new guess starts with."""


def propose(
    estimator: Estimator,
    explained: Floats,
    need: Floats,
    counts: Sequence[int],
    rng: np.random.Generator,
) -> Explanation:
    """Guess shapes, refine the better, and return the few that are worth trying together.

    Args:
        explained: The intensity that each point has so far.
        need: How often each point should start a guess, relative to the others.
        counts: How many to guess, then how many go on to each step of refinement.
    """
    guesses = estimator.estimate(*_guess(estimator, need, counts[0], rng))
    for survivors in counts[1:]:
        worth = _gains(guesses, explained) - estimator.prices(guesses.models)
        guesses = guesses[np.argsort(-worth)[:survivors]]
        shares = guesses.intensities / (guesses.intensities + explained)
        guesses = estimator.estimate(guesses.models.kinds, shares, guesses.trust)
    prices = estimator.prices(guesses.models)
    chosen: list[int] = []
    while True:
        gains = _gains(guesses, explained)
        worth = np.where(gains > OPTIMISM * prices, gains - prices, -np.inf)
        worth[chosen] = -np.inf
        if worth.max() == -np.inf:
            return guesses[np.array(chosen, int)]
        chosen.append(int(worth.argmax()))
        explained = explained + guesses.intensities[chosen[-1]]


def _gains(guesses: Explanation, explained: Floats) -> Floats:
    """Return by how much each guess would raise the log likelihood, as part of a mixture."""
    ratios = guesses.intensities * (1 / explained)
    ratios += np.maximum(1 - guesses.models.counts / len(explained), 1e-9)[:, None]
    return np.asarray(np.log(ratios, out=ratios).sum(axis=1))


def _guess(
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
