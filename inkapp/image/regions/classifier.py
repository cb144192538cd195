"""Classifying regions: kernel ridge regression for class scores, and a CRF that smooths them.

The regression uses a Nystrom approximation over exemplars. Its fit is one linear solve, so it needs
no tuning for one picture or a thousand, and leaving a fold out costs only one more solve. The CRF
adds Potts terms between neighbours, and label costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import log_softmax, softmax

from inkapp.arrays import Floats, Ints
from inkapp.image.regions.features import LabelledGraph, RegionGraph, squared_distances
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.learning import learners
from inkapp.learning.structured.crf import CrfExamples, PottsField
from inkapp.progress import Progress

MOST_EXEMPLARS = 700
MOST_ROWS = 10_000

_PENALTY = 1.0
_JITTER = 0.01
"""Keeps the system solvable where exemplars are alike."""

_BALANCE = 0.2
"""A class's rows count in proportion to its size beside the largest class, to minus this power."""


@dataclass(frozen=True, eq=False)
class LabelledRegions:
    """A training set of regions: (n, width) features, and (n,) classes, weights and folds."""

    features: Floats
    labels: Ints
    weights: Floats
    folds: Ints

    @classmethod
    def joined(cls, parts: Sequence["LabelledRegions"]) -> "LabelledRegions":
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True)))

    def sample(self, most: int) -> "LabelledRegions":
        """Keep rare classes whole and thin the common ones, whose rows then weigh more."""
        counts = np.bincount(self.labels)
        order = np.random.default_rng(0).permutation(len(self.labels))
        order = order[np.argsort(self.labels[order], kind="stable")]
        ranks = np.arange(len(order)) - (np.cumsum(counts) - counts)[self.labels[order]]
        kept = np.sort(order[np.argsort(ranks, kind="stable")[:most]])
        labels = self.labels[kept]
        before, after = (
            np.bincount(self.labels, self.weights),
            np.bincount(labels, self.weights[kept]),
        )
        weights = self.weights[kept] * before[labels] / after[labels]
        return LabelledRegions(self.features[kept], labels, weights, self.folds[kept])


@dataclass(frozen=True, eq=False)
class Exemplars:
    """A kernel ridge classifier, as its landmark regions and their coefficients.

    The regions also stand in for the training data when a model learns more.

    Attributes:
        features: (n, width).
        labels, weights: (n,) the class of each, and how many regions it stands for.
        votes: (n, classes) what similarity to each adds to the scores.
    """

    features: Floats
    labels: Ints
    weights: Floats
    votes: Floats

    def similarity(self, features: Floats) -> Floats:
        return _rbf_kernel(features, self.features)

    def scores(self, features: Floats) -> Floats:
        """Return (regions, classes) scores: near 1 for the right class, and 0 for the others."""
        return self.similarity(features) @ self.votes


def fit_exemplars(
    rows: LabelledRegions, classes: int, folds: int
) -> tuple[Exemplars, list[Floats]]:
    """Fit all rows. Also return, for each fold, the votes that were fitted without it."""
    rows = rows.sample(MOST_ROWS)
    kept = rows.sample(MOST_EXEMPLARS)
    totals = np.bincount(rows.labels, rows.weights)
    weights = rows.weights * (totals[rows.labels] / totals.max()) ** -_BALANCE
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    targets = np.eye(classes, dtype=np.float32)[rows.labels] * roots

    def moments(fold: int) -> tuple[Floats, Floats]:
        own = rows.folds == fold
        design = (_rbf_kernel(rows.features[own], kept.features) * roots[own]).astype(np.float64)
        return design.T @ design, design.T @ targets[own]

    parts = {fold: moments(fold) for fold in {*range(folds), *np.unique(rows.folds).tolist()}}
    among = _rbf_kernel(kept.features, kept.features) + _JITTER * np.eye(len(kept.labels))
    gram = _PENALTY * among + sum(square for square, _ in parts.values())
    pull = sum(product for _, product in parts.values())

    def votes(square: Floats | float, product: Floats | float) -> Floats:
        factor = cho_factor(np.asarray(gram - square, np.float64))
        return cho_solve(factor, np.asarray(pull - product, np.float64)).astype(np.float32)

    exemplars = Exemplars(kept.features, kept.labels, kept.weights, votes(0, 0))
    return exemplars, [votes(*parts[fold]) for fold in range(folds)]


def _rbf_kernel(first: Floats, second: Floats) -> Floats:
    kernel = squared_distances(np.asarray(first, np.float32), np.asarray(second, np.float32))
    return np.exp(np.negative(kernel, out=kernel), out=kernel)


DEFAULT_LEARNER = "ssvm"

_LABEL_COST = 0.002
"""What using a class costs, in units of score, for each region of the picture."""

_START_SCALE = 4.0
_DEVIATION = 0.05
_PASSES = 4

_SHARPNESSES = np.geomspace(2, 20, 25)

Scored = tuple[LabelledGraph, Floats]
"""An example, and (regions, classes) scores from a model that has not seen it."""


@dataclass(frozen=True)
class RegionCrf:
    """A Potts CRF with label costs over a region graph.

    The defaults serve until there are pictures enough to learn from.

    Attributes:
        edge_weights: The weight of each of the `edge_features`, where that of the scores is 1.
        sharpness: Turns scores into log probabilities.
    """

    edge_weights: tuple[float, ...] = (0.0, 0.075, 0.0125, 0.075)
    sharpness: float = 6.0

    def predict(self, graph: RegionGraph, scores: Floats) -> tuple[Ints, Floats]:
        """Return each region's column of the scores, and the probability that they give it."""
        weights, label_cost = graph.edge_features @ self.edge_weights, _LABEL_COST * len(scores)
        labels = minimise(Problem.on_graph(-scores, graph.edges, weights, label_cost)).labels
        return labels, softmax(self.sharpness * scores, axis=1)[np.arange(len(labels)), labels]

    def fit(self, scored: Sequence[Scored], learner: str, progress: Progress) -> "RegionCrf":
        """Learn from examples, with these weights as the prior.

        Scribbles keep clear of borders, and would suggest that neighbours never differ. So only
        pictures that are mostly labelled train the edge weights.
        """
        fields = CrfExamples(
            (PottsField(scores[..., None], each.graph.edges, each.graph.edge_features), each.labels)
            for each, scores in scored
            if np.mean(each.labels >= 0) > 0.5
        )
        start = _START_SCALE * np.array([1, *self.edge_weights])
        found = learners.fit(
            learner, fields, start, _DEVIATION, passes=_PASSES, progress=progress
        ).weights
        # Expansion with label costs takes no negative edge weight.
        edge_weights = (
            tuple((found[1:] / found[0]).clip(0).tolist()) if found[0] > 0 else self.edge_weights
        )
        return RegionCrf(edge_weights, _likeliest_sharpness(scored) if scored else self.sharpness)


def _likeliest_sharpness(scored: Sequence[Scored]) -> float:
    labels = np.concatenate([each.labels for each, _ in scored])
    scores = np.concatenate([scores for _, scores in scored])[labels >= 0]
    truth = np.arange(len(scores)), labels[labels >= 0]
    return float(max(_SHARPNESSES, key=lambda each: log_softmax(each * scores, 1)[truth].sum()))
