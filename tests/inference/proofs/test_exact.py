import time
from itertools import count
from math import inf
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_potts import enumerated, frustrated, shared_problem, small_problems

from inkapp import progress
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.inference.proofs.exact import branch_and_bound, solve_exactly
from inkapp.inference.proofs.subproblems import Subproblem
from inkapp.progress import Cancelled, silent


def listed(problem):
    potts, _ = problem.in_integers()
    return Subproblem.of(potts, np.arange(potts.graph.nodes), potts.cheapest()).potts


@settings(max_examples=200)
@given(st.booleans().flatmap(small_problems))
def test_the_optimum_is_found(problem):
    potts, steps = problem.in_integers()[0], []
    found = solve_exactly(potts, watch=steps.append)
    assert found.optimal
    assert potts.energy(found.labels) == found.lower_bound == enumerated(potts)[1].min()
    assert problem.energy(found.labels) < inf
    assert np.array_equal(steps[-1], found.labels)


@given(small_problems())
def test_the_programme_alone_finds_the_optimum(problem):
    potts = listed(problem)
    labels, bound = branch_and_bound(potts, potts.cheapest(), silent, inf)
    assert potts.energy(labels) == bound == enumerated(potts)[1].min()


@pytest.mark.parametrize("seed", range(4))
def test_pruning_keeps_the_programme_s_optimum(seed):
    potts = listed(frustrated(7, seed))
    _, optimum = branch_and_bound(potts, potts.cheapest(), silent, inf)
    assert potts.energy(solve_exactly(potts).labels) == optimum


@settings(max_examples=200)
@given(st.booleans().flatmap(small_problems), st.integers(0, 80))
def test_any_deadline_gives_allowed_labels_and_a_true_bound(problem, ticks):
    potts, _ = problem.in_integers()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(progress, "time", SimpleNamespace(monotonic=count().__next__))
        found = solve_exactly(potts, deadline=ticks)
    assert found.lower_bound <= enumerated(potts)[1].min()
    assert found.optimal == (found.lower_bound == potts.energy(found.labels))
    assert problem.energy(found.labels) < inf


def test_a_search_cut_short_is_no_worse_than_expansion(monkeypatch):
    problem, clock = frustrated(30), SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)

    def run_out(share, doing):
        if doing == "Pruning":
            clock.monotonic = lambda: 2

    found = solve_exactly(problem.in_integers()[0], run_out, deadline=1)
    assert not found.optimal
    assert problem.energy(found.labels) <= minimise(problem).energy


def test_a_programme_that_is_too_large_for_the_time_left_is_not_started():
    def refuse(share, doing):
        raise AssertionError(doing)

    potts = listed(frustrated(60))
    labels, bound = branch_and_bound(potts, potts.cheapest(), refuse, time.monotonic() + 1)
    assert bound <= potts.energy(labels) == potts.energy(potts.cheapest())


def test_branching_can_be_cancelled():
    def cancel(share, doing):
        if doing == "Branching":
            raise Cancelled

    with pytest.raises(Cancelled):
        solve_exactly(frustrated(12, label_costs=5).in_integers()[0], cancel)


def test_large_problems_with_label_costs_are_refused():
    potts, _ = Problem.on_grid(np.zeros((200, 200, 3)), 1, 1).in_integers()
    with pytest.raises(ValueError, match=r"label_costs.*at most 50,000"):
        solve_exactly(potts)


@pytest.mark.parametrize("name", ["astronaut", "flower", "ihc", "rocket"])
def test_photos_are_solved(shared, name):
    problem, best = shared_problem(shared, f"photos/{name}")
    found = solve_exactly(problem.in_integers()[0])
    assert found.optimal
    assert problem.energy(found.labels) == best
