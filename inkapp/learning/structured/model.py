"""What a learner asks of a structured model, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from inkapp.arrays import Floats

PASSES = 60
"""The most passes that a learner makes over the examples, unless it is told otherwise."""


class Candidate(NamedTuple):
    """A labelling that competes with the truth, as its feature difference and its loss.

    `delta` is the truth's joint features less its own, so the truth wins by `weights @ delta`.

    `delta` is the truth's features less its own, so the truth wins by `weights @ delta`. `loss` is
    how wrong it is.
    """

    delta: Floats
    loss: float


class StructuredModel(Protocol):
    """A structured model with its examples. Labelling y of x scores `weights @ features(x, y)`."""

    @property
    def exact(self) -> bool:
        """Whether `loss_augmented_inference` always finds the best labelling."""

    def __len__(self) -> int:
        """Return the number of examples."""

    def loss_augmented_inference(self, example: int, weights: Floats, margin: float) -> Candidate:
        """Find the labelling with the highest score plus `margin` times its loss."""

    def log_likelihood(self, example: int, weights: Floats) -> tuple[float, Floats]:
        """Return the log probability of the true labelling, and its gradient."""


@dataclass(frozen=True, eq=False)
class DualVariables:
    """The SVM's dual point: each example's mixture of candidates, as (n, weights) and (n,)."""

    deltas: Floats
    losses: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A learner's result: the weights, and how the learning went.

    Attributes:
        curve: For each pass, the mean over examples of what the learner minimises: the penalised
            negative log likelihood, the loss, or the penalised hinge loss.
        gap: The SVM's duality gap, in the units of `curve`: the most that is left to gain.
        gap_is_estimate: Whether inference was approximate, so that the true gap may be larger.
        dual: What the SVM needs in order to resume.
    """

    weights: Floats
    curve: tuple[float, ...]
    gap: float | None = None
    gap_is_estimate: bool = False
    dual: DualVariables | None = None
