"""The Ising model with a field, on any graph: its most probable labelling, and two samplers."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import inlined, kernel
from inkapp.inference.cuts.max_flow import Flow
from inkapp.inference.graphs import Graph, arcs_of, listed_graph
from inkapp.progress import Progress, silent

_UNIT = 1024
"""The cut counts in whole numbers, of this many to the nat."""


@dataclass(frozen=True, eq=False)
class Ising:
    """An Ising model with a field, on a graph.

    A labelling x of zeros and ones has probability proportional to exp(-E(x)), where

        E(x) = sum of weights[e] over edges whose ends differ - sum of field[i] * x[i].

    Attributes:
        field: (n,) each node's own log odds of being 1.
        edges: (m, 2) nodes.
        weights: (m,), none negative.
    """

    field: Floats
    edges: Ints
    weights: Floats

    @classmethod
    def on_grid(cls, field: Floats, down: Floats, right: Floats, free: Bools) -> "Ising":
        """Return the model of the `free` pixels, in row-major order, given all the others.

        Those are held at the sign of their field. `down` and `right` weigh the edges that leave
        each pixel, and so lack the last row and the last column.
        """
        node = free.cumsum(dtype=np.int32).reshape(free.shape) - 1
        held = np.where(free, 0, np.sign(field))
        field = field.copy()
        edges, weights = [], []
        for weight, a, b in (down, np.s_[:-1], np.s_[1:]), (right, np.s_[:, :-1], np.s_[:, 1:]):
            field[a] += weight * held[b]
            field[b] += weight * held[a]
            both = free[a] & free[b]
            edges.append(np.column_stack([node[a][both], node[b][both]]))
            weights.append(weight[both])
        return cls(field[free], np.vstack(edges), np.concatenate(weights))

    @property
    def graph(self) -> Graph:
        return self._listed[0]

    def on_arcs(self, values: Floats, dtype: Any = np.float32) -> Any:
        """Give both of the `graph`'s arcs along each edge that edge's value."""
        spread = np.empty(self.graph.arcs, dtype)
        spread[self._listed[1]] = values[:, None]
        return spread

    def energy(self, labels: Bools) -> float:
        differ = labels[self.edges[:, 0]] != labels[self.edges[:, 1]]
        return float(self.weights[differ].sum(dtype=float) - self.field[labels].sum(dtype=float))

    def most_probable(self, progress: Progress = silent) -> Bools:
        """Return the labelling of least energy, by a minimum cut."""
        terminal = np.rint(_UNIT * self.field).astype(np.int64)
        capacity = self.on_arcs(np.rint(_UNIT * self.weights), np.int64)
        return Flow(self.graph, terminal, capacity).solve(progress)

    @cached_property
    def _listed(self) -> tuple[Graph, Ints]:
        return listed_graph(len(self.field), self.edges)


_BURN_IN = 0.2
"""The share of a chain's sweeps that is thrown away."""

_SPACING = 1.1
"""An energy trace has a point each time that the count of sweeps has grown by this factor."""


class MarkovChain(ABC):
    """A Markov chain whose stationary distribution is an Ising model's.

    Its state is `labels`, which starts as a copy of `start`.
    """

    name: ClassVar[str]

    def __init__(self, model: Ising, start: Bools, random: np.random.Generator) -> None:
        self.model = model
        self.labels = start.copy()
        self._random = random
        self._field = model.field.astype(np.float32)
        self._weights = model.on_arcs(model.weights)

    @abstractmethod
    def sweep(self) -> None:
        """Offer each node one flip, on average."""

    def marginals(self, sweeps: int, progress: Progress = silent) -> Floats:
        """Estimate each node's probability of being 1.

        Averaging its probability given its neighbours is far less noisy than counting its labels.
        """
        total, skipped = np.zeros(len(self.labels)), int(_BURN_IN * sweeps)
        for done in range(sweeps):
            progress(done / sweeps, "Sampling")
            self.sweep()
            if done >= skipped:
                _add_chances(self.model.graph, self._field, self._weights, self.labels, total)
        return total / (sweeps - skipped)

    def energy_trace(self, seconds: float, progress: Progress = silent) -> Floats:
        """Return (n, 2) seconds and energies. The clock runs only during sweeps."""
        trace = [(0.0, self.model.energy(self.labels))]
        spent, sweeps, due = 0.0, 0, 1.0
        while spent < seconds:
            progress(spent / seconds, f"Sampling by {self.name}")
            start = time.perf_counter()
            self.sweep()
            spent += time.perf_counter() - start
            sweeps += 1
            if sweeps >= due or spent >= seconds:
                trace.append((spent, self.model.energy(self.labels)))
                due = _SPACING * sweeps
        return np.array(trace)


