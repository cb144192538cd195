"""Conditional random fields on chains, grids and other graphs, whose weights may have any sign."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import kernel
from inkapp.inference.cuts.qpbo import PairwiseEnergy, expand_pairwise
from inkapp.inference.graphs import grid_steps, step_slices
from inkapp.inference.message_passing import (
    best_of_chain,
    chain_edges,
    chain_marginals,
    pass_messages,
)
from inkapp.learning.structured.model import Candidate


def grid_edges(shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Return the (m, 2) neighbours in a row-major grid, and the axis along which each pair lies."""
    nodes = np.arange(np.prod(shape)).reshape(shape)
    edges = [
        np.column_stack([nodes[end].ravel() for end in step_slices(step)])
        for step in grid_steps(len(shape))
    ]
    return np.vstack(edges), np.repeat(np.arange(len(shape)), [len(each) for each in edges])


@dataclass(frozen=True, eq=False)
class Field(ABC):
    """A CRF's input: features of its n nodes, its (m, 2) edges, and a row of features for each."""

    node_features: Floats
    edges: Ints
    edge_features: Floats

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of weights: those for nodes, then those for edges."""

    @abstractmethod
    def scores(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return new (n, labels) and (m, labels, labels) tables, whose chosen entries add up."""

    @abstractmethod
    def joint_feature(self, labels: Ints) -> Floats:
        """Return the gradient in the weights of a labelling's score."""

    @abstractmethod
    def expected_feature(self, singles: Floats, pairs: Floats) -> Floats:
        """Return the sum of the features of the tables' entries, in the given amounts."""

    @cached_property
    def is_chain(self) -> bool:
        nodes = len(self.node_features)
        return nodes > 0 and np.array_equal(self.edges, chain_edges(nodes))

    def predict(self, weights: Floats) -> Ints:
        """Return each node's label."""
        return self.best(*self.scores(weights))

    def best(self, unary: Floats, pairwise: Floats) -> Ints:
        """Maximise the score: exactly on a chain, and otherwise by expansion over QPBO."""
        if self.is_chain:
            return best_of_chain(unary, pairwise)
        energy = PairwiseEnergy(-unary, self.edges, -pairwise)
        return expand_pairwise(energy, self._first_guess(energy))

    def among(self, kept: Bools) -> Self:
        """Return the field of some of the nodes, and of the edges between them."""
        inside = kept[self.edges].all(axis=1)
        return replace(
            self,
            node_features=self.node_features[kept],
            edges=(kept.cumsum() - 1)[self.edges[inside]],
            edge_features=self.edge_features[inside],
        )

    def _first_guess(self, energy: PairwiseEnergy) -> Ints | None:
        return None


@dataclass(frozen=True, eq=False)
class TableField(Field):
    """A CRF with full tables of pairwise scores.

    It has a weight for each label and node feature, and each pair of labels and edge feature.

    `node_features` is (n, features). Edges have a direction: the tables need not be symmetric.
    """

    label_count: int

    @property
    def size(self) -> int:
        count = self.label_count
        return int(count * (self.node_features.shape[1] + count * self.edge_features.shape[1]))

    def scores(self, weights: Floats) -> tuple[Floats, Floats]:
        count = self.label_count
        split = count * self.node_features.shape[1]
        unary = self.node_features.dot(weights[:split].reshape(count, -1).T)
        pairwise = self.edge_features.dot(weights[split:].reshape(-1, count * count))
        return unary, pairwise.reshape(-1, count, count)

    def joint_feature(self, labels: Ints) -> Floats:
        return _tally(self.node_features, self.edges, self.edge_features, labels, self.label_count)

    def expected_feature(self, singles: Floats, pairs: Floats) -> Floats:
        tables = self.edge_features.T @ pairs.reshape(-1, self.label_count**2)
        return np.concatenate([(singles.T @ self.node_features).ravel(), tables.ravel()])

    def _first_guess(self, energy: PairwiseEnergy) -> Ints:
        return pass_messages(energy)


