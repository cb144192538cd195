"""Partial optimality: proving that some nodes' labels hold in an optimum of a Potts energy.

Kovtun's method makes one cut for each label against the best of the others. Iterative pruning
(Swoboda, Savchynskyy, Kappes and Schnörr) goes on from there.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.cuts.max_flow import Flow
from inkapp.inference.potts import UNPROVED, Potts, two_lowest
from inkapp.inference.proofs.patches import settle
from inkapp.inference.proofs.subproblems import Subproblem, batches
from inkapp.inference.proofs.substitution import kept_labels
from inkapp.progress import OutOfTime, Progress, silent, until
from inkapp.threads import CORES, in_threads


def kovtun(potts: Potts, progress: Progress = silent) -> Ints:
    """Return labels that every optimum has, or `UNPROVED`. Label costs would void the proof.

    Writing these over any labelling never raises its energy.
    """
    if len(potts.unary) == 1:
        return np.zeros(potts.graph.nodes, np.int32)
    proved = np.full(potts.graph.nodes, UNPROVED, np.int32)
    best, lowest, second = two_lowest(potts.unary)
    bottomless = -int(potts.weights.max(initial=0)) * potts.graph.most_neighbours - 1

    def prove(labels: range) -> None:
        terminal, capacity = np.empty_like(lowest), np.empty_like(potts.weights)
        for label in labels:
            np.subtract(np.where(best == label, second, lowest), potts.unary[label], out=terminal)
            terminal -= potts.slack
            # Other labels' nodes are outside the cut. As bottomless sinks they shorten its paths.
            np.putmask(terminal, proved != UNPROVED, bottomless)
            capacity[:] = potts.weights
            proved[Flow(potts.graph, terminal, capacity).solve(progress, sparse=True)] = label

    count = len(potts.unary)
    workers = min(CORES, count) if potts.graph.nodes > 5_000 else 1
    in_threads(prove, [range(worker, count, workers) for worker in range(workers)])
    return proved


Watch = Callable[[Ints], None]
"""Takes the labels proved so far, -1 elsewhere, each time that they grow."""

ROUNDS = (32, 64, 128, 256, 512, 1024)
"""The passes of TRW-S in each round. Hasty rounds leave little for the patient ones to do."""

_MOST_PATIENCE = 32
_SUBPROBLEM_NODES = 2_000
_MOST_SUBPROBLEMS = 32


def prove(
    potts: Potts, progress: Progress = silent, watch: Watch | None = None, deadline: float = inf
) -> Ints:
    """Return labels that hold together in some optimum, and `UNPROVED` for the other nodes.

    At the `deadline`, a value of `time.monotonic`, it returns what is proved by then.

    Raises:
        ValueError: There are label costs, which would void the proof.
    """
    proof = Proof(potts, progress, watch, deadline)
    with suppress(OutOfTime):
        proof.start()
        proof.prune()
    return proof.labels


class Proof:
    """A proof in progress: the proved `labels`, and the `subproblems` that are left.

    Both stay valid if a step is interrupted.
    """

    def __init__(
        self, potts: Potts, progress: Progress, watch: Watch | None, deadline: float
    ) -> None:
        if len(potts.label_costs):
            raise ValueError("single labels cannot be proved under label_costs")
        self.labels: Ints = np.full(potts.graph.nodes, UNPROVED, np.int32)
        self.subproblems: list[Subproblem] = []
        self.check = until(deadline, self.report)
        self._potts, self._progress, self._watch = potts, progress, watch
        self._proved = 0

    def report(self, _: float, doing: str) -> None:
        """Pass a step's progress on, with the share of the nodes proved as the share done."""
        self._progress(self._proved / len(self.labels), doing)

    def start(self) -> None:
        """Apply Kovtun's method, and split what it leaves."""
        self.labels = kovtun(self._potts, self.check)
        self.announce()
        if len(free := np.flatnonzero(self.labels == UNPROVED)):
            rest = self._potts.among(free, self.labels)
            size = max(_SUBPROBLEM_NODES, len(free) // _MOST_SUBPROBLEMS)
            self.subproblems = in_threads(
                lambda batch: Subproblem.of(self._potts, free[batch], self.labels),
                batches(rest, size),
            )

    def prune(self) -> None:
        for passes in ROUNDS:
            try:
                in_threads(partial(self._advance, passes), range(len(self.subproblems)))
            finally:
                self.subproblems = [
                    subproblem for subproblem in self.subproblems if len(subproblem.nodes)
                ]
                self.announce()

    def announce(self) -> None:
        """Tell the watcher, if the proved labels have grown."""
        before, self._proved = self._proved, int(np.count_nonzero(self.labels != UNPROVED))
        if self._watch and self._proved > before:
            self._watch(self.labels.copy())

    def _advance(self, passes: int, index: int) -> None:
        """Improve a subproblem's guess, rule out labels that cannot beat it, and fix lone ones."""
        self.subproblems[index] = self.subproblems[index].relaxed(passes, self.check)
        subproblem, is_proved = settle(self.subproblems[index], passes, self.check)
        self.subproblems[index] = subproblem
        graph, guess = subproblem.potts.graph, subproblem.guess
        lone = np.ones(graph.nodes, bool)
        if not is_proved:
            allowed, margin = subproblem.contenders(), subproblem.margin()
            patience = min(passes // 2, _MOST_PATIENCE)
            allowed = kept_labels(
                graph, subproblem.dual(), allowed, guess, margin, patience, self.check
            )
            subproblem, lone = subproblem.restricted(allowed), allowed.sum(axis=1) == 1
        self.labels[subproblem.nodes[lone]] = guess[lone]
        self.subproblems[index] = subproblem.among(np.flatnonzero(~lone))
