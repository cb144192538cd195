"""The one way to learn a structured model's weights. Importing it loads no solver."""

from inkapp.arrays import Floats
from inkapp.learning.structured.model import PASSES, Fit, StructuredModel
from inkapp.learning.structured.online import fit_perceptron, fit_ssvm
from inkapp.progress import Progress, silent

LEARNERS = ("likelihood", "perceptron", "ssvm")


def fit(
    learner: str,
    model: StructuredModel,
    start: Floats,
    deviation: float = 1.0,
    *,
    passes: int = PASSES,
    resume: Fit | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Fit:
    """Minimise the examples' summed losses plus |weights - start|^2 / (2 deviation^2).

    Args:
        learner: One of `LEARNERS`.
        deviation: How far the weights are expected to move. Its square is the SVM's usual C. The
            perceptron has no penalty, and scales its steps by it instead.
        passes: The most passes over the examples.
        resume: An earlier fit for the SVM to go on from. Its examples must be the first of
            `model`, unchanged; `start` and `deviation` may differ. Other learners start afresh.
        seed: Decides the order in which the examples are visited.
    """
    if learner not in LEARNERS:
        raise ValueError(f"learner must be one of {', '.join(LEARNERS)}, not {learner!r}")
    if not (deviation > 0 and passes > 0):
        raise ValueError("deviation and passes must be positive")
    start = start.astype(float)
    if not len(model):
        return Fit(start, ())
    if learner == "perceptron":
        return fit_perceptron(model, start, deviation, passes, seed, progress)
    if learner == "ssvm":
        dual = resume.dual if resume else None
        return fit_ssvm(model, start, deviation, passes, dual, seed, progress)
    from inkapp.learning.structured.likelihood import fit_likelihood  # SciPy is slow to import

    curve: list[float] = []
    weights = fit_likelihood(model, start, deviation, progress, passes, curve.append)
    return Fit(weights, tuple(curve))
