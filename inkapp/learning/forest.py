"""Boosted trees as plain arrays.

LightGBM grows them (see `boosting`). Holding them as arrays keeps its slow import, and its parser,
away from everything that only predicts.

Platt scaling: a slope and an offset on the logit, so that confidence means frequency.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import kernel


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose leaves add up to a score.

    Attributes:
        roots: The first node of each tree.
        column: The feature that each node tests, or -1 at a leaf.
        value: A node's threshold, or a leaf's score.
        children: (nodes, 2) where a row goes when it is at most the threshold, and above it.
    """

    roots: Ints
    column: Ints
    value: Floats
    children: Ints

    def __post_init__(self) -> None:
        # The kernel checks no bounds, and a forest may come from a file.
        nodes = len(self.column)
        if self.roots.ndim != 1 or (self.value.shape, self.children.shape) != (
            (nodes,),
            (nodes, 2),
        ):
            raise ValueError("the forest's arrays do not match")
        inner = np.flatnonzero(self.column >= 0)
        children = self.children[inner]
        if not (
            ((self.roots >= 0) & (self.roots < nodes)).all()
            and ((children > inner[:, None]) & (children < nodes)).all()
        ):
            raise ValueError("the forest's nodes do not form trees")

    @classmethod
    def constant(cls, score: float) -> "Forest":
        """Return the forest that gives every row this score."""
        root, leaf = np.zeros(1, np.int32), np.full(1, -1, np.int32)
        return cls(root, leaf, np.array([score]), np.zeros((1, 2), np.int32))

    def scores(self, features: Floats) -> Floats:
        """Map (n, features) to (n,) logits."""
        if self.column.max() >= features.shape[1]:
            raise ValueError("the forest reads more features than it was given")
        rows = np.ascontiguousarray(features, np.float32)
        return _walk(self.roots, self.column, self.value, self.children, rows)


def log_softmax(scores: Floats) -> Floats:
    """Turn rows of logits into log probabilities, without the cost of importing SciPy."""
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@kernel
def _walk(roots: Ints, column: Ints, value: Floats, children: Ints, rows: Floats) -> Floats:
    scores = np.zeros(len(rows))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while column[node] >= 0:
                node = children[node, int(rows[row, column[node]] > value[node])]
            scores[row] += value[node]
    return scores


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