class MetropolisHastings(MarkovChain):
    """The single-site Metropolis-Hastings sampler, which proposes to flip one random node."""

    name = "Metropolis-Hastings"

    def sweep(self) -> None:
        _flip_nodes(self.model.graph, self._field, self._weights, self.labels, self._random)


class SwendsenWang(MarkovChain):
    """The Swendsen-Wang sampler, which bonds equal neighbours at random and flips the clusters.

    An edge bonds with its probability q in `bonds`, by default `likely_bonds`. Any q below 1 is
    valid (Barbu and Zhu), because a flip's ratio of posteriors is multiplied by

        prod(1 - q) over the cluster's border edges that would agree after the flip
        / prod(1 - q) over those that agree now,

    which is the same as giving each border edge the weight w + log(1 - q).
    """

    name = "Swendsen-Wang"

    def __init__(
        self, model: Ising, start: Bools, random: np.random.Generator, bonds: Floats | None = None
    ) -> None:
        super().__init__(model, start, random)
        self._bonds = likely_bonds(model) if bonds is None else bonds
        self._unspent = model.on_arcs(model.weights + np.log1p(-self._bonds))

    def sweep(self) -> None:
        rings = _bond(self.model.edges, self._bonds, self.labels, self._random)
        graph = self.model.graph
        _flip_clusters(graph, self._field, self._unspent, *rings, self.labels, self._random)


def likely_bonds(model: Ising) -> Floats:
    """Return each edge's chance to bond: the classic 1 - exp(-w), less where the data disagree.

    A cluster that straddles opposite evidence would hardly ever be flipped.
    """
    leanings = np.tanh(model.field / 2, dtype=float)[model.edges]
    alike = 1 - np.abs(leanings[:, 0] - leanings[:, 1]) / 2
    return np.asarray(-np.expm1(-model.weights * alike).clip(1e-9 - 1))


@inlined
def _odds(graph: Graph, field: Floats, weights: Floats, labels: Bools, node: int) -> Any:
    """Return the log odds that a node is 1, given all others."""
    odds = field[node]
    for arc in arcs_of(graph, node):
        odds += weights[arc] * np.float32(2 * labels[graph.heads[arc]] - 1)
    return odds


@kernel
def _add_chances(
    graph: Graph, field: Floats, weights: Floats, labels: Bools, total: Floats
) -> None:
    for node in range(len(labels)):
        total[node] += 1 / (1 + np.exp(-_odds(graph, field, weights, labels, node)))


@kernel
def _flip_nodes(
    graph: Graph, field: Floats, weights: Floats, labels: Bools, random: np.random.Generator
) -> None:
    for _ in range(len(labels)):
        node = int(random.random() * len(labels))
        odds = _odds(graph, field, weights, labels, node)
        if random.random() < np.exp(-odds if labels[node] else odds):
            labels[node] = not labels[node]


@inlined
def _root(parent: Ints, node: Any) -> Any:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _bond(
    edges: Ints, bonds: Floats, labels: Bools, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Return each node's cluster, named by one member, and the next member in a ring of them."""
    cluster = np.arange(len(labels)).astype(np.uint32)
    following = cluster.copy()
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if labels[a] == labels[b] and random.random() < bonds[edge]:
            a, b = _root(cluster, a), _root(cluster, b)
            cluster[max(a, b)] = min(a, b)
            following[a], following[b] = following[b], following[a]
    for node in range(len(labels)):
        cluster[node] = cluster[cluster[node]]  # a parent comes before its child
    return cluster, following


@kernel
def _flip_clusters(
    graph: Graph,
    field: Floats,
    unspent: Floats,
    cluster: Ints,
    following: Ints,
    labels: Bools,
    random: np.random.Generator,
) -> None:
    """Accept a flip of ratio r with probability r / (1 + r).

    With min(1, r), clusters that the field is indifferent to would all flip in step for ever.
    """
    for first in range(len(labels)):
        if cluster[first] != first:
            continue
        node, odds = first, 0.0
        while True:
            odds += field[node]
            for arc in arcs_of(graph, node):
                if cluster[graph.heads[arc]] != first:
                    odds += unspent[arc] * (2 * labels[graph.heads[arc]] - 1)
            node = following[node]
            if node == first:
                break
        label = random.random() * (1 + np.exp(-odds)) < 1
        while labels[node] != label:
            labels[node] = label
            node = following[node]
