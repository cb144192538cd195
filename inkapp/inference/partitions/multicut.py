"""Partitioning a graph with signed edges, by greedy additive edge contraction.

See Keuper et al., "Efficient decomposition of image and mesh graphs by lifted multicuts" (2015).
Unlike a threshold, it lets many doubts between two groups outweigh one edge that would join them.
"""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.graphs import components


def contract_greedily(count: int, edges: Ints, gains: Floats) -> Ints:
    """Return each node's part, numbered from 0, such that no two parts gain by being joined.

    The gain of joining two parts is the sum of the `gains` of the (m, 2) edges between them. Each
    sweep joins all the pairs of parts that are each other's best.
    """
    parts: Ints = np.arange(count)
    while True:
        ends = np.sort(parts[edges], axis=1)
        apart = ends[:, 0] != ends[:, 1]
        keys, link = np.unique(ends[apart] @ (count, 1), return_inverse=True)
        edges, gains = edges[apart], gains[apart]
        sums = np.bincount(link, gains, len(keys))
        order = np.argsort(sums, kind="stable")
        order = order[sums[order] > 0]
        if not len(order):
            return parts
        pairs = np.column_stack(np.divmod(keys[order], count))
        best = np.full(count, -1)
        np.maximum.at(best, pairs.ravel(), np.arange(len(pairs)).repeat(2))
        is_mutual = (best[pairs] == np.arange(len(pairs))[:, None]).all(axis=1)
        parts = components(parts.max() + 1, pairs[is_mutual])[parts]
