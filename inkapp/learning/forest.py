"""Boosted trees as plain arrays.

LightGBM grows them (see `boosting`). Holding them as arrays keeps its slow import, and its parser,
away from everything that only predicts.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose leaves add up to one score for each class.

    Attributes:
        roots: (rounds, classes) the first node of each tree.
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
        if self.roots.ndim != 2 or (self.value.shape, self.children.shape) != (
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
    def constant(cls, scores: Floats) -> "Forest":
        """Return the forest that gives every row these scores."""
        count = len(scores)
        return cls(
            np.arange(count, dtype=np.int32)[None],
            np.full(count, -1, np.int32),
            scores.astype(np.float64),
            np.zeros((count, 2), np.int32),
        )

    def scores(self, features: Floats) -> Floats:
        """Map (n, features) to (n, classes) logits."""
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
    """Step a block of rows down one tree together, so that their memory reads overlap."""
    block = 64
    scores = np.zeros((len(rows), roots.shape[1]))
    at = np.empty(block, np.uint32)
    moving = np.empty(block, np.uint32)
    for start in range(0, len(rows), block):
        size = min(block, len(rows) - start)
        part = rows[start : start + size]
        for tree in range(roots.size):
            output = tree % roots.shape[1]
            root = roots[tree // roots.shape[1], output]
            for row in range(size):
                at[row], moving[row] = root, row
            left = size if column[root] >= 0 else 0
            while left:
                count, left = left, 0
                for index in range(count):
                    row = moving[index]
                    node = at[row]
                    above = part[row, np.uint32(column[node])] > value[node]
                    node = np.uint32(children[node, np.uint32(above)])
                    at[row], moving[np.uint32(left)] = node, row
                    left += column[node] >= 0
            for row in range(size):
                scores[start + row, output] += value[at[row]]
    return scores
