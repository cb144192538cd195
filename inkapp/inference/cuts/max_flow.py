"""Minimum cuts with whole-number capacities, by Boykov and Kolmogorov's maximum flow.

A node's `terminal` capacity is what it costs to leave it off the source's side, less what it costs
to put it there. An arc is paid for if it leads out of the source's side. Of all minimum cuts, the
one with the smallest source side is returned.

Two search trees grow, meet, carry flow and are repaired. The invariant: every node of the source's
tree that has a residual arc out of that tree is in the queue. So once the queue is empty, that tree
is the smallest source side of a minimum cut. Growing the sink's tree only makes paths quicker to
find.
"""

from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.compiled import inlined, kernel, tight_kernel
from inkapp.inference.graphs import Graph, arcs_of, follow, listed_graph
from inkapp.progress import Progress, silent
from inkapp.threads import in_threads

SOURCE, FREE, SINK = 1, 0, -1

NONE = np.uint32(2**32 - 1)
ROOT = np.uint32(2**32 - 2)
"""These stand in for a node or an arc. A node whose `via` is `NONE` is free or an orphan."""

# The slots of a worker's `cursor`, which lets it stop and resume.
FIRST_ACTIVE, LAST_ACTIVE, FIRST_ORPHAN, LAST_ORPHAN, TIME = range(5)

_UNREACHED = 2**30


class SearchTrees(NamedTuple):
    """The residual network, and the source's and sink's search trees in it."""

    residual: Ints  # for each arc
    terminal: Ints  # from the source if positive, to the sink if negative
    side: Ints
    via: Ints  # the arc from a node to its parent
    up: Ints  # a node's parent, or the orphan that waits after an orphan
    after: Ints  # the next in the queue: itself for the last, NONE if not queued
    stamp: Ints  # the time at which `depth` was known to be right
    depth: Ints


def new_cursor(time: int = 0) -> Ints:
    return np.array([NONE, NONE, NONE, NONE, time], np.int64)


@tight_kernel
def plant(
    graph: Graph, trees: SearchTrees, cursor: Ints, start: int, stop: int, both: bool
) -> None:
    """Start a search among these nodes, growing the sink's tree too if `both`."""
    nodes = range(np.uint64(start), np.uint64(stop))  # Unsigned, so that loops are vectorised.
    for node in nodes:
        if trees.terminal[node] > 0:
            _feed_neighbours(graph, trees, np.uint32(node))
    for node in nodes:
        trees.side[node] = min(max(trees.terminal[node], SINK), SOURCE)
    for node in nodes:
        trees.via[node] = ROOT if trees.side[node] else NONE
    for node in nodes:
        trees.after[node], trees.stamp[node], trees.depth[node] = NONE, 0, 1
    for node in nodes:
        if trees.side[node] == SOURCE or (both and trees.side[node] == SINK):
            _activate_if_open(graph, trees, cursor, np.uint32(node))


@tight_kernel
def reopen(graph: Graph, trees: SearchTrees, cursor: Ints, nodes: Ints) -> None:
    """Search again from nodes whose arcs have gained capacity."""
    for node in nodes:
        if trees.side[node] != FREE:
            _activate_if_open(graph, trees, cursor, node)


@tight_kernel
def search(graph: Graph, trees: SearchTrees, cursor: Ints, effort: int) -> bool:
    """Push flow until it is maximal, and return True, or until about `effort` steps are spent."""
    while cursor[FIRST_ACTIVE] != NONE:
        node = np.uint32(cursor[FIRST_ACTIVE])
        bridge = _grow(graph, trees, cursor, node) if trees.side[node] else NONE
        if bridge == NONE:
            cursor[FIRST_ACTIVE] = NONE if trees.after[node] == node else trees.after[node]
            trees.after[node] = NONE
        else:
            cursor[TIME] += 1
            effort -= _augment(graph, trees, cursor, node, bridge)
            effort -= _adopt_orphans(graph, trees, cursor)
        effort -= 1
        if effort < 0:
            return False
    return True


@inlined
def _feed_neighbours(graph: Graph, trees: SearchTrees, node: Any) -> None:
    """Take the paths of one arc, which are most of them, without any tree."""
    for arc in arcs_of(graph, node):
        if trees.residual[np.uint32(arc)] > 0:
            head, back = follow(graph, node, arc)
            room = min(trees.terminal[node], trees.residual[np.uint32(arc)])
            flow = max(0, min(room, -trees.terminal[head]))
            trees.terminal[node] -= flow
            trees.terminal[head] += flow
            trees.residual[np.uint32(arc)] -= flow
            trees.residual[back] += flow


@inlined
def _outward(side: int, arc: int, back: Any) -> Any:
    """Of an arc from a node and its opposite, return that along which the node's tree grows."""
    return np.uint32(arc) if side == SOURCE else np.uint32(back)


