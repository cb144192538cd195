"""Labelled pages as one problem from which to learn the weights of the conditional model."""

from collections.abc import Iterable

import numpy as np

from inkapp.arrays import Floats
from inkapp.inference.junction_tree import JunctionTree, Partition
from inkapp.inference.triangulation import triangulate
from inkapp.ink.potentials import Evidence, Weights
from inkapp.ink.truth import UNKNOWN


class PartitionExamples:
    """A `LogLinear` model. The pages lie side by side in one graph, so one pass serves them all.

    The true classes are never pruned. Unlabelled ink is left with one class and no edges, so it
    has no say.
    """

    def __init__(self, pages: Iterable[tuple[Evidence, Partition]], shape: Weights) -> None:
        evidence, truths = zip(*pages, strict=True)
        first = np.cumsum([0, *(len(truth.labels) for truth in truths)])
        labels = np.concatenate([truth.labels for truth in truths])
        parts = np.concatenate([t.parts + start for t, start in zip(truths, first, strict=False)])
        edges = np.vstack([e.edges + start for e, start in zip(evidence, first, strict=False)])
        known = labels != UNKNOWN
        allowed = np.vstack([each.allowed for each in evidence]) & known[:, None]
        allowed[np.arange(len(labels)), labels] = True

        self._shape = shape
        self.truth = Partition(labels % allowed.shape[1], parts)
        self.tree = JunctionTree(triangulate(len(labels), edges[known[edges].all(axis=1)]), allowed)
        self._unary = np.concatenate([each.unary for each in evidence])
        self._pairwise = np.empty((len(self.tree.edges), len(shape.pairwise)))
        page = np.searchsorted(first, self.tree.edges[:, 0], side="right") - 1
        by_page = np.split(np.argsort(page), np.cumsum(np.bincount(page, minlength=len(truths))))
        for each, start, rows in zip(evidence, first, by_page, strict=False):
            self._pairwise[rows] = each.pairwise(self.tree.edges[rows] - start)

    @property
    def observed(self) -> Floats:
        return self.features_of(self.truth)

    def expected(self, weights: Floats) -> tuple[float, Floats]:
        marginals = self.tree.marginals(*self.scores(weights))
        return marginals.log_z, self._features(marginals.labels, marginals.cases)

    def scores(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the unary and the pairwise table for `tree`."""
        shaped = self._shape.from_vector(weights)
        return self._unary @ shaped.unary, self._pairwise @ shaped.pairwise

    def features_of(self, partition: Partition) -> Floats:
        labels = np.eye(self._unary.shape[1])[partition.labels]
        return self._features(labels, np.eye(3)[partition.cases(self.tree.edges)])

    def _features(self, labels: Floats, cases: Floats) -> Floats:
        return Weights(np.tensordot(labels, self._unary, 2), self._pairwise.T @ cases).vector
