"""How like the examples a box is: kernel ridge regression against the rest of the picture."""

import numpy as np
from scipy import linalg

from inkapp.arrays import Floats

_RIDGE = 4
_REJECTION_WEIGHT = 8
"""A rejection is certain, whereas the background holds some of the objects that are sought."""


def likeness(queries: Floats, wanted: Floats, rejected: Floats, background: Floats) -> Floats:
    """Score descriptors of unit length: 1 for the wanted on average, and near 0 for the rest."""
    known = np.vstack([wanted, rejected, background])
    counts = len(wanted), len(rejected), len(background)
    penalties = np.repeat(np.array([1, 1 / _REJECTION_WEIGHT, 1], np.float32) * _RIDGE, counts)
    targets, kernel = np.repeat(np.array([1, 0, 0], np.float32), counts), _kernel(known, known)
    weights = linalg.cho_solve(linalg.cho_factor(kernel + np.diag(penalties)), targets)
    return np.asarray(_kernel(queries, known) @ weights / (kernel[: len(wanted)] @ weights).mean())


def _kernel(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.exp(first @ second.T - 1))
