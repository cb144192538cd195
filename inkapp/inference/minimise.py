"""Minimising Potts energies: the public functions."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Ints
from inkapp.inference.cuts import Flow
from inkapp.inference.kovtun import UNPROVED, kovtun
from inkapp.inference.moves import expand, swap
from inkapp.inference.potts import Potts
from inkapp.inference.problems import Problem, StatedLabelCosts, Weight
from inkapp.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class PottsResult:
    """A labelling and its energy. `optimal` says that it is proved to be a global minimum."""

    labels: Ints
    energy: float
    optimal: bool


class OutOfTime(Exception):
    """The time limit has passed, and the solver should return what it has."""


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
    return minimise(Problem.on_grid(unary, weight, label_costs, diagonal), method, progress)


def minimise(
    problem: Problem, method: str = "expansion", progress: Progress = silent
) -> PottsResult:
    potts, _ = problem.in_integers()
    if len(potts.unary) == 2 and not len(potts.label_costs):
        graph, terminal, capacity = potts.graph, potts.unary[0] - potts.unary[1], potts.weights
        del potts
        cut = Flow(graph, terminal, capacity).solve(progress)
        del terminal, capacity
        labels, optimal = cut.astype(np.int32), True
    else:
        labels = potts.cheapest()
        optimal = descend(potts, labels, {"expansion": expand, "swap": swap}[method], progress)
    return PottsResult(labels.reshape(problem.shape), problem.energy(labels), optimal)


def descend(
    potts: Potts, labels: Ints, moves: Callable[[Potts, Ints, Progress], None], progress: Progress
) -> bool:
    """Fix the labels that Kovtun's method proves, and move the rest. Tell if none was left."""
    if len(potts.label_costs):
        moves(potts, labels, progress)
        return False
    proved = kovtun(potts, progress)
    np.copyto(labels, proved, where=proved != UNPROVED)
    free = np.flatnonzero(proved == UNPROVED)
    rest = potts.among(free, labels)
    moved = rest.cheapest()
    try:
        moves(rest, moved, progress)
    finally:
        labels[free] = moved
    return not len(free)
