"""Move-making: alpha-expansion and alpha-beta swap (Boykov, Veksler and Zabih), with label costs.

Label costs go inside the expansion cut (Delong, Osokin, Isack and Boykov 2012). With no smoothness
they are facility location, which is solved greedily. `expand` and `swap` improve `labels` in place,
so that a search that is cancelled keeps what it found.
"""

from itertools import combinations, cycle

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import kernel, tight_kernel
from inkapp.inference.cuts.max_flow import Flow, min_cut
from inkapp.inference.graphs import Graph, arcs_of, follow
from inkapp.inference.potts import Potts
from inkapp.progress import Progress, silent

FAN = 16
"""An auxiliary node reaches its nodes through a tree of this degree.

The search scans a node's arcs again after each path, so one hub would take quadratic time.
"""


def cut_with_label_costs(
    potts: Potts, labels: Ints, label: int, terminal: Ints, capacity: Ints, progress: Progress
) -> Bools:
    """Return the nodes that take `label`, given the expansion graph without label costs.

    Each set that the move could empty gets an auxiliary node, which earns the set's cost on the
    source's side if all the set's nodes follow it there. Sets that `label` brings into use cost
    the same for any move, so that is only weighed against making none.
    """
    members, costs = potts.label_costs.members, potts.label_costs.costs
    paid = potts.label_costs.paid(labels)
    nothing = np.zeros(len(labels), bool)
    entry = int(costs[~paid & members[:, label]].sum())
    gains = int(terminal.sum(where=terminal > 0, dtype=np.int64))
    losses = np.bincount(labels, np.maximum(-terminal, 0), len(potts.unary))
    emptied = np.flatnonzero(paid & ~members[:, label])
    # A set whose nodes would lose far more than the whole move could gain is not worth its arcs.
    emptied = emptied[members[emptied] @ losses < 1.001 * (gains + costs[emptied].sum())]
    if gains + costs[emptied].sum() <= entry:
        return nothing

    edges, capacities = _listed(potts.graph, capacity)
    parts: list[tuple[Ints, Ints, Ints]] = [(terminal.astype(np.int64), edges, capacities)]
    for index in emptied:
        nodes = np.flatnonzero(members[index][labels])
        parts.append(_reward(costs[index], nodes, sum(len(part[0]) for part in parts)))
    terminals, edges, capacities = map(np.concatenate, zip(*parts, strict=True))
    side = min_cut(terminals, edges, capacities, progress)
    a, b = side[edges.T]
    gain = terminals[side].sum() - capacities[a & ~b, 0].sum() - capacities[b & ~a, 1].sum()
    return side[: len(labels)] if gain > entry else nothing


def _reward(cost: int, nodes: Ints, first: int) -> tuple[Ints, Ints, Ints]:
    """Return the terminals, edges and capacities of a tree over `nodes`, numbered from `first`."""
    levels: list[Ints] = []
    count = 0
    while not levels or len(nodes) > 1:
        parents = first + count + np.arange(len(nodes)) // FAN
        levels.append(np.column_stack([parents, nodes]))
        nodes = parents[::FAN]
        count += len(nodes)
    terminal = np.zeros(count, np.int64)
    terminal[-1] = cost
    edges = np.concatenate(levels)
    return terminal, edges, np.full(edges.shape, (cost, 0))


