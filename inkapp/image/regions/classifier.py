"""Scoring regions by their likeness to remembered ones: ridge regression on a Nystrom kernel.

The fit is one linear solve, so it needs no tuning for one picture or a thousand, and leaving a
fold out costs only one more solve.

The CRF over a scene's regions: class scores, Potts ties between neighbours, and label costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import log_softmax, softmax

from inkapp.arrays import Floats, Ints
from inkapp.image.regions.features import Example, RegionGraph, squared_distances
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.learning.learners import fit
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
class Rows:
    """Labelled regions: (n, width) features, and (n,) classes, weights and folds."""

    features: Floats
    labels: Ints
    weights: Floats
    folds: Ints

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True)))

    def sample(self, most: int) -> "Rows":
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
        return Rows(self.features[kept], labels, weights, self.folds[kept])


@dataclass(frozen=True, eq=False)
class Exemplars:
    """Remembered regions, which also stand in for the training data when a model learns more.

    Attributes:
        features: (n, width).
        labels, weights: (n,) the class of each, and how many regions it stands for.
        votes: (n, classes) what likeness to each adds to the scores.
    """

    features: Floats
    labels: Ints
    weights: Floats
    votes: Floats

    def likeness(self, features: Floats) -> Floats:
        return _likeness(features, self.features)

    def scores(self, features: Floats) -> Floats:
        """Return (regions, classes) scores: near 1 for the right class, and 0 for the others."""
        return self.likeness(features) @ self.votes


def fit_exemplars(rows: Rows, classes: int, folds: int) -> tuple[Exemplars, list[Floats]]:
    """Fit all rows. Also return, for each fold, the votes that were fitted without it."""
    rows = rows.sample(MOST_ROWS)
    kept = rows.sample(MOST_EXEMPLARS)
    totals = np.bincount(rows.labels, rows.weights)
    weights = rows.weights * (totals[rows.labels] / totals.max()) ** -_BALANCE
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    targets = np.eye(classes, dtype=np.float32)[rows.labels] * roots

    def moments(fold: int) -> tuple[Floats, Floats]:
        own = rows.folds == fold
        design = (_likeness(rows.features[own], kept.features) * roots[own]).astype(np.float64)
        return design.T @ design, design.T @ targets[own]

    parts = {fold: moments(fold) for fold in {*range(folds), *np.unique(rows.folds).tolist()}}
    among = _likeness(kept.features, kept.features) + _JITTER * np.eye(len(kept.labels))
    gram = _PENALTY * among + sum(square for square, _ in parts.values())
    pull = sum(product for _, product in parts.values())

    def votes(square: Floats | float, product: Floats | float) -> Floats:
        factor = cho_factor(np.asarray(gram - square, np.float64))
        return cho_solve(factor, np.asarray(pull - product, np.float64)).astype(np.float32)

    exemplars = Exemplars(kept.features, kept.labels, kept.weights, votes(0, 0))
    return exemplars, [votes(*parts[fold]) for fold in range(folds)]


def _likeness(first: Floats, second: Floats) -> Floats:
    first, second = first.astype(np.float32), second.astype(np.float32)
    return np.asarray(np.exp(-squared_distances(first, second)))


DEFAULT_LEARNER = "ssvm"

_LABEL_COST = 0.002
"""What using a class costs, in units of score, for each region of the picture."""

_START_SCALE = 4.0
_DEVIATION = 0.05
_PASSES = 4

_SHARPNESSES = np.geomspace(2, 20, 25)

Scored = tuple[Example, Floats]
"""An example, and (regions, classes) scores from a model that has not seen it."""


@dataclass(frozen=True)
class RegionCrf:
    """The defaults serve until there are pictures enough to learn from.

    Attributes:
        ties: The weight of each of a scene's `ties`, where that of the scores is 1.
        sharpness: Turns scores into log probabilities.
    """

    ties: tuple[float, ...] = (0.0, 0.075, 0.0125, 0.075)
    sharpness: float = 6.0

    def solve(self, scene: RegionGraph, scores: Floats) -> tuple[Ints, Floats]:
        """Return each region's column of the scores, and the probability that they give it."""
        weights, label_cost = scene.ties @ self.ties, _LABEL_COST * len(scores)
        labels = minimise(Problem.on_graph(-scores, scene.edges, weights, label_cost)).labels
        return labels, softmax(self.sharpness * scores, axis=1)[np.arange(len(labels)), labels]

    def refitted(self, scored: Sequence[Scored], learner: str, progress: Progress) -> "RegionCrf":
        """Learn from examples, with these weights as the prior.

        Scribbles keep clear of borders, and would teach that neighbours never differ. So only
        pictures that are mostly labelled teach the ties.
        """
        fields = CrfExamples(
            (PottsField(scores[..., None], each.scene.edges, each.scene.ties), each.labels)
            for each, scores in scored
            if np.mean(each.labels >= 0) > 0.5
        )
        start = _START_SCALE * np.array([1, *self.ties])
        found = fit(learner, fields, start, _DEVIATION, passes=_PASSES, progress=progress).weights
        # Expansion with label costs takes no tie that repels.
        ties = tuple((found[1:] / found[0]).clip(0).tolist()) if found[0] > 0 else self.ties
        return RegionCrf(ties, _likeliest_sharpness(scored) if scored else self.sharpness)


def _likeliest_sharpness(scored: Sequence[Scored]) -> float:
    labels = np.concatenate([each.labels for each, _ in scored])
    scores = np.concatenate([scores for _, scores in scored])[labels >= 0]
    truth = np.arange(len(scores)), labels[labels >= 0]
    return float(max(_SHARPNESSES, key=lambda each: log_softmax(each * scores, 1)[truth].sum()))
