"""The global minimum of a Potts energy: Kovtun's method, pruning, then branch and bound.

What the proofs leave open becomes mixed-integer programmes, which HiGHS solves.
"""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, inf, isfinite
from typing import NamedTuple

import highspy
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.cuts.moves import expand
from inkapp.inference.potts import UNPROVED, Potts, on_edges
from inkapp.inference.proofs.persistency import Proof, Watch
from inkapp.inference.proofs.relaxation import ascend
from inkapp.inference.proofs.subproblems import Subproblem, batches, undominated
from inkapp.progress import OutOfTime, Progress, silent, until

_COST_BITS = 24
"""Larger costs are scaled down, so that rounding stays below HiGHS's absolute tolerances."""

_TOLERANCE = 1e-9
_POLL_SECONDS = 0.05

_COLUMNS_A_SECOND = 5_000
"""HiGHS is not started on more columns than this for each second that is left, and one more.

It would not finish, and meanwhile it takes 2 kB a column and seldom looks at the clock.
"""

_SOLVING_SHARE = 0.9
"""HiGHS is told to stop after this share of the time that is left, so that it can report."""

_LAST_PASSES = 32


class Programme(NamedTuple):
    """A Potts energy as a mixed-integer programme: minimise `costs` over columns from 0 to 1.

    The first columns choose each node's label among the `allowed`, and are whole. The next say that
    both ends of an edge have a label, which earns back its weight. The last pay for sets of labels.
    """

    allowed: Bools
    costs: Ints
    orders: Ints  # (m, 2) the first column may not exceed the second
    constant: int  # the energy less the objective

    @classmethod
    def of(cls, potts: Potts) -> "Programme":
        allowed = undominated(potts)
        nodes, labels = np.nonzero(allowed)
        column = np.cumsum(allowed).reshape(allowed.shape) - 1
        edges, weights = potts.edges()
        edge, shared = np.nonzero(allowed[edges[:, 0]] & allowed[edges[:, 1]])
        agree = len(nodes) + np.arange(len(edge))
        orders = [np.column_stack([agree, column[end[edge], shared]]) for end in edges.T]
        for paid, members in enumerate(potts.label_costs.members, len(nodes) + len(edge)):
            users = np.flatnonzero(members[labels])
            orders.append(np.column_stack([users, np.full_like(users, paid)]))
        lowest = potts.unary.min(axis=0).astype(np.int64)
        costs = potts.unary[labels, nodes] - lowest[nodes], -weights[edge], potts.label_costs.costs
        constant = int(lowest.sum()) + int(weights.sum(dtype=np.int64))
        return cls(allowed, np.concatenate(costs), np.concatenate(orders), constant)


def unary_bound(potts: Potts) -> int:
    """Return the lower bound that needs no search."""
    return int(potts.unary.min(axis=0).sum(dtype=np.int64))


