import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import minimize

from inkapp.learning.learners import LEARNERS, fit
from inkapp.learning.structured.model import Candidate
from inkapp.progress import Cancelled

START = np.array([0.5, -1.0, 0.25])


class Choices:
    """Examples with four listed labellings each. The first is the truth."""

    exact = True
    losses = np.arange(4.0)

    def __init__(self, count):
        self.deltas = np.random.default_rng(0).normal(0.5, 1, (count, 4, len(START)))
        self.deltas[:, 0] = 0

    def __len__(self):
        return len(self.deltas)

    def loss_augmented_inference(self, example, weights, margin):
        best = np.argmax(margin * self.losses - self.deltas[example] @ weights)
        return Candidate(self.deltas[example, best], self.losses[best])

    def log_likelihood(self, example, weights):
        scores = -self.deltas[example] @ weights
        log_z = np.logaddexp.reduce(scores)
        return -log_z, np.exp(scores - log_z) @ self.deltas[example]

    def hinges(self, weights):
        return self.losses - self.deltas @ weights


def penalty(weights, deviation):
    return np.square(weights - START).sum() / (2 * deviation**2)


def svm_optimum(model, deviation):
    """Solve the quadratic programme outright, with a slack for each example."""
    return minimize(
        lambda x: penalty(x[:3], deviation) + x[3:].sum(),
        np.zeros(3 + len(model)),
        constraints={"type": "ineq", "fun": lambda x: (x[3:, None] - model.hinges(x[:3])).ravel()},
    ).fun


@pytest.mark.parametrize("passes", [1, 3, 300])
@pytest.mark.parametrize("deviation", [0.2, 1.0])
def test_the_gap_bounds_what_is_left_to_gain(passes, deviation):
    model = Choices(12)
    result = fit("ssvm", model, START, deviation, passes=passes)
    reached = penalty(result.weights, deviation) + model.hinges(result.weights).max(axis=1).sum()
    assert -1e-5 <= reached - svm_optimum(model, deviation) <= result.gap * len(model) + 1e-5
    assert not result.gap_is_estimate
    if passes == 300:
        assert result.gap * len(model) <= 0.01 * reached
        assert len(result.curve) < passes


def test_the_svm_resumes_with_one_more_example_and_leaves_the_earlier_fit_alone():
    earlier = fit("ssvm", Choices(40), START)
    deltas = earlier.dual.deltas.copy()
    warm = fit("ssvm", Choices(41), START, passes=1, resume=earlier)
    assert warm.gap < fit("ssvm", Choices(41), START, passes=1).gap / 3
    np.testing.assert_array_equal(earlier.dual.deltas, deltas)


def test_the_svm_refuses_to_resume_from_more_examples():
    with pytest.raises(ValueError, match="resume"):
        fit("ssvm", Choices(2), START, resume=fit("ssvm", Choices(3), START))


def test_the_perceptron_separates_what_can_be_separated():
    model = Choices(20)
    model.deltas = np.abs(model.deltas)
    result = fit("perceptron", model, START)
    assert result.curve[0] > result.curve[-1] == 0
    assert (model.deltas[:, 1:] @ result.weights > 0).all()


@pytest.mark.parametrize("learner", LEARNERS)
class TestEveryLearner:
    def test_a_small_deviation_keeps_the_weights_near_the_start(self, learner):
        near, far = (fit(learner, Choices(9), START, each).weights for each in (1e-3, 1.0))
        assert np.abs(near - START).max() < 0.1 < np.abs(far - START).max()

    def test_no_examples_leave_the_start(self, learner):
        np.testing.assert_array_equal(fit(learner, Choices(0), START).weights, START)

    def test_progress_rises_within_bounds(self, learner):
        shares = []
        fit(learner, Choices(9), START, progress=lambda share, _: shares.append(share))
        assert shares == sorted(shares)
        assert 0 <= shares[0] < shares[-1] <= 1

    def test_it_can_be_cancelled(self, learner):
        def cancel(share, doing):
            raise Cancelled

        with pytest.raises(Cancelled):
            fit(learner, Choices(9), START, progress=cancel)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="learner must be one of likelihood, perceptron, ssvm"):
        fit("boosting", Choices(1), START)
    with pytest.raises(ValueError, match="deviation"):
        fit("ssvm", Choices(1), START, 0)


def test_listing_the_learners_loads_no_solver():
    code = "import sys, inkapp.learning.learners; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
