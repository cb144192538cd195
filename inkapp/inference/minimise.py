"""Minimising Potts energies, and proving parts of their optima: the public functions."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Ints
from inkapp.inference.cuts.max_flow import Flow
from inkapp.inference.cuts.moves import expand, swap
from inkapp.inference.potts import UNPROVED, Potts
from inkapp.inference.problems import Problem, StatedLabelCosts, Weight
from inkapp.inference.proofs.persistency import Watch, kovtun, prove
from inkapp.progress import OutOfTime, Progress, silent, until

_MOVES = {"expansion": expand, "swap": swap}


@dataclass(frozen=True, eq=False)
class PottsResult:
    """A labelling and its energy. No labelling's energy is below `lower_bound`."""

    labels: Ints
    energy: float
    optimal: bool
    lower_bound: float


def solve_potts(
    unary: ArrayLike,
    weight: Weight,
    method: str = "expansion",
    label_costs: StatedLabelCosts = None,
    time_limit: float | None = None,
    *,
    diagonal: bool = False,
    progress: Progress = silent,
) -> PottsResult:
    """Minimise the chosen unaries, plus the weights between differing neighbours and label costs.

    Args:
        unary: (*grid, labels) for a 2-D or 3-D grid. Infinity forbids a label.
        weight: One number, or one number or array for each axis. The array for an axis has the
            grid's shape, with that axis one shorter or with its last slice ignored.
        method: "expansion" and "swap" find local minima, and "exact" the global one. Two labels
            without label costs are always solved exactly.
        label_costs: What using a label costs: one number, one for each label, or a mapping from
            labels or tuples of them. A tuple's cost is paid once if any of its labels is used.
        time_limit: Seconds after which the best labelling so far is returned.
        diagonal: Join each pixel of a 2-D grid to eight neighbours. Per-axis weights are then
            followed by those down to the right and down to the left.

    Raises:
        ValueError: An argument is malformed. The message names it.
    """
    problem = Problem.on_grid(unary, weight, label_costs, diagonal)
    return minimise(problem, method, time_limit, progress)


def persistent_labels(
    unary: ArrayLike,
    weight: Weight,
    method: str = "pruning",
    time_limit: float | None = None,
    *,
    diagonal: bool = False,
    progress: Progress = silent,
) -> Ints:
    """Return labels that are proved to hold together in an optimum, and -1 for other pixels.

    `method` is "kovtun", or "pruning", which goes on from there. See `solve_potts` for the rest.
    """
    _check_method(method, "pruning", "kovtun")
    deadline = _deadline(time_limit)
    problem = Problem.on_grid(unary, weight, None, diagonal)
    potts, _ = problem.in_integers()
    if method == "pruning":
        return prove(potts, progress, None, deadline).reshape(problem.shape)
    try:
        return kovtun(potts, until(deadline, progress)).reshape(problem.shape)
    except OutOfTime:
        return np.full(problem.shape, UNPROVED, np.int32)


def minimise(
    problem: Problem,
    method: str = "expansion",
    time_limit: float | None = None,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> PottsResult:
    """Do the work of `solve_potts`, on a grid or any graph. Only "exact" calls `watch`."""
    _check_method(method, *_MOVES, "exact")
    deadline = _deadline(time_limit)
    if problem.unary.shape[1] == 2 and not len(problem.costs) and not watch:
        labels, optimal = _cut(problem, until(deadline, progress))
    elif method == "exact":
        return _exactly(problem, progress, watch, deadline)
    else:
        labels, optimal = _descend(problem, _MOVES[method], until(deadline, progress))
    energy = problem.energy(labels)
    return PottsResult(labels.reshape(problem.shape), energy, optimal, energy if optimal else -inf)


def _cut(problem: Problem, progress: Progress) -> tuple[Ints, bool]:
    """Hold nothing but the network during the search, which is when memory peaks."""
    potts, _ = problem.in_integers()
    graph, terminal, capacity = potts.graph, potts.unary[0] - potts.unary[1], potts.weights
    del potts
    try:
        side = Flow(graph, terminal, capacity).solve(progress)
    except OutOfTime:
        return problem.unary.argmin(axis=1).astype(np.int32), False
    return side.astype(np.int32), True


def _descend(
    problem: Problem, moves: Callable[[Potts, Ints, Progress], None], progress: Progress
) -> tuple[Ints, bool]:
    """Fix the labels that Kovtun's method proves, unless there are label costs. Move the rest."""
    potts, _ = problem.in_integers()
    labels = moved = potts.cheapest()
    free = np.arange(len(labels))
    try:
        if not len(potts.label_costs):
            proved = kovtun(potts, progress)
            free = np.flatnonzero(proved == UNPROVED)
            labels = proved
            potts = potts.among(free, labels)
            moved = potts.cheapest()
        moves(potts, moved, progress)
    except OutOfTime:
        # Until the moves converge, a node may pass through a label that it is forbidden.
        forbidden = np.isinf(problem.unary[free, moved])
        moved[forbidden] = problem.unary[free[forbidden]].argmin(axis=1)
    labels[free] = moved
    return labels, not len(free)


def _exactly(
    problem: Problem, progress: Progress, watch: Watch | None, deadline: float
) -> PottsResult:
    from inkapp.inference.proofs.exact import solve_exactly

    potts, scale = problem.in_integers()
    found = solve_exactly(potts, progress, watch, deadline)
    energy = problem.energy(found.labels)
    gap = potts.energy(found.labels) - found.lower_bound + potts.slack * potts.graph.nodes
    bound = energy if found.optimal else energy - gap / scale
    return PottsResult(found.labels.reshape(problem.shape), energy, found.optimal, bound)


def _deadline(time_limit: float | None) -> float:
    if time_limit is not None and not time_limit >= 0:
        raise ValueError(f"time_limit must be None or at least 0 seconds, not {time_limit}")
    return inf if time_limit is None else time.monotonic() + time_limit


def _check_method(method: str, *known: str) -> None:
    if method not in known:
        raise ValueError(f"method must be one of {', '.join(map(repr, known))}, not {method!r}")
