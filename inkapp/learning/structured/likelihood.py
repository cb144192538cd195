"""Penalised maximum likelihood for log-linear structured models."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from inkapp.arrays import Floats
from inkapp.learning.structured.model import PASSES, StructuredModel
from inkapp.progress import Progress, silent


def negative_log_posterior(
    weights: Floats, model: StructuredModel, mean: Floats, deviation: float
) -> tuple[float, Floats]:
    """Return the objective, up to a constant, and its gradient, under a Gaussian prior."""
    gradient = (weights - mean) / deviation**2
    value = float(gradient @ (weights - mean)) / 2
    for example in range(len(model)):
        log_likelihood, slope = model.log_likelihood(example, weights)
        value -= log_likelihood
        gradient -= slope
    return value, gradient


def fit_likelihood(
    model: StructuredModel,
    mean: Floats,
    deviation: float,
    progress: Progress = silent,
    steps: int = PASSES,
    record: Callable[[float], None] = lambda objective: None,
) -> Floats:
    """Find the most probable weights by L-BFGS, starting from the prior's mean.

    `record` is told the objective, divided by the number of examples, after each step.
    """
    taken = 0

    def objective(weights: Floats) -> tuple[float, Floats]:
        progress(taken / steps, "Weighing the evidence")
        return negative_log_posterior(weights, model, mean, deviation)

    def stepped(intermediate_result: OptimizeResult) -> None:  # SciPy goes by the argument's name
        nonlocal taken
        taken += 1
        record(float(intermediate_result.fun) / len(model))

    result = minimize(
        objective,
        mean,
        jac=True,
        method="L-BFGS-B",
        callback=stepped,
        options={"maxiter": steps, "ftol": 1e-6},
    )
    return np.asarray(result.x)
