"""Graphs as arrays of arcs, and their connected components, path distances and diffusion.

Arcs are directed and come in opposite pairs. They are implied by a pixel grid, or listed.
"""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, kernel, tight_kernel

MAX_ARCS = 2**32 - 3

Step = tuple[int, ...]


class Graph(NamedTuple):
    """A directed graph in compressed sparse rows, or an implicit pixel grid.

    Each node's arcs are numbered consecutively, and values for arcs are flat arrays.

    A grid lists nothing: node `n` has the arcs from `n * degree`, and its k-th leads to
    `n + offsets[k]`. Arcs that would leave the grid exist, and must be given the value 0.
    """

    nodes: int
    degree: int  # 0 if the arcs are listed
    offsets: Ints  # a step, then its opposite, for each direction
    first: Ints  # (nodes + 1,) each node's first arc
    heads: Ints
    opposites: Ints

    @property
    def arcs(self) -> int:
        return self.nodes * self.degree or len(self.heads)

    @property
    def most_neighbours(self) -> int:
        return self.degree or int(np.diff(self.first).max(initial=0))


@inlined
def arcs_of(graph: Graph, node: Any) -> range:
    if graph.degree:
        return range(node * graph.degree, (node + 1) * graph.degree)
    return range(np.int64(graph.first[node]), np.int64(graph.first[node + 1]))


@inlined
def follow(graph: Graph, node: Any, arc: Any) -> tuple[Any, Any]:
    """Return the head of an arc from `node`, and the opposite arc, both unsigned.

    Unsigned indices spare Numba its check for negative ones. An arc that leads past either end of
    a grid is its own opposite.
    """
    if not graph.degree:
        return graph.heads[np.uint32(arc)], graph.opposites[np.uint32(arc)]
    slot = arc - node * graph.degree
    head = node + graph.offsets[np.uint32(slot)]
    if 0 <= head < graph.nodes:
        return np.uint32(head), np.uint32(head * graph.degree + (slot ^ 1))
    return np.uint32(node), np.uint32(arc)


def grid_steps(dimensions: int, diagonal: bool = False) -> list[Step]:
    """Return a step along each axis in turn, then down-right and down-left if `diagonal`."""
    along = [tuple(row) for row in np.eye(dimensions, dtype=int).tolist()]
    return [*along, (1, 1), (1, -1)] if diagonal else along


def step_slices(step: Step) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Index the pixels that a step leaves from, and the pixels where it arrives."""
    part = {0: slice(None), 1: slice(None, -1), -1: slice(1, None)}
    return tuple(part[move] for move in step), tuple(part[-move] for move in step)


def grid_graph(shape: Sequence[int], steps: Sequence[Step]) -> Graph:
    """Join the pixels of a row-major grid."""
    strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    offsets = np.outer(np.array(steps) @ strides, [1, -1]).ravel().astype(np.int64)
    unlisted = np.empty(0, np.uint32)
    return _checked(Graph(prod(shape), len(offsets), offsets, unlisted, unlisted, unlisted))


def grid_values(
    shape: Sequence[int], steps: Sequence[Step], values: Sequence[ArrayLike], dtype: Any
) -> Ints:
    """Give both arcs of each edge its value. Each step has a number or an array over its edges."""
    arcs = np.zeros((*shape, 2 * len(steps)), dtype)
    for index, (step, value) in enumerate(zip(steps, values, strict=True)):
        for opposite, pixels in enumerate(step_slices(step)):
            arcs[..., 2 * index + opposite][pixels] = value
    return arcs.ravel()


def listed_graph(nodes: int, edges: Ints) -> tuple[Graph, Ints]:
    """Return the graph of the (m, 2) edges, and the (m, 2) forward and backward arc of each."""
    first, heads, opposites, arcs = _list_arcs(nodes, np.ascontiguousarray(edges, np.int64))
    return _checked(Graph(nodes, 0, np.empty(0, np.int64), first, heads, opposites)), arcs


def _checked(graph: Graph) -> Graph:
    if graph.arcs > MAX_ARCS:
        raise ValueError(f"a graph may have at most {MAX_ARCS // 2:,} edges")
    return graph


@kernel
def _list_arcs(nodes: int, edges: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    first = np.zeros(nodes + 2, np.uint32)
    for tail in edges.ravel():
        first[tail + 2] += 1
    for node in range(nodes):
        first[node + 2] += first[node + 1]
    heads, opposites = np.empty(edges.size, np.uint32), np.empty(edges.size, np.uint32)
    arcs = np.empty(edges.shape, np.uint32)
    for edge in range(len(edges)):
        for end in range(2):
            arcs[edge, end] = first[edges[edge, end] + 1]
            first[edges[edge, end] + 1] += 1
        for end in range(2):
            heads[arcs[edge, end]] = edges[edge, 1 - end]
            opposites[arcs[edge, end]] = arcs[edge, 1 - end]
    return first[:-1], heads, opposites, arcs


@inlined
def find_root(parent: Ints, node: int) -> int:
    """Follow `parent` to the node that is its own parent, halving the path on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def components(count: int, edges: Ints) -> Ints:
    """Number each node's component from 0, in order of the components' first nodes."""
    number = np.empty(count, np.int64)
    _number_components(np.ascontiguousarray(edges, np.int64), np.arange(count), number)
    return number


@tight_kernel
def _number_components(edges: Ints, parent: Ints, number: Ints) -> None:
    for edge in range(len(edges)):
        a, b = find_root(parent, edges[edge, 0]), find_root(parent, edges[edge, 1])
        parent[max(a, b)] = min(a, b)
    found = 0
    for node in range(len(parent)):
        root = find_root(parent, node)
        if root == node:
            number[node] = found
            found += 1
        else:
            number[node] = number[root]


_SWEEPS = 40


@kernel
def path_costs(graph: Graph, costs: Floats, start: Floats, highest: bool) -> Floats:
    """Return the least `start` value plus the sum of a path's arc costs, or else their `highest`.

    Sweeping to and fro beats a heap on the small graphs, numbered in rows, that this is for.
    """
    reached = start.copy()
    for sweep in range(graph.nodes + 1):
        changed = False
        for step in range(graph.nodes):
            node = graph.nodes - 1 - step if sweep % 2 else step
            for arc in range(graph.first[node], graph.first[node + 1]):
                there = reached[graph.heads[arc]]
                through = max(there, costs[arc]) if highest else there + costs[arc]
                if through < reached[node]:
                    reached[node], changed = through, True
        if not changed:
            break
    return reached


@kernel
def diffuse(graph: Graph, weights: Floats, values: Floats, holds: Floats) -> Floats:
    """Approach the minimum of sum(holds * (x - values)**2) + sum(weights * differences**2)."""
    x = values.copy()
    for sweep in range(_SWEEPS):
        for step in range(graph.nodes):
            node = graph.nodes - 1 - step if sweep % 2 else step
            total, pull = holds[node] * values[node], holds[node]
            for arc in range(graph.first[node], graph.first[node + 1]):
                total += weights[arc] * x[graph.heads[arc]]
                pull += weights[arc]
            x[node] += 1.6 * (total / pull - x[node])
    return x
