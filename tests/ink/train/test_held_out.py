from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax

from inkapp.inference.partitions.junction_tree import SAME_PART, Partition
from inkapp.ink.graph.truth import UNKNOWN
from inkapp.ink.recognise.crf import CrfFeatures, CrfWeights
from inkapp.ink.recognise.network import Scores
from inkapp.ink.train.held_out import PartitionExamples, fit_weights
from inkapp.learning.learners import LEARNERS

START = CrfWeights.trusting(2)


@dataclass
class Row:
    """The graph of nodes in a row, each paired with the next two."""

    nodes: int

    def __len__(self):
        return self.nodes

    @property
    def pairs(self):
        return np.array(
            [(a, b) for a in range(self.nodes) for b in (a + 1, a + 2) if b < len(self)]
        )


def page(seed, nodes=12):
    """Symbols of two nodes, scored well by the first round and badly by the trusted last."""
    random, graph, parts = np.random.default_rng(seed), Row(nodes), np.arange(nodes) // 2
    labels = random.integers(3, size=nodes)[parts]
    joined = np.equal(*parts[graph.pairs.T])
    rounds = [
        Scores(
            log_softmax(random.normal(skill * np.eye(3)[labels]), axis=1),
            random.normal(skill * (joined - 0.5)),
        )
        for skill in (4.0, 0.5)
    ]
    return CrfFeatures(graph, rounds), Partition(labels, parts)


def mistakes(pages, weights):
    examples = PartitionExamples(pages, weights)
    return sum(
        examples.loss_augmented_inference(index, weights.vector, 0).loss
        for index in range(len(examples))
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_comes_to_trust_the_better_round(learner):
    pages = [page(seed) for seed in range(20)]
    learned = fit_weights(pages[:10], START, learner, deviation=0.3)
    assert mistakes(pages[10:], learned) < mistakes(pages[10:], START) / 4


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("margin", [0, 1])
def test_the_rival_is_the_best_of_all_labelled_partitions(seed, margin):
    evidence, truth = page(seed, nodes=3)
    evidence.allowed[:] = True
    weights, edges = np.random.default_rng(seed).normal(size=len(START.vector)), Row(3).pairs
    shaped = START.from_vector(weights)
    unary, pairwise = evidence.unary @ shaped.unary, evidence.pairwise(edges) @ shaped.pairwise

    def augmented(partition):
        cases = partition.cases(edges)
        loss = (partition.labels != truth.labels).sum()
        loss += ((cases == SAME_PART) != (truth.cases(edges) == SAME_PART)).sum()
        return (unary[range(3), partition.labels] + pairwise[range(3), cases]).sum() + margin * loss

    triples = np.array(list(product(range(3), repeat=3)))
    best = max(augmented(Partition(of[parts], parts)) for of, parts in product(triples, repeat=2))
    delta, loss = PartitionExamples([(evidence, truth)], START).loss_augmented_inference(
        0, weights, margin
    )
    assert margin * loss - weights @ delta == pytest.approx(best - augmented(truth))


def test_the_gradient_matches_finite_differences():
    examples = PartitionExamples([page(0)], START)
    numerical = approx_fprime(START.vector, lambda at: examples.log_likelihood(0, at)[0])
    np.testing.assert_allclose(examples.log_likelihood(0, START.vector)[1], numerical, atol=1e-4)


def test_unlabelled_ink_has_no_say():
    evidence, truth = page(0)
    truth.labels[:3] = truth.parts[:3] = UNKNOWN
    _, before = PartitionExamples([(evidence, truth)], START).log_likelihood(0, START.vector)
    evidence.unary[:3] *= -5
    _, after = PartitionExamples([(evidence, truth)], START).log_likelihood(0, START.vector)
    np.testing.assert_allclose(after, before, atol=1e-9)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_page_with_no_labels_leaves_the_weights_alone(learner):
    evidence, truth = page(0)
    truth.labels[:] = truth.parts[:] = UNKNOWN
    assert fit_weights([(evidence, truth)], START, learner).vector.tolist() == START.vector.tolist()
