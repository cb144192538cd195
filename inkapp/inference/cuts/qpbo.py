"""Energies with any pairwise terms: roof duality (QPBO), and expansion on top of it."""

from dataclasses import dataclass
from itertools import cycle
from math import frexp

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.inference.cuts.max_flow import min_cut
from inkapp.inference.potts import UNPROVED
from inkapp.progress import Progress, silent

_BITS = 36
"""Costs are rounded to this many bits of the largest, which keeps whole numbers whole."""


@dataclass(frozen=True, eq=False)
class PairwiseEnergy:
    """An energy with a full table of costs on each edge.

    It sums `unary[node, label]` and `pairwise[edge, first's label, second's label]`.

    `pairwise` may be one broadcast table. Infinite unaries forbid a label.
    """

    unary: Floats
    edges: Ints
    pairwise: Floats

    def __post_init__(self) -> None:
        if self.unary.ndim != 2 or not (self.unary > -np.inf).all():
            raise ValueError("unary must be (nodes, labels), with no NaN or minus infinity")
        nodes, labels = self.unary.shape
        if not np.isfinite(self.unary).any(axis=1).all():
            raise ValueError("unary forbids every label of some node")
        a, b = self.edges.T
        if ((self.edges < 0) | (self.edges >= nodes)).any() or (a == b).any():
            raise ValueError("edges must join two different nodes")
        if self.pairwise.shape != (len(a), labels, labels) or not np.isfinite(self.pairwise).all():
            raise ValueError("pairwise must be finite, of the shape (edges, labels, labels)")

    def of(self, labels: Ints) -> float:
        a, b = labels[self.edges.T]
        unary = self.unary[np.arange(len(labels)), labels].sum()
        return float(unary + self.pairwise[np.arange(len(a)), a, b].sum())


def expand_pairwise(
    energy: PairwiseEnergy, start: Ints | None = None, progress: Progress = silent
) -> Ints:
    """Expand each label in turn until none helps. Nodes that QPBO leaves open keep their labels."""
    labels = energy.unary.argmin(axis=1) if start is None else start.astype(np.int64)
    count, scale, idle = energy.unary.shape[1], integer_scale(energy), 0
    for label in cycle(range(count)):
        taken = qpbo(energy, scale, labels, label, progress) == 1
        labels[taken] = label
        idle = 0 if taken.any() else idle + 1
        if idle == count:
            break
    return labels


def integer_scale(energy: PairwiseEnergy) -> float:
    """Return the power of two by which costs are multiplied before they are rounded."""
    finite = np.abs(energy.unary).max(initial=0, where=np.isfinite(energy.unary))
    largest = max(finite, energy.pairwise.max(initial=0), -energy.pairwise.min(initial=0))
    return float(2.0 ** min(1000, _BITS - frexp(largest)[1]))


def qpbo(
    energy: PairwiseEnergy, scale: float, labels: Ints, label: int, progress: Progress
) -> Ints:
    """Say whether each node should keep its label (0) or take `label` (1), or is `UNPROVED`.

    Writing the proved choices over any labelling never raises its energy.
    """
    graph = _doubled_graph(energy.unary, energy.edges, energy.pairwise, scale, labels, label)
    takes, keeps = min_cut(*graph, progress).reshape(2, -1)
    return np.where(takes | keeps, takes, UNPROVED)


@kernel
def _doubled_graph(
    unary: Floats, edges: Ints, pairwise: Floats, scale: float, labels: Ints, label: int
) -> tuple[Ints, Ints, Ints]:
    """Build the cut in which node `i` stands for taking the label, and `n + i` for not doing so.

    An edge is a term for each end, plus `excess` if only its second end takes the label. Where
    that is negative, it is rewritten as a cost of both taking it, which joins the two halves.
    """
    count = len(labels)
    gain = np.zeros(2 * count, np.int64)
    for node in range(count):
        keep, take = unary[node, labels[node]], unary[node, label]
        if keep != take:
            gain[node] = min(max(np.rint(keep * scale) - np.rint(take * scale), -(2**52)), 2**52)
    arcs = np.empty((2 * len(edges), 2), np.int64)
    capacities = np.zeros_like(arcs)
    for edge in range(len(edges)):
        a, b, table = edges[edge, 0], edges[edge, 1], pairwise[edge]
        neither, both = (
            round(table[labels[a], labels[b]] * scale),
            round(table[label, label] * scale),
        )
        first, second = (
            round(table[label, labels[b]] * scale),
            round(table[labels[a], label] * scale),
        )
        excess = first + second - neither - both
        gain[a] += neither - first
        gain[b] += first - both - min(excess, 0)
        arcs[2 * edge] = b, a if excess > 0 else count + a
        arcs[2 * edge + 1] = count + a if excess > 0 else a, count + b
        capacities[2 * edge : 2 * edge + 2, 0] = abs(excess)
    for node in range(count):
        gain[count + node] = -gain[node]
    return gain, arcs, capacities
