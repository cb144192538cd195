"""The gradient through the partition model, against enumeration of every labelled partition."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import logsumexp

from inkapp.inference.partitions.junction_tree import SAME_PART, Partition
from inkapp.ink.graph.truth import UNKNOWN
from inkapp.ink.recognise.crf import TOUCHING
from inkapp.ink.recognise.network import Scores
from inkapp.ink.train.structured_loss import MARGIN, partition_gradient
from inkapp.learning.learners import LEARNERS

PAIRS = np.array([(0, 1), (0, 2), (1, 2)])
CONTACTS = np.array([1, 0.2, 0.6])
SPLITS = np.array([(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)])
EVERY = [
    Partition(np.array(labels)[parts], parts)
    for parts in SPLITS
    for labels in product(range(3), repeat=parts.max() + 1)
]


class Triangle:
    pairs = PAIRS
    arcs = SimpleNamespace(distance=np.tile(-TOUCHING * np.log(CONTACTS), 2))

    surroundings = None

    def __len__(self):
        return 3


def example(seed):
    random = np.random.default_rng(seed)
    ties = random.normal(size=(3, 3))
    scores = Scores(random.uniform(-3, 0, (3, 3)), random.normal(size=3))
    return scores, ties + ties.T, EVERY[random.integers(len(EVERY))]


def loss(learner, classes, joins, ties, truth):
    def score(each):
        apart = each.cases(PAIRS) != SAME_PART
        tied = ties[tuple(each.labels[PAIRS].T)] * CONTACTS
        return classes[range(3), each.labels].sum() + np.where(apart, tied, joins).sum()

    def mistakes(each):
        joined, true = (own.cases(PAIRS) == SAME_PART for own in (each, truth))
        return (each.labels != truth.labels).sum() + (joined != true).sum()

    margin = MARGIN * (learner == "ssvm")
    rivals = [score(each) + margin * mistakes(each) for each in EVERY]
    return (logsumexp if learner == "likelihood" else max)(rivals) - score(truth)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("learner", LEARNERS)
def test_the_gradient_matches_finite_differences(learner, seed):
    scores, ties, truth = example(seed)
    at, (direction, tie_direction, _) = (scores.classes, scores.joins, ties), example(seed + 10)
    steps = direction.classes, direction.joins, tie_direction
    moved = [each + 1e-6 * step for each, step in zip(at, steps, strict=True)]
    slope = (loss(learner, *moved, truth) - loss(learner, *at, truth)) / 1e-6
    gradient = partition_gradient(Triangle(), scores, ties, truth, learner)
    assert sum(map(np.vdot, gradient, steps)) == pytest.approx(slope, abs=1e-4)


@pytest.mark.parametrize("learner", LEARNERS)
def test_unlabelled_ink_has_no_say(learner):
    scores, ties, _ = example(0)
    truth = Partition(np.array([UNKNOWN, 1, 2]), np.array([UNKNOWN, 0, 1]))
    gradient = partition_gradient(Triangle(), scores, ties, truth, learner)
    np.testing.assert_allclose([*gradient.classes[0], *gradient.joins[:2]], 0, atol=1e-12)
