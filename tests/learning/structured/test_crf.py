from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from inkapp.inference.message_passing import chain_edges
from inkapp.learning.learners import LEARNERS, fit
from inkapp.learning.structured.crf import CrfExamples, PottsField, TableField, grid_edges

ROWS, COLUMNS = np.indices((8, 8))
PATTERNS = {"blocks": COLUMNS // 4, "stripes": COLUMNS % 2, "checkerboard": (ROWS + COLUMNS) % 2}
GRAPHS = {"node": (1, chain_edges(1)), "chain": (4, chain_edges(4))}
GRAPHS["grid"] = (4, grid_edges((2, 2))[0])


def noisy(kind, pattern, seed):
    random = np.random.default_rng(seed)
    truth = pattern.ravel() ^ seed % 2
    scores = np.eye(2)[truth] + random.normal(0, 0.8, (truth.size, 2))
    edges, axes = grid_edges(pattern.shape)
    if kind is PottsField:
        return PottsField(scores[..., None], edges, np.eye(2)[axes]), truth
    return TableField(scores, edges, np.eye(2)[axes], 2), truth


def random_example(kind, graph, seed=0):
    random, (nodes, edges) = np.random.default_rng(seed), GRAPHS[graph]
    edge_features = random.normal(size=(len(edges), 2))
    if kind is PottsField:
        field = PottsField(random.normal(size=(nodes, 3, 2)), edges, edge_features)
    else:
        field = TableField(random.normal(size=(nodes, 2)), edges, edge_features, 3)
    return field, random.integers(3, size=nodes), random.normal(size=field.size)


@pytest.fixture(params=[TableField, PottsField])
def kind(request):
    return request.param


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_learner_denoises_a_pattern(kind, pattern, learner):
    examples = [noisy(kind, PATTERNS[pattern], seed) for seed in range(20)]
    start = np.zeros(examples[0][0].size)
    weights = fit(learner, CrfExamples(examples[:10]), start, passes=15).weights
    right = np.mean([field.predict(weights) == truth for field, truth in examples[10:]])
    assert right > 0.92  # a pixel's own scores are right 81% of the time


def test_a_checkerboard_teaches_a_reward_for_boundaries():
    model = CrfExamples(noisy(PottsField, PATTERNS["checkerboard"], seed) for seed in range(6))
    result = fit("ssvm", model, np.zeros(3), passes=10)
    assert (result.weights[1:] < 0).all()
    assert result.gap_is_estimate


@pytest.mark.parametrize("graph", ["node", "chain"])
@pytest.mark.parametrize("seed", range(5))
def test_chains_agree_with_brute_force(kind, graph, seed):
    field, truth, weights = random_example(kind, graph, seed)
    model = CrfExamples([(field, truth)])
    every = np.array(list(product(range(3), repeat=len(truth))))
    behind = np.array(
        [weights @ (field.joint_feature(each) - field.joint_feature(truth)) for each in every]
    )
    for margin in 0, 1:
        delta, loss = model.loss_augmented_inference(0, weights, margin)
        best = (behind + margin * (every != truth).sum(axis=1)).max()
        assert margin * loss - weights @ delta == pytest.approx(best)
    assert model.log_likelihood(0, weights)[0] == pytest.approx(-np.logaddexp.reduce(behind))
    assert model.exact


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_gradient_matches_finite_differences(kind, graph):
    field, truth, weights = random_example(kind, graph)
    model = CrfExamples([(field, truth)])
    numerical = approx_fprime(weights, lambda at: model.log_likelihood(0, at)[0])
    np.testing.assert_allclose(model.log_likelihood(0, weights)[1], numerical, atol=1e-5)


def test_unlabelled_nodes_have_no_say(kind):
    field, truth, weights = random_example(kind, "grid")
    truth[1] = -1
    before = CrfExamples([(field, truth), (field, np.full(4, -1))])
    value, _ = before.log_likelihood(0, weights)
    field.node_features[1] += 9
    field.edge_features[(field.edges == 1).any(axis=1)] += 9
    assert len(before) == 1
    assert CrfExamples([(field, truth)]).log_likelihood(0, weights)[0] == value