@kernel
def _listed(graph: Graph, capacity: Ints) -> tuple[Ints, Ints]:
    edges = np.empty((len(capacity) // 2, 2), np.int64)
    capacities = np.empty_like(edges)
    count = 0
    for node in range(graph.nodes):
        for arc in arcs_of(graph, node):
            head, back = follow(graph, node, arc)
            if node < head and capacity[arc] + capacity[back] > 0:
                edges[count, 0], edges[count, 1] = node, head
                capacities[count, 0], capacities[count, 1] = capacity[arc], capacity[back]
                count += 1
    return edges[:count], capacities[:count]


FLOW_BYTES = 2**30
"""The most memory in which labels keep their flows between cycles. Beyond it they share."""


def expand(potts: Potts, labels: Ints, progress: Progress = silent) -> None:
    """Let each label in turn take the nodes that lower the energy most, until none can.

    A label's flow is its start in the next cycle (Alahari, Kohli and Torr), when little is left
    to push, and its graph is mended only around the nodes that have moved since.
    """
    graph, count = potts.graph, len(potts.unary)
    kept = max(1, min(count, FLOW_BYTES // max(1, potts.weights.nbytes + potts.unary[0].nbytes)))
    flows = np.zeros((kept, graph.arcs), potts.weights.dtype)
    terminals = np.empty((kept, graph.nodes), potts.weights.dtype)
    touched = np.zeros(graph.nodes, np.int32)  # The last move of each node, or of a neighbour.
    idle = 0
    for move, label in enumerate(cycle(range(count))):
        terminal, capacity = terminals[label % kept], flows[label % kept]
        stale = np.flatnonzero(touched >= (move - count if kept == count else 0))
        _expansion_graph(
            potts.unary, graph, potts.weights, labels, label, stale, terminal, capacity
        )
        if len(potts.label_costs):
            taken = cut_with_label_costs(potts, labels, label, terminal, capacity, progress)
        elif (taken := terminal > 0).any():
            taken = Flow(graph, terminal, capacity).solve(progress, sparse=move >= count)
        labels[moved := np.flatnonzero(taken)] = label
        _touch(graph, moved, touched, move)
        idle = 1 if len(moved) else idle + 1
        if idle >= count:
            return


def swap(potts: Potts, labels: Ints, progress: Progress = silent) -> None:
    """Let each pair of labels in turn share out their nodes anew, until no pair gains by it."""
    untried = set(pairs := list(combinations(range(len(potts.unary)), 2)))
    for pair in cycle(pairs):
        if not untried:
            return
        if pair in untried and _swap_pair(potts, labels, pair, progress):
            untried.update(p for p in pairs if len(potts.label_costs) or {*p} & {*pair})
        untried.discard(pair)


def _swap_pair(potts: Potts, labels: Ints, pair: tuple[int, int], progress: Progress) -> bool:
    """The best swap is the cut, or else under label costs it empties one of the two labels."""
    nodes = np.flatnonzero((labels == pair[0]) | (labels == pair[1]))
    if not len(nodes):
        return False
    choices = np.array(pair)
    part = potts.among(nodes, labels, choices)
    cut = Flow(part.graph, part.unary[0] - part.unary[1], part.weights.copy()).solve(progress)
    options = [np.searchsorted(choices, labels[nodes]), cut.astype(int)]
    energies = [part.energy(option) for option in options]
    if len(costs := potts.label_costs):
        options += [np.zeros_like(nodes), np.ones_like(nodes)]
        others = np.unique(np.delete(labels, nodes))
        energies = [
            part.energy(option)
            + costs.costs[costs.paid(np.append(others, choices[np.unique(option)]))].sum()
            for option in options
        ]
    best = int(np.argmin(energies))
    labels[nodes] = choices[options[best]]
    return best > 0


@tight_kernel
def _expansion_graph(
    unary: Ints,
    graph: Graph,
    weights: Ints,
    labels: Ints,
    label: int,
    nodes: Ints,
    terminal: Ints,
    capacity: Ints,
) -> None:
    """Write these nodes of the cut whose source side takes `label`, keeping the old flow.

    An edge's two arcs must add up to twice its weight if its ends agree, to its weight if they
    differ, and to 0 if either has the label already. Any split is right, once the terminal
    capacities make up for it. The split that a maximum flow left needs the least new flow.
    """
    for node in nodes:
        own = labels[np.uint32(node)]
        gain = unary[np.uint32(own), np.uint32(node)] - unary[np.uint32(label), np.uint32(node)]
        for signed in arcs_of(graph, node):
            arc, (head, back) = np.uint32(signed), follow(graph, node, signed)
            weight, other = weights[arc], labels[head]
            total = weight * (own != label) * (other != label) * (1 + (own == other))
            missing = total - capacity[arc] - capacity[back]
            capacity[arc] = min(max(capacity[arc] + (missing >> 1), 0), total)
            capacity[back] = total - capacity[arc]
            gain += capacity[arc] + weight * (int(other == label) - int(other == own))
        terminal[np.uint32(node)] = gain


@tight_kernel
def _touch(graph: Graph, nodes: Ints, touched: Ints, move: int) -> None:
    for node in nodes:
        touched[node] = move
        for arc in arcs_of(graph, node):
            touched[follow(graph, node, arc)[0]] = move


@kernel
def open_facilities(unary: Floats, cost: float) -> Bools:
    """Choose labels greedily, while one saves the (labels, nodes) unaries more than its cost.

    This is the fast special case in Delong et al. At least one label is chosen.
    """
    chosen = np.zeros(len(unary), np.bool_)
    paid = np.full(unary.shape[1], np.inf)
    total = np.inf
    while True:
        best, least = -1, total - cost
        for label in range(len(unary)):
            with_label = 0.0
            for node in range(len(paid)):
                with_label += min(paid[node], unary[label, node])
            if with_label < least:
                best, least = label, with_label
        if best < 0:
            return chosen
        chosen[best], total = True, least
        for node in range(len(paid)):
            paid[node] = min(paid[node], unary[best, node])
