"""Triangulating a graph within a bound on clique size, by leaving out its least wanted edges."""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.inference.graphs import find_root

WIDTH = 3
"""The tree-width to which optional edges are kept: cliques of four nodes."""

REQUIRED_WIDTH = 5
"""The tree-width that required edges may reach."""

MAX_FILL = 4
"""An optional edge is not worth more fill-in edges than this."""


@dataclass(frozen=True, eq=False)
class ChordalGraph:
    """A triangulated graph, as an order in which its nodes can be eliminated without fill-in.

    Attributes:
        order: (n,) the node at each rank.
        later: (n, REQUIRED_WIDTH) for each rank, the ranks of its later neighbours in ascending
            order, then -1. They form a clique.
        kept: For each edge that was offered, whether the graph has it.
    """

    order: Ints
    later: Ints
    kept: Bools

    @property
    def edges(self) -> Ints:
        """The (m, 2) node pairs, lower node first, in the row-major order of `later`."""
        ranks, slots = np.nonzero(self.later >= 0)
        return np.sort(self.order[np.column_stack([ranks, self.later[ranks, slots]])], axis=1)


def triangulate(count: int, edges: Ints, required: int = 0) -> ChordalGraph:
    """Take edges, most wanted first, while the graph with its fill-in stays narrow.

    The first `required` edges may make it wider. Nodes are eliminated from the leaves of the
    most wanted spanning forest inwards, so that forest needs no fill-in and is always kept.
    """
    edges = np.ascontiguousarray(edges, np.int64)
    in_forest, kept = np.zeros((2, len(edges)), bool)
    _mark_spanning_forest(edges, np.arange(count), in_forest)
    order = _leaves_first(count, edges[in_forest])
    ranked = np.sort(np.argsort(order)[edges], axis=1)
    later, degree = np.full((count, REQUIRED_WIDTH), count), np.zeros(count, np.int64)
    added = np.empty((count * REQUIRED_WIDTH + 1, 2), np.int64)
    _insert_edges(ranked, in_forest, required, later, degree, added, kept)
    later.sort(axis=1)
    later[later == count] = -1
    return ChordalGraph(order, later, kept)


@tight_kernel
def _mark_spanning_forest(edges: Ints, parent: Ints, in_forest: Bools) -> None:
    for edge in range(len(edges)):
        a, b = find_root(parent, edges[edge, 0]), find_root(parent, edges[edge, 1])
        in_forest[edge] = a != b
        parent[a] = b


def _leaves_first(count: int, forest: Ints) -> Ints:
    """Peel the forest. The XOR of a leaf's remaining neighbours is its only one."""
    degree, neighbours = np.bincount(forest.ravel(), minlength=count), np.zeros(count, np.int64)
    np.bitwise_xor.at(neighbours, forest.ravel(), forest[:, ::-1].ravel())
    order = np.argsort(degree > 1, kind="stable")
    _peel(degree, neighbours, order, int(np.count_nonzero(degree <= 1)))
    return order


@tight_kernel
def _peel(degree: Ints, neighbours: Ints, order: Ints, queued: int) -> None:
    for rank in range(len(order)):
        leaf = order[rank]
        if degree[leaf] == 1:
            inner = neighbours[leaf]
            neighbours[inner] ^= leaf
            degree[inner] -= 1
            if degree[inner] == 1:
                order[queued] = inner
                queued += 1


@tight_kernel
def _insert_edges(
    edges: Ints,
    in_forest: Bools,
    required: int,
    later: Ints,
    degree: Ints,
    added: Ints,
    kept: Bools,
) -> None:
    """Fill in each rank's `later` neighbours, and mark the edges that are `kept`."""
    for forest_pass in (True, False):
        for edge in range(len(edges)):
            if in_forest[edge] == forest_pass:
                width = REQUIRED_WIDTH if edge < required else WIDTH
                most = len(added) if edge < required else 1 + MAX_FILL
                a, b = edges[edge, 0], edges[edge, 1]
                kept[edge] = _insert(later, degree, a, b, width, added[:most])


@inlined
def _insert(later: Ints, degree: Ints, a: int, b: int, width: int, added: Ints) -> bool:
    """Add the edge a < b with its fill-in, or nothing if that outgrows `width` or `added`."""
    size = _link(later, degree, a, b, width, added, 0)
    done = 0
    while done < size:
        low, high = added[done, 0], added[done, 1]
        done += 1
        for slot in range(degree[low]):
            other = later[low, slot]
            if other != high:
                grown = _link(later, degree, min(other, high), max(other, high), width, added, size)
                if grown < 0:
                    for undo in range(size):
                        degree[added[undo, 0]] -= 1
                        later[added[undo, 0], degree[added[undo, 0]]] = len(later)
                    return False
                size = grown
    return size >= 0


@inlined
def _link(later: Ints, degree: Ints, a: int, b: int, width: int, added: Ints, size: int) -> int:
    """Make `b` a later neighbour of `a` and log it. Return the log's size, or -1 if no room."""
    for slot in range(degree[a]):
        if later[a, slot] == b:
            return size
    if degree[a] >= width or size == len(added):
        return -1
    later[a, degree[a]] = b
    degree[a] += 1
    added[size, 0], added[size, 1] = a, b
    return size + 1
