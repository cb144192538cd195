"""Learning an ink model from labelled drawings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.inference.junction_tree import Partition
from inkapp.ink.augmentation import vary
from inkapp.ink.context import Scores, with_context
from inkapp.ink.cuts import PLAUSIBLE, corner_features, corners
from inkapp.ink.examples import PartitionExamples
from inkapp.ink.features import Features, geometric_features
from inkapp.ink.graph import InkGraph
from inkapp.ink.model import InkModel, Round
from inkapp.ink.polylines import Polylines
from inkapp.ink.potentials import Evidence, Weights
from inkapp.ink.strokes import Drawing
from inkapp.ink.truth import UNKNOWN, point_owners, true_cuts, true_joins, true_partition
from inkapp.learning.boosting import Booster
from inkapp.learning.forest import Forest, log_softmax
from inkapp.learning.likelihood import fit_likelihood
from inkapp.progress import Progress, silent, stage

ROUNDS = 3
FOLDS = 3
PRIOR_DEVIATION = 0.3

STROKE_BUDGET = 30_000
"""Varied copies are added until there are this many strokes, or `MOST_COPIES` of each drawing."""

MOST_COPIES = 8

_CUTS = Booster(rounds=80, leaves=12, rate=0.1)
_CLASSES = Booster(rounds=70, leaves=16, rate=0.2)
_JOINS = Booster(rounds=140, leaves=48, rate=0.16)


def train(drawings: Sequence[Drawing], progress: Progress = silent) -> InkModel:
    """Grow the trees, then weigh their scores by penalised likelihood. One drawing is enough."""
    trees, pages = grow_trees(drawings, stage(progress, 0, 0.95))
    return weigh(trees, PartitionExamples(pages, trees.weights), stage(progress, 0.95, 1))


def weigh(model: InkModel, examples: PartitionExamples, progress: Progress) -> InkModel:
    """Fit the weights of the conditional model, under a prior centred on those that it has."""
    vector = fit_likelihood(examples, model.weights.vector, PRIOR_DEVIATION, progress)
    return replace(model, weights=model.weights.from_vector(vector))


def grow_trees(
    drawings: Sequence[Drawing], progress: Progress
) -> tuple[InkModel, list[tuple[Evidence, Partition]]]:
    """Return a model with the prior's weights, and its pages as trees that never saw them score."""
    drawings = [drawing for drawing in drawings if drawing.symbols]
    if not drawings:
        raise InkappError("There is no labelled ink to learn from. Label a drawing first.")
    counts = Counter(s.class_name for d in drawings for s in d.symbols for _ in s.pieces)
    classes = tuple(name for name, _ in counts.most_common())
    samples = _samples(drawings)
    cuts, cut_points = _learn_cuts(samples, stage(progress, 0, 0.05))
    pages = []
    for index, (sample, points) in enumerate(zip(samples, cut_points, strict=True)):
        progress(0.05 + 0.05 * index / len(samples), "Measuring the ink")
        graph = InkGraph.of(sample.ink, points)
        truth = true_partition(graph, sample.owner, sample.drawing.symbols, classes)
        pages.append(_Page(graph, geometric_features(graph), truth, sample.fold, []))
    marks = np.linspace(0.1, 1, ROUNDS + 1)
    rounds = tuple(
        _learn_round(pages, len(classes), stage(progress, *marks[index : index + 2]))
        for index in range(ROUNDS)
    )
    model = InkModel(classes, cuts, rounds, Weights.trusting(ROUNDS))
    return model, [(Evidence(page.graph, page.scores), page.truth) for page in pages]


@dataclass(frozen=True, eq=False)
class _Sample:
    drawing: Drawing
    ink: Polylines
    owner: Ints
    fold: int


@dataclass(frozen=True, eq=False)
class _Page:
    graph: InkGraph
    geometric: Features
    truth: Partition
    fold: int
    scores: list[Scores]

    def features(self) -> Features:
        if not self.scores:
            return self.geometric
        return with_context(self.graph, self.geometric, self.scores[-1])


def _samples(drawings: Sequence[Drawing]) -> list[_Sample]:
    """List the drawings, then varied copies. A fold holds whole writers, if there are enough."""
    random = np.random.default_rng(0)
    writers = [drawing.writer or index for index, drawing in enumerate(drawings)]
    if len(set(writers)) < FOLDS:
        writers = list(range(len(drawings)))
    fold_of = {writer: place % FOLDS for place, writer in enumerate(dict.fromkeys(writers))}
    samples, strokes = [], 0
    for count in range(len(drawings) * (1 + MOST_COPIES)):
        copy, index = divmod(count, len(drawings))
        if copy and strokes > STROKE_BUDGET:
            break
        drawing = vary(drawings[index], random) if copy else drawings[index]
        ink = Polylines.of(drawing.strokes, np.exp(random.normal(0, 0.2)) if copy else 1.0)
        fold = fold_of[writers[index]] if len(drawings) >= FOLDS else copy % FOLDS
        samples.append(_Sample(drawing, ink, point_owners(ink, drawing.symbols), fold))
        strokes += len(drawing.strokes)
    return samples


def _learn_cuts(samples: list[_Sample], progress: Progress) -> tuple[Forest | None, list[Ints]]:
    """Return the trees that score corners, and each page's plausible and true cuts."""
    found = [corners(sample.ink) for sample in samples]
    true = [true_cuts(s.ink, s.owner, at) for s, at in zip(samples, found, strict=True)]
    targets = [
        np.where(sample.owner[at] == UNKNOWN, UNKNOWN, np.isin(at, cuts))
        for sample, at, cuts in zip(samples, found, true, strict=True)
    ]
    if not any((each == 1).any() for each in targets):
        return None, true
    features = [
        corner_features(sample.ink, at)
        for sample, at in zip(samples, found, strict=True)
        if len(at)
    ]
    folds = [sample.fold for sample in samples]
    forest, scores = _cross_fit(_CUTS, np.vstack(features), targets, folds, None, progress)
    return forest, [
        np.union1d(at[logits[:, 0] > PLAUSIBLE], cuts)
        for at, logits, cuts in zip(found, scores, true, strict=True)
    ]


def _learn_round(pages: list[_Page], classes: int, progress: Progress) -> Round:
    """Grow one round of trees, and add its out-of-fold scores to the pages."""
    features = [page.features() for page in pages]
    nodes = np.vstack([each.nodes for each in features])
    pairs = np.vstack([each.pairs for each in features])
    del features
    folds = [page.fold for page in pages]
    labels = [page.truth.labels for page in pages]
    joins = [true_joins(page.graph, page.truth) for page in pages]
    of_nodes, by_node = _cross_fit(_CLASSES, nodes, labels, folds, classes, stage(progress, 0, 0.5))
    of_pairs, by_pair = _cross_fit(_JOINS, pairs, joins, folds, None, stage(progress, 0.5, 1))
    for page, node_scores, pair_scores in zip(pages, by_node, by_pair, strict=True):
        page.scores.append(Scores(log_softmax(node_scores), pair_scores[:, 0]))
    return Round(of_nodes, of_pairs)


def _cross_fit(
    booster: Booster,
    features: Floats,
    targets: list[Ints],
    folds: list[int],
    classes: int | None,
    progress: Progress,
) -> tuple[Forest, list[Floats]]:
    """Cross-fit the rows of all pages, given each page's targets and fold."""
    sizes = [len(each) for each in targets]
    forest, scores = booster.cross_fit(
        features, np.concatenate(targets), np.repeat(folds, sizes), classes, progress
    )
    return forest, np.split(scores, np.cumsum(sizes)[:-1])
