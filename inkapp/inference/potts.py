"""Potts energies in whole numbers, as every solver sees them."""

from dataclasses import dataclass, field

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import kernel
from inkapp.inference.graphs import Graph, arcs_of, follow, listed_graph

UNPROVED = -1
"""Stands for the label of a node that a proof leaves open."""


@dataclass(frozen=True, eq=False)
class LabelCosts:
    """Costs on sets of labels.

    `costs[k]` is paid once if any label of the set `members[k]` is in use.
    """

    members: Bools = field(default_factory=lambda: np.empty((0, 0), bool))
    costs: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.costs)

    def paid(self, labels: Ints) -> Bools:
        """Tell which sets a labelling uses."""
        used = np.flatnonzero(np.bincount(labels))
        return np.asarray(self.members[:, used].any(axis=1) if len(self) else [], bool)


@dataclass(frozen=True, eq=False)
class Potts:
    """A Potts energy with integer costs.

    It is the sum of each node's unary, the weights of edges whose ends differ, and label costs.

    Attributes:
        unary: (labels, nodes), of the same dtype as `weights`: int32 or int64.
        weights: For each arc of the graph, the same in both directions.
        slack: How much of the change in energy from relabelling one node may be due to rounding
            the user's costs. A proof must win by this much for each node. 0 if none was rounded.
    """

    unary: Ints
    graph: Graph
    weights: Ints
    label_costs: LabelCosts = field(default_factory=LabelCosts)
    slack: int = 0

    def energy(self, labels: Ints) -> int:
        total = _energy(self.unary, self.graph, self.weights, as_labels(labels))
        return int(total + self.label_costs.costs[self.label_costs.paid(labels)].sum())

    def cheapest(self) -> Ints:
        """Return each node's label of lowest unary."""
        return two_lowest(self.unary)[0]

    def edges(self) -> tuple[Ints, Ints]:
        """Return the (m, 2) edges that have a weight, lower node first, and those weights."""
        everything = np.arange(self.graph.nodes)
        return _edges_among(self.graph, self.weights, everything, everything)

    def among(self, nodes: Ints, labels: Ints, choices: Ints | None = None) -> "Potts":
        """Return the energy of ascending `nodes`, up to a constant, while the rest keep `labels`.

        Its labels are the `choices`, or all. It has no label costs.
        """
        choices = np.arange(len(self.unary)) if choices is None else choices
        place = np.full(self.graph.nodes, -1)
        place[nodes] = np.arange(len(nodes))
        row = np.full(len(self.unary), -1)
        row[choices] = np.arange(len(choices))
        unary = np.empty((len(choices), len(nodes)), self.unary.dtype)
        for choice, out in zip(choices, unary, strict=True):
            self.unary[choice].take(nodes, out=out, mode="clip")
        _reward_agreement(self.graph, self.weights, nodes, place, as_labels(labels), row, unary)
        return on_edges(unary, *_edges_among(self.graph, self.weights, nodes, place), self.slack)


def on_edges(unary: Ints, edges: Ints, weights: Ints, slack: int = 0) -> Potts:
    graph, arcs = listed_graph(unary.shape[1], edges)
    return Potts(unary, graph, _both_ways(arcs, weights.astype(unary.dtype)), slack=slack)


def as_labels(labels: Ints) -> Ints:
    """Give the kernels one type of labelling, so that each is compiled once."""
    return np.ascontiguousarray(labels, np.int32)


@kernel
def two_lowest(unary: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each node's cheapest label, its cost, and the cost of the next cheapest."""
    best = np.zeros(unary.shape[1], np.int32)
    lowest, second = unary[0].copy(), np.maximum(unary[0], unary[min(1, len(unary) - 1)])
    for label in range(1, len(unary)):
        for node in range(len(best)):
            cost = unary[label, node]
            second[node] = min(second[node], max(lowest[node], cost))
            best[node] = label if cost < lowest[node] else best[node]
            lowest[node] = min(lowest[node], cost)
    return best, lowest, second


@kernel
def _both_ways(arcs: Ints, weights: Ints) -> Ints:
    values = np.empty(arcs.size, weights.dtype)
    for edge in range(len(arcs)):
        values[arcs[edge, 0]] = values[arcs[edge, 1]] = weights[edge]
    return values


@kernel
def _energy(unary: Ints, graph: Graph, weights: Ints, labels: Ints) -> int:
    total = 0
    for node in range(graph.nodes):
        total += unary[labels[node], node]
        for arc in arcs_of(graph, node):
            total += weights[arc] * (labels[node] < labels[follow(graph, node, arc)[0]])
    return total


@kernel
def _edges_among(graph: Graph, weights: Ints, nodes: Ints, place: Ints) -> tuple[Ints, Ints]:
    room = 0
    for node in nodes:
        room += len(arcs_of(graph, node))
    edges, kept = np.empty((room // 2, 2), np.int64), np.empty(room // 2, weights.dtype)
    count = 0
    for index, node in enumerate(nodes):
        for arc in arcs_of(graph, node):
            other = place[follow(graph, node, arc)[0]]
            if other > index and weights[arc] > 0:
                edges[count, 0], edges[count, 1], kept[count] = index, other, weights[arc]
                count += 1
    return edges[:count], kept[:count]


@kernel
def _reward_agreement(
    graph: Graph, weights: Ints, nodes: Ints, place: Ints, labels: Ints, row: Ints, unary: Ints
) -> None:
    """Take the weight of each edge to a held node off the unary of that node's label."""
    for index, node in enumerate(nodes):
        for arc in arcs_of(graph, node):
            head = follow(graph, node, arc)[0]
            if place[head] < 0 and row[labels[head]] >= 0:
                unary[row[labels[head]], index] -= weights[arc]
