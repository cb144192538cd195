"""One recognition of a large page, sewn from those of its parts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink.piece_tables import PieceTable
from inkapp.ink.recognition import Recognition
from inkapp.ink.statements import Numbers, renumbered
from inkapp.ink.strokes import Symbol


class _Graph(NamedTuple):
    """A row of pieces or edges belongs to the stroke in its first column."""

    fragments: Ints
    nodes: Ints
    edges: Ints  # (m, 4) the strokes of the two ends, then their places among each one's nodes
    joined: Floats

    @classmethod
    def of(cls, found: Recognition) -> "_Graph":
        nodes = np.asarray(found.nodes)
        strokes = nodes[:, 0]
        places = np.arange(len(nodes)) - np.searchsorted(strokes, strokes)
        edges = np.hstack([strokes[found.edges], places[found.edges]])
        return cls(np.asarray(found.fragments), nodes, edges, found.joined)

    def renumbered(self, new: Ints) -> "_Graph":
        """Give each stroke its `new` number, and drop what touches those that have -1."""
        fragments, nodes = (rows.compress(new[rows[:, 0]] >= 0, axis=0) for rows in self[:2])
        whole = np.minimum(new[self.edges[:, 0]], new[self.edges[:, 1]]) >= 0
        edges = self.edges.compress(whole, axis=0)
        for strokes in fragments[:, 0], nodes[:, 0], edges[:, 0], edges[:, 1]:
            strokes[:] = new[strokes]
        return _Graph(fragments, nodes, edges, self.joined[whole])

    def owned(self, patch: Ints, own: int) -> "_Graph":
        """Keep the rows of the strokes whose `patch` is this one."""
        fragments, nodes, edges = (patch[rows[:, 0]] == own for rows in self[:3])
        kept = zip(self, (fragments, nodes, edges, edges), strict=True)
        return _Graph(*(rows.compress(chosen, axis=0) for rows, chosen in kept))


_NO_PIECES = np.empty((0, 3), np.int64)
_NO_GRAPH = _Graph(_NO_PIECES, _NO_PIECES, np.empty((0, 4), np.int64), np.empty(0))


class Patchwork:
    """For each stroke, what the last patch that covered it said."""

    def __init__(self, count: int) -> None:
        self._symbols: list[tuple[Symbol, ...]] = [()] * count
        self._exact = np.ones(count, bool)
        self._patch = np.zeros(count, np.int64)
        self._graphs = [_NO_GRAPH]

    def symbols_at(self, strokes: Iterable[int]) -> list[Symbol]:
        """Return the suggestions that hold ink of these strokes."""
        return list({id(each): each for own in strokes for each in self._symbols[own]}.values())

    def carried_over(self, numbers: Numbers, count: int) -> "Patchwork":
        """Return a copy for a page of `count` strokes, which keeps these strokes in their order."""
        new = np.full(len(self._patch), -1)
        new[list(numbers)] = list(numbers.values())
        copy = Patchwork(count)
        copy._exact[new[new >= 0]] = self._exact[new >= 0]
        copy._graphs = [self._graph().renumbered(new)]
        unmoved = int(np.append(new == np.arange(len(new)), False).argmin())
        moved = self.symbols_at(range(unmoved, len(new)))
        copy._symbols[:unmoved] = self._symbols[:unmoved]
        for symbol in moved:
            copy._lift(symbol, below=unmoved)
            copy._lay(renumbered(symbol, numbers))
        return copy

    def patch(self, found: Recognition, read: Ints, taken: Ints) -> None:
        """Take over what was found for some of the strokes that were `read` as a page.

        No symbol that was found lies partly in the `taken` strokes. Older ones that do lose them.
        """
        self._exact[taken], self._patch[taken] = found.exact, len(self._graphs)
        self._graphs.append(_Graph.of(found).renumbered(read))
        strokes = set(taken.tolist())
        old = {symbol: symbol for symbol in self.symbols_at(strokes)}
        for symbol in old:
            self._lift(symbol, below=len(self._symbols))
            left = tuple(piece for piece in symbol.pieces if piece.stroke not in strokes)
            self._lay(replace(symbol, pieces=left))
        numbers = {index: stroke for index, stroke in enumerate(read.tolist()) if stroke in strokes}
        for symbol in (renumbered(each, numbers) for each in found.symbols):
            self._lay(old.get(symbol, symbol))

    def recognition(self) -> Recognition:
        """Put the page together, once every stroke has been patched."""
        graph = self._graph()
        counts = np.bincount(graph.nodes[:, 0])
        strokes, places = graph.edges[:, :2], graph.edges[:, 2:]
        return Recognition(
            symbols=tuple(self.symbols_at(range(len(counts)))),
            exact=bool(self._exact.all()),
            fragments=_in_order(graph.fragments),
            nodes=_in_order(graph.nodes),
            # The patch beyond a seam may have cut a stroke into fewer nodes.
            edges=(counts.cumsum() - counts)[strokes] + np.minimum(places, counts[strokes] - 1),
            joined=graph.joined,
        )

    def _graph(self) -> _Graph:
        parts = [graph.owned(self._patch, own) for own, graph in enumerate(self._graphs)]
        return _Graph(*map(np.concatenate, zip(*parts, strict=True)))

    def _lay(self, symbol: Symbol) -> None:
        for stroke in {piece.stroke for piece in symbol.pieces}:
            self._symbols[stroke] += (symbol,)

    def _lift(self, symbol: Symbol, below: int) -> None:
        for stroke, _, _ in symbol.pieces:
            if stroke < below:
                self._symbols[stroke] = tuple(s for s in self._symbols[stroke] if s is not symbol)


def _in_order(pieces: Ints) -> PieceTable:
    return PieceTable(pieces.take(np.argsort(pieces[:, 0], kind="stable"), axis=0))
