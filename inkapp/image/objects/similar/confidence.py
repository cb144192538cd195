"""The chance that a candidate is right: a logistic regression that is the same for all objects.

Its cues are few and relative. Absolute ones tell kinds of picture apart, and fail on a new kind.
"""

import numpy as np

from inkapp.arrays import Floats
from inkapp.image.objects import boxes
from inkapp.image.objects.similar.candidates import Candidates
from inkapp.learning.probabilities import sigmoid

CUES = ("bias", "likeness", "margin", "heat", "unrest", "larger", "smaller", "aspect")

WEIGHTS = {
    "neural": (-13.64, 22.06, -3.53, 0.47, -7.01, 0.11, -0.98, -2.7),
    "classic": (-12.07, 15.92, -3.35, 1.34, -4.94, -0.43, -0.75, -1.72),
}
"""What `python -m benchmarks.similar --fit` prints."""

_USUAL_SPREAD = 0.2
"""The deviation of log sizes that is expected even among examples that are all of one size."""


def chances(cues: Floats, engine: str) -> Floats:
    return sigmoid(cues @ WEIGHTS[engine])


def cues(found: Candidates, scores: Floats, examples: Floats) -> Floats:
    """Return a row of `CUES` for each candidate, given how like the examples it `scores`."""
    likeness = np.sqrt(scores.clip(0))
    own, usual = (np.log(boxes.sides(each)) for each in (found.boxes, examples))
    spread = np.hypot(usual.mean(axis=1).std(), _USUAL_SPREAD)
    size = (own.mean(axis=1) - usual.mean()) / spread
    aspect = np.ptp(own, axis=1) - np.ptp(usual, axis=1).mean()
    return np.column_stack(
        [
            np.ones(len(scores)),
            likeness,
            likeness - _watershed(likeness),
            found.heat / np.sort(found.heat)[-3:].mean(),
            found.unrest,
            size.clip(0),
            -size.clip(max=0),
            np.abs(aspect),
        ]
    )


def _watershed(values: Floats) -> float:
    """Return the threshold of two-means. The examples count as a 1, and the background as a 0."""
    values, threshold = np.append(values, (0, 1)), 0.5
    for _ in range(10):
        threshold = (values[values < threshold].mean() + values[values >= threshold].mean()) / 2
    return float(threshold)
