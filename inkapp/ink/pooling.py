"""Gathering rows by the node or group that they speak of."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel


def pooled_mean(values: Floats, target: Ints, weight: Floats, count: int) -> Floats:
    """Average the (k, columns) values of each target. Too little weight fades the mean to 0."""
    return _mean(np.ascontiguousarray(values, np.float64), *_plain(target, weight), count)


def pooled_max(values: Floats, target: Ints, count: int, floor: float) -> Floats:
    """Return the highest of each target's (k,) values, and at least `floor`."""
    return _max(*_plain(target, values), count, float(floor))


def pooled_min(values: Floats, target: Ints, count: int, ceiling: float) -> Floats:
    return -pooled_max(-values, target, count, -ceiling)


def _plain(target: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Give the kernels one array layout, so that each is compiled once."""
    return np.ascontiguousarray(target, np.int64), np.ascontiguousarray(values, np.float64)


@kernel
def _mean(values: Floats, target: Ints, weight: Floats, count: int) -> Floats:
    total = np.full(count, 1e-3)
    for row in range(len(target)):
        total[target[row]] += weight[row]
    mean = np.zeros((count, values.shape[1]))
    for row in range(len(target)):
        share = weight[row] / total[target[row]]
        for column in range(values.shape[1]):
            mean[target[row], column] += share * values[row, column]
    return mean


@kernel
def _max(target: Ints, values: Floats, count: int, floor: float) -> Floats:
    highest = np.full(count, floor)
    for row in range(len(target)):
        highest[target[row]] = max(highest[target[row]], values[row])
    return highest
