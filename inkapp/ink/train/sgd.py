"""Stochastic gradient descent on an ink model's network, one augmented page a step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions.junction_tree import Partition
from inkapp.ink.graph import descriptors
from inkapp.ink.graph.features import Features, corners, geometric_features, pooled_max, pooled_min
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.graph.truth import UNKNOWN, point_owners, true_cuts, true_joins, true_partition
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.network import (
    BLOCKS,
    JOIN_LIMIT,
    SURE,
    TIES,
    Context,
    Round,
    Scores,
    boxes_of,
    context_of,
    first_round,
    is_class_layer,
    next_round,
    with_classes,
)
from inkapp.ink.recognise.scraps import span_alike
from inkapp.ink.strokes import Drawing
from inkapp.ink.train.augmentation import mirror, vary
from inkapp.ink.train.structured_loss import partition_gradient
from inkapp.learning.networks.autodiff import Adam, Tape, one_cycle
from inkapp.learning.probabilities import log_softmax, sigmoid
from inkapp.progress import Progress

ZOOM = 0.25
"""The deviation of the log of the typical stroke size, which depends on what a page holds."""

MIRRORED = np.array([0.15, 0.2, 0.15])
LOGIT_NOISE = 1.0

STRUCTURED, INDEPENDENT, CANDIDATES = 0.4, 0.6, 0.3
"""The weights of the last round's losses. What the tree prunes learns only from the second."""


@dataclass(frozen=True, eq=False)
class TrainingPage:
    """An augmented page as the network learns from it: its graph, features and true partition."""

    graph: InkGraph
    features: Features
    truth: Partition

    @classmethod
    def varied(
        cls, drawing: Drawing, model: InkModel, random: np.random.Generator
    ) -> "TrainingPage":
        """Redraw the page another way. It is cut where the truth is, and now and then elsewhere."""
        mirrored = random.random(3) < MIRRORED
        drawing = mirror(vary(drawing, random), mirrored)
        ink = Polylines.of(drawing.strokes, np.exp(random.normal(0, ZOOM)))
        owner, at = point_owners(ink, drawing.symbols), corners(ink)
        cuts = true_cuts(ink, owner, at)
        graph = model.graph_of(ink, np.union1d(cuts, at[random.random(len(at)) < 0.005]))
        return cls(
            graph,
            geometric_features(graph, mirrored),
            true_partition(graph, owner, drawing.symbols, model.outputs),
        )

    def backpropagate(self, tape: Tape, active: Bools, learner: str | None) -> tuple[float, Floats]:
        """Run the network, and hand it the gradient of its loss.

        Return the last round's cross-entropy, and the gradient in the ties. With no `learner`, the
        partition model has no part in the loss.
        Only the `active` classes compete, so that several kinds of drawing can share a network.
        """
        assert tape.random
        joins = true_joins(self.graph, self.truth)
        stated = self._stated(tape.random) & (joins != UNKNOWN)
        last = first_round(tape, self.graph, self.features, len(active))
        for _ in BLOCKS[1:]:
            self._cross_entropy(last, active, 0.5)
            # Training pages are too easy. Noise shows later rounds what errors look like.
            guess = last.join_logits + tape.random.logistic(0, LOGIT_NOISE, len(joins))
            guess = np.where(stated, SURE * (2 * joins - 1), guess.clip(-JOIN_LIMIT, JOIN_LIMIT))
            context = context_of(self.graph, Scores(last.classes.value, guess))
            last = next_round(tape, self.graph, last, context)
        self._judge_candidates(last, context)
        weight = INDEPENDENT if learner else 1.0
        loss, ties = self._cross_entropy(last, active, weight) / weight, tape.weights[TIES]
        return loss, self._through_partition(last, active, ties, learner) if learner else 0 * ties

    def context(self, random: np.random.Generator) -> Context:
        """Return the context of the true symbols, with a few pairs wrong."""
        right = 2 * true_joins(self.graph, self.truth) - 1
        guess = right * random.choice([1, SURE, -1], len(right), p=[0.8, 0.19, 0.01])
        return context_of(self.graph, Scores(np.empty(0), guess))

    def _through_partition(self, last: Round, active: Bools, ties: Floats, learner: str) -> Floats:
        logs = log_softmax(np.where(active, last.classes.value, -1e4).astype(float))
        scores = Scores(logs, last.scores.joins)
        gradient = partition_gradient(self.graph, scores, ties.astype(float), self.truth, learner)
        weight = STRUCTURED / (self._shares().sum() + 10)
        last.classes.receive((weight * gradient.classes).astype(np.float32))
        last.joins.receive(np.tile(weight * gradient.joins, 2).astype(np.float32)[:, None])
        return np.asarray(weight * gradient.ties, np.float32)

    def _judge_candidates(self, last: Round, context: Context) -> None:
        """Teach whether each symbol of the context is a true one."""
        assert last.candidates
        parts, group, count = self.truth.parts, context.group, len(context.groups)
        part = pooled_max(parts.astype(float), group, count, UNKNOWN).astype(int)
        if self.graph.surroundings:
            is_right = self._fills_its_box(group, count)
        else:
            is_pure = pooled_min(parts.astype(float), group, count, np.inf) == part
            is_right = is_pure & (np.bincount(group) == np.bincount(parts + 1)[part + 1])
        errors = (sigmoid(last.candidates.value[:, 1]) - is_right) * (part != UNKNOWN)
        last.candidates.receive(np.outer(errors, [0, CANDIDATES / (count + 10)]).astype(np.float32))

    def _fills_its_box(self, group: Ints, count: int) -> Bools:
        """Tell which groups span the true symbol that most of their ink is from.

        Where traced lines touch, not even the truth is sure of every stroke.
        """
        parts, lengths = self.truth.parts + 1, self.graph.described[:, descriptors.LENGTH]
        shared = np.zeros((count, parts.max() + 1))
        np.add.at(shared, (group, parts), lengths + descriptors.TINY)
        true = boxes_of(self.graph, parts, parts.max() + 1)[shared.argmax(axis=1)]
        return np.asarray(span_alike(boxes_of(self.graph, group, count), true))

    def _shares(self) -> Floats:
        """The nodes of a large symbol count for less each."""
        labels, parts = self.truth.labels, self.truth.parts
        return np.asarray((labels != UNKNOWN) / np.sqrt(np.bincount(parts + 1)[parts + 1]))

    def _stated(self, random: np.random.Generator) -> Bools:
        """Choose the pairs that touch the symbols which a user has corrected so far."""
        corrected = random.random(self.truth.parts.max() + 2) < random.choice([0, 0, 0.15])
        return np.asarray(corrected[self.truth.parts[self.graph.pairs]].any(axis=1))

    def _cross_entropy(self, scored: Round, active: Bools, weight: float) -> float:
        """The loss of each node's class and each pair's join, taken by itself."""
        labels, share = self.truth.labels, self._shares()
        share *= weight / (share.sum() + 10)
        logs = log_softmax(np.where(active, scored.classes.value, np.float32(-1e4)))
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


