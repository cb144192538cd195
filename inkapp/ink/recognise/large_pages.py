"""Recognising a large page tile by tile, and after an edit only the tiles that it touched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.graphs import components
from inkapp.ink.corrections import Correction, Together
from inkapp.ink.graph.polylines import PieceTable
from inkapp.ink.recognise.constraints import Renumbering, UserInput, renumbered
from inkapp.ink.recognise.recognition import Recognition
from inkapp.ink.recognise.tiling import MARGIN, distances, margin, stroke_boxes, tiles
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.progress import Progress


class _GraphRows(NamedTuple):
    """A recognition's graph as rows that are keyed by stroke.

    A row of pieces or edges belongs to the stroke in its first column.
    """

    fragments: Ints
    nodes: Ints
    edges: Ints  # (m, 4) the strokes of the two ends, then their places among each one's nodes
    joined: Floats

    @classmethod
    def of(cls, found: Recognition) -> "_GraphRows":
        nodes = np.asarray(found.nodes)
        strokes = nodes[:, 0]
        places = np.arange(len(nodes)) - np.searchsorted(strokes, strokes)
        edges = np.hstack([strokes[found.edges], places[found.edges]])
        return cls(np.asarray(found.fragments), nodes, edges, found.joined)

    def renumbered(self, new: Ints) -> "_GraphRows":
        """Give each stroke its `new` number, and drop what touches those that have -1."""
        fragments, nodes = (rows.compress(new[rows[:, 0]] >= 0, axis=0) for rows in self[:2])
        whole = np.minimum(new[self.edges[:, 0]], new[self.edges[:, 1]]) >= 0
        edges = self.edges.compress(whole, axis=0)
        for strokes in fragments[:, 0], nodes[:, 0], edges[:, 0], edges[:, 1]:
            strokes[:] = new[strokes]
        return _GraphRows(fragments, nodes, edges, self.joined[whole])

    def owned(self, tile: Ints, own: int) -> "_GraphRows":
        """Keep the rows of the strokes whose `tile` is this one."""
        fragments, nodes, edges = (tile[rows[:, 0]] == own for rows in self[:3])
        kept = zip(self, (fragments, nodes, edges, edges), strict=True)
        return _GraphRows(*(rows.compress(chosen, axis=0) for rows, chosen in kept))


_NO_PIECES = np.empty((0, 3), np.int64)
_NO_GRAPH = _GraphRows(_NO_PIECES, _NO_PIECES, np.empty((0, 4), np.int64), np.empty(0))


class StitchedRecognition:
    """A page's recognition, put together from the last tile that covered each stroke."""

    def __init__(self, count: int) -> None:
        self._symbols: list[tuple[Symbol, ...]] = [()] * count
        self._exact = np.ones(count, bool)
        self._tile = np.zeros(count, np.int64)
        self._graphs = [_NO_GRAPH]

    def symbols_at(self, strokes: Iterable[int]) -> list[Symbol]:
        """Return the suggestions that hold ink of these strokes."""
        return list({id(each): each for own in strokes for each in self._symbols[own]}.values())

    def carried_over(self, numbers: Renumbering, count: int) -> "StitchedRecognition":
        """Return a copy for a page of `count` strokes, which keeps these strokes in their order."""
        new = np.full(len(self._tile), -1)
        new[list(numbers)] = list(numbers.values())
        copy = StitchedRecognition(count)
        copy._exact[new[new >= 0]] = self._exact[new >= 0]
        copy._graphs = [self._graph().renumbered(new)]
        unmoved = int(np.append(new == np.arange(len(new)), False).argmin())
        moved = self.symbols_at(range(unmoved, len(new)))
        copy._symbols[:unmoved] = self._symbols[:unmoved]
        for symbol in moved:
            copy._remove_symbol(symbol, below=unmoved)
            copy._add_symbol(renumbered(symbol, numbers))
        return copy

    def add_tile(self, found: Recognition, read: Ints, taken: Ints) -> None:
        """Take over what was found for some of the strokes that were `read` as a page.

        No symbol that was found lies partly in the `taken` strokes. Older ones that do lose them.
        """
        self._exact[taken], self._tile[taken] = found.exact, len(self._graphs)
        self._graphs.append(_GraphRows.of(found).renumbered(read))
        strokes = set(taken.tolist())
        old = {symbol: symbol for symbol in self.symbols_at(strokes)}
        for symbol in old:
            self._remove_symbol(symbol, below=len(self._symbols))
            left = tuple(piece for piece in symbol.pieces if piece.stroke not in strokes)
            self._add_symbol(replace(symbol, pieces=left))
        numbers = {index: stroke for index, stroke in enumerate(read.tolist()) if stroke in strokes}
        for symbol in (renumbered(each, numbers) for each in found.symbols):
            self._add_symbol(old.get(symbol, symbol))

    def recognition(self) -> Recognition:
        """Put the page together, once every stroke has been in a tile."""
        graph = self._graph()
        counts = np.bincount(graph.nodes[:, 0])
        strokes, places = graph.edges[:, :2], graph.edges[:, 2:]
        return Recognition(
            symbols=tuple(self.symbols_at(range(len(counts)))),
            exact=bool(self._exact.all()),
            fragments=_in_order(graph.fragments),
            nodes=_in_order(graph.nodes),
            # The tile beyond a seam may have cut a stroke into fewer nodes.
            edges=(counts.cumsum() - counts)[strokes] + np.minimum(places, counts[strokes] - 1),
            joined=graph.joined,
        )

    def _graph(self) -> _GraphRows:
        parts = [graph.owned(self._tile, own) for own, graph in enumerate(self._graphs)]
        return _GraphRows(*map(np.concatenate, zip(*parts, strict=True)))

    def _add_symbol(self, symbol: Symbol) -> None:
        for stroke in {piece.stroke for piece in symbol.pieces}:
            self._symbols[stroke] += (symbol,)

    def _remove_symbol(self, symbol: Symbol, below: int) -> None:
        for stroke, _, _ in symbol.pieces:
            if stroke < below:
                self._symbols[stroke] = tuple(s for s in self._symbols[stroke] if s is not symbol)


