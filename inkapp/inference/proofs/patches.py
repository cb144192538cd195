"""Proving a guess optimal by solving only the patches where the relaxation doubts it.

This is the idea of CombiLP (Savchynskyy et al.), in whole numbers. Shifts split the energy into
terms. If the guess minimises each term outside the patches, and each patch as a whole, it minimises
their sum. A patch is small enough for branch and bound over TRW-S.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.inference.graphs import Graph
from inkapp.inference.proofs.relaxation import DRAINING_SWEEPS, drain, gaps
from inkapp.inference.proofs.subproblems import Subproblem, batches, undominated
from inkapp.progress import Progress

_RADIUS = 6
"""How many edges a patch reaches beyond the nodes in doubt."""

_FEWEST_PASSES = 1024
"""Patches are not begun if the budget has no room for this many passes over them."""

_OVERHEAD = 300
"""What a pass costs beside its nodes, in nodes."""

_PASSES = 64
_STALLED = 0.95
"""A branch is split once `_PASSES` leave more than this share of its gap."""


class _Spent(Exception):
    """The budget has run out."""


@dataclass
class _Budget:
    """How many more nodes TRW-S may visit."""

    visits: int

    def spend(self, passes: int, subproblem: Subproblem) -> None:
        self.visits -= passes * (len(subproblem.nodes) + _OVERHEAD)
        if self.visits < 0:
            raise _Spent


def settle(subproblem: Subproblem, passes: int, progress: Progress) -> tuple[Subproblem, bool]:
    """Improve the guess, and tell whether it is proved, for about the work of so many `passes`."""
    budget = _Budget(passes * (len(subproblem.nodes) + 10 * _OVERHEAD))
    doubted = np.zeros(len(subproblem.nodes), bool)
    with suppress(_Spent):
        while True:
            whole = _handicapped(subproblem)
            doubted |= whole.gaps() + whole.margin() > 0
            inside = _widened(whole.potts.graph, doubted)
            if _FEWEST_PASSES * np.count_nonzero(inside) > budget.visits:
                break
            budget.spend(DRAINING_SWEEPS, whole)
            patches, rest = _split(whole, inside, progress)
            rival = whole.guess.copy()
            for batch in batches(patches.potts, 1) if len(patches.nodes) else ():
                patch = patches.among(batch)
                rival[patch.nodes] = _branch_and_bound(patch, budget, progress)
            if np.array_equal(rival, whole.guess):
                return subproblem, rest < whole.scale
            doubted |= rival != whole.guess
            subproblem = subproblem.fused(rival)
    return subproblem, False


def _handicapped(subproblem: Subproblem) -> Subproblem:
    """Return a copy in which the guess pays the slack, so that a tie is enough to prove it."""
    potts, nodes = subproblem.potts, np.arange(len(subproblem.nodes))
    unary = potts.unary.copy()
    unary[subproblem.guess, nodes] += potts.slack
    potts = replace(potts, unary=unary, slack=0)
    return replace(subproblem, nodes=nodes, potts=potts, shifts=subproblem.shifts.copy())


def _widened(graph: Graph, nodes: Bools) -> Bools:
    tails, nodes = graph.heads[graph.opposites], nodes.copy()
    for _ in range(_RADIUS):
        nodes[graph.heads[nodes[tails]]] = True
    return nodes


def _split(whole: Subproblem, inside: Bools, progress: Progress) -> tuple[Subproblem, int]:
    """Return the terms of the nodes `inside`, and the guess's gap in all others, in its scale."""
    graph, dual, nodes = whole.potts.graph, whole.dual(), np.flatnonzero(inside)
    drain(graph, dual, inside, progress)
    part, tails = whole.among(nodes), graph.heads[graph.opposites]
    leaving = inside[tails] & ~inside[graph.heads]
    unary = dual.unary.copy()
    np.add.at(unary, tails[leaving], dual.shifts[leaving])
    unary = unary[nodes] - unary[nodes, part.guess, None]
    own = gaps(part.potts.graph, part.dual()._replace(unary=unary), part.guess)
    # Rounding down favours every label but the guess, so it cannot make a false proof.
    rounded = np.ascontiguousarray(unary.T // whole.scale, whole.potts.unary.dtype)
    part = replace(part, potts=replace(part.potts, unary=rounded))
    return part, int(whole.gaps().sum() - own.sum())


def _branch_and_bound(patch: Subproblem, budget: _Budget, progress: Progress) -> Ints:
    """Return an optimum, which is the guess if that is one."""
    best, least = patch.guess, patch.potts.energy(patch.guess)
    branches = [patch]
    while branches:
        branch, before = branches.pop(), np.inf
        while True:
            budget.spend(_PASSES, patch)
            branch = branch.relaxed(_PASSES, progress)
            if (energy := patch.potts.energy(branch.guess)) < least:
                best, least = branch.guess, energy
            gap = least - (branch.potts.energy(branch.guess) - branch.gap())
            if gap <= 0 or gap > _STALLED * before:
                break
            before = gap
        if gap > 0:
            branches += _halves(branch)
    return best


def _halves(branch: Subproblem) -> list[Subproblem]:
    """Split on whether the node with the widest gap around it has its guess."""
    graph, paid, allowed = branch.potts.graph, branch.gaps(), undominated(branch.potts)
    np.add.at(paid, graph.heads, paid[graph.heads[graph.opposites]])
    node = np.where(allowed.sum(axis=1) > 1, paid, -1).argmax()
    is_guess = np.arange(allowed.shape[1]) == branch.guess[node]
    halves = []
    for labels in allowed[node] & ~is_guess, allowed[node] & is_guess:
        if labels.any():
            allowed[node] = labels
            halves.append(replace(branch.restricted(allowed), shifts=branch.shifts.copy()))
    return halves
