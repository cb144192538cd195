"""Alpha-expansion and alpha-beta swap (Boykov, Veksler and Zabih), with label costs.

Each function improves `labels` in place, so that a search that is cancelled keeps what it found.
"""

from itertools import combinations, cycle

import numpy as np

from inkapp.arrays import Ints
from inkapp.compiled import tight_kernel
from inkapp.inference.cuts import Flow
from inkapp.inference.graphs import Graph, arcs_of, follow
from inkapp.inference.label_costs import cut_with_label_costs
from inkapp.inference.potts import Potts
from inkapp.progress import Progress, silent

FLOW_BYTES = 2**30
"""The most memory in which labels keep their flows between cycles. Beyond it they share."""


def expand(potts: Potts, labels: Ints, progress: Progress = silent) -> None:
    """Let each label in turn take the nodes that lower the energy most, until none can.

    A label's flow is its start in the next cycle (Alahari, Kohli and Torr), when little is left
    to push.
    """
    count = len(potts.unary)
    kept = max(1, min(count, FLOW_BYTES // max(1, potts.weights.nbytes)))
    flows = np.zeros((kept, potts.graph.arcs), potts.weights.dtype)
    terminal = np.empty(potts.graph.nodes, potts.weights.dtype)
    idle = 0
    for move, label in enumerate(cycle(range(count))):
        capacity = flows[label % kept]
        _expansion_graph(potts.unary, potts.graph, potts.weights, labels, label, terminal, capacity)
        if len(potts.label_costs):
            taken = cut_with_label_costs(potts, labels, label, terminal, capacity, progress)
        else:
            taken = Flow(potts.graph, terminal, capacity).solve(progress, sparse=move >= count)
        labels[taken] = label
        idle = 1 if taken.any() else idle + 1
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
    terminal: Ints,
    capacity: Ints,
) -> None:
    """Write the cut whose source side takes `label`, keeping what it can of the old `capacity`.

    An edge's two arcs must add up to twice its weight if its ends agree, to its weight if they
    differ, and to 0 if either has the label already. Any split is right, once the terminal
    capacities make up for it. The split that a maximum flow left needs the least new flow.
    """
    for node in range(graph.nodes):
        own = labels[node]
        gain = unary[np.uint32(own), node] - unary[np.uint32(label), node]
        for signed in arcs_of(graph, node):
            arc, (head, back) = np.uint32(signed), follow(graph, node, signed)
            weight, other = weights[arc], labels[head]
            total = 0 if label in (own, other) else weight + weight * (own == other)
            missing = total - capacity[arc] - capacity[back]
            if missing:
                capacity[arc] = min(max(capacity[arc] + missing // 2, 0), total)
                capacity[back] = total - capacity[arc]
            gain += capacity[arc] + weight * (int(other == label) - int(other == own))
        terminal[node] = gain
