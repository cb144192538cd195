"""Fitting the CRF's weights and the calibration on held-out drawings.

The network is too sure of drawings that it has learned from.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.inference.partitions.constrained import Constraints
from inkapp.inference.partitions.junction_tree import SAME_PART, JunctionTree, Partition
from inkapp.inference.partitions.triangulation import triangulate
from inkapp.ink.graph.truth import UNKNOWN, point_owners, true_partition
from inkapp.ink.recognise.crf import CrfFeatures, CrfWeights
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import EncodedPage, Recogniser
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.learning.learners import fit
from inkapp.learning.probabilities import UNCALIBRATED, calibrate
from inkapp.learning.structured.model import Candidate
from inkapp.progress import Progress, silent

DEVIATION = 0.02
"""How far each weight is expected to move from where it starts.

The pages are few, and scored by a network that learns on afterwards. Looser weights fit its passing
mistakes: on unseen writers, 0.3 cost three symbols in a hundred on average, and once twenty.
"""

_CASES = np.eye(3)
_JOINED = _CASES[SAME_PART]


def fit_weights(
    pages: Iterable[tuple[CrfFeatures, Partition]],
    start: CrfWeights,
    learner: str = "likelihood",
    progress: Progress = silent,
    deviation: float = DEVIATION,
) -> CrfWeights:
    """Fit the weights on pages that the network which scored them was not trained on."""
    examples = PartitionExamples(pages, start)
    result = fit(learner, examples, start.vector, deviation, progress=progress)
    return start.from_vector(result.weights)


class PartitionExamples:
    """Labelled pages as a `StructuredModel`, whose loss counts wrong classes, joins and cuts.

    The true classes are never pruned. Unlabelled ink is left with one class and no edges, so it
    has no say.
    """

    exact = True

    def __init__(self, pages: Iterable[tuple[CrfFeatures, Partition]], shape: CrfWeights) -> None:
        self._shape = shape
        self._trees: list[JunctionTree] = []
        self._features: list[tuple[Floats, Floats]] = []
        self._truths: list[tuple[Floats, Floats]] = []
        for features, truth in pages:
            if (truth.labels != UNKNOWN).any():
                self._add(features, truth)

    def __len__(self) -> int:
        return len(self._trees)

    def loss_augmented_inference(self, example: int, weights: Floats, margin: float) -> Candidate:
        labels, cases = self._truths[example]
        label_loss, case_loss = 1 - labels, np.abs(cases[:, [SAME_PART]] - _JOINED)
        unary, pairwise = self.scores(example, weights)
        best = self._trees[example].most_probable(
            unary + margin * label_loss, pairwise + margin * case_loss
        )
        labels, cases = self._choices(example, best)
        loss = np.vdot(labels, label_loss) + np.vdot(cases, case_loss)
        return Candidate(self._delta(example, labels, cases), float(loss))

    def log_likelihood(self, example: int, weights: Floats) -> tuple[float, Floats]:
        labels, cases = self._truths[example]
        unary, pairwise = self.scores(example, weights)
        marginals = self._trees[example].marginals(unary, pairwise)
        value = np.vdot(labels, unary) + np.vdot(cases, pairwise) - marginals.log_z
        return float(value), self._delta(example, marginals.labels, marginals.cases)

    def scores(self, example: int, weights: Floats) -> tuple[Floats, Floats]:
        """Return a page's (n, classes) and (m, 3) tables."""
        shaped, (unary, pairwise) = self._shape.from_vector(weights), self._features[example]
        return unary @ shaped.unary, pairwise @ shaped.pairwise

    def _add(self, features: CrfFeatures, truth: Partition) -> None:
        known, edges = truth.labels != UNKNOWN, features.edges
        allowed = features.allowed & known[:, None]
        allowed[np.arange(len(known)), truth.labels] = True
        tree = JunctionTree(triangulate(len(known), edges[known[edges].all(axis=1)]), allowed)
        self._trees.append(tree)
        self._features.append((features.unary, features.pairwise(tree.edges)))
        self._truths.append(self._choices(len(self) - 1, truth))

    def _choices(self, example: int, partition: Partition) -> tuple[Floats, Floats]:
        """Mark with ones the entries of a page's tables that a partition chooses."""
        classes, edges = self._features[example][0].shape[1], self._trees[example].edges
        return np.eye(classes)[partition.labels], _CASES[partition.cases(edges)]

    def _delta(self, example: int, labels: Floats, cases: Floats) -> Floats:
        """Return the truth's features less those of other choices, or of their probabilities."""
        unary, pairwise = self._features[example]
        true_labels, true_cases = self._truths[example]
        by_node = np.tensordot(true_labels - labels, unary, 2)
        return CrfWeights(by_node, pairwise.T @ (true_cases - cases)).vector


HELD_SHARE = 0.15
MOST_HELD = 40


def hold_out(drawings: Sequence[Drawing]) -> tuple[list[Drawing], list[Drawing]]:
    """Split drawings into most and a few, by whole writers if that can be done."""
    wanted = min(MOST_HELD, max(1, round(HELD_SHARE * len(drawings))))
    writers = [drawing.writer or index for index, drawing in enumerate(drawings)]
    held: list[int] = []
    for writer in list(dict.fromkeys(writers))[::-2]:
        own = [index for index, each in enumerate(writers) if each == writer]
        if len(held) + len(own) <= 1.3 * wanted:
            held += own
    held = held or list(range(0, len(drawings), len(drawings) // wanted))
    return [d for i, d in enumerate(drawings) if i not in held], [drawings[i] for i in held]


def scored_page(model: InkModel, drawing: Drawing) -> tuple[CrfFeatures, Partition]:
    page = EncodedPage(replace(model, earlier=None), drawing.strokes)
    page.cut_at(np.empty(0, np.int64))
    owners = point_owners(page.ink, drawing.symbols)
    truth = true_partition(page.graph, owners, drawing.symbols, model.classes)
    return page.crf_features(Constraints.none(len(page.graph))), truth


def fit_crf(
    model: InkModel, drawings: Sequence[Drawing], learner: str, progress: Progress
) -> InkModel:
    """Fit the CRF's weights, under a prior centred on those that it has."""
    pages = [scored_page(model, drawing) for drawing in drawings]
    return replace(model, weights=fit_weights(pages, model.weights, learner, progress))


def usual_calibration(experience: int) -> Floats:
    """Return what suits a network that was trained in full on this many drawings.

    It was fitted on unseen writers of flowcharts, circuits and coursework, which agreed. Drawings
    that are held out for a while do worse: the network grows twice as sure once it has them too.
    """
    return np.array([0.43, 0.3 * np.log(min(experience, 300)) - 1.5])


def calibrate_on(model: InkModel, drawings: Sequence[Drawing], freedom: float) -> InkModel:
    """Move the model's confidence towards how often its suggestions for unseen ink are right."""
    recogniser = Recogniser(replace(model, calibration=UNCALIBRATED, earlier=None))
    chances, right = [], []
    for drawing in drawings:
        true = {(symbol.class_name, merge_pieces(symbol.pieces)) for symbol in drawing.symbols}
        labelled = {piece.stroke for _, pieces in true for piece in pieces}
        for symbol in recogniser.predict(drawing.strokes).symbols:
            if any(piece.stroke in labelled for piece in symbol.pieces):
                chances.append(symbol.confidence)
                right.append((symbol.class_name, symbol.pieces) in true)
    found = calibrate(np.array(chances), np.array(right, bool), model.calibration, freedom)
    return replace(model, calibration=found)