def branch_and_bound(
    potts: Potts, guess: Ints, progress: Progress, deadline: float
) -> tuple[Ints, int]:
    """Return labels no worse than `guess`, and a lower bound that they meet if there was time."""
    programme, left = Programme.of(potts), max(0.0, deadline - time.monotonic())
    if len(programme.costs) > _COLUMNS_A_SECOND * (left + 1):
        return guess, unary_bound(potts)
    unit = int(np.gcd.reduce(programme.costs)) or 1
    shrink = 2 ** max(0, (int(np.abs(programme.costs).max()) // unit).bit_length() - _COST_BITS)
    solver = _solver(programme, programme.costs // unit / shrink)
    solver.setOptionValue("time_limit", _SOLVING_SHARE * left)
    if not _run(solver, progress, deadline):
        return guess, unary_bound(potts)
    labels, solution = guess, solver.getSolution()
    if solution.value_valid:
        chosen = np.full(programme.allowed.shape, -1.0)
        chosen[programme.allowed] = solution.col_value[: np.count_nonzero(programme.allowed)]
        labels = min(guess, chosen.argmax(axis=1).astype(np.int32), key=potts.energy)
    if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        return labels, potts.energy(labels)
    bound = unary_bound(potts)
    if solver.getInfo().valid and isfinite(reached := solver.getInfo().mip_dual_bound):
        safe = reached - 1e-6 * (1 + abs(reached))
        bound = max(bound, programme.constant + unit * ceil(safe * shrink))
    return labels, bound


def _solver(programme: Programme, costs: Floats) -> highspy.Highs:
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {
        "output_flag": False,
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "mip_feasibility_tolerance": _TOLERANCE,
        "dual_feasibility_tolerance": _TOLERANCE,
    }
    for name, value in options.items():
        solver.setOptionValue(name, value)
    counts, orders = programme.allowed.sum(axis=1), len(programme.orders)
    choices, columns = int(counts.sum()), len(costs)
    solver.passModel(
        columns,
        len(counts) + orders,
        choices + 2 * orders,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        costs.astype(np.float64),
        np.zeros(columns),
        np.ones(columns),
        np.repeat([1.0, -np.inf], [len(counts), orders]),
        np.repeat([1.0, 0.0], [len(counts), orders]),
        np.append(np.cumsum(counts) - counts, choices + 2 * np.arange(orders)).astype(np.int32),
        np.append(np.arange(choices), programme.orders).astype(np.int32),
        np.append(np.ones(choices), np.tile([1.0, -1.0], orders)),
        (np.arange(columns) < choices).astype(np.int32),
    )
    return solver


def _run(solver: highspy.Highs, progress: Progress, deadline: float) -> bool:
    """Tell whether HiGHS ends in time. It has its own thread, as it may ask nothing for long."""
    unwanted = threading.Event()
    solver.cbMipInterrupt.subscribe(lambda event: event.interrupt(unwanted.is_set()))
    worker = threading.Thread(target=solver.run, name="HiGHS")
    worker.start()
    try:
        while worker.is_alive() and time.monotonic() < deadline:
            progress(0, "Branching")
            worker.join(_POLL_SECONDS)
        return not worker.is_alive()
    finally:
        unwanted.set()


JOINT_CHOICES = 50_000
"""Under label costs, the most nodes times labels that are solved exactly."""

_PROGRAMME_NODES = 100
"""Smaller components share a programme, because starting HiGHS costs more than they do."""


@dataclass(frozen=True, eq=False)
class ExactResult:
    """A labelling, and a `lower_bound` on all energies that an `optimal` one meets."""

    labels: Ints
    lower_bound: int
    optimal: bool


def solve_exactly(
    potts: Potts, progress: Progress = silent, watch: Watch | None = None, deadline: float = inf
) -> ExactResult:
    """Return the optimum, or the best labelling so far at `deadline`, a `time.monotonic` value.

    Raises:
        ValueError: There are label costs, and more than `JOINT_CHOICES` nodes times labels.
    """
    if len(potts.label_costs):
        return _jointly(potts, progress, watch, deadline)
    proof = Proof(potts, progress, watch, deadline)
    fallback = potts.cheapest()
    gaps: dict[Subproblem, int] = {}
    with suppress(OutOfTime):
        proof.start()
        if deadline < inf:
            _expand_unproved(potts, proof, fallback)
        proof.prune()
        _branch(proof, gaps, deadline)
    if not proof.subproblems and (proof.labels == UNPROVED).any():
        return _result(potts, fallback, unary_bound(potts))
    labels = proof.labels.copy()
    for subproblem in proof.subproblems:
        labels[subproblem.nodes] = subproblem.guess
    gap = sum(
        gaps[subproblem] if subproblem in gaps else subproblem.gap()
        for subproblem in proof.subproblems
    )
    bound = potts.energy(labels) - gap
    return _result(potts, min(labels, fallback, key=potts.energy) if gap else labels, bound)


def _expand_unproved(potts: Potts, proof: Proof, labels: Ints) -> None:
    """Overwrite `labels` with the result of expansion, if there is time to finish it."""
    free = np.flatnonzero(proof.labels == UNPROVED)
    rest = potts.among(free, proof.labels)
    expand(rest, moved := rest.cheapest(), proof.check)
    labels[:] = proof.labels
    labels[free] = moved


def _branch(proof: Proof, gaps: dict[Subproblem, int], deadline: float) -> None:
    """Solve the components that are left, smallest first, and note the gap of each."""
    parts = [
        subproblem.among(batch)
        for subproblem in proof.subproblems
        for batch in batches(subproblem.potts, _PROGRAMME_NODES)
    ]
    proof.subproblems = sorted(parts, key=lambda subproblem: len(subproblem.nodes))
    for subproblem in proof.subproblems:
        proof.check(0, "Branching")
        ascend(subproblem.potts.graph, subproblem.dual(), _LAST_PASSES, proof.check)
        energy = subproblem.potts.energy(subproblem.guess)
        bound = energy - subproblem.gap()
        if bound < energy:
            subproblem.guess[:], reached = branch_and_bound(
                subproblem.potts, subproblem.guess, proof.report, deadline
            )
            bound = max(bound, reached)
        gaps[subproblem] = subproblem.potts.energy(subproblem.guess) - bound
        if not gaps[subproblem]:
            proof.labels[subproblem.nodes] = subproblem.guess
            proof.announce()


def _jointly(potts: Potts, progress: Progress, watch: Watch | None, deadline: float) -> ExactResult:
    """Label costs tie all nodes together, so none can be fixed before the others."""
    if potts.unary.size > JOINT_CHOICES:
        raise ValueError(
            f"with label_costs, the exact method takes at most {JOINT_CHOICES:,} pixels times "
            f'labels, not {potts.unary.size:,}: use method="expansion", or a smaller problem'
        )
    listed = replace(on_edges(potts.unary, *potts.edges()), label_costs=potts.label_costs)
    labels, bound = potts.cheapest(), unary_bound(potts)
    with suppress(OutOfTime):
        expand(potts, labels, until(deadline, progress))
        labels, bound = branch_and_bound(listed, labels, progress, deadline)
    # A search that was cut short may have been passing through a forbidden label.
    allowed = undominated(listed)[np.arange(len(labels)), labels]
    found = _result(potts, np.where(allowed, labels, potts.cheapest()), bound)
    if watch and found.optimal:
        watch(found.labels.copy())
    return found


def _result(potts: Potts, labels: Ints, bound: int) -> ExactResult:
    return ExactResult(labels, bound, potts.energy(labels) == bound)
