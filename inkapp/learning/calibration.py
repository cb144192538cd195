"""Platt scaling: a slope and an offset on the logit, so that confidence means frequency."""

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.learning.forest import sigmoid

UNCALIBRATED = np.array([1.0, 0.0])

_DEVIATIONS = np.array([0.3, 1.0])
_LEAST_SLOPE = 0.1


def calibrated(chances: Floats, calibration: Floats) -> Floats:
    return sigmoid(_design(chances) @ calibration)


def calibrate(chances: Floats, right: Bools, start: Floats, freedom: float = 1.0) -> Floats:
    """Fit to outcomes, under a Gaussian prior about `start` whose width `freedom` scales."""
    design, precision = _design(chances), np.diag((freedom * _DEVIATIONS) ** -2.0)
    # Bounding the curvature by a quarter makes every step an improvement (Böhning and Lindsay).
    step = np.linalg.inv(design.T @ design / 4 + precision)
    found = start.astype(float)
    for _ in range(300):
        found -= step @ (design.T @ (sigmoid(design @ found) - right) + precision @ (found - start))
    return np.array([max(found[0], _LEAST_SLOPE), found[1]])


def _design(chances: Floats) -> Floats:
    kept = chances.clip(1e-5, 1 - 1e-5)
    return np.column_stack([np.log(kept / (1 - kept)), np.ones(len(kept))])
