"""The CRF over a scene's regions: class scores, Potts ties between neighbours, and label costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from inkapp.arrays import Floats, Ints
from inkapp.image.scenes import Example, Scene
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.learning.crf import CrfExamples, PottsField
from inkapp.learning.learners import fit
from inkapp.progress import Progress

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
class SceneCrf:
    """The defaults serve until there are pictures enough to learn from.

    Attributes:
        ties: The weight of each of a scene's `ties`, where that of the scores is 1.
        sharpness: Turns scores into log probabilities.
    """

    ties: tuple[float, ...] = (0.0, 0.075, 0.0125, 0.075)
    sharpness: float = 6.0

    def solve(self, scene: Scene, scores: Floats) -> tuple[Ints, Floats]:
        """Return each region's column of the scores, and the probability that they give it."""
        weights, label_cost = scene.ties @ self.ties, _LABEL_COST * len(scores)
        labels = minimise(Problem.on_graph(-scores, scene.edges, weights, label_cost)).labels
        return labels, softmax(self.sharpness * scores, axis=1)[np.arange(len(labels)), labels]

    def refitted(self, scored: Sequence[Scored], learner: str, progress: Progress) -> "SceneCrf":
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
        return SceneCrf(ties, _likeliest_sharpness(scored) if scored else self.sharpness)


def _likeliest_sharpness(scored: Sequence[Scored]) -> float:
    labels = np.concatenate([each.labels for each, _ in scored])
    scores = np.concatenate([scores for _, scores in scored])[labels >= 0]
    truth = np.arange(len(scores)), labels[labels >= 0]
    return float(max(_SHARPNESSES, key=lambda each: log_softmax(each * scores, 1)[truth].sum()))
