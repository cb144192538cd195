"""The CRF over a scene's regions: class scores, Potts ties between neighbours, and label costs."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from inkapp.arrays import Floats, Ints
from inkapp.image.scenes import Example, Scene
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.progress import Progress

USUAL_WEIGHTS = np.array([8.0, 0.1, 0.3, 0.3, 0.3])
LABEL_COST = 0.02


def solve(scene: Scene, scores: Floats, weights: Floats) -> tuple[Ints, Floats]:
    unary = -weights[0] * scores
    cost = LABEL_COST * len(scores)
    labels = minimise(Problem.on_graph(unary, scene.edges, scene.ties @ weights[1:], cost)).labels
    return labels, softmax(-unary, axis=1)[np.arange(len(labels)), labels]


def fit_weights(
    scored: Sequence[tuple[Example, Floats]], prior: Floats, learner: str | None, progress: Progress
) -> Floats:
    return prior
