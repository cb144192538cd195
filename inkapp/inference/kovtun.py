"""Kovtun's partial optimality: one cut for each label against the best of the others."""

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.cuts import Flow
from inkapp.inference.potts import Potts, two_lowest
from inkapp.progress import Progress, silent
from inkapp.threads import CORES, in_threads

UNPROVED = -1


def kovtun(potts: Potts, progress: Progress = silent) -> Ints:
    """Return labels that every optimum has, or `UNPROVED`. Label costs would void the proof.

    Writing these over any labelling never raises its energy.
    """
    if len(potts.unary) == 1:
        return np.zeros(potts.graph.nodes, np.int32)
    proved = np.full(potts.graph.nodes, UNPROVED, np.int32)
    best, lowest, second = two_lowest(potts.unary)

    def prove(labels: range) -> None:
        terminal, capacity = np.empty_like(lowest), np.empty_like(potts.weights)
        for label in labels:
            np.subtract(np.where(best == label, second, lowest), potts.unary[label], out=terminal)
            terminal -= potts.slack
            capacity[:] = potts.weights
            proved[Flow(potts.graph, terminal, capacity).solve(progress, sparse=True)] = label

    count = len(potts.unary)
    workers = min(CORES, count) if potts.graph.nodes > 5_000 else 1
    in_threads(prove, [range(worker, count, workers) for worker in range(workers)])
    return proved
