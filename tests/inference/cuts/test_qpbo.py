from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp.inference.cuts.qpbo import PairwiseEnergy, expand_pairwise, integer_scale, qpbo
from inkapp.progress import silent

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def random_energy(random, labels):
    edges = random.permutation(list(combinations(range(5), 2)))[: random.integers(11)]
    pairwise = random.integers(-3, 4, (len(edges), labels, labels)) / 4
    return PairwiseEnergy(random.integers(-4, 5, (5, labels)) / 4, edges, pairwise)


def roof_dual(energy):
    return qpbo(energy, integer_scale(energy), np.zeros(5, np.int64), 1, silent)


def labellings(labels):
    return np.array(list(product(range(labels), repeat=5)))


@given(seeds)
def test_writing_the_labels_over_any_labelling_lowers_its_energy(random):
    energy = random_energy(random, 2)
    found = roof_dual(energy)
    for labels in labellings(2):
        written = np.where(found >= 0, found, labels)
        assert energy.of(written) < energy.of(labels) or (written == labels).all()


@given(seeds)
def test_a_submodular_energy_is_solved_whole(random):
    edges = np.array(list(combinations(range(5), 2)))
    pairwise = random.random((10, 1, 1)) * (1 - np.eye(2))
    energy = PairwiseEnergy(random.normal(size=(5, 2)), edges, pairwise)
    assert (roof_dual(energy) == min(labellings(2), key=energy.of)).all()


@given(seeds)
def test_expansion_never_raises_the_energy_or_takes_a_forbidden_label(random):
    energy = random_energy(random, 3)
    energy.unary[:2, 1] = np.inf
    start = random.choice([0, 2], 5)
    assert energy.of(expand_pairwise(energy, start)) <= energy.of(start) < np.inf


def test_repulsion_makes_a_checkerboard_too_large_for_the_small_solver():
    index = np.arange(1600).reshape(40, 40)
    pairs = (index[1:], index[:-1]), (index[:, 1:], index[:, :-1])
    edges = np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])
    unary = np.zeros((1600, 2))
    unary[0, 1] = 1
    energy = PairwiseEnergy(unary, edges, np.broadcast_to(np.eye(2), (len(edges), 2, 2)))
    assert (expand_pairwise(energy) == np.indices((40, 40)).sum(axis=0).ravel() % 2).all()


def test_malformed_terms_are_named():
    with pytest.raises(ValueError, match="pairwise"):
        PairwiseEnergy(np.zeros((2, 2)), np.array([[0, 1]]), np.full((1, 2, 2), np.nan))
