"""The global minimum of a Potts energy: Kovtun's method, pruning, then HiGHS on what is left."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.kovtun import UNPROVED
from inkapp.inference.moves import expand
from inkapp.inference.pieces import Piece, batches, undominated
from inkapp.inference.potts import Potts, on_edges
from inkapp.inference.programme import branch_and_bound, unary_bound
from inkapp.inference.pruning import Proof, Watch
from inkapp.progress import OutOfTime, Progress, silent, until

JOINT_CHOICES = 50_000
"""Under label costs, the most nodes times labels that are solved exactly."""

_PROGRAMME_NODES = 100
"""Smaller components share a programme, because starting HiGHS costs more than they do."""


@dataclass(frozen=True, eq=False)
class Exact:
    """A labelling. No labelling's energy is below `lower_bound`, which an `optimal` one meets."""

    labels: Ints
    lower_bound: int
    optimal: bool


def solve_exactly(
    potts: Potts, progress: Progress = silent, watch: Watch | None = None, deadline: float = inf
) -> Exact:
    """Return the optimum, or the best labelling so far at `deadline`, a `time.monotonic` value.

    Raises:
        ValueError: There are label costs, and more than `JOINT_CHOICES` nodes times labels.
    """
    if len(potts.label_costs):
        return _jointly(potts, progress, watch, deadline)
    proof = Proof(potts, progress, watch, deadline)
    fallback = potts.cheapest()
    gaps: dict[Piece, int] = {}
    with suppress(OutOfTime):
        proof.start()
        if deadline < inf:
            _expand_unproved(potts, proof, fallback)
        proof.prune()
        _branch(proof, gaps, deadline)
    if not proof.pieces and (proof.labels == UNPROVED).any():
        return _result(potts, fallback, unary_bound(potts))
    labels = proof.labels.copy()
    for piece in proof.pieces:
        labels[piece.nodes] = piece.guess
    gap = sum(gaps[piece] if piece in gaps else piece.gap() for piece in proof.pieces)
    bound = potts.energy(labels) - gap
    return _result(potts, min(labels, fallback, key=potts.energy) if gap else labels, bound)


def _expand_unproved(potts: Potts, proof: Proof, labels: Ints) -> None:
    """Overwrite `labels` with the result of expansion, if there is time to finish it."""
    free = np.flatnonzero(proof.labels == UNPROVED)
    rest = potts.among(free, proof.labels)
    expand(rest, moved := rest.cheapest(), proof.check)
    labels[:] = proof.labels
    labels[free] = moved


def _branch(proof: Proof, gaps: dict[Piece, int], deadline: float) -> None:
    """Solve the components that are left, smallest first, and note the gap of each."""
    parts = [
        piece.among(batch)
        for piece in proof.pieces
        for batch in batches(piece.potts, _PROGRAMME_NODES)
    ]
    proof.pieces = sorted(parts, key=lambda piece: len(piece.nodes))
    for piece in proof.pieces:
        proof.check(0, "Branching")
        energy = piece.potts.energy(piece.guess)
        bound = energy - piece.gap()
        if bound < energy:
            piece.guess[:], reached = branch_and_bound(
                piece.potts, piece.guess, proof.report, deadline
            )
            bound = max(bound, reached)
        gaps[piece] = piece.potts.energy(piece.guess) - bound
        if not gaps[piece]:
            proof.labels[piece.nodes] = piece.guess
            proof.announce()


def _jointly(potts: Potts, progress: Progress, watch: Watch | None, deadline: float) -> Exact:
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


def _result(potts: Potts, labels: Ints, bound: int) -> Exact:
    return Exact(labels, bound, potts.energy(labels) == bound)
