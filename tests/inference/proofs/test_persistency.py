from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_potts import enumerated, frustrated, shared_problem, small_problems

from inkapp.inference.problems import Problem
from inkapp.inference.proofs import patches
from inkapp.inference.proofs.exact import branch_and_bound, solve_exactly
from inkapp.inference.proofs.persistency import prove
from inkapp.inference.proofs.relaxation import ascend
from inkapp.inference.proofs.subproblems import Subproblem, undominated
from inkapp.inference.proofs.substitution import kept_labels
from inkapp.progress import Cancelled, silent


def whole_piece(potts):
    return Subproblem.of(potts, np.arange(potts.graph.nodes), potts.cheapest())


@settings(max_examples=300)
@given(small_problems())
def test_proved_labels_hold_together_in_an_optimum(problem):
    potts, _ = problem.in_integers()
    proved = prove(potts)
    labellings, energies = enumerated(potts)
    broken = ((labellings != proved) & (proved >= 0)).any(axis=1)
    assert energies[~broken].min() == energies.min()
    assert (energies[broken] >= energies.min() + potts.slack).all()


@settings(max_examples=200)
@given(small_problems(), st.integers(0, 99), st.integers(0, 8), st.integers(0, 2))
def test_any_guess_and_shifts_give_a_substitution_that_saves_its_margin(
    problem, seed, patience, margin
):
    piece, rng = whole_piece(problem.in_integers()[0]), np.random.default_rng(seed)
    allowed, nodes = undominated(piece.potts), np.arange(len(piece.nodes))
    guess = (allowed * rng.uniform(1, 2, allowed.shape)).argmax(axis=1).astype(np.int32)
    piece.shifts[:] = rng.integers(-5, 5, piece.shifts.shape) * piece.scale
    margins = np.full(len(nodes), margin * piece.scale)
    kept = kept_labels(piece.potts.graph, piece.dual(), allowed, guess, margins, patience, silent)
    labellings, energies = enumerated(piece.potts)
    images = np.where(kept[nodes, labellings], labellings, guess)
    saved = energies - energies[np.ravel_multi_index(images.T, [allowed.shape[1]] * len(nodes))]
    enough = saved >= margin * (images != labellings).sum(axis=1)
    assert enough[allowed[nodes, labellings].all(axis=1)].all()


@given(small_problems(), st.integers(0, 5))
def test_the_relaxation_bounds_the_optimum(problem, passes):
    piece = whole_piece(problem.in_integers()[0])
    ascend(piece.potts.graph, piece.dual(), passes, silent)
    assert piece.potts.energy(piece.guess) - piece.gap() <= enumerated(piece.potts)[1].min()


def rough_piece(problem, seed, passes):
    """Return a subproblem with a random guess, or else one that TRW-S has been at."""
    piece, rng = whole_piece(problem.in_integers()[0]), np.random.default_rng(seed)
    allowed = undominated(piece.potts)
    guess = (allowed * rng.uniform(1, 2, allowed.shape)).argmax(axis=1).astype(np.int32)
    piece = replace(piece, guess=guess)
    if seed % 2:
        return piece.relaxed(passes, silent)
    ascend(piece.potts.graph, piece.dual(), passes, silent)
    return piece


rough_pieces = st.builds(rough_piece, small_problems(), st.integers(0, 99), st.integers(0, 20))


@settings(max_examples=200)
@given(rough_pieces)
def test_labels_that_do_not_contend_can_be_replaced_by_the_guess(piece):
    labellings, energies = enumerated(piece.potts)
    contends = piece.contenders()[np.arange(len(piece.nodes)), labellings].all(axis=1)
    assert energies[contends].min() == energies.min()
    assert (energies[~contends] >= energies.min() + piece.potts.slack).all()


@given(rough_pieces, st.integers(0, 99))
def test_a_fused_guess_is_no_worse_than_either(piece, seed):
    other = np.random.default_rng(seed).permutation(piece.guess)
    energy = piece.potts.energy
    assert energy(piece.fused(other).guess) <= min(energy(piece.guess), energy(other))


@settings(max_examples=200)
@given(rough_pieces, st.integers(0, 1))
def test_a_settled_guess_is_optimal(piece, radius):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patches, "_RADIUS", radius)
        settled, is_proved = patches.settle(piece, 100, silent)
    labellings, energies = enumerated(piece.potts)
    margins = piece.potts.slack * (labellings != settled.guess).sum(axis=1)
    assert piece.potts.energy(settled.guess) <= piece.potts.energy(piece.guess)
    assert not is_proved or (energies >= piece.potts.energy(settled.guess) + margins).all()


@pytest.mark.parametrize("seed", range(4))
def test_patches_settle_a_relaxation_that_is_fractional_in_places(seed, monkeypatch):
    monkeypatch.setattr(patches, "_RADIUS", 1)
    rng, unary = np.random.default_rng(seed), np.tile([0, 25, 25, 25], (16, 16, 1))
    for corner in 1, 10:
        knot = rng.permuted(np.broadcast_to([0, 0, 60], (5, 5, 3)), axis=-1)
        unary[corner : corner + 5, corner : corner + 5] = np.dstack([np.full((5, 5), 90), knot])
    unary += rng.integers(0, 4, unary.shape)
    piece = whole_piece(Problem.on_grid(unary, 10, diagonal=True).in_integers()[0])
    settled, is_proved = patches.settle(piece.relaxed(200, silent), 5000, silent)
    assert is_proved
    _, optimum = branch_and_bound(piece.potts, piece.guess, silent, inf)
    assert piece.potts.energy(settled.guess) == optimum


@pytest.mark.parametrize("weight", [0, 3])
def test_ties_are_settled(weight):
    proved = prove(Problem.on_grid(np.zeros((6, 6, 3), int), weight).in_integers()[0])
    assert (proved >= 0).all()
    assert not weight or len(np.unique(proved)) == 1


def test_ties_that_may_come_from_rounding_are_left_open():
    potts, _ = Problem.on_grid(np.tile([0, 1e-30, 0.1], (3, 3, 1)), 0.1).in_integers()
    assert (prove(potts) < 0).all()


def test_label_costs_are_refused():
    with pytest.raises(ValueError, match="label_costs"):
        prove(frustrated(3, label_costs=1).in_integers()[0])


def test_nothing_is_proved_after_the_deadline():
    assert (prove(frustrated(8).in_integers()[0], deadline=0) < 0).all()


def test_pruning_can_be_cancelled():
    def cancel(share, doing):
        if doing == "Pruning":
            raise Cancelled

    with pytest.raises(Cancelled):
        prove(frustrated(8).in_integers()[0], cancel)


@pytest.mark.parametrize("name", ["photos/china", "photos/coffee", "photos/retina", "opengm/snail"])
def test_proofs_grow_and_extend_to_the_best_known_energy(shared, name):
    problem, best = shared_problem(shared, name)
    potts, steps = problem.in_integers()[0], []
    labels = prove(potts, watch=steps.append)
    assert len(steps) > 1
    assert np.array_equal(steps[-1], labels)
    assert all(((old == new) | (old < 0)).all() for old, new in pairwise(steps))
    assert (labels >= 0).mean() > 0.99
    if len(free := np.flatnonzero(labels < 0)):
        labels[free] = solve_exactly(potts.among(free, labels)).labels
    assert problem.energy(labels) == best
