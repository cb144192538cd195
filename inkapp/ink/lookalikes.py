"""Letting a class that the user gave to some ink spread to ink that looks like it."""

from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink.pooling import pooled_mean


class Likeness(NamedTuple):
    """At this `cosine` between two looks, the user's class weighs as much as all the model's."""

    cosine: float
    softness: float


CLOSE, LOOSE = Likeness(0.9, 0.03), Likeness(0.3, 0.1)
"""A trained model knows better than a vague likeness. One with no classes does not."""


def lookalike_scores(
    looks: Floats, group: Ints, stated: Ints, classes: int, needed: Likeness
) -> Floats:
    """Return (n, classes) log weights, from the most similar symbol that was given each class.

    Args:
        looks: (n, width) the network's last state of each node.
        group: (n,) each node's likely symbol.
        stated: (n,) the class that the user gave each node, or -1.
    """
    whole = pooled_mean(looks, group, np.ones(len(group)), group.max() + 1)
    whole = whole / (np.linalg.norm(whole, axis=1, keepdims=True) + 1e-9)
    cosines = np.full((len(whole), classes), -np.inf)
    for label in np.unique(stated[stated >= 0]):
        cosines[:, label] = (whole @ whole[np.unique(group[stated == label])].T).max(axis=1)
    return np.asarray((cosines[group] - needed.cosine) / needed.softness)
