from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp import persistent_labels, solve_potts
from inkapp.inference.cuts import moves
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem

SHAPES = [(2, 3), (1, 6), (5, 1), (1, 1), (2, 1, 3)]


class Small:
    """A problem with ties, zero weights and forbidden labels, and the energy of every labelling."""

    def __init__(self, seed, costed):
        random = np.random.default_rng(seed)
        self.shape, self.count = SHAPES[random.integers(len(SHAPES))], random.integers(1, 5)
        unit = [1, 0.1, 2**40][random.integers(3)]
        self.unary = random.integers(-2, 6, (*self.shape, self.count)) * unit
        if unit == 0.1:
            forbidden = random.random(self.unary.shape) < 0.2
            self.unary[forbidden & ~forbidden.all(axis=-1, keepdims=True)] = np.inf
        axes = range(len(self.shape))
        edge_shapes = [np.diff(np.empty(self.shape), axis=axis).shape for axis in axes]
        self.weight = [random.integers(0, 4, shape) * unit for shape in edge_shapes]
        sets = [tuple(np.flatnonzero(random.random(self.count) < 0.4)) for _ in range(4 * costed)]
        self.costs = {key: random.integers(0, 9) * unit for key in sets} or None
        self.all = np.array(list(product(range(self.count), repeat=np.prod(self.shape))))
        grids = self.all.reshape(-1, *self.shape)
        table = self.unary.reshape(-1, self.count)
        self.energies = table[np.arange(len(table)), self.all].sum(axis=1)
        for axis, weight in enumerate(self.weight):
            paid = (np.diff(grids, axis=axis + 1) != 0) * weight
            self.energies += paid.reshape(len(grids), -1).sum(axis=1)
        for key, cost in (self.costs or {}).items():
            self.energies += cost * np.isin(self.all, key).any(axis=1)

    def solve(self, method):
        result = solve_potts(self.unary, self.weight, method, self.costs)
        (own,) = self.energies[(self.all == result.labels.ravel()).all(axis=1)]
        assert result.labels.shape == self.shape
        assert result.energy == pytest.approx(own, rel=1e-14)
        assert not result.optimal or self.is_best(result.energy)
        return result

    def is_best(self, energy, among=slice(None)):
        return energy <= self.energies[among].min() + 1e-9


problems = st.builds(Small, st.integers(0, 2**32), st.booleans())


@given(problems, st.sampled_from([1, moves.FLOW_BYTES]))
def test_no_expansion_improves_the_result(small, flow_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(moves, "FLOW_BYTES", flow_bytes)
        patch.setattr(moves, "FAN", 2)
        result = small.solve("expansion")
    kept = small.all == result.labels.ravel()
    for label in range(small.count):
        assert small.is_best(result.energy, (kept | (small.all == label)).all(axis=1))


@given(problems)
def test_no_swap_improves_the_result(small):
    result = small.solve("swap")
    labels = result.labels.ravel()
    for pair in combinations(range(small.count), 2):
        swapped = np.isin(small.all, pair) & np.isin(labels, pair)
        assert small.is_best(result.energy, (swapped | (small.all == labels)).all(axis=1))


@given(problems)
def test_exact_is_optimal(small):
    assert small.solve("exact").optimal


@pytest.mark.parametrize("method", ["kovtun", "pruning"])
@given(seed=st.integers(0, 2**32))
def test_proved_labels_hold_together_in_an_optimum(method, seed):
    small = Small(seed, costed=False)
    proved = persistent_labels(small.unary, small.weight, method).ravel()
    assert small.is_best(small.energies[((small.all == proved) | (proved < 0)).all(axis=1)].min())


@pytest.mark.parametrize("move", [moves.expand, moves.swap])
@pytest.mark.parametrize("costs", [None, 400])
def test_no_move_raises_the_energy(move, costs):
    random = np.random.default_rng(0)
    unary = random.integers(0, 30, (40, 40, 5))
    potts, _ = Problem.on_grid(unary, 7, costs, diagonal=True).in_integers()
    labels, energies = potts.cheapest(), []
    move(potts, labels, lambda *_: energies.append(potts.energy(labels)))
    assert energies == sorted(energies, reverse=True)
    assert energies[-1] < energies[0]


def test_label_costs_overrule_what_kovtun_would_prove():
    result = solve_potts([[[0, 5], [1, 0]]], 0, label_costs=[0, 10])
    assert (result.labels.tolist(), result.energy) == ([[0, 0]], 1)


def test_diagonal_neighbours_count():
    unary = np.array([[[0, 9], [9, 0]], [[9, 0], [9, 0]]])
    assert solve_potts(unary, 1, diagonal=True).energy == 3
    assert solve_potts(unary, [0, 0, 2, 5], diagonal=True).energy == 2


def test_any_graph_can_be_solved():
    unary = [[0, 9, 9], [2, 2, 1], [9, 0, 9]]
    problem = Problem.on_graph(unary, np.array([[0, 1], [2, 1]]), [3, 1])
    assert minimise(problem).labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.uint64])
def test_the_largest_integers_do_not_overflow(dtype):
    top = int(np.iinfo(dtype).max)
    unary = np.full((3, 3, 2), [top, top - 1], dtype)
    unary[1, 1] = top - 3, top
    result = solve_potts(unary, 1)
    assert (result.labels.min(), result.energy) == (1, 9 * top - 8)


def test_a_large_fractional_cut_keeps_its_precision():
    random = np.random.default_rng(0)
    unary = random.integers(0, 1000, (600, 500, 2))
    assert solve_potts(unary / 7, 300 / 7).energy == pytest.approx(
        solve_potts(unary, 300).energy / 7
    )


@pytest.mark.parametrize("method", ["expansion", "swap", "exact"])
@pytest.mark.parametrize("count", [2, 4])
def test_no_time_gives_an_allowed_labelling(method, count):
    unary = np.random.default_rng(0).random((30, 30, count))
    unary[::2, :, 0] = np.inf
    result = solve_potts(unary, 0.4, method, time_limit=0)
    assert not result.optimal
    assert result.lower_bound <= solve_potts(unary, 0.4).energy <= result.energy < np.inf


GOOD = np.zeros((2, 2, 3))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("unary", np.zeros((4, 3))),
        ("unary", np.zeros((2, 2, 0))),
        ("unary", np.add(GOOD, [0, np.nan, 0])),
        ("unary", np.add(GOOD, [0, -np.inf, 0])),
        ("unary", GOOD + np.inf),
        ("unary", [[["a"]]]),
        ("weight", -1),
        ("weight", np.nan),
        ("weight", None),
        ("weight", [np.ones((5, 5)), 1]),
        ("weight", np.ones((2, 2))),
        ("method", "magic"),
        ("label_costs", [1, 2]),
        ("label_costs", [1, -2, 3]),
        ("label_costs", {(0, 3): 1}),
        ("time_limit", -1),
    ],
)
def test_errors_name_the_argument(name, value):
    with pytest.raises(ValueError, match=name):
        solve_potts(**{"unary": GOOD, "weight": 1, name: value})
