"""The dual of a Potts energy's linear relaxation, raised by TRW-S (Kolmogorov).

`shifts[arc, label]` is a cost moved from the arc's edge to the node that the arc leaves. No shifts
change any labelling's energy, so any give a bound, and rounding them does no harm.
"""

from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import inlined, kernel, tight_kernel
from inkapp.inference.graphs import Graph
from inkapp.inference.potts import Potts
from inkapp.progress import Progress

HUGE = 2**61
"""Above any scaled cost, with room left to add some."""

EFFORT = 5_000_000
"""The shifts to visit between two chances to cancel: some tens of milliseconds."""

DRAINING_SWEEPS = 16

_SHARE_BITS = 10


class Dual(NamedTuple):
    """A dual point: a reparametrisation of a Potts energy on a listed graph.

    Its costs are multiplied by `scale` so that whole numbers can be shared out.
    """

    unary: Ints  # (nodes, labels)
    weights: Ints
    shifts: Ints  # (arcs, labels)
    scale: int

    @classmethod
    def of(cls, potts: Potts, shifts: Ints, scale: int) -> "Dual":
        unary = np.ascontiguousarray(potts.unary.T, np.int64)
        return cls(unary * scale, potts.weights.astype(np.int64) * scale, shifts, scale)


def finest_scale(potts: Potts) -> int:
    """Return a scale that leaves room to add up any node's, and all nodes', shifted costs."""
    reach = int(potts.weights.max(initial=0)) * potts.graph.most_neighbours
    height = int(np.abs(potts.unary).max(initial=0)) + reach + potts.slack + 1
    return max(1, min(2**30, 2**57 // (height * max(potts.graph.nodes, 2**_SHARE_BITS))))


def ascend(graph: Graph, dual: Dual, passes: int, progress: Progress) -> None:
    """Raise the bound by sweeping forwards and back."""
    batch = max(1, EFFORT // max(1, dual.shifts.size))
    belief = np.empty(dual.unary.shape[1], np.int64)
    for done in range(0, passes, batch):
        progress(done / passes, "Relaxing")
        _sweep(graph, dual, belief, 2 * min(batch, passes - done))


def drain(graph: Graph, dual: Dual, sinks: Bools, progress: Progress) -> None:
    """Shift costs from the other nodes to the `sinks`, which give nothing back."""
    belief = np.empty(dual.unary.shape[1], np.int64)
    for sweep in range(DRAINING_SWEEPS):
        progress(sweep / DRAINING_SWEEPS, "Relaxing")
        _drain(graph, dual, sinks, belief, sweep % 2 == 0)


@kernel
def decode(graph: Graph, dual: Dual) -> Ints:
    """Give each node its best label, given the earlier nodes' labels and the later ones' shifts."""
    labels = np.empty(graph.nodes, np.int32)
    belief = np.empty(dual.unary.shape[1], np.int64)
    for node in range(graph.nodes):
        for label in range(len(belief)):
            belief[label] = dual.unary[node, label]
        for arc in listed_arcs(graph, node):
            if graph.heads[arc] < node:
                belief[labels[graph.heads[arc]]] -= dual.weights[arc]
            else:
                _add_message(graph, dual, arc, belief)
        labels[node] = belief.argmin()
    return labels


@kernel
def gaps(graph: Graph, dual: Dual, labels: Ints) -> Ints:
    """Return what each shifted node, and its edges to later ones, pay above their least.

    Added up over a component, that is the most by which any labelling of it can beat `labels`.
    """
    belief = np.empty(dual.unary.shape[1], np.int64)
    paid = np.empty(graph.nodes, np.int64)
    for node in range(graph.nodes):
        compute_belief(graph, dual, node, belief)
        paid[node] = belief[labels[node]] - belief.min()
        for arc in listed_arcs(graph, node):
            if graph.heads[arc] > node:
                paid[node] += _edge_excess(graph, dual, arc, labels[node], labels[graph.heads[arc]])
    return paid


def reduced_costs(graph: Graph, dual: Dual) -> Ints:
    """Return how far above the present bound any labelling with each (node, label) must be.

    These are the beliefs of one more sweep. No step of it lowers the bound, apart from rounding,
    so they may be too high by 1 for each edge of the node's component.
    """
    beliefs = np.empty_like(dual.unary)
    _record_beliefs(graph, dual, beliefs)
    beliefs -= beliefs.min(axis=1, keepdims=True)
    return beliefs


@inlined
def listed_arcs(graph: Graph, node: int) -> range:
    return range(np.uint64(graph.first[node]), np.uint64(graph.first[node + 1]))


@inlined
def compute_belief(graph: Graph, dual: Dual, node: int, belief: Ints) -> None:
    """Write the node's shifted unaries."""
    for label in range(len(belief)):
        belief[label] = dual.unary[np.uint64(node), label]
    for arc in listed_arcs(graph, node):
        for label in range(len(belief)):
            belief[label] += dual.shifts[arc, label]


@inlined
def distribute_belief(graph: Graph, dual: Dual, node: int, belief: Ints, forward: bool) -> None:
    """Share a node's belief among the edges ahead, as TRW-S does among its monotonic chains."""
    ahead = behind = 0
    for arc in listed_arcs(graph, node):
        ahead += (graph.heads[arc] > node) == forward
        behind += (graph.heads[arc] > node) != forward
    share = (1 << _SHARE_BITS) // max(ahead, behind, 1)
    for arc in listed_arcs(graph, node):
        if (graph.heads[arc] > node) == forward:
            for label in range(len(belief)):
                dual.shifts[arc, label] -= (belief[label] * share) >> _SHARE_BITS


@inlined
def _highest(shifts: Ints, arc: int) -> int:
    highest = -HUGE
    for label in range(shifts.shape[1]):
        highest = max(highest, shifts[arc, label])
    return highest


@inlined
def _edge_excess(graph: Graph, dual: Dual, arc: int, own: int, other: int) -> int:
    back, weight, shifts = graph.opposites[arc], dual.weights[arc], dual.shifts
    least = weight - _highest(shifts, arc) - _highest(shifts, back)
    for label in range(shifts.shape[1]):
        least = min(least, -shifts[arc, label] - shifts[back, label])
    return int(weight * (own != other) - shifts[arc, own] - shifts[back, other] - least)


@inlined
def _add_message(graph: Graph, dual: Dual, arc: int, belief: Ints) -> None:
    """Add the least that the arc's edge costs with each label, up to a constant."""
    back, weight = graph.opposites[arc], dual.weights[arc]
    highest = _highest(dual.shifts, back)
    for label in range(len(belief)):
        belief[label] += min(highest - dual.shifts[back, label], weight)


@inlined
def _collect(graph: Graph, dual: Dual, arc: int) -> None:
    """Shift to the arc's tail all that its edge can spare."""
    back, weight = graph.opposites[arc], dual.weights[arc]
    highest = _highest(dual.shifts, back)
    for label in range(dual.shifts.shape[1]):
        dual.shifts[arc, label] = min(highest - dual.shifts[back, label], weight)


@tight_kernel
def _record_beliefs(graph: Graph, dual: Dual, beliefs: Ints) -> None:
    for node in range(graph.nodes):
        for arc in listed_arcs(graph, node):
            _collect(graph, dual, arc)
        compute_belief(graph, dual, node, beliefs[node])
        distribute_belief(graph, dual, node, beliefs[node], True)


@tight_kernel
def _drain(graph: Graph, dual: Dual, sinks: Bools, belief: Ints, forward: bool) -> None:
    for step in range(graph.nodes):
        node = step if forward else graph.nodes - 1 - step
        for arc in listed_arcs(graph, node):
            if not (sinks[node] and sinks[graph.heads[arc]]):
                _collect(graph, dual, arc)
        if not sinks[node]:
            compute_belief(graph, dual, node, belief)
            distribute_belief(graph, dual, node, belief, forward)


@tight_kernel
def _sweep(graph: Graph, dual: Dual, belief: Ints, sweeps: int) -> None:
    for sweep in range(sweeps):
        forward = sweep % 2 == 0
        for step in range(graph.nodes):
            node = step if forward else graph.nodes - 1 - step
            for arc in listed_arcs(graph, node):
                if (graph.heads[arc] < node) == forward:
                    _collect(graph, dual, arc)
            compute_belief(graph, dual, node, belief)
            distribute_belief(graph, dual, node, belief, forward)
