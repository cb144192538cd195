import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from inkapp.inference.cuts import max_flow
from inkapp.inference.cuts.max_flow import Flow, min_cut
from inkapp.inference.graphs import grid_graph, grid_steps, grid_values, step_slices
from inkapp.progress import Cancelled

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def cut_cost(side, terminal, edges, capacities):
    a, b = side[edges.T]
    terminals = np.maximum(terminal, 0)[~side].sum() + np.maximum(-terminal, 0)[side].sum()
    return terminals + capacities[a & ~b, 0].sum() + capacities[b & ~a, 1].sum()


def peer_flow(terminal, edges, capacities):
    source, sink, nodes = len(terminal), len(terminal) + 1, np.arange(len(terminal))
    tails = np.concatenate([*edges.T, np.where(terminal > 0, source, nodes)])
    heads = np.concatenate([*edges.T[::-1], np.where(terminal > 0, nodes, sink)])
    room = np.concatenate([*capacities.T, abs(terminal)])
    room, *ends = np.array([room, tails, heads], np.int32)
    return maximum_flow(csr_array((room, ends), (sink + 1, sink + 1)), source, sink).flow_value


class Grid:
    def __init__(self, random, shape, diagonal=False):
        steps, index = grid_steps(len(shape), diagonal), np.arange(np.prod(shape)).reshape(shape)
        ends = [[index[part] for part in step_slices(step)] for step in steps]
        weights = [random.integers(0, random.integers(1, 12), a.shape) for a, _ in ends]
        self.edges = np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in ends])
        self.capacities = np.concatenate([w.ravel() for w in weights]).repeat(2).reshape(-1, 2)
        self.terminal = random.integers(-6, 7, index.size)
        capacity = grid_values(shape, steps, weights, np.int32)
        self.flow = Flow(grid_graph(shape, steps), self.terminal.astype(np.int32), capacity)

    def is_cut_best_by(self, side):
        network = self.terminal, self.edges, self.capacities
        return cut_cost(side, *network) == peer_flow(*network)


@pytest.mark.parametrize("small", [0, max_flow.SMALL], ids=["kernel", "as installed"])
@given(random=seeds, nodes=st.integers(2, 7))
def test_the_cut_is_the_smallest_of_the_cheapest(small, random, nodes):
    edges = random.integers(nodes, size=(random.integers(15), 2))
    edges = edges[edges[:, 0] != edges[:, 1]]
    network = random.integers(-3, 4, nodes), edges, random.integers(0, 3, edges.shape)
    sides = np.array(list(product([False, True], repeat=nodes)))
    costs = np.array([cut_cost(side, *network) for side in sides])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(max_flow, "SMALL", small)
        patch.setattr(max_flow, "SHARED", 2)
        assert (min_cut(*network) == sides[costs == costs.min()].all(axis=0)).all()


def test_small_graphs_are_cut_where_pymaxflow_has_no_wheel():
    code = """
import sys
sys.modules["maxflow"] = None
from numpy import array
from inkapp.inference.cuts.max_flow import min_cut
assert min_cut(array([5, 0, -5]), array([[0, 1], [1, 2]]), array([[3, 3], [1, 1]])).sum() == 2
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@given(seeds, st.lists(st.integers(1, 9), min_size=2, max_size=3), st.booleans(), st.booleans())
def test_grid_cuts_equal_the_peer_s_flow(random, shape, diagonal, sparse):
    grid = Grid(random, shape, diagonal and len(shape) == 2)
    assert grid.is_cut_best_by(grid.flow.solve(sparse=sparse))


@given(seeds, st.booleans(), st.booleans())
def test_strips_join_into_a_maximal_flow(random, diagonal, sparse):
    grid = Grid(random, (70, 5), diagonal)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(max_flow, "STRIP", 1)
        patch.setattr(max_flow, "SHARED", 0)
        assert grid.is_cut_best_by(grid.flow.solve(sparse=sparse))


@pytest.mark.parametrize("calls", [0, 3, 20])
def test_a_cancelled_cut_resumes(monkeypatch, calls):
    monkeypatch.setattr(max_flow, "SHARED", 0)
    monkeypatch.setattr(max_flow, "_EFFORT", 5)
    grid, left = Grid(np.random.default_rng(0), (70, 5)), iter(range(calls))

    def cancel(share, doing):
        if next(left, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        grid.flow.solve(cancel)
    assert grid.is_cut_best_by(grid.flow.solve())
