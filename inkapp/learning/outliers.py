"""Which examples are unlike the rest of their class, by kernel ridge regression.

Each example's classes are predicted from all the others, which for least squares takes a single
fit. The kernel is Nyström's approximation over a fixed number of landmarks, so the time is linear.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from inkapp.arrays import Floats, Ints
from inkapp.progress import Progress, silent, stage

LANDMARKS = 1000
MOST_FITTED = 30_000
"""Further examples add little to a fit of so few landmarks, so they are only predicted."""

RIDGE, SHARPNESS = 0.3, 1.5
_CHUNK = 4096
_SUSPECT, _SUSPECT_WEIGHT = 0.6, 0.05


class Unlikeness(NamedTuple):
    """How examples compare with their classes.

    Attributes:
        scores: Near 0 for a typical one, near 0.5 for one that is like no other or is between
            classes, and near 1 for one that is typical of another class.
        likest: The class that each is most like, which may be its own.
    """

    scores: Floats
    likest: Ints


def unlikeness(
    vectors: Floats, classes: Ints, weights: Floats, progress: Progress = silent
) -> Unlikeness:
    """Score (n, d) vectors, whose classes count from 0. `weights` say how far each is trusted.

    It fits twice, the second time all but without the suspects of the first.
    """
    if not len(vectors):
        return Unlikeness(np.empty(0), classes)
    order = _by_turns(classes)
    kernel = _Kernel(vectors[order[:LANDMARKS]])
    fitted, rest = order[:MOST_FITTED], order[MOST_FITTED:]
    features, count = kernel.features(vectors[fitted]), classes.max() + 1
    share = len(fitted) / len(order)
    trust = weights[fitted].astype(np.float32)
    first = _Ridge(features, classes[fitted], trust, count).left_out(stage(progress, 0, share / 2))
    trust = trust * np.where(first.scores > _SUSPECT, _SUSPECT_WEIGHT, 1).astype(np.float32)
    ridge = _Ridge(features, classes[fitted], trust, count)
    parts = [ridge.left_out(stage(progress, share / 2, share))]
    for start in range(0, len(rest), _CHUNK):
        progress((len(fitted) + start) / len(order), "Comparing")
        rows = rest[start : start + _CHUNK]
        parts.append(_judged(kernel.features(vectors[rows]) @ ridge.coefficients, classes[rows]))
    scores, likest = (np.concatenate(each)[np.argsort(order)] for each in zip(*parts, strict=True))
    return Unlikeness(scores, likest)


def _by_turns(classes: Ints) -> Ints:
    """Shuffle the examples so that any first few have each class as the root of its size."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    grouped = shuffled[np.argsort(classes[shuffled], kind="stable")]
    sizes = np.bincount(classes)
    ranks = np.arange(len(classes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return grouped[np.argsort(ranks / np.sqrt(sizes[classes[grouped]]), kind="stable")]


class _Kernel:
    """A Gaussian kernel, as features whose inner products approximate it."""

    def __init__(self, landmarks: Floats) -> None:
        self._landmarks = landmarks.astype(np.float32)
        distances = self._distances(landmarks)
        self._width = max(float(distances.mean()), 1e-3) / SHARPNESS
        gram = np.exp(-distances / self._width).astype(float) + 1e-2 * np.eye(len(landmarks))
        self._whitening = linalg.inv(linalg.cholesky(gram)).astype(np.float32)

    def features(self, vectors: Floats) -> Floats:
        return np.asarray(np.exp(self._distances(vectors) / -self._width) @ self._whitening)

    def _distances(self, vectors: Floats) -> Floats:
        """They are squared. Centring keeps the rounding of single precision small."""
        centre = self._landmarks.mean(axis=0)
        own, others = vectors.astype(np.float32) - centre, self._landmarks - centre
        squares = np.square(own).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
        return np.asarray(np.maximum(squares - 2 * own @ others.T, 0))


class _Ridge:
    """The weighted least-squares fit of each class's indicator."""

    def __init__(self, features: Floats, classes: Ints, weights: Floats, count: int) -> None:
        self._features, self._classes, self._weights = features, classes, weights
        rooted = features * np.sqrt(weights)[:, None]
        moments = rooted.T @ rooted + RIDGE * np.eye(features.shape[1])
        self._inverse = linalg.inv(moments).astype(np.float32)
        places = classes, np.arange(len(classes))
        targets = sparse.csr_array((weights, places), (count, len(classes)))
        self.coefficients: Floats = self._inverse @ (targets @ features).T

    def left_out(self, progress: Progress) -> Unlikeness:
        """Judge each example by the fit to the others, which follows from its leverage."""
        parts = []
        for start in range(0, len(self._classes), _CHUNK):
            progress(start / len(self._classes), "Comparing")
            rows = slice(start, start + _CHUNK)
            features, classes = self._features[rows], self._classes[rows]
            leverages = self._weights[rows] * (features @ self._inverse * features).sum(axis=1)
            predicted = features @ self.coefficients
            predicted[np.arange(len(classes)), classes] -= leverages
            parts.append(_judged(predicted / (1 - leverages)[:, None], classes))
        return Unlikeness(*map(np.concatenate, zip(*parts, strict=True)))


def _judged(predicted: Floats, classes: Ints) -> Unlikeness:
    """Set each example's own class against its best rival. This spoils `predicted`."""
    rows, likest = np.arange(len(classes)), predicted.argmax(axis=1)
    own = predicted[rows, classes]
    predicted[rows, classes] = 0
    return Unlikeness(((1 + predicted.max(axis=1) - own) / 2).clip(0, 1), likest)
