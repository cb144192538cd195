"""The junction tree against enumeration of every labelled partition."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp, softmax

from inkapp.inference.graphs import components
from inkapp.inference.partitions.constrained import Constraints, solve_partition
from inkapp.inference.partitions.junction_tree import SAME_PART, JunctionTree, Partition, Ties
from inkapp.inference.partitions.triangulation import REQUIRED_WIDTH, WIDTH, triangulate

seeds = st.integers(0, 2**32 - 1)


def random_pairs(rng, count, density):
    pairs = np.array(list(combinations(range(count), 2)), np.int64).reshape(-1, 2)
    return rng.permutation(pairs[rng.random(len(pairs)) < density])


def random_allowed(rng, count, labels):
    allowed = rng.random((count, labels)) < 0.6
    allowed[np.arange(count), rng.integers(labels, size=count)] = True
    return allowed


def set_partitions(count):
    if count == 0:
        yield []
        return
    for rest in set_partitions(count - 1):
        for part in range(max(rest, default=-1) + 2):
            yield [*rest, part]


def labelled_partitions(allowed, edges):
    """Every labelled partition whose parts are connected by `edges`."""
    count = len(allowed)
    for parts in map(np.array, set_partitions(count)):
        within = np.zeros((count, count))
        within[tuple(edges[parts[edges[:, 0]] == parts[edges[:, 1]]].T)] = 1
        if connected_components(within, directed=False)[0] == parts.max() + 1:
            options = [allowed[parts == part].all(0).nonzero()[0] for part in np.unique(parts)]
            for labels in product(*options):
                yield Partition(np.array(labels)[parts], parts)


def score(partition, unary, edges, pairwise):
    nodes = unary[np.arange(len(unary)), partition.labels].sum()
    return nodes + pairwise[np.arange(len(edges)), partition.cases(edges)].sum()


def brute_force(partitions, unary, edges, pairwise):
    scores = np.array([score(p, unary, edges, pairwise) for p in partitions])
    weights = softmax(scores)
    labels = np.tensordot(weights, [np.eye(unary.shape[1])[p.labels] for p in partitions], 1)
    cases = np.tensordot(weights, [np.eye(3)[p.cases(edges)] for p in partitions], 1)
    return scores.max(), logsumexp(scores), labels, cases


def satisfies(partition, constraints):
    first = np.unique(constraints.unit, return_index=True)[1]
    parts, labels = partition.parts[first], partition.labels[first]
    return (
        (partition.parts == parts[constraints.unit]).all()
        and (labels == constraints.label)[constraints.label >= 0].all()
        and (parts[constraints.apart[:, 0]] != parts[constraints.apart[:, 1]]).all()
        and (np.bincount(parts)[parts][constraints.closed] == 1).all()
    )


def random_constraints(rng, count, labels, density):
    unit = components(count, random_pairs(rng, count, 0.5 / count))
    units = unit.max() + 1
    label = np.where(rng.random(units) < 0.3, rng.integers(labels, size=units), -1)
    closed = (label >= 0) & (rng.random(units) < 0.4)
    return Constraints(unit, label, closed, random_pairs(rng, units, density))


@given(seeds, st.integers(1, 30), st.floats(0, 1))
def test_triangulation_is_narrow_chordal_and_keeps_the_components(seed, count, density):
    edges = random_pairs(np.random.default_rng(seed), count, density)
    graph = triangulate(count, edges)
    present = set(map(tuple, graph.edges))
    assert (graph.later >= 0).sum(axis=1).max() <= WIDTH
    for later in graph.later:
        assert set(combinations(sorted(graph.order[later[later >= 0]]), 2)) <= present
    assert set(map(tuple, edges[graph.kept])) <= present
    assert (components(count, graph.edges) == components(count, edges)).all()


@given(seeds, st.integers(1, 6), st.integers(1, 3), st.floats(0, 1))
def test_best_normaliser_and_marginals_match_enumeration(seed, count, labels, density):
    rng = np.random.default_rng(seed)
    allowed = random_allowed(rng, count, labels)
    edges = random_pairs(rng, count, density)
    tree = JunctionTree(triangulate(count, edges, required=rng.integers(len(edges) + 1)), allowed)
    unary, pairwise = rng.normal(size=allowed.shape), rng.normal(size=(len(tree.edges), 3))
    every = list(labelled_partitions(allowed, tree.edges))
    top, log_z, node_marginals, cases = brute_force(every, unary, tree.edges, pairwise)

    marginals = tree.marginals(unary, pairwise)
    best = tree.most_probable(unary, pairwise)
    assert score(best, unary, tree.edges, pairwise) == pytest.approx(top)
    assert marginals.log_z == pytest.approx(log_z)
    np.testing.assert_allclose(marginals.labels, node_marginals, atol=1e-9)
    np.testing.assert_allclose(marginals.cases, cases, atol=1e-9)


@given(seeds, st.integers(1, 6), st.integers(1, 3), st.floats(0, 1))
def test_constrained_answers_match_enumeration(seed, count, labels, density):
    rng = np.random.default_rng(seed)
    unary, table = rng.normal(size=(count, labels)), rng.normal(size=(count, count, 3))
    allowed = np.ones(unary.shape, bool)
    constraints = random_constraints(rng, count, labels, 0.3)
    edges = random_pairs(rng, count, density)

    solution = solve_partition(unary, allowed, edges, lambda e: table[*e.T], constraints)

    together = np.argwhere(constraints.unit == constraints.unit[:, None])
    every = labelled_partitions(allowed, np.concatenate([solution.edges, together]))
    feasible = [partition for partition in every if satisfies(partition, constraints)]
    pairwise = table[*solution.edges.T]
    top, log_z, node_marginals, cases = brute_force(feasible, unary, solution.edges, pairwise)
    assert solution.exact
    assert satisfies(solution.best, constraints)
    assert score(solution.best, unary, solution.edges, pairwise) == pytest.approx(top)
    assert solution.log_z == pytest.approx(log_z)
    np.testing.assert_allclose(solution.labels, node_marginals, atol=1e-9)
    np.testing.assert_allclose(solution.joined, cases[:, SAME_PART], atol=1e-9)


def always_join(edges):
    return np.tile([5.0, 0.0, 0.0], (len(edges), 1))


@given(seeds, st.integers(2, 40), st.floats(0, 1))
def test_constraints_hold_however_entangled_and_for_pruned_labels(seed, count, density):
    rng = np.random.default_rng(seed)
    allowed = random_allowed(rng, count, 3)
    constraints = random_constraints(rng, count, 3, density)
    edges = random_pairs(rng, count, 0.4)
    best = solve_partition(
        rng.normal(size=(count, 3)), allowed, edges, always_join, constraints
    ).best
    assert satisfies(best, constraints)
    assert len(set(zip(best.parts, best.labels, strict=True))) == len(set(best.parts))


@pytest.mark.parametrize(
    ("count", "exact"), [(REQUIRED_WIDTH + 1, True), (REQUIRED_WIDTH + 2, False)]
)
def test_a_clique_of_aparts_too_wide_for_the_tree_is_marked_inexact(count, exact):
    pairs = random_pairs(np.random.default_rng(0), count, 1)
    constraints = Constraints(np.arange(count), np.full(count, -1), np.zeros(count, bool), pairs)
    unary = np.zeros((count, 1))
    solution = solve_partition(unary, unary == 0, pairs, always_join, constraints)
    assert solution.exact == exact
    assert len(set(solution.best.parts)) == count


@given(seeds, st.integers(1, 5), st.integers(1, 3))
def test_ties_between_labels_match_enumeration_under_constraints(seed, count, rows):
    rng = np.random.default_rng(seed)
    edges, allowed = random_pairs(rng, count, 1)[:5], np.ones((count, 3), bool)
    constraints = random_constraints(rng, count, 3, 0)
    unary, table = rng.normal(size=(count, 3)), rng.normal(size=(rows, rows))
    ties = Ties(table + table.T, rng.random(len(edges)))
    found = solve_partition(
        unary, allowed, edges, lambda at: np.zeros((len(at), 3)), constraints, ties
    )

    def total(each):
        apart = each.cases(edges) != SAME_PART
        tied = ties.table[tuple(np.minimum(each.labels[edges], rows - 1).T)] * ties.strengths
        return unary[range(count), each.labels].sum() + tied[apart].sum()

    units = np.column_stack(
        [np.unique(constraints.unit, return_index=True)[1][constraints.unit], range(count)]
    )
    every = labelled_partitions(allowed, np.concatenate([edges, units]))
    assert total(found.best) == pytest.approx(
        max(total(p) for p in every if satisfies(p, constraints))
    )
