"""The parts of a Potts energy that are left once some nodes' labels are proved."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.inference.cuts.moves import expand
from inkapp.inference.graphs import components
from inkapp.inference.potts import Potts
from inkapp.inference.proofs.relaxation import (
    Dual,
    ascend,
    decode,
    finest_scale,
    gaps,
    reduced_costs,
)
from inkapp.progress import Progress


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
        return int(self.gaps().sum()) // self.scale

    def gaps(self) -> Ints:
        """Return each node's part of the gap, in units of 1 / `scale`."""
        return gaps(self.potts.graph, self.dual(), self.guess)

    def relaxed(self, passes: int, progress: Progress) -> "Subproblem":
        """Go on with TRW-S, and improve the guess by its labelling, polished by expansion."""
        graph, dual = self.potts.graph, self.dual()
        ascend(graph, dual, passes, progress)
        expand(self.potts, labels := decode(graph, dual), progress)
        return self.fused(labels)

    @cached_property
    def component(self) -> Ints:
        return component_numbers(self.potts)

    def margin(self) -> Ints:
        """Return what replacing each node's label must save, in units of 1 / `scale`.

        Energies are whole numbers, so a component that loses less than 1 in all loses nothing. That
        allowance lets TRW-S settle ties, which it would otherwise only approach.
        """
        sizes = np.bincount(self.component)[self.component]
        return self.potts.slack * self.scale - (self.scale - 1) // sizes

    def contenders(self) -> Bools:
        """Tell which (nodes, labels) are the guess, or may be in a labelling that beats it.

        This is reduced-cost fixing. It moves the shifts on by one sweep.
        """
        graph, dual = self.potts.graph, self.dual()
        rounding = np.diff(graph.first)
        room = _totals(gaps(graph, dual, self.guess) + self.margin() + rounding, self.component)
        allowed = (reduced_costs(graph, dual) < room[:, None]) & undominated(self.potts)
        allowed[np.arange(graph.nodes), self.guess] = True
        return allowed

    def fused(self, other: Ints) -> "Subproblem":
        """Take another guess's labels in each connected patch where they are no worse."""
        differing = np.flatnonzero(other != self.guess)
        patches = self.potts.among(differing, self.guess)
        edges, weights = patches.edges()

        def paid(labels: Ints) -> Ints:
            costs = patches.unary[labels, np.arange(len(labels))].astype(np.int64)
            np.add.at(costs, edges[:, 0], weights * (labels[edges[:, 0]] != labels[edges[:, 1]]))
            return costs

        saved = paid(self.guess[differing]) - paid(other[differing])
        taken = differing[_totals(saved, component_numbers(patches)) >= 0]
        guess = self.guess.copy()
        guess[taken] = other[taken]
        return replace(self, guess=guess)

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


def _totals(values: Ints, component: Ints) -> Ints:
    """Give each node the sum of the values over its component."""
    totals = np.zeros(len(component), np.int64)
    np.add.at(totals, component, values)
    return totals[component]


def _reach(potts: Potts) -> Ints:
    """Return the most that each node of a listed graph can gain by a label, beside its unary."""
    running = np.concatenate([[0], np.cumsum(potts.weights, dtype=np.int64)])
    at_edges: Ints = np.diff(running[potts.graph.first])
    return at_edges + potts.slack + int(potts.label_costs.costs.sum())