@inlined
def _activate(trees: SearchTrees, cursor: Ints, node: Any) -> None:
    if trees.after[node] == NONE:
        if cursor[FIRST_ACTIVE] == NONE:
            cursor[FIRST_ACTIVE] = node
        else:
            trees.after[np.uint32(cursor[LAST_ACTIVE])] = node
        trees.after[node] = cursor[LAST_ACTIVE] = node


@inlined
def _activate_if_open(graph: Graph, trees: SearchTrees, cursor: Ints, node: Any) -> None:
    side = trees.side[node]
    for arc in arcs_of(graph, node):
        head, back = follow(graph, node, arc)
        if trees.side[head] != side and trees.residual[_outward(side, arc, back)] > 0:
            _activate(trees, cursor, np.uint32(node))
            return


@inlined
def _grow(graph: Graph, trees: SearchTrees, cursor: Ints, node: Any) -> Any:
    """Take in the node's free neighbours. Stop at an arc to the other tree, and return it."""
    side = trees.side[node]
    for arc in arcs_of(graph, node):
        head, back = follow(graph, node, arc)
        if trees.residual[_outward(side, arc, back)] <= 0:
            continue
        if trees.side[head] == -side:
            return np.uint32(arc)
        if trees.side[head] == FREE:
            trees.side[head] = side
            _activate(trees, cursor, head)
        elif trees.stamp[head] > trees.stamp[node] or trees.depth[head] <= trees.depth[node]:
            continue
        trees.via[head], trees.up[head] = back, node
        trees.stamp[head], trees.depth[head] = trees.stamp[node], trees.depth[node] + 1
    return NONE


@inlined
def _augment(graph: Graph, trees: SearchTrees, cursor: Ints, node: Any, arc: Any) -> int:
    """Saturate the path through the arc from `node` to the other tree, and return its length."""
    head, back = follow(graph, node, arc)
    if trees.side[node] == SINK:
        node, head, arc, back = head, node, back, arc
    flow = _bottleneck(graph, trees, node, SOURCE)
    flow = min(flow, _bottleneck(graph, trees, head, SINK), trees.residual[arc])
    trees.residual[arc] -= flow
    trees.residual[back] += flow
    length = _push(graph, trees, cursor, node, SOURCE, flow)
    return length + _push(graph, trees, cursor, head, SINK, flow)


@inlined
def _bottleneck(graph: Graph, trees: SearchTrees, node: Any, side: int) -> Any:
    least = 2**62
    while trees.via[node] != ROOT:
        arc = trees.via[node]
        least = min(least, trees.residual[_outward(-side, arc, follow(graph, node, arc)[1])])
        node = trees.up[node]
    return min(least, side * trees.terminal[node])


@inlined
def _push(graph: Graph, trees: SearchTrees, cursor: Ints, node: Any, side: int, flow: Any) -> int:
    length = 1
    while trees.via[node] != ROOT:
        arc, parent = trees.via[node], trees.up[node]
        back = follow(graph, node, arc)[1]
        trees.residual[arc] += side * flow
        trees.residual[back] -= side * flow
        if trees.residual[_outward(-side, arc, back)] == 0:
            _orphan_first(trees, cursor, node)
        node, length = parent, length + 1
    trees.terminal[node] -= side * flow
    if trees.terminal[node] == 0:
        _orphan_first(trees, cursor, node)
    return length


@inlined
def _orphan_first(trees: SearchTrees, cursor: Ints, node: Any) -> None:
    """Put an orphan at the front, so that those nearer the root are adopted first."""
    if cursor[FIRST_ORPHAN] == NONE:
        cursor[LAST_ORPHAN] = node
    trees.via[node], trees.up[node] = NONE, cursor[FIRST_ORPHAN]
    cursor[FIRST_ORPHAN] = node


@inlined
def _orphan(trees: SearchTrees, cursor: Ints, node: Any) -> None:
    if cursor[FIRST_ORPHAN] == NONE:
        cursor[FIRST_ORPHAN] = node
    else:
        trees.up[np.uint32(cursor[LAST_ORPHAN])] = node
    trees.via[node] = trees.up[node] = NONE
    cursor[LAST_ORPHAN] = node


