from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp.inference.sampling.ising import Ising, MetropolisHastings, SwendsenWang
from inkapp.progress import Cancelled


def grid_terms(seed, height=2, width=3):
    random = np.random.default_rng(seed)
    field = random.normal(0, 1, (height, width))
    down, right = (height - 1, width), (height, width - 1)
    return field, random.uniform(0, 1.5, down), random.uniform(0, 1.5, right)


def whole(field, down, right):
    return Ising.on_grid(field, down, right, np.ones(field.shape, bool))


def enumerated(model):
    """Return every labelling, in the order of binary numbers, and its probability."""
    states = np.array(list(product([False, True], repeat=len(model.field))))
    chances = np.exp([-model.energy(state) for state in states])
    return states, chances / chances.sum()


def with_any_bonds(model, start, random):
    """Bonds that have nothing to do with the weights leave it all to the acceptance ratio."""
    return SwendsenWang(model, start, random, random.uniform(0, 0.9, len(model.edges)))


CHAINS = pytest.mark.parametrize("sampler", [MetropolisHastings, SwendsenWang, with_any_bonds])


def test_energy_is_the_border_less_the_field():
    model = whole(np.array([[1.0, -2], [4, 8]]), np.array([[0.5, 0.25]]), np.array([[16.0], [32]]))
    assert model.energy(np.array([True, False, True, True])) == 16 + 0.25 - 13


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 3))
def test_the_cut_has_the_least_energy(seed, height, width):
    model = whole(*grid_terms(seed, height, width))
    states, chances = enumerated(model)
    least = model.energy(states[chances.argmax()])
    assert model.energy(model.most_probable()) == pytest.approx(least, abs=0.01)


def test_holding_pixels_conditions_on_them():
    terms = grid_terms(1, 3, 3)
    free = np.array([[1, 0, 1], [1, 1, 0], [0, 1, 1]], bool)
    states, chances = enumerated(whole(*terms))
    agreeing = chances[(states == (terms[0] > 0).ravel())[:, ~free.ravel()].all(axis=1)]
    assert enumerated(Ising.on_grid(*terms, free))[1] == pytest.approx(agreeing / agreeing.sum())


@CHAINS
@pytest.mark.parametrize("pull", [0, 1], ids=["no field", "field"])
def test_visits_match_enumeration(sampler, pull):
    field, down, right = grid_terms(2)
    model = whole(pull * field, down, right)
    chain = sampler(model, np.zeros(6, bool), np.random.default_rng(0))
    visits, digits = np.zeros(64), 2 ** np.arange(6)[::-1]
    for _ in range(20_000):
        chain.sweep()
        visits[chain.labels @ digits] += 1
    assert np.abs(visits / visits.sum() - enumerated(model)[1]).sum() / 2 < 0.03


@CHAINS
def test_marginals_match_enumeration(sampler):
    model = whole(*grid_terms(3, 3, 3))
    states, chances = enumerated(model)
    chain = sampler(model, np.zeros(9, bool), np.random.default_rng(0))
    assert chain.marginals(10_000) == pytest.approx(chances @ states, abs=0.025)


def test_clusters_cross_a_barrier_that_single_flips_cannot():
    model = whole(np.full((6, 6), 0.1), np.full((5, 6), 5.0), np.full((6, 5), 5.0))
    start, random = np.zeros(36, bool), np.random.default_rng(0)
    assert MetropolisHastings(model, start, random).marginals(200).max() < 0.1
    assert SwendsenWang(model, start, random).marginals(200).min() > 0.9


def test_sampling_can_be_cancelled():
    def cancel(share, doing):
        raise Cancelled

    chain = SwendsenWang(whole(*grid_terms(0)), np.zeros(6, bool), np.random.default_rng(0))
    with pytest.raises(Cancelled):
        chain.marginals(10, cancel)
