"""Gathering rows by the node or group that they speak of."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.partitions import sum_rows


def pooled_mean(values: Floats, target: Ints, weight: Floats, count: int) -> Floats:
    """Average the (k, columns) values of each target. Too little weight fades the mean to 0."""
    share = weight / (np.bincount(target, weight, count) + 1e-3)[target]
    return sum_rows(share[:, None] * values, target, count)


def pooled_max(values: Floats, target: Ints, count: int, floor: float) -> Floats:
    """Return the highest of each target's (k,) values, and at least `floor`."""
    highest = np.full(count, float(floor))
    np.maximum.at(highest, target, values.astype(np.float64))
    return highest


def pooled_min(values: Floats, target: Ints, count: int, ceiling: float) -> Floats:
    return -pooled_max(-values, target, count, -ceiling)