@dataclass(frozen=True, eq=False)
class PottsField(Field):
    """A CRF with Potts pairwise terms.

    It has a weight for each table of scores, and a cost for each feature of a label boundary.

    `node_features` is (n, labels, tables). No weight belongs to a label, so the same few serve
    fields with any number of labels.
    """

    @property
    def size(self) -> int:
        return int(self.node_features.shape[2] + self.edge_features.shape[1])

    def scores(self, weights: Floats) -> tuple[Floats, Floats]:
        _, count, tables = self.node_features.shape
        costs = self.edge_features @ weights[tables:]
        return self.node_features @ weights[:tables], np.multiply.outer(costs, np.eye(count) - 1)

    def joint_feature(self, labels: Ints) -> Floats:
        a, b = labels[self.edges.T]
        chosen = self.node_features[np.arange(len(labels)), labels]
        return np.concatenate([chosen.sum(axis=0), -self.edge_features[a != b].sum(axis=0)])

    def expected_feature(self, singles: Floats, pairs: Floats) -> Floats:
        apart = pairs.sum(axis=(1, 2)) - pairs.trace(axis1=1, axis2=2)
        tables = np.tensordot(singles, self.node_features, 2)
        return np.concatenate([tables, -apart @ self.edge_features])


class CrfExamples:
    """Fields and their (n,) true labels as a `StructuredModel`, whose loss counts wrong nodes.

    Nodes with a negative label are unlabelled, and are left out. Z is out of reach on a graph with
    loops, so every field but a chain offers its pseudo-likelihood instead.
    """

    def __init__(self, examples: Iterable[tuple[Field, Ints]]) -> None:
        self._examples = [
            (field if known.all() else field.among(known), labels[known].astype(np.int64))
            for field, labels in examples
            if (known := labels >= 0).any()
        ]
        self.exact = all(field.is_chain for field, _ in self._examples)

    def __len__(self) -> int:
        return len(self._examples)

    def loss_augmented_inference(self, example: int, weights: Floats, margin: float) -> Candidate:
        field, truth = self._examples[example]
        unary, pairwise = field.scores(weights)
        unary[np.arange(len(truth)), truth] -= margin
        labels = field.best(unary, pairwise)
        delta = field.joint_feature(truth) - field.joint_feature(labels)
        return Candidate(delta, float(np.count_nonzero(labels != truth)))

    def log_likelihood(self, example: int, weights: Floats) -> tuple[float, Floats]:
        field, truth = self._examples[example]
        unary, pairwise = field.scores(weights)
        if not field.is_chain:
            value, singles, pairs = _pseudo_likelihood(unary, field.edges, pairwise, truth)
            return value, field.expected_feature(singles, pairs)
        log_z, singles, pairs = chain_marginals(unary, pairwise)
        observed = field.joint_feature(truth)
        return float(weights @ observed) - log_z, observed - field.expected_feature(singles, pairs)


def _pseudo_likelihood(
    unary: Floats, edges: Ints, pairwise: Floats, truth: Ints
) -> tuple[float, Floats, Floats]:
    """Sum log p(a node's label | its neighbours' labels). Return the tables' gradients too."""
    (a, b), nodes, rows = edges.T, np.arange(len(truth)), np.arange(len(edges))
    local = unary.copy()
    np.add.at(local, a, pairwise[rows, :, truth[b]])
    np.add.at(local, b, pairwise[rows, truth[a]])
    local -= np.logaddexp.reduce(local, axis=1, keepdims=True)
    singles, pairs = -np.exp(local), np.zeros(pairwise.shape)
    singles[nodes, truth] += 1
    pairs[rows, :, truth[b]] = singles[a]
    pairs[rows, truth[a]] += singles[b]
    return float(local[nodes, truth].sum()), singles, pairs


@kernel
def _tally(
    node_features: Floats, edges: Ints, edge_features: Floats, labels: Ints, count: int
) -> Floats:
    """Add up the features of the nodes by their label, and of the edges by their two labels."""
    width, depth = node_features.shape[1], edge_features.shape[1]
    total = np.zeros(count * (width + depth * count))
    singles = total[: count * width].reshape(count, width)
    pairs = total[count * width :].reshape(depth, count, count)
    for node, label in enumerate(labels):
        for feature in range(width):
            singles[label, feature] += node_features[node, feature]
    for edge in range(len(edges)):
        first, second = labels[edges[edge, 0]], labels[edges[edge, 1]]
        for feature in range(depth):
            pairs[feature, first, second] += edge_features[edge, feature]
    return total
