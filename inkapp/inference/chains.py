"""Exact inference on a chain, whose edge i joins nodes i and i + 1.

A labelling scores the sum of `unary[node, label]` and `pairwise[edge, first's, second's label]`,
and its probability is proportional to the exponential of that. A chain has at least one node.
"""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel


def chain_edges(nodes: int) -> Ints:
    return np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])


@kernel
def best_of_chain(unary: Floats, pairwise: Floats) -> Ints:
    """Return the labelling with the highest score (Viterbi)."""
    nodes, count = unary.shape
    best, arriving = unary.copy(), np.empty(count)
    for edge in range(nodes - 1):
        arriving[:] = -np.inf
        for first in range(count):
            so_far = best[edge, first]
            for second in range(count):
                arriving[second] = max(arriving[second], so_far + pairwise[edge, first, second])
        best[edge + 1] += arriving
    labels = np.empty(nodes, np.int64)
    labels[-1] = best[-1].argmax()
    for edge in range(nodes - 2, -1, -1):
        labels[edge] = (best[edge] + pairwise[edge, :, labels[edge + 1]]).argmax()
    return labels


@kernel
def chain_marginals(unary: Floats, pairwise: Floats) -> tuple[float, Floats, Floats]:
    """Return log Z, and the probability of each entry of the two tables, which must be finite."""
    nodes, count = unary.shape
    forward, pairs = unary.copy(), np.empty(pairwise.shape)
    for edge in range(nodes - 1):
        for second in range(count):
            arriving = forward[edge] + pairwise[edge, :, second]
            forward[edge + 1, second] += _normalise(arriving)
            pairs[edge, :, second] = arriving  # given the second's label
    log_z = _normalise(forward[-1])
    singles = forward
    for edge in range(nodes - 2, -1, -1):
        pairs[edge] *= singles[edge + 1]
        singles[edge] = pairs[edge].sum(axis=1)
    return log_z, singles, pairs


@kernel
def _normalise(scores: Floats) -> float:
    """Turn scores into probabilities in place, and return the log of their normaliser."""
    top = scores.max()
    for label in range(len(scores)):
        scores[label] = np.exp(scores[label] - top)
    total = scores.sum()
    scores /= total
    return float(top + np.log(total))