@inlined
def _adopt_orphans(graph: Graph, trees: SearchTrees, cursor: Ints) -> int:
    """Give each orphan the parent nearest to its terminal, or free it. Return their number."""
    count = 0
    while cursor[FIRST_ORPHAN] != NONE:
        node = np.uint32(cursor[FIRST_ORPHAN])
        cursor[FIRST_ORPHAN] = trees.up[node]
        side, least, via, parent = trees.side[node], _UNREACHED, NONE, NONE
        for arc in arcs_of(graph, node):
            head, back = follow(graph, node, arc)
            if trees.side[head] == side and trees.residual[_outward(-side, arc, back)] > 0:
                depth = _depth(trees, head, cursor[TIME])
                if depth < least:
                    least, via, parent = depth, np.uint32(arc), head
        if via == NONE:
            _leave_tree(graph, trees, cursor, node)
        else:
            trees.via[node], trees.up[node] = via, parent
            trees.stamp[node], trees.depth[node] = cursor[TIME], least + 1
        count += 1
    return count


@inlined
def _depth(trees: SearchTrees, start: Any, time: int) -> int:
    """Count the steps to the terminal, unless an orphan is on the way, and note them there."""
    node, depth = start, 0
    while trees.stamp[node] != time:
        if trees.via[node] == NONE:
            return _UNREACHED
        if trees.via[node] == ROOT:
            trees.stamp[node], trees.depth[node] = time, 1
            break
        node, depth = trees.up[node], depth + 1
    depth += trees.depth[node]
    node, left = start, depth
    while trees.stamp[node] != time:
        trees.stamp[node], trees.depth[node] = time, left
        node, left = trees.up[node], left - 1
    return int(depth)


@inlined
def _leave_tree(graph: Graph, trees: SearchTrees, cursor: Ints, node: Any) -> None:
    """Free a node: its children become orphans, and its neighbours may grow into it again."""
    side, trees.side[node] = trees.side[node], FREE
    for arc in arcs_of(graph, node):
        head, back = follow(graph, node, arc)
        if trees.side[head] == side:
            if trees.residual[_outward(-side, arc, back)] > 0:
                _activate(trees, cursor, head)
            if trees.via[head] == back:
                _orphan(trees, cursor, head)


SMALL = 2_000 if find_spec("maxflow") else 0
"""PyMaxflow holds the GIL, so it gets only graphs with at most this many edges.

It is a dependency only where it has a wheel. The kernel finds the same cuts.
"""

STRIP = 150_000
"""A large graph is first solved in strips of about this many nodes, which fit a core's cache."""

SHARED = 10_000
"""With fewer nodes than this that lead from the source, a second core does not pay."""

_EFFORT = 1_000_000
"""The steps between two chances to cancel: some tens of milliseconds."""


class Flow:
    """A search for a maximum flow, which can be cancelled and resumed.

    It takes over the two arrays, which share a dtype with room for the sum of a node's capacities,
    and leaves the residual capacities in them.
    """

    def __init__(self, graph: Graph, terminal: Ints, capacity: Ints) -> None:
        self._graph = graph
        links = np.empty((3, graph.nodes), np.uint32)
        marks = np.empty((2, graph.nodes), np.int32)
        self._trees = SearchTrees(
            capacity, terminal, np.empty(graph.nodes, np.int8), *links, *marks
        )
        self._cursor: Ints | None = None

    def solve(self, progress: Progress = silent, *, sparse: bool = False) -> Bools:
        """Return which nodes are on the source's side. Call it again if it was cancelled.

        `sparse` says that few nodes lead from the source, so that only their tree need grow.
        """
        if self._cursor is None:
            self._cursor = self._start(progress, both=not sparse)
        self._search(self._cursor, progress)
        return np.asarray(self._trees.side == SOURCE)

    def _start(self, progress: Progress, both: bool) -> Ints:
        """Solve strips of nodes on all cores, with the arcs between them shut (Liu and Sun)."""
        graph, trees = self._graph, self._trees
        strips = 1
        if np.count_nonzero(trees.terminal > 0) > SHARED:
            reach = int(graph.offsets.max(initial=0))
            strips = max(2, graph.nodes // max(STRIP, 8 * reach))
        if strips < 2:
            plant(graph, trees, cursor := new_cursor(), 0, graph.nodes, both)
            return cursor
        bounds = np.linspace(0, graph.nodes, strips + 1).astype(np.int64)
        nodes, arcs = _seams(graph, bounds)
        shut, trees.residual[arcs] = trees.residual[arcs], 0
        trees.via[nodes] = NONE

        def solve_strip(strip: int) -> int:
            own = new_cursor()
            plant(graph, trees, own, bounds[strip], bounds[strip + 1], both)
            self._search(own, progress)
            return int(own[TIME])

        try:
            cursor = new_cursor(max(in_threads(solve_strip, range(strips))))
        finally:
            trees.residual[arcs] = shut
        reopen(graph, trees, cursor, nodes.astype(np.uint32))
        return cursor

    def _search(self, cursor: Ints, progress: Progress) -> None:
        progress(0, "Cutting")
        while not search(self._graph, self._trees, cursor, _EFFORT):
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
