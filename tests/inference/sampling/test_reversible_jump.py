import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from inkapp.inference.sampling.reversible_jump import model_shares

X = np.linspace(-1, 1, 12)
BASIS = np.column_stack([np.ones(12), X, X**2 - np.mean(X**2)])
SPREADS = np.array([1, 0.5, 0.3])


def posterior(y, noise):
    """With its coefficients integrated out, each model makes y a Gaussian about zero."""
    terms = [(BASIS * SPREADS)[:, :count] for count in (1, 2, 3)]
    covariances = [each @ each.T + noise**2 * np.eye(12) for each in terms]
    return softmax([multivariate_normal(cov=each).logpdf(y) for each in covariances])


@pytest.mark.parametrize("truth", [(0, 0, 0), (2, 0.1, 0), (0, 0.6, 0.1), (0, 0, 0.3), (0, 0, 2)])
@pytest.mark.parametrize("noise", [0.02, 0.1, 0.5])
def test_visits_match_the_closed_form_evidence(truth, noise):
    y = BASIS @ truth + np.random.default_rng(1).normal(0, noise, 12)
    shares = model_shares(BASIS, y, noise, SPREADS, steps=100_000)
    assert shares == pytest.approx(posterior(y, noise), abs=0.015)


def test_the_default_length_finds_a_curve_behind_an_unlikely_line():
    y = BASIS @ (0, 0, 0.5)
    assert model_shares(BASIS, y, 0.1, SPREADS) == pytest.approx(posterior(y, 0.1), abs=0.08)
