"""From scores to probabilities: softmax, sigmoid, and calibration by Platt scaling.

A calibration is a slope and an offset on the logit, fitted so that confidence means frequency.
"""

import numpy as np

from inkapp.arrays import Bools, Floats

UNCALIBRATED = np.array([1.0, 0.0])

_DEVIATIONS = np.array([0.3, 1.0])
_LEAST_SLOPE = 0.1


def log_softmax(scores: Floats) -> Floats:
    """Turn rows of logits into log probabilities, without the cost of importing SciPy."""
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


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
