"""Message passing over tables of pairwise terms: exact on a chain, and TRW-S on any graph.

A chain has at least one node, and its edge i joins nodes i and i + 1. A labelling of it scores the
sum of `unary[node, label]` and `pairwise[edge, first's, second's label]`, and its probability is
proportional to the exponential of that.

Expansion moves to one label at a time, so it cannot shift a run of different labels together.
Sequential tree-reweighted messages (TRW-S) can, which makes their labelling the better start where
the tables are far from Potts. A message costs the square of the number of labels;
`proofs.relaxation` has the cheaper Potts case.
"""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.inference.cuts.qpbo import PairwiseEnergy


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


SWEEPS = 20


def pass_messages(energy: PairwiseEnergy) -> Ints:
    """Sweep the nodes forwards and back `SWEEPS` times, then label them in order."""
    ends = energy.edges.ravel()
    first = np.concatenate([[0], np.bincount(ends, minlength=len(energy.unary)).cumsum()])
    tables = np.stack([energy.pairwise, energy.pairwise.transpose(0, 2, 1)], axis=1)
    tables = tables.reshape(len(ends), *energy.pairwise.shape[1:])
    arcs, heads = np.argsort(ends, kind="stable"), energy.edges[:, ::-1].ravel()
    return _decode(*_sweep(energy.unary, tables, first, arcs, heads), tables, first, arcs, heads)


@kernel
def _sweep(
    unary: Floats, tables: Floats, first: Ints, arcs: Ints, heads: Ints
) -> tuple[Floats, Floats]:
    """Return each node's unary plus the messages to it, and the message along each arc.

    Arcs `arcs[first[node] : first[node + 1]]` leave a node, and `arc ^ 1` is an arc's opposite.
    """
    nodes, count = unary.shape
    belief, messages = unary.astype(np.float64), np.zeros((len(heads), count))
    share, fresh = np.empty(nodes), np.empty(count)
    for node in range(nodes):
        later = (heads[arcs[first[node] : first[node + 1]]] > node).sum()
        share[node] = 1 / max(1, later, first[node + 1] - first[node] - later)
    for sweep in range(2 * SWEEPS):
        forwards = sweep % 2 == 0
        for position in range(nodes):
            node = position if forwards else nodes - 1 - position
            for slot in range(first[node], first[node + 1]):
                arc = arcs[slot]
                if (heads[arc] > node) != forwards:
                    continue
                fresh[:] = np.inf
                for own in range(count):
                    cost = share[node] * belief[node, own] - messages[arc ^ 1, own]
                    for other in range(count):
                        fresh[other] = min(fresh[other], cost + tables[arc, own, other])
                least = fresh.min()
                for other in range(count):
                    belief[heads[arc], other] += fresh[other] - least - messages[arc, other]
                    messages[arc, other] = fresh[other] - least
    return belief, messages


@kernel
def _decode(
    belief: Floats, messages: Floats, tables: Floats, first: Ints, arcs: Ints, heads: Ints
) -> Ints:
    """Label each node, then replace its messages with the costs of that label."""
    labels = np.empty(len(belief), np.int64)
    for node in range(len(belief)):
        labels[node] = belief[node].argmin()
        for arc in arcs[first[node] : first[node + 1]]:
            belief[heads[arc]] += tables[arc, labels[node]] - messages[arc]
    return labels
