"""Label costs inside the expansion cut (Delong, Osokin, Isack and Boykov 2012)."""

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import kernel
from inkapp.inference.cuts import min_cut
from inkapp.inference.graphs import Graph, arcs_of, follow
from inkapp.inference.potts import Potts
from inkapp.progress import Progress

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
