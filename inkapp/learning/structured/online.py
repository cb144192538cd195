"""Learners that update after each example: the averaged perceptron, and the structured SVM.

The SVM rescales the margin, and is solved by block-coordinate Frank-Wolfe. With C the square of the
deviation, its primal problem is to minimise

    |w - start|^2 / 2C + sum over examples of max over candidates of (loss - w . delta).

The dual gives each example a mixture of its candidates, and w = start + C * (sum of mixed deltas).
"""

import numpy as np

from inkapp.arrays import Floats
from inkapp.learning.structured.model import Candidate, DualVariables, Fit, StructuredModel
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
            delta, loss = model.loss_augmented_inference(example, weights, 0.0)
            if loss and (length := np.linalg.norm(delta)):
                weights += stride / length * delta
            total += weights
            losses += loss
        curve.append(losses / count)
        if not losses:
            total += weights * count * (passes - len(curve))  # no later pass would change them
            break
    return Fit(total / (count * passes), tuple(curve))


TOLERANCE = 0.01
"""Learning stops once the duality gap is this share of the objective."""


def fit_ssvm(
    model: StructuredModel,
    start: Floats,
    deviation: float,
    passes: int,
    earlier: DualVariables | None,
    seed: int,
    progress: Progress,
) -> Fit:
    """Improve one example's mixture at a time. Return the last pass's mean weights.

    A pass sees each example under different weights, so its sums only estimate the objective and
    the gap. The gap returned is measured afresh.
    """
    count, random = len(model), np.random.default_rng(seed)
    ascent = _FrankWolfe(model, start, deviation**2, earlier)
    curve: list[float] = []
    for done in range(passes):
        total, gaps = np.zeros_like(start), 0.0
        for visited, example in enumerate(random.permutation(count).tolist()):
            progress((done + visited / count) / passes, "Widening the margin")
            gaps += ascent.improve(example)
            total += ascent.weights
        weights, bound = total / count, ascent.lower_bound()
        curve.append((bound + gaps) / count)
        if done + 1 == passes or gaps <= TOLERANCE * bound:
            gap = max(0.0, ascent.objective(weights) - bound)
            if gap <= TOLERANCE * bound:
                break
    return Fit(weights, tuple(curve), gap / count, not model.exact, ascent.dual)


class _FrankWolfe:
    """The state of block-coordinate Frank-Wolfe: a dual point, and the weights that go with it."""

    def __init__(
        self, model: StructuredModel, start: Floats, c: float, earlier: DualVariables | None
    ) -> None:
        self._model, self._start, self._c = model, start, c
        self.dual = DualVariables(np.zeros((len(model), len(start))), np.zeros(len(model)))
        self.weights = start.copy()
        if earlier is not None:
            examples, size = earlier.deltas.shape
            if examples > len(model) or size != len(start):
                raise ValueError("resume must have as many weights, and no more examples")
            self.dual.deltas[:examples], self.dual.losses[:examples] = (
                earlier.deltas,
                earlier.losses,
            )
            self.weights += c * earlier.deltas.sum(axis=0)

    def improve(self, example: int) -> float:
        """Step towards the example's most violated constraint. Return its share of the gap."""
        delta, loss = self._most_violated(example, self.weights)
        change, rise = delta - self.dual.deltas[example], loss - self.dual.losses[example]
        gap = float(rise - self.weights @ change)
        if gap <= 0:
            return 0.0
        step = gap / max(gap, self._c * float(change @ change))
        change *= step
        self.dual.deltas[example] += change
        self.dual.losses[example] += step * rise
        self.weights += self._c * change
        return gap

    def objective(self, weights: Floats) -> float:
        candidates = (self._most_violated(example, weights) for example in range(len(self._model)))
        return self._penalty(weights) + sum(
            loss - float(weights @ delta) for delta, loss in candidates
        )

    def lower_bound(self) -> float:
        """Return the dual objective, which no weights can beat."""
        head_start = self._start @ (self.weights - self._start) / self._c
        return float(self.dual.losses.sum() - head_start) - self._penalty(self.weights)

    def _penalty(self, weights: Floats) -> float:
        return float(np.square(weights - self._start).sum()) / (2 * self._c)

    def _most_violated(self, example: int, weights: Floats) -> Candidate:
        """Fall back on the truth where approximate inference finds only weaker candidates."""
        candidate = self._model.loss_augmented_inference(example, weights, 1.0)
        if self._model.exact or candidate.loss >= weights @ candidate.delta:
            return candidate
        return Candidate(np.zeros_like(weights), 0.0)
