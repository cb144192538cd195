"""Guessing shapes that would explain what the present ones do not."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.shapes.models import Estimator, Explanation

SURVIVORS = (60, 30, 30, 16, 16, 16, 16)
"""How many of the guesses go on to each further step of refinement."""

OPTIMISM = 0.6
"""A guess is admitted if it gains this share of its price, since its rivals have yet to adapt."""

_LEVELS = 5
_INLYING = 0.35
"""The share of its neighbourhood that a new guess starts with."""


def propose(
    estimator: Estimator, explained: Floats, need: Floats, count: int, rng: np.random.Generator
) -> Explanation:
    """Guess `count` shapes, refine the better, and return the few that are worth trying together.

    Args:
        explained: The intensity that each point has so far.
        need: How often each point should start a guess, relative to the others.
    """
    guesses = estimator.estimate(*_guess(estimator, need, count, rng))
    for survivors in SURVIVORS:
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
    rest = (1 - guesses.models.counts / len(explained)).clip(1e-9)
    return np.asarray(np.log(rest[:, None] + guesses.intensities / explained).sum(axis=1))


def _guess(
    estimator: Estimator, need: Floats, count: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return kinds and their points: those nearest a shape through a few neighbouring points.

    Neighbourhoods come in all sizes, since small ones are purer and large ones aim better.
    """
    family, points = estimator.family, estimator.points
    most = max(family.kinds)
    kinds = rng.choice(family.kinds, count)
    seeds = rng.choice(len(points), count, p=need / need.sum())
    distances = (points**2).sum(axis=1) - 2 * points[seeds] @ points.T
    sizes = np.geomspace(4 * most, max(4 * most, len(points) / 2), _LEVELS).clip(0, len(points))
    shares = np.zeros_like(distances)
    for rows, size in zip(
        np.array_split(np.arange(count), _LEVELS), sizes.astype(int), strict=True
    ):
        near = distances[rows].argpartition(size - 1, axis=1)[:, :size]
        lots = rng.exponential(size=near.shape) / need[near]
        samples = np.take_along_axis(near, lots.argsort(axis=1)[:, :most], axis=1)
        weights = np.zeros((len(rows), len(points)))
        np.put_along_axis(weights, samples, np.arange(most) < kinds[rows, None], axis=1)
        squares, _ = family.locate(points, family.fit(points, weights, kinds[rows]))
        kept = min(size, max(2 * most, round(_INLYING * size**0.9)))
        closest = np.take_along_axis(squares, near, axis=1).argpartition(kept - 1, axis=1)
        shares[rows[:, None], np.take_along_axis(near, closest[:, :kept], axis=1)] = 1
    return kinds, shares
