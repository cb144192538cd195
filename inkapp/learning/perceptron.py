"""The averaged structured perceptron."""

import numpy as np

from inkapp.arrays import Floats
from inkapp.learning.structured import Fit, StructuredModel
from inkapp.progress import Progress


def fit_perceptron(
    model: StructuredModel,
    start: Floats,
    deviation: float,
    passes: int,
    seed: int,
    progress: Progress,
) -> Fit:
    """Step towards the truth after each mistake, and return the mean of all the weights held.

    Steps have one length, at which a pass of unrelated mistakes strays about `deviation`. A plain
    step grows with its example, and one large example would wipe out `start`.
    """
    count, random = len(model), np.random.default_rng(seed)
    stride = deviation / np.sqrt(count)
    weights, total = start.copy(), np.zeros_like(start)
    curve: list[float] = []
    for done in range(passes):
        losses = 0.0
        for visited, example in enumerate(random.permutation(count).tolist()):
            progress((done + visited / count) / passes, "Learning from mistakes")
            lead, loss = model.rival(example, weights, 0.0)
            if loss and (length := np.linalg.norm(lead)):
                weights += stride / length * lead
            total += weights
            losses += loss
        curve.append(losses / count)
        if not losses:
            total += weights * count * (passes - len(curve))  # no later pass would change them
            break
    return Fit(total / (count * passes), tuple(curve))
