"""Nets: connectors that fork, or that run into each other, as the wires of a circuit do.

A net is a tree. Its leaves lie on nodes or are loose, and its forks are junctions, so no two nodes
are said to be joined but through the ink. Lengths are in the layout's pixels.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure
from inkapp.ink.diagram.pins import Pin, rate_outputs
from inkapp.ink.diagram.samples import InkIndex, resample
from inkapp.ink.diagram.shafts import SpanningTree

_STEP = 4.0
_MOST_POINTS = 600
_LONGEST_JUMP = 50.0
"""Parts of one wire that are further apart than this are not drawn joined."""
_SHORTEST_BRANCH = 40.0
_SHORTEST_PIN = 16.0
"""A branch that leads to a node or a text may be this short."""
_NODE_REACH = 55.0
_TOUCH = 14.0
_ONE_JUNCTION = 16.0
_LEAST_BARB = 5.0
_AIM = 5
"""An end's direction is taken over this many points."""

_Forest: TypeAlias = "nx.Graph[int]"


def is_wire(class_name: str) -> bool:
    """Tell whether a class of connectors is named as those that make nets, even with no fork."""
    return bool(re.search(r"(?<![^\W\d_])wires?[\W\d_]*$", class_name, re.IGNORECASE))


class FixedEnd(NamedTuple):
    """The user's word that the end of a connector near `place` is on a node, or on none."""

    symbol: int
    place: Floats
    node: int | None


@dataclass(frozen=True, eq=False)
class Branch:
    """A line of a net between two of its vertices, from the one that is nearer to its driver."""

    symbol: int
    ends: tuple[int, int]
    points: Floats
    heads: tuple[bool, bool]


@dataclass(frozen=True, eq=False)
class Net:
    """A tree of branches. A vertex is a junction unless it is among the `terminals`.

    Attributes:
        terminals: The node at each leaf, or None for a loose end.
        symbols: The connectors that it is drawn with.
    """

    branches: tuple[Branch, ...]
    terminals: Mapping[int, int | None]
    symbols: frozenset[int]


def find_nets(
    ink: Mapping[int, Sequence[Floats]],
    wires: Collection[int],
    figures: Mapping[int, NodeFigure],
    texts: Sequence[Floats],
    fixed: Sequence[FixedEnd],
) -> list[Net]:
    """Find the nets among some connectors: those of `wires`, and any that joins three nodes."""
    nets = _Wiring(ink, wires, figures, texts, fixed).nets()
    return [
        net
        for net in nets
        if not net.symbols.isdisjoint(wires) or len({*net.terminals.values()} - {None}) > 2
    ]


