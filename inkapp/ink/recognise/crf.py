"""The CRF over labelled partitions of ink: its features, weights and pruning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions.constrained import find_pairs, prune_labels
from inkapp.ink.graph.features import pooled_mean
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.recognise.network import SURE, Scores, likely_groups

LEAST_CHANCE = 1e-3
"""A class that is less likely than this for a node, and for its likely group, is pruned."""

TOUCHING = 0.2
"""The gap over which a tie fades, in typical stroke sizes."""


class CrfFeatures:
    """The CRF's features for one page, which are the network's scores in each round.

    Attributes:
        unary: (n, classes, features).
        allowed: (n, classes) the classes that survive pruning.
        edges: The graph's pairs, most likely joined first.
        group: (n,) the likely group of each node.
        contacts: (m,) for each of those, from 1 where the ink touches to 0 where it is far apart.
    """

    def __init__(self, graph: InkGraph, rounds: Sequence[Scores]) -> None:
        last = rounds[-1]
        self._pairs = graph.pairs
        self.group = group = likely_groups(graph, last)
        self._joins = np.column_stack([scores.joins for scores in rounds]).clip(-SURE, SURE)
        self.unary = np.stack([scores.classes for scores in rounds], axis=2).clip(-SURE)
        order = np.argsort(-last.joins, kind="stable")
        self.edges, self.contacts = (
            graph.pairs[order],
            np.exp(-graph.arcs.distance[order] / TOUCHING),
        )
        chances = np.exp(last.classes)
        shared = pooled_mean(last.classes, group, np.ones(len(graph)), len(graph))[group]
        wanted = (chances >= LEAST_CHANCE) | (shared == shared.max(axis=1, keepdims=True))
        self.allowed: Bools = prune_labels(np.maximum(last.classes, shared), wanted)

    def pairwise(self, edges: Ints) -> Floats:
        """Return (k, features) for any node pairs. Fill-in has only its likely groups to go by."""
        row = find_pairs(self._pairs, edges)
        scored = row >= 0
        together = self.group[edges[:, 0]] == self.group[edges[:, 1]]
        joins = np.zeros((len(edges), self._joins.shape[1]))
        joins[scored] = self._joins[row[scored]]
        return np.column_stack([joins, scored, ~scored & together, ~scored & ~together])


@dataclass(frozen=True, eq=False)
class CrfWeights:
    """The CRF's weights.

    `unary` is (features,), and `pairwise` is (features, 3) by the case of the edge. A network
    that is trained through the CRF is `trusting`. Models of format 1 have weights of their own.
    """

    unary: Floats
    pairwise: Floats

    @classmethod
    def trusting(cls, rounds: int) -> "CrfWeights":
        """Return the weights that take the last round at its word."""
        unary, pairwise = np.zeros(rounds), np.zeros((rounds + 3, 3))
        unary[-1] = 1
        pairwise[rounds - 1, 0], pairwise[-2, 0], pairwise[-1, 0] = 1, 2, -SURE
        return cls(unary, pairwise)

    @property
    def vector(self) -> Floats:
        return np.concatenate([self.unary, self.pairwise.ravel()])
