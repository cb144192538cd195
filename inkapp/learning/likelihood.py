"""Penalised maximum likelihood for log-linear structured models."""

from itertools import count
from typing import Protocol

import numpy as np
from scipy.optimize import minimize

from inkapp.arrays import Floats
from inkapp.progress import Progress, silent

MAX_STEPS = 60


class LogLinear(Protocol):
    """Training examples under log p(y | x) = weights . features(x, y) - log Z(x)."""

    @property
    def observed(self) -> Floats:
        """The features of the true labellings, summed over the examples."""

    def expected(self, weights: Floats) -> tuple[float, Floats]:
        """Return log Z and the expected features, each summed over the examples."""


def negative_log_posterior(
    weights: Floats, model: LogLinear, mean: Floats, deviation: float
) -> tuple[float, Floats]:
    """Return the objective, up to a constant, and its gradient, under a Gaussian prior."""
    log_z, expected = model.expected(weights)
    pull = (weights - mean) / deviation**2
    value = log_z - weights @ model.observed + pull @ (weights - mean) / 2
    return float(value), expected - model.observed + pull


def fit_likelihood(
    model: LogLinear, mean: Floats, deviation: float, progress: Progress = silent
) -> Floats:
    """Find the most probable weights by L-BFGS, starting from the prior's mean."""
    steps = count()

    def objective(weights: Floats) -> tuple[float, Floats]:
        progress(min(1, next(steps) / MAX_STEPS), "Weighing the evidence")
        return negative_log_posterior(weights, model, mean, deviation)

    result = minimize(
        objective, mean, jac=True, method="L-BFGS-B", options={"maxiter": MAX_STEPS, "ftol": 1e-6}
    )
    return np.asarray(result.x)
