"""One step of teaching the network: a labelled page, and the gradient of its errors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.inference.junction_tree import Partition
from inkapp.ink.augmentation import mirror, vary
from inkapp.ink.context import SURE, Context, Scores, context_of
from inkapp.ink.cuts import corners
from inkapp.ink.features import Features, geometric_features
from inkapp.ink.graph import InkGraph
from inkapp.ink.network import BLOCKS, Round, first_round, next_round
from inkapp.ink.polylines import Polylines
from inkapp.ink.strokes import Drawing
from inkapp.ink.truth import UNKNOWN, point_owners, true_cuts, true_joins, true_partition
from inkapp.learning.forest import log_softmax, sigmoid
from inkapp.learning.tape import Tape

ZOOM = 0.25
"""The deviation of the log of the typical stroke size, which depends on what a page holds."""

MIRRORED = np.array([0.12, 0.15, 0.06])
SLIPS = 1.0


@dataclass(frozen=True, eq=False)
class Lesson:
    graph: InkGraph
    features: Features
    truth: Partition

    @classmethod
    def varied(
        cls, drawing: Drawing, classes: Sequence[str], random: np.random.Generator
    ) -> "Lesson":
        """Redraw the page another way. It is cut where the truth is, and now and then elsewhere."""
        mirrored = random.random(3) < MIRRORED
        drawing = mirror(vary(drawing, random), mirrored)
        ink = Polylines.of(drawing.strokes, np.exp(random.normal(0, ZOOM)))
        owner, at = point_owners(ink, drawing.symbols), corners(ink)
        cuts = true_cuts(ink, owner, at)
        graph = InkGraph.of(ink, np.union1d(cuts, at[random.random(len(at)) < 0.005]))
        return cls(
            graph,
            geometric_features(graph, mirrored),
            true_partition(graph, owner, drawing.symbols, classes),
        )

    def teach(self, tape: Tape, taught: Bools) -> float:
        """Run the network, hand it the gradient of its loss, and return the last round's loss.

        Only the `taught` classes compete, so that several kinds of drawing can share a network.
        """
        assert tape.random
        joins = true_joins(self.graph, self.truth)
        stated = self._stated(tape.random) & (joins != UNKNOWN)
        last = first_round(tape, self.graph, self.features, len(taught))
        for _ in BLOCKS[1:]:
            self._blame(last, taught, 0.5)
            # Pages that it learns from are too easy. Noise shows later rounds what slips look like.
            guess = last.join_logits + tape.random.logistic(0, SLIPS, len(joins))
            guess = np.where(stated, SURE * (2 * joins - 1), guess.clip(-1, 1))
            context = context_of(self.graph, Scores(last.classes.value, guess))
            last = next_round(tape, self.graph, last, context)
        return self._blame(last, taught, 1.0)

    def context(self, random: np.random.Generator) -> Context:
        """Return the context of the true symbols, with a few pairs wrong."""
        right = 2 * true_joins(self.graph, self.truth) - 1
        guess = right * random.choice([1, SURE, -1], len(right), p=[0.8, 0.19, 0.01])
        return context_of(self.graph, Scores(np.empty(0), guess))

    def _stated(self, random: np.random.Generator) -> Bools:
        """Choose the pairs that touch the symbols which a user has corrected so far."""
        corrected = random.random(self.truth.parts.max() + 2) < random.choice([0, 0, 0.15])
        return np.asarray(corrected[self.truth.parts[self.graph.pairs]].any(axis=1))

    def _blame(self, scored: Round, taught: Bools, weight: float) -> float:
        """Cross-entropy, in which the nodes of a large symbol count for less each."""
        labels, parts = self.truth.labels, self.truth.parts
        share = (labels != UNKNOWN) / np.sqrt(np.bincount(parts + 1)[parts + 1])
        share *= weight / (share.sum() + 10)
        logs = log_softmax(np.where(taught, scored.classes.value, np.float32(-1e4)))
        error, rows = np.exp(logs), np.arange(len(labels))
        error[rows, labels] -= 1
        scored.classes.receive((error * share[:, None]).astype(np.float32))

        joins, logits = true_joins(self.graph, self.truth), scored.join_logits
        pair_share: Floats = (joins != UNKNOWN) * share[self.graph.pairs].max(axis=1)
        pair_error = ((sigmoid(logits) - joins) * pair_share).astype(np.float32)
        scored.joins.receive(np.tile(pair_error, 2)[:, None])
        return float(
            pair_share @ np.logaddexp(0, logits * (1 - 2 * joins)) - share @ logs[rows, labels]
        )