def _in_order(pieces: Ints) -> PieceTable:
    return PieceTable(pieces.take(np.argsort(pieces[:, 0], kind="stable"), axis=0))


Solver = Callable[[tuple[Stroke, ...], UserInput], Recognition]
"""Recognises strokes as one page."""


@dataclass(frozen=True, eq=False)
class LargePage:
    """A large page as it was last solved, from which an edit is solved. It starts empty."""

    strokes: tuple[Stroke, ...] = ()
    boxes: Floats = field(default_factory=lambda: stroke_boxes(()))
    given: UserInput = field(default_factory=UserInput)
    found: StitchedRecognition = field(default_factory=lambda: StitchedRecognition(0))

    def edited(
        self, strokes: tuple[Stroke, ...], given: UserInput, solve: Solver, progress: Progress
    ) -> "LargePage":
        """Return the solved page that has these strokes and this input instead."""
        numbers = _kept(self.strokes, strokes)
        old, new = (np.fromiter(each, np.int64) for each in (numbers, numbers.values()))
        stale, boxes = np.ones(len(strokes), bool), np.empty((len(strokes), 4))
        stale[new], boxes[new] = False, self.boxes[old]
        boxes[stale] = stroke_boxes([strokes[index] for index in np.flatnonzero(stale).tolist()])

        erased = np.delete(np.arange(len(self.strokes)), old)
        if len(erased) and len(new):
            orphaned = self.found.symbols_at(erased.tolist())
            stale[
                [numbers[p.stroke] for s in orphaned for p in s.pieces if p.stroke in numbers]
            ] = True
            stale[distances(boxes, self.boxes[erased]).argmin()] = True
        unmoved = not len(erased) and np.array_equal(old, new)
        stale[given.changes_from(self.given if unmoved else self.given.about(numbers))] = True

        page = LargePage(strokes, boxes, given, self.found.carried_over(numbers, len(strokes)))
        page._solve(stale, solve, progress)
        return page

    def _solve(self, stale: Bools, solve: Solver, progress: Progress) -> None:
        """Read each stale tile with its margin, and with any ink that corrections join to it."""
        together = [each for each in self.given.corrections if isinstance(each, Together)]
        tie = components(len(stale), stroke_links(together))
        loose = np.bincount(tie)[tie] <= MARGIN
        total = np.count_nonzero(stale)
        for tile in tiles(self.boxes, stale):
            progress(1 - np.count_nonzero(stale) / total, "Labelling")
            core = _with_tied(tile, tie)
            around = margin(self.boxes, core)
            read = _with_tied(np.append(core, around[loose[around]]), tie)
            numbers = {stroke: index for index, stroke in enumerate(read.tolist())}
            found = solve(tuple(self.strokes[each] for each in numbers), self.given.about(numbers))

            # The seam moves out into the margin until it parts no symbol, old or new.
            older = np.vstack(
                [stroke_links(self.found.symbols_at(numbers)), stroke_links(together)]
            )
            older = np.searchsorted(read, older[np.isin(older, read).all(axis=1)])
            linked = components(len(read), np.vstack([older, stroke_links(found.symbols)]))
            taken = read[_with_tied(np.searchsorted(read, core), linked)]
            self.found.add_tile(found, read, taken)
            stale[taken] = False


def _kept(old: Sequence[Stroke], new: Sequence[Stroke]) -> Renumbering:
    """Match strokes by identity. One that was put before an earlier one counts as drawn anew."""
    place = dict(zip(new, range(len(new)), strict=True))
    places = np.array([place.get(stroke, -1) for stroke in old], np.int64)
    kept = np.flatnonzero(places > np.maximum.accumulate(np.append(-1, places))[:-1])
    return dict(zip(kept.tolist(), places[kept].tolist(), strict=True))


def stroke_links(groups: Iterable[Correction | Symbol]) -> Ints:
    """Return (k, 2) pairs of strokes that connect the ink of each group."""
    links = [(a.stroke, b.stroke) for each in groups for a, b in pairwise(each.pieces)]
    return np.array(links, np.int64).reshape(-1, 2)


def _with_tied(strokes: Ints, tie: Ints) -> Ints:
    """Add every stroke that shares a number in `tie` with one of these, and sort them."""
    chosen = np.zeros(len(tie), bool)
    chosen[tie[strokes]] = True
    return np.flatnonzero(chosen[tie])
