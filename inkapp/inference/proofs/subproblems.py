"""The parts of a Potts energy that are left once some nodes' labels are proved."""

from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.inference.graphs import components
from inkapp.inference.potts import Potts
from inkapp.inference.proofs.relaxation import Dual, finest_scale, gap


@dataclass(frozen=True, eq=False)
class Subproblem:
    """An independent part of a Potts energy: unproved nodes with no edge to any others.

    Attributes:
        nodes: Their ascending numbers in the whole problem.
        potts: Their energy up to a constant, in which labels that were ruled out are dominated.
        guess: A good labelling, without dominated labels.
        shifts: Where TRW-S left off, in units of 1 / `scale`.
    """

    nodes: Ints
    potts: Potts
    guess: Ints
    shifts: Ints
    scale: int

    @classmethod
    def of(cls, potts: Potts, nodes: Ints, labels: Ints) -> "Subproblem":
        """Take `nodes` out of a problem in which their other neighbours keep `labels`."""
        part = potts.among(nodes, labels)
        shifts = np.zeros((part.graph.arcs, len(part.unary)), np.int64)
        return cls(nodes, part, part.cheapest(), shifts, finest_scale(part))

    def dual(self) -> Dual:
        return Dual.of(self.potts, self.shifts, self.scale)

    def gap(self) -> int:
        """Return the most by which the guess can miss the optimum."""
        return gap(self.potts.graph, self.dual(), self.guess)

    def among(self, nodes: Ints) -> "Subproblem":
        """Keep the nodes at these ascending places, and hold the others at their guess."""
        graph = self.potts.graph
        inside = np.zeros(graph.nodes, bool)
        inside[nodes] = True
        # The arcs that remain keep their order.
        shifts = self.shifts[inside[graph.heads] & inside[graph.heads[graph.opposites]]]
        potts = self.potts.among(nodes, self.guess)
        return Subproblem(self.nodes[nodes], potts, self.guess[nodes], shifts, self.scale)

    def restricted(self, allowed: Bools) -> "Subproblem":
        """Rule out all but the `allowed` (nodes, labels), by making the others dominated."""
        unary = self.potts.unary
        lowest = unary.min(axis=0, where=allowed.T, initial=np.iinfo(unary.dtype).max)
        barred = (lowest + _reach(self.potts) + 1).astype(unary.dtype)
        return replace(self, potts=replace(self.potts, unary=np.where(allowed.T, unary, barred)))


def undominated(potts: Potts) -> Bools:
    """Tell which (nodes, labels) could repay their unary. No optimum has any of the others."""
    return np.asarray((potts.unary <= potts.unary.min(axis=0) + _reach(potts)).T, order="C")


def component_numbers(potts: Potts) -> Ints:
    return components(potts.graph.nodes, potts.edges()[0])


def batches(potts: Potts, size: int) -> list[Ints]:
    """Deal whole components into sets of about `size` ascending nodes, the largest first."""
    component = component_numbers(potts)
    sizes = np.bincount(component)
    small = sizes < size
    batch = np.where(small, np.cumsum(sizes * small) // size, -np.cumsum(~small, dtype=int))[
        component
    ]
    order = np.argsort(batch, kind="stable")
    found = np.split(order, np.flatnonzero(np.diff(batch[order])) + 1)
    return sorted(found, key=len, reverse=True)


def _reach(potts: Potts) -> Ints:
    """Return the most that each node of a listed graph can gain by a label, beside its unary."""
    running = np.concatenate([[0], np.cumsum(potts.weights, dtype=np.int64)])
    at_edges: Ints = np.diff(running[potts.graph.first])
    return at_edges + potts.slack + int(potts.label_costs.costs.sum())
