from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkapp.inference.cuts.qpbo import PairwiseEnergy, expand_pairwise
from inkapp.inference.message_passing import best_of_chain, chain_edges, pass_messages


@settings(deadline=None, derandomize=True)
@given(nodes=st.integers(1, 5), count=st.integers(1, 3), seed=st.integers(0, 999))
def test_messages_and_viterbi_agree_with_brute_force_on_chains(nodes, count, seed):
    random = np.random.default_rng(seed)
    unary, pairwise = random.normal(size=(nodes, count)), random.normal(size=(nodes - 1, count**2))
    energy = PairwiseEnergy(unary, chain_edges(nodes), pairwise.reshape(-1, count, count))
    least = min(energy.of(np.array(labels)) for labels in product(range(count), repeat=nodes))
    assert energy.of(pass_messages(energy)) == pytest.approx(least)
    assert energy.of(best_of_chain(-energy.unary, -energy.pairwise)) == pytest.approx(least)


def test_messages_shift_a_run_of_labels_that_expansion_cannot():
    ring = np.array([[0, 1], [1, 2], [2, 0]])
    count_on = np.tile(10 * (1 - np.roll(np.eye(3), 1, axis=1)), (3, 1, 1))
    energy = PairwiseEnergy(np.array([[0, 1, np.inf], [3, 0, 3], [3, 9, 9]]), ring, count_on)
    assert expand_pairwise(energy, np.array([0, 1, 2])).tolist() == [0, 1, 2]
    assert pass_messages(energy).tolist() == [1, 2, 0]