class _Wiring:
    """A forest over evenly spaced points of the connectors' ink."""

    def __init__(
        self,
        ink: Mapping[int, Sequence[Floats]],
        wires: Collection[int],
        figures: Mapping[int, NodeFigure],
        texts: Sequence[Floats],
        fixed: Sequence[FixedEnd],
    ) -> None:
        self._figures = figures
        self._forest: _Forest = nx.Graph()
        self._headed: set[int] = set()
        samples = {symbol: resample(runs, _STEP, _MOST_POINTS) for symbol, runs in ink.items()}
        self._points = np.concatenate([points for points, _ in samples.values()])
        self._owners = np.repeat([*samples], [len(points) for points, _ in samples.values()])
        for symbol, (points, run) in samples.items():
            first = len(self._forest)
            self._forest.add_nodes_from(range(first, first + len(points)))
            for a, b, length in SpanningTree.spanning(points, run).edges:
                if length < _LONGEST_JUMP or run[a] == run[b] or symbol not in wires:
                    self._forest.add_edge(first + a, first + b)
        lines = {s: resample(each.lines(), _STEP, _MOST_POINTS)[0] for s, each in figures.items()}
        gaps, nodes = InkIndex(lines).nearest(self._points, _NODE_REACH)
        self._gaps, self._nearest = gaps[:, 0], nodes[:, 0]
        words = InkIndex(dict(enumerate(texts)))
        self._from_texts = words.nearest(self._points, 2 * _NODE_REACH)[0][:, 0]
        self._prune()
        self._fixed = {
            leaf: node for symbol, place, node in fixed for leaf in self._leaf_near(symbol, place)
        }
        self._join()

    def nets(self) -> Iterator[Net]:
        terminals = {leaf: self._node_at(leaf) for leaf in self._leaves()}
        pins = {
            leaf: Pin(node, self._points[leaf], -self._aim(leaf, 3 * _AIM))
            for leaf, node in terminals.items()
            if node is not None
        }
        outputs = dict(zip(pins, rate_outputs([*pins.values()], self._figures), strict=True))

        def drive(leaf: int) -> tuple[bool, int, float]:
            return leaf not in self._headed, outputs.get(leaf, 0), -self._from_texts[leaf]

        for tree in nx.connected_components(self._forest):
            if own := {leaf: terminals[leaf] for leaf in sorted(tree & terminals.keys())}:
                yield self._net(tree, own, max(own, key=drive))

    def _leaves(self) -> list[int]:
        return [vertex for vertex in self._forest if len(self._forest[vertex]) == 1]

    def _leaf_near(self, symbol: int, place: Floats) -> list[int]:
        own = [leaf for leaf in self._leaves() if self._owners[leaf] == symbol]
        return sorted(own, key=lambda leaf: np.hypot(*self._points[leaf] - place))[:1]

    def _chain(self, start: int, towards: int) -> list[int]:
        """Follow a line to the next fork or leaf."""
        chain = [start, towards]
        while len(onward := self._forest[chain[-1]]) == 2:
            chain.append(next(each for each in onward if each != chain[-2]))
        return chain

    def _from_leaf(self, leaf: int) -> list[int]:
        return self._chain(leaf, next(iter(self._forest[leaf])))

    def _span(self, chain: Sequence[int]) -> float:
        return float(np.hypot(*self._points[chain[0]] - self._points[chain[-1]]))

    def _prune(self) -> None:
        """Take off spurs from the shortest: overshoots, lines drawn twice, blobs and barbs."""
        while spurs := sorted(filter(self._is_spur, map(self._from_leaf, self._leaves())), key=len):
            for spur in spurs:
                if spur[0] in self._forest and len(self._forest[spur[-1]]) > 2:
                    barbs = self._barbs(spur[-1]) if self._span(spur) > _LEAST_BARB else []
                    self._forest.remove_nodes_from(barbs or spur[:-1])
                    self._headed.update(spur[-1:] if barbs else ())

    def _is_spur(self, chain: list[int]) -> bool:
        is_pin = any(
            gaps[chain[0]] < min(reach, gaps[chain[-1]] - _SHORTEST_PIN / 2)
            for gaps, reach in ((self._gaps, _TOUCH), (self._from_texts, _NODE_REACH))
        )
        least = _SHORTEST_PIN if is_pin else _SHORTEST_BRANCH
        return len(self._forest[chain[-1]]) > 2 and self._span(chain) < least

    def _barbs(self, fork: int) -> list[int]:
        """Return the points of two short lines that lean back on either side of a third."""
        *short, stem = sorted((self._chain(fork, each) for each in self._forest[fork]), key=len)
        path = self._points.view(complex)[:, 0]
        back = np.exp(1j * np.angle(path[stem[min(2 * _AIM, len(stem) - 1)]] - path[fork]))
        tips = {
            each[-1]: (path[each[-1]] - path[fork]) / back
            for each in short
            if len(self._forest[each[-1]]) == 1 and self._span(each) < 1.5 * _SHORTEST_BRANCH
        }
        sides = [t.imag for t in tips.values() if t.real > 0.4 * abs(t.imag) > 0.4 * _LEAST_BARB]
        is_head = len(tips) == len(short) and any(a * b < 0 for a, b in combinations(sides, 2))
        return [vertex for each in short for vertex in each[1:]] if is_head else []

    def _join(self) -> None:
        """Join each end that is on no node to the wire that it runs into."""
        vertices = np.array(self._forest)
        tree = KDTree(self._points[vertices])
        sets: nx.utils.UnionFind[int] = nx.utils.UnionFind()
        for each in nx.connected_components(self._forest):
            sets.union(*each)
        for leaf in self._leaves():
            if leaf in self._fixed or len(self._forest[leaf]) > 1:
                continue
            place, aim = self._points[leaf], self._aim(leaf)
            ahead = place + aim * _TOUCH / 3
            near = vertices[tree.query_ball_point(ahead, _TOUCH)]
            others = [each for each in near.tolist() if sets[each] != sets[leaf]]
            other = min(others, key=lambda n: np.hypot(*self._points[n] - ahead), default=None)
            if other is not None and (
                self._node_at(leaf) is None or self._gaps[leaf] > self._span([leaf, other]) + _TOUCH
            ):
                self._forest.add_edge(leaf, other)
                sets.union(leaf, other)
        self._prune()

    def _aim(self, leaf: int, points: int = _AIM) -> Floats:
        way = self._points[leaf] - self._points[self._from_leaf(leaf)[: points + 1][-1]]
        return np.asarray(way / (np.hypot(*way) or 1))

    def _node_at(self, leaf: int) -> int | None:
        """An end belongs to a node that it touches, or that it was heading for."""
        if leaf in self._fixed:
            return self._fixed[leaf]
        chain, node = self._from_leaf(leaf), int(self._nearest[leaf])
        behind = chain[: _AIM + 1][-1]
        if self._nearest[chain[-1]] == node and self._gaps[chain[-1]] < self._gaps[leaf]:
            is_stub = len(self._forest[chain[-1]]) == 1 and len(chain) * _STEP < _NODE_REACH
            if is_stub:
                return None
        approach = self._gaps[behind] - self._gaps[leaf]
        is_on = self._gaps[leaf] < 1.5 * _TOUCH or approach > 0.25 * self._span([leaf, behind])
        is_within = node >= 0 and self._figures[node].holds(self._points[leaf])
        return node if node >= 0 and (is_on or is_within) else None

    def _net(self, tree: set[int], terminals: Mapping[int, int | None], driver: int) -> Net:
        headed = self._headed & terminals.keys()
        branches, waiting = [], [(driver, self._from_leaf(driver))]
        while waiting:
            start, chain = waiting.pop()
            end = chain[-1]
            if (
                start not in terminals
                and end not in terminals
                and self._span(chain) < _ONE_JUNCTION
            ):
                end = start
            else:
                symbol = Counter(self._owners[chain].tolist()).most_common(1)[0][0]
                heads = chain[0] in headed, end in headed
                branches.append(Branch(symbol, (start, end), self._points[chain], heads))
            onward = (each for each in self._forest[chain[-1]] if each != chain[-2])
            waiting += [(end, self._chain(chain[-1], each)) for each in onward]
        return Net(tuple(branches), terminals, frozenset(self._owners[[*tree]].tolist()))