CLASS_RATE = 4e-3
"""The layers that name classes learn quickly, as they may be new."""

DECAY = 0.1
CURVE_POINTS = 400

_STEPS_A_POINT = 40

PageSampler = Callable[[np.random.Generator], tuple[Drawing, Bools | None]]
"""Picks a drawing, and the outputs that compete on it if not all do."""


def with_classes_of(model: InkModel, drawings: Iterable[Drawing], keep: bool = True) -> InkModel:
    """Give the model an output for each class of the drawings. Without `keep`, only for those."""
    kept = model.outputs if keep else ()
    names = sorted({s.class_name for drawing in drawings for s in drawing.symbols} - {*kept})
    network = with_classes(model.network, range(len(kept)), len(names))
    return replace(model, outputs=(*kept, *names), network=network)


def fit_network(
    model: InkModel,
    sample: PageSampler,
    steps: int,
    rate: float,
    learner: str | None,
    progress: Progress,
    class_rate: float = CLASS_RATE,
) -> InkModel:
    """Return the model after one cycle of the learning rate. The same call gives the same model."""
    random = np.random.default_rng([model.experience, len(model.curve)])
    network = {name: each.copy() for name, each in model.network.items()}
    adam = Adam(network, DECAY)
    boosts = dict.fromkeys([TIES, *filter(is_class_layer, network)], class_rate / rate)
    # Of the outputs of a merged class, the first learns and the others keep what they know.
    firsts = np.array([model.outputs.index(name) == at for at, name in enumerate(model.outputs)])
    losses = []
    for step in range(steps):
        progress(step / steps, "Learning")
        drawing, active = sample(random)
        tape, page = Tape(network, random), TrainingPage.varied(drawing, model, random)
        competing = firsts if active is None else firsts & active
        loss, ties = page.backpropagate(tape, competing, learner)
        losses.append(loss)
        adam.step(tape.gradients() | {TIES: ties}, rate * one_cycle(step / steps), boosts)
    points = np.array_split(losses, max(1, steps // _STEPS_A_POINT))
    curve = (*model.curve, *(round(float(each.mean()), 4) for each in points))
    # Files hold half precision, and a model should answer alike before and after it is saved.
    network = {name: each.astype(np.float16).astype(np.float32) for name, each in network.items()}
    return replace(model, network=network, curve=curve[-CURVE_POINTS:])
