"""Minimum cuts with whole-number capacities.

A node's `terminal` capacity is what it costs to leave it off the source's side, less what it costs
to put it there. An arc is paid for if it leads out of the source's side. Of all minimum cuts, the
one with the smallest source side is returned.
"""

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import kernel
from inkapp.inference import search_trees
from inkapp.inference.graphs import Graph, arcs_of, follow, listed_graph
from inkapp.inference.search_trees import SOURCE, TIME, Trees, new_cursor
from inkapp.progress import Progress, silent
from inkapp.threads import in_threads

SMALL = 2_000
"""PyMaxflow holds the GIL, so it gets only graphs with at most this many edges."""

STRIP = 150_000
"""A large graph is first solved in strips of about this many nodes, which fit a core's cache."""

SHARED = 10_000
"""With fewer nodes than this that lead from the source, a second core does not pay."""

_EFFORT = 1_000_000
"""The steps between two chances to cancel: some tens of milliseconds."""


class Flow:
    """A maximum flow that can be found again after a few terminal capacities change.

    It takes over the two arrays, which share a dtype with room for the sum of a node's capacities,
    and leaves the residual capacities in them.
    """

    def __init__(self, graph: Graph, terminal: Ints, capacity: Ints) -> None:
        self._graph = graph
        links = np.empty((3, graph.nodes), np.uint32)
        marks = np.empty((2, graph.nodes), np.int32)
        self._trees = Trees(capacity, terminal, np.empty(graph.nodes, np.int8), *links, *marks)
        self._cursor: Ints | None = None

    def solve(self, progress: Progress = silent, *, sparse: bool = False) -> Bools:
        """Return which nodes are on the source's side. Call it again if it was cancelled.

        `sparse` says that few nodes lead from the source, so that only their tree need grow.
        """
        if self._cursor is None:
            self._cursor = self._start(progress, both=not sparse)
        self._search(self._cursor, progress)
        return np.asarray(self._trees.side == SOURCE)

    def add_terminals(self, nodes: Ints, changes: Ints) -> None:
        """Add to the terminal capacities of distinct nodes."""
        if self._cursor is None:
            self._trees.terminal[nodes] += changes
        else:
            plain = np.ascontiguousarray(nodes, np.uint32), np.ascontiguousarray(changes, np.int64)
            search_trees.retune(self._graph, self._trees, self._cursor, *plain)

    def _start(self, progress: Progress, both: bool) -> Ints:
        """Solve strips of nodes on all cores, with the arcs between them shut (Liu and Sun)."""
        graph, trees = self._graph, self._trees
        strips = 1
        if np.count_nonzero(trees.terminal > 0) > SHARED:
            reach = int(graph.offsets.max(initial=0))
            strips = max(2, graph.nodes // max(STRIP, 8 * reach))
        if strips < 2:
            search_trees.plant(graph, trees, cursor := new_cursor(), 0, graph.nodes, both)
            return cursor
        bounds = np.linspace(0, graph.nodes, strips + 1).astype(np.int64)
        nodes, arcs = _seams(graph, bounds)
        shut, trees.residual[arcs] = trees.residual[arcs], 0
        trees.via[nodes] = search_trees.NONE

        def solve_strip(strip: int) -> int:
            own = new_cursor()
            search_trees.plant(graph, trees, own, bounds[strip], bounds[strip + 1], both)
            self._search(own, progress)
            return int(own[TIME])

        try:
            cursor = new_cursor(max(in_threads(solve_strip, range(strips))))
        finally:
            trees.residual[arcs] = shut
        search_trees.reopen(graph, trees, cursor, nodes.astype(np.uint32))
        return cursor

    def _search(self, cursor: Ints, progress: Progress) -> None:
        progress(0, "Cutting")
        while not search_trees.search(self._graph, self._trees, cursor, _EFFORT):
            progress(0, "Cutting")


def min_cut(terminal: Ints, edges: Ints, capacities: Ints, progress: Progress = silent) -> Bools:
    """Cut any graph, given (m, 2) edges and their (m, 2) forward and backward capacities."""
    if 0 < len(edges) <= SMALL:
        return _small_cut(terminal, edges, capacities)
    graph, arcs = listed_graph(len(terminal), edges)
    capacity = np.empty(graph.arcs, np.int64)
    capacity[arcs] = capacities
    return Flow(graph, terminal.astype(np.int64), capacity).solve(progress)


def _small_cut(terminal: Ints, edges: Ints, capacities: Ints) -> Bools:
    """Solve the reversed graph, because PyMaxflow reports the smallest side of the sink."""
    import maxflow

    graph = maxflow.GraphFloat(len(terminal), len(edges))
    nodes = graph.add_nodes(len(terminal))
    graph.add_edges(edges[:, 1], edges[:, 0], capacities[:, 0], capacities[:, 1])
    graph.add_grid_tedges(nodes, np.maximum(-terminal, 0), np.maximum(terminal, 0))
    graph.maxflow()
    return np.asarray(graph.get_grid_segments(nodes))


@kernel
def _seams(graph: Graph, bounds: Ints) -> tuple[Ints, Ints]:
    """Return each arc that leads from one strip to another, and the node that it leaves."""
    nodes, arcs = [], []
    for strip in range(len(bounds) - 1):
        start, stop = bounds[strip], bounds[strip + 1]
        reach = np.abs(graph.offsets).max() if graph.degree else stop - start
        for node in range(start, stop):
            if node < start + reach or node >= stop - reach:
                for arc in arcs_of(graph, node):
                    if not start <= follow(graph, node, arc)[0] < stop:
                        nodes.append(node)
                        arcs.append(arc)
    return np.array(nodes), np.array(arcs)
