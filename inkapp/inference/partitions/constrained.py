"""The best labelled partition, and its marginals, under hard constraints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions.junction_tree import (
    OTHER_LABEL,
    SAME_LABEL,
    SAME_PART,
    JunctionTree,
    Partition,
    Ties,
)
from inkapp.inference.partitions.triangulation import triangulate

MAX_LABELS = 5
"""The most labels that a node keeps. A clique of four then has up to 1,555 states."""


@dataclass(frozen=True, eq=False)
class Constraints:
    """Hard constraints on a labelled partition: must-link, cannot-link and fixed labels.

    Attributes:
        unit: (n,) numbered from 0. The nodes of a unit are in one part.
        label: (units,) the label that a unit must have, or -1.
        closed: (units,) whether a unit is a whole part. Such a unit has a label.
        apart: (k, 2) pairs of different units that are in different parts.
    """

    unit: Ints
    label: Ints
    closed: Bools
    apart: Ints

    @classmethod
    def none(cls, count: int) -> "Constraints":
        no_pairs = np.empty((0, 2), np.int64)
        return cls(np.arange(count), np.full(count, -1), np.zeros(count, bool), no_pairs)


@dataclass(frozen=True, eq=False)
class Solution:
    """The most probable partition and the marginals of the model that is left after pruning.

    Attributes:
        best: The most probable labelled partition.
        log_z: The log normaliser.
        labels: (n, labels) the marginal probability of each label.
        edges: (m, 2) the edges that were scored: those kept, and fill-in.
        joined: (m,) the marginal probability that an edge lies within a part.
        exact: False if some `apart` pairs did not fit in the junction tree. `best` then still
            keeps them, but need not be the best that does, and the marginals ignore them.
    """

    best: Partition
    log_z: float
    labels: Floats
    edges: Ints
    joined: Floats
    exact: bool


def prune_labels(scores: Floats, wanted: Bools, most: int = MAX_LABELS) -> Bools:
    """Keep, of each row's wanted labels, the `most` with the highest scores."""
    ranks = np.argsort(np.where(wanted, -scores, np.inf), axis=1, kind="stable").argsort(axis=1)
    return wanted & (ranks < most)


def solve_partition(
    unary: Floats,
    allowed: Bools,
    edges: Ints,
    score_edges: Callable[[Ints], Floats],
    constraints: Constraints,
    ties: Ties | None = None,
) -> Solution:
    """Contract each unit to a node, take out the closed ones, triangulate and pass messages.

    Args:
        unary: (n, labels) finite scores.
        allowed: (n, labels), at least one a row. A unit takes a label that one of its nodes
            allows, unless a constraint says which.
        edges: (m, 2) node pairs, most wanted first. Some are dropped to keep cliques small.
        score_edges: Gives finite (k, 3) scores, by case, for any (k, 2) pairs with the lower
            node first.
        constraints: These come before edges in the competition for room in the cliques.
        ties: With a strength for each of `edges`.
    """
    unit, closed, count = constraints.unit, constraints.closed, len(constraints.label)
    unit_unary = sum_rows(unary, unit, count)
    unit_allowed = prune_labels(unit_unary, sum_rows(allowed, unit, count) > 0)
    fixed = constraints.label >= 0
    unit_allowed[fixed] = np.arange(unary.shape[1]) == constraints.label[fixed, None]

    apart = constraints.apart
    may_meet = (unit_allowed[apart[:, 0]] & unit_allowed[apart[:, 1]]).any(axis=1)
    apart = apart[may_meet & ~closed[apart].any(axis=1)]
    ends = unit[edges]
    open_ends = ends[(ends[:, 0] != ends[:, 1]) & ~closed[ends].any(axis=1)]
    graph = triangulate(count, np.concatenate([apart, open_ends]), required=len(apart))
    tree = JunctionTree(graph, unit_allowed)

    offered, edges = edges, _scored_edges(edges, tree.edges, constraints)
    scores, ends = score_edges(edges), unit[edges]
    table, strengths = ties or Ties.none(len(offered))
    strengths = np.append(strengths, 0)[find_pairs(offered, edges)]
    row = find_pairs(tree.edges, ends)
    pairwise = sum_rows(scores[row >= 0], row[row >= 0], len(tree.edges))
    tied = Ties(
        table, np.bincount(row[row >= 0], strengths[row >= 0], len(tree.edges)).astype(float)
    )
    forbidden = find_pairs(tree.edges, apart)
    pairwise[forbidden[forbidden >= 0], SAME_PART] = -np.inf
    inside = ends[:, 0] == ends[:, 1]
    clamped = (row < 0) & ~inside
    unit_unary += _clamped_scores(
        ends[clamped], scores[clamped], Ties(table, strengths[clamped]), constraints, unary.shape[1]
    )

    best = tree.most_probable(unit_unary, pairwise, tied)
    marginals = tree.marginals(unit_unary, pairwise, tied)
    exact = bool(graph.kept[: len(apart)].all())
    parts = best.parts if exact else _separate(best.parts, open_ends, apart)
    joined = inside.astype(float)
    joined[row >= 0] = marginals.cases[row[row >= 0], SAME_PART]
    return Solution(
        best=Partition(best.labels[unit], parts[unit]),
        log_z=marginals.log_z + float(scores[inside, SAME_PART].sum()),
        labels=marginals.labels[unit],
        edges=edges,
        joined=joined,
        exact=exact,
    )


