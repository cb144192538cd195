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
from inkapp.inference.proofs.relaxation import EFFORT, HUGE, Dual, add_up, hand_on, listed_arcs
from inkapp.progress import Progress

ABSENT, KEPT, MOVED = 0, 1, 2

_RADIUS = 4
"""For how many sweeps, and how many edges away, a negative cost keeps nodes awake."""

_NODE_BLAME = 4
"""A negative belief counts this many times as much against a node as a negative edge."""


class Claim(NamedTuple):
    """A substitution, and the state of the search for its proof."""

    guess: Ints
    fate: Ints  # (nodes, labels) ABSENT, KEPT or MOVED
    alone: Bools  # the guess is the node's only kept label
    awake: Ints  # the sweeps for which a node is still visited
    blame: Ints
    stale: Bools  # the arc's edge has changed since its tail collected from it


def survivors(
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
    fate = np.where(allowed, np.int8(MOVED), np.int8(ABSENT))
    fate[nodes, guess] = KEPT
    awake, blame = np.ones(graph.nodes, np.int8), np.zeros(graph.nodes, np.int32)
    claim = Claim(guess, fate, np.ones(graph.nodes, bool), awake, blame, np.ones(graph.arcs, bool))
    belief = np.empty(allowed.shape[1], np.int64)
    while True:
        progress(0, "Pruning")
        settled = _search(graph, saving, claim, belief, patience * _NODE_BLAME)
        if settled and _certified(graph, saving, claim, belief):
            return np.asarray(fate == KEPT)


@inlined
def _against_staying(claim: Claim, node: int, other: int, label: int, weight: int) -> int:
    """Return the least that an edge saves when `node` leaves `label` and the `other` end stays."""
    joins = claim.alone[other] & (claim.guess[other] == claim.guess[node])
    return -weight if claim.fate[other, label] == KEPT else weight * joins


@inlined
def _edge_minima(graph: Graph, saving: Dual, claim: Claim, arc: int, minima: Ints) -> int:
    """Write the edge's least cost with each label of its tail, and return that with staying.

    These include the head's shifts, but not the tail's.
    """
    head, back, weight = graph.heads[arc], graph.opposites[arc], saving.weights[arc]
    tail = graph.heads[back]
    staying, lowest = 0, HUGE
    for label in range(len(minima)):
        cost = -saving.shifts[back, label]
        minima[label] = cost = cost if claim.fate[head, label] == MOVED else HUGE
        lowest = min(lowest, cost)
        staying = min(staying, cost + _against_staying(claim, head, tail, label, weight))
    after = weight * (claim.guess[tail] != claim.guess[head])
    for label in range(len(minima)):
        both_move = min(minima[label], lowest + weight) - after
        minima[label] = min(both_move, _against_staying(claim, tail, head, label, weight))
    return staying


@inlined
def _weakest(claim: Claim, node: int, belief: Ints) -> tuple[int, int]:
    """Return the moved label of lowest belief, and that belief, or -1 and `HUGE`."""
    weakest, lowest = -1, HUGE
    for label in range(len(belief)):
        if (claim.fate[node, label] == MOVED) & (belief[label] < lowest):
            weakest, lowest = label, belief[label]
    return weakest, lowest


@inlined
def _refuted(graph: Graph, saving: Dual, claim: Claim, node: int, label: int) -> bool:
    """Tell whether moving this one label loses, while all its neighbours stay."""
    saved = saving.unary[node, label]
    for arc in listed_arcs(graph, node):
        saved += _against_staying(claim, node, graph.heads[arc], label, saving.weights[arc])
    return bool(saved < 0)


@inlined
def _reopen(graph: Graph, claim: Claim, node: int) -> None:
    claim.awake[node] = _RADIUS
    for arc in listed_arcs(graph, node):
        claim.stale[arc] = claim.stale[graph.opposites[arc]] = True


@inlined
def _collect(graph: Graph, saving: Dual, claim: Claim, node: int, minima: Ints) -> None:
    """Shift to a node all that its edges can spare, and blame neighbours for what they lack."""
    for arc in listed_arcs(graph, node):
        if claim.stale[arc]:
            claim.stale[arc] = False
            staying = _edge_minima(graph, saving, claim, arc, minima)
            for label in range(len(minima)):
                saving.shifts[arc, label] = minima[label] - staying
            if staying < 0:
                claim.blame[graph.heads[arc]] += 1
                claim.awake[node] = _RADIUS


@inlined
def _prune(graph: Graph, saving: Dual, claim: Claim, node: int, belief: Ints, limit: int) -> None:
    """Keep the node's weakest label, if it is refuted or the node has had too much blame."""
    label, lowest = _weakest(claim, node, belief)
    if lowest < 0:
        claim.blame[node] += _NODE_BLAME
        claim.awake[node] = _RADIUS
    refuted = lowest < 0 and _refuted(graph, saving, claim, node, label)
    if refuted or (label >= 0 and claim.blame[node] > limit):
        claim.fate[node, label], claim.alone[node] = KEPT, False
        claim.blame[node] //= 2
        _reopen(graph, claim, node)


@tight_kernel
def _search(graph: Graph, saving: Dual, claim: Claim, belief: Ints, limit: int) -> bool:
    """Sweep over the nodes that are awake. Return whether all fell asleep within the `EFFORT`."""
    effort, forward = 0, True
    while effort < EFFORT or not forward:
        before = effort
        for step in range(graph.nodes):
            node = step if forward else graph.nodes - 1 - step
            if not claim.awake[node]:
                continue
            claim.awake[node] -= 1
            _collect(graph, saving, claim, node, belief)
            add_up(graph, saving, node, belief)
            _prune(graph, saving, claim, node, belief, limit)
            hand_on(graph, saving, node, belief, forward)
            for arc in listed_arcs(graph, node):
                head = graph.heads[arc]
                claim.stale[graph.opposites[arc]] |= (head > node) == forward
                claim.awake[head] = max(claim.awake[head], claim.awake[node] - 1)
            effort += len(belief) * (1 + len(listed_arcs(graph, node)))
        if effort == before:
            return True
        effort, forward = effort + graph.nodes // 8, not forward
    return False


@tight_kernel
def _certified(graph: Graph, saving: Dual, claim: Claim, costs: Ints) -> bool:
    """Check that no node or edge has a negative cost, and wake the nodes where one has.

    This is the whole proof: it relies on nothing that the search keeps track of.
    """
    certified = True
    for node in range(graph.nodes):
        add_up(graph, saving, node, costs)
        lowest = _weakest(claim, node, costs)[1]
        for arc in listed_arcs(graph, node):
            if graph.heads[arc] > node:
                staying = _edge_minima(graph, saving, claim, arc, costs)
                for label in range(len(costs)):
                    costs[label] -= saving.shifts[arc, label]
                lowest = min(lowest, staying, _weakest(claim, node, costs)[1])
        if lowest < 0:
            certified = False
            _reopen(graph, claim, node)
    return certified
