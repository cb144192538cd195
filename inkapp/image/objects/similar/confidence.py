"""The chance that a candidate is right: a logistic regression that is the same for all objects.

It has no cue of the whole picture. Those tell kinds of picture apart, and fail on a new kind.
"""

import numpy as np

from inkapp.arrays import Floats
from inkapp.image.objects import boxes
from inkapp.image.objects.similar.candidates import Candidates
from inkapp.learning.probabilities import sigmoid

CUES = ("bias", "fewness", "likeness", "heat", "unrest", "smallness", "aspect")

WEIGHTS = {
    "neural": (-13.04, 3.52, 17.52, 0.93, -6.48, -3.91, -2.55),
    "classic": (-11.49, 1.94, 12.82, 1.29, -3.84, -4.03, -2.29),
}
"""What `python -m benchmarks.similar --fit` prints."""


def chances(cues: Floats, engine: str) -> Floats:
    return sigmoid(cues @ WEIGHTS[engine])


def cues(found: Candidates, scores: Floats, examples: Floats) -> Floats:
    """Return a row of `CUES` for each candidate, given how like the examples it `scores`."""
    own, usual = (np.log(boxes.sides(each)) for each in (found.boxes, examples))
    aspect = np.ptp(own, axis=1) - np.ptp(usual, axis=1).mean()
    return np.column_stack(
        [
            np.ones(len(scores)),
            np.full(len(scores), 1 / len(examples)),
            np.sqrt(scores.clip(0)),
            found.heat / np.sort(found.heat)[-3:].mean(),
            found.unrest,
            (usual.mean(axis=1).min() - own.mean(axis=1)).clip(0),
            np.abs(aspect),
        ]
    )