def find_pairs(table: Ints, pairs: Ints) -> Ints:
    """Return the row of `table` that holds each unordered pair, or -1."""
    if not len(table):
        return np.full(len(pairs), -1)
    keys, wanted = _pair_keys(table), _pair_keys(pairs)
    order = np.argsort(keys)
    rows = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[rows] == wanted, rows, -1)


def _pair_keys(pairs: Ints) -> Ints:
    a, b = pairs.T
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def sum_rows(rows: Floats | Bools, target: Ints, count: int) -> Floats:
    """Add up the (k, columns) rows of each of `count` targets."""
    width = rows.shape[1]
    cells = target[:, None] * width + np.arange(width)
    total = np.bincount(cells.ravel(), rows.ravel(), count * width)
    return total.reshape(count, width).astype(np.float64, copy=False)


def _scored_edges(edges: Ints, unit_edges: Ints, constraints: Constraints) -> Ints:
    """List the node pairs that count. Fill-in is scored between its units' first nodes."""
    ends = constraints.unit[edges]
    free_of_charge = (ends[:, 0] == ends[:, 1]) | constraints.closed[ends].any(axis=1)
    kept = edges[free_of_charge | (find_pairs(unit_edges, ends) >= 0)]
    first_node = np.unique(constraints.unit, return_index=True)[1]
    fill = first_node[unit_edges[find_pairs(ends, unit_edges) < 0]]
    return np.sort(np.concatenate([kept, fill]), axis=1)


def _clamped_scores(
    ends: Ints, scores: Floats, ties: Ties, constraints: Constraints, labels: int
) -> Floats:
    """Turn each edge to a closed unit into unary scores for its other end."""
    first_closed = constraints.closed[ends[:, 0]]
    anchor, other = np.where(first_closed[:, None], ends, ends[:, ::-1]).T
    agrees = np.arange(labels) == constraints.label[anchor, None]
    by_label = np.where(agrees, scores[:, SAME_LABEL, None], scores[:, OTHER_LABEL, None])
    by_label += (
        ties.strengths[:, None]
        * ties.table[np.ix_(ties.rows(constraints.label[anchor]), ties.rows(np.arange(labels)))]
    )
    return sum_rows(by_label, other, len(constraints.label))


def _separate(parts: Ints, edges: Ints, apart: Ints) -> Ints:
    """Regrow the parts that break an `apart` pair, along the most wanted edges that break none."""
    broken = apart[parts[apart[:, 0]] == parts[apart[:, 1]]]
    regrow = np.isin(parts, parts[broken[:, 0]])
    inner = edges[regrow[edges[:, 0]] & (parts[edges[:, 0]] == parts[edges[:, 1]])]
    parts = np.where(regrow, len(parts) + np.arange(len(parts)), parts)
    for a, b in inner:
        merged = np.where(parts == parts[a], parts[b], parts)
        if (merged[broken[:, 0]] != merged[broken[:, 1]]).all():
            parts = merged
    return np.unique(parts, return_inverse=True)[1]
