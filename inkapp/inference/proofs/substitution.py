"""Finding labels that a guess can replace (Shekhovtsov, Swoboda and Savchynskyy).

The claim is that in any labelling, replacing every `MOVED` label by its node's guess does not raise
the energy. What that saves is at least a pairwise energy whose states are a node's moved labels and
*staying*, which stands for all its `KEPT` labels at their worst. Staying costs 0 and is never
shifted. So shifts that leave no cost of any node or edge negative prove the claim. TRW-S looks for
them, and where it keeps failing, a label is pruned from the claim.
"""

from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.inference.graphs import Graph
from inkapp.inference.proofs.relaxation import (
    EFFORT,
    HUGE,
    Dual,
    compute_belief,
    distribute_belief,
    listed_arcs,
)
from inkapp.progress import Progress

ABSENT, KEPT, MOVED = 0, 1, 2

_RADIUS = 4
"""For how many sweeps, and how many edges away, a negative cost keeps nodes awake."""

_NODE_FAILURE = 4
"""A negative belief counts this many times as much against a node as a negative edge."""


class Substitution(NamedTuple):
    """A substitution of labels by the guess, and the state of the search for its proof."""

    guess: Ints
    status: Ints  # (nodes, labels) ABSENT, KEPT or MOVED
    alone: Bools  # the guess is the node's only kept label
    awake: Ints  # the sweeps for which a node is still visited
    failures: Ints
    stale: Bools  # the arc's edge has changed since its tail collected from it


def kept_labels(
    graph: Graph,
    dual: Dual,
    allowed: Bools,
    guess: Ints,
    margin: Ints,
    patience: int,
    progress: Progress,
) -> Bools:
    """Return the (nodes, labels) that the guess is not proved to replace. `dual` is left as it is.

    Each replacement is proved to save its node's `margin`, in the dual's scale. A label is given
    up after failing for about `patience` sweeps.
    """
    nodes, tails = np.arange(graph.nodes), graph.heads[graph.opposites]
    saving = dual._replace(
        unary=dual.unary - (dual.unary[nodes, guess] + margin)[:, None],
        shifts=dual.shifts - dual.shifts[np.arange(graph.arcs), guess[tails], None],
    )
    status = np.where(allowed, np.int8(MOVED), np.int8(ABSENT))
    status[nodes, guess] = KEPT
    awake, failures = np.ones(graph.nodes, np.int8), np.zeros(graph.nodes, np.int32)
    substitution = Substitution(
        guess, status, np.ones(graph.nodes, bool), awake, failures, np.ones(graph.arcs, bool)
    )
    belief = np.empty(allowed.shape[1], np.int64)
    while True:
        progress(0, "Pruning")
        settled = _search(graph, saving, substitution, belief, patience * _NODE_FAILURE)
        if settled and _certified(graph, saving, substitution, belief):
            return np.asarray(status == KEPT)


@inlined
def _against_staying(
    substitution: Substitution, node: int, other: int, label: int, weight: int
) -> int:
    """Return the least that an edge saves when `node` leaves `label` and the `other` end stays."""
    joins = substitution.alone[other] & (substitution.guess[other] == substitution.guess[node])
    return -weight if substitution.status[other, label] == KEPT else weight * joins


@inlined
def _edge_minima(
    graph: Graph, saving: Dual, substitution: Substitution, arc: int, minima: Ints
) -> int:
    """Write the edge's least cost with each label of its tail, and return that with staying.

    These include the head's shifts, but not the tail's.
    """
    head, back, weight = graph.heads[arc], graph.opposites[arc], saving.weights[arc]
    tail = graph.heads[back]
    staying, lowest = 0, HUGE
    for label in range(len(minima)):
        cost = -saving.shifts[back, label]
        minima[label] = cost = cost if substitution.status[head, label] == MOVED else HUGE
        lowest = min(lowest, cost)
        staying = min(staying, cost + _against_staying(substitution, head, tail, label, weight))
    after = weight * (substitution.guess[tail] != substitution.guess[head])
    for label in range(len(minima)):
        both_move = min(minima[label], lowest + weight) - after
        minima[label] = min(both_move, _against_staying(substitution, tail, head, label, weight))
    return staying


