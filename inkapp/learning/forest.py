"""Boosted trees as plain arrays, with which ink models of format 1 score corners."""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel


@dataclass(frozen=True, eq=False)
class Forest:
    """An ensemble of regression trees, whose leaves add up to a score.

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

    def scores(self, features: Floats) -> Floats:
        """Map (n, features) to (n,) logits."""
        if self.column.max() >= features.shape[1]:
            raise ValueError("the forest reads more features than it was given")
        rows = np.ascontiguousarray(features, np.float32)
        return _walk(self.roots, self.column, self.value, self.children, rows)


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