@inlined
def _weakest(substitution: Substitution, node: int, belief: Ints) -> tuple[int, int]:
    """Return the moved label of lowest belief, and that belief, or -1 and `HUGE`."""
    weakest, lowest = -1, HUGE
    for label in range(len(belief)):
        if (substitution.status[node, label] == MOVED) & (belief[label] < lowest):
            weakest, lowest = label, belief[label]
    return weakest, lowest


@inlined
def _refuted(graph: Graph, saving: Dual, substitution: Substitution, node: int, label: int) -> bool:
    """Tell whether moving this one label loses, while all its neighbours stay."""
    saved = saving.unary[node, label]
    for arc in listed_arcs(graph, node):
        saved += _against_staying(substitution, node, graph.heads[arc], label, saving.weights[arc])
    return bool(saved < 0)


@inlined
def _reopen(graph: Graph, substitution: Substitution, node: int) -> None:
    substitution.awake[node] = _RADIUS
    for arc in listed_arcs(graph, node):
        substitution.stale[arc] = substitution.stale[graph.opposites[arc]] = True


@inlined
def _collect(
    graph: Graph, saving: Dual, substitution: Substitution, node: int, minima: Ints
) -> None:
    """Shift to a node all that its edges can spare, and count what they lack against neighbours."""
    for arc in listed_arcs(graph, node):
        if substitution.stale[arc]:
            substitution.stale[arc] = False
            staying = _edge_minima(graph, saving, substitution, arc, minima)
            for label in range(len(minima)):
                saving.shifts[arc, label] = minima[label] - staying
            if staying < 0:
                substitution.failures[graph.heads[arc]] += 1
                substitution.awake[node] = _RADIUS


@inlined
def _prune(
    graph: Graph, saving: Dual, substitution: Substitution, node: int, belief: Ints, limit: int
) -> None:
    """Keep the node's weakest label, if it is refuted or the node has failed too often."""
    label, lowest = _weakest(substitution, node, belief)
    if lowest < 0:
        substitution.failures[node] += _NODE_FAILURE
        substitution.awake[node] = _RADIUS
    refuted = lowest < 0 and _refuted(graph, saving, substitution, node, label)
    if refuted or (label >= 0 and substitution.failures[node] > limit):
        substitution.status[node, label], substitution.alone[node] = KEPT, False
        substitution.failures[node] //= 2
        _reopen(graph, substitution, node)


@tight_kernel
def _search(
    graph: Graph, saving: Dual, substitution: Substitution, belief: Ints, limit: int
) -> bool:
    """Sweep over the nodes that are awake. Return whether all fell asleep within the `EFFORT`."""
    effort, forward = 0, True
    while effort < EFFORT or not forward:
        before = effort
        for step in range(graph.nodes):
            node = step if forward else graph.nodes - 1 - step
            if not substitution.awake[node]:
                continue
            substitution.awake[node] -= 1
            _collect(graph, saving, substitution, node, belief)
            compute_belief(graph, saving, node, belief)
            _prune(graph, saving, substitution, node, belief, limit)
            distribute_belief(graph, saving, node, belief, forward)
            for arc in listed_arcs(graph, node):
                head = graph.heads[arc]
                substitution.stale[graph.opposites[arc]] |= (head > node) == forward
                substitution.awake[head] = max(
                    substitution.awake[head], substitution.awake[node] - 1
                )
            effort += len(belief) * (1 + len(listed_arcs(graph, node)))
        if effort == before:
            return True
        effort, forward = effort + graph.nodes // 8, not forward
    return False


@tight_kernel
def _certified(graph: Graph, saving: Dual, substitution: Substitution, costs: Ints) -> bool:
    """Check that no node or edge has a negative cost, and wake the nodes where one has.

    This is the whole proof: it relies on nothing that the search keeps track of.
    """
    certified = True
    for node in range(graph.nodes):
        compute_belief(graph, saving, node, costs)
        lowest = _weakest(substitution, node, costs)[1]
        for arc in listed_arcs(graph, node):
            if graph.heads[arc] > node:
                staying = _edge_minima(graph, saving, substitution, arc, costs)
                for label in range(len(costs)):
                    costs[label] -= saving.shifts[arc, label]
                lowest = min(lowest, staying, _weakest(substitution, node, costs)[1])
        if lowest < 0:
            certified = False
            _reopen(graph, substitution, node)
    return certified
