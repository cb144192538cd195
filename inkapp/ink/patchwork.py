"""One recognition of a large page, sewn from those of its parts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink.recognition import Recognition
from inkapp.ink.statements import Numbers, renumbered, renumbered_pieces
from inkapp.ink.strokes import Piece, Symbol


class Patchwork:
    """For each stroke, what the last patch that covered it said."""

    def __init__(self, count: int) -> None:
        self._symbols: list[tuple[Symbol, ...]] = [()] * count
        self._fragments: list[tuple[Piece, ...]] = [()] * count
        self._nodes: list[tuple[Piece, ...]] = [()] * count
        self._exact = np.ones(count, bool)
        # An edge is a row of its ends' two strokes, then their two places among those's nodes.
        # It counts while its first stroke's `_patch` is the one that it came with.
        self._patch = np.zeros(count, np.int64)
        self._edges: list[Ints] = [np.empty((0, 4), np.int64)]
        self._joined: list[Floats] = [np.empty(0)]

    def symbols_at(self, strokes: Iterable[int]) -> list[Symbol]:
        """Return the suggestions that hold ink of these strokes."""
        return list({id(each): each for own in strokes for each in self._symbols[own]}.values())

    def carried_over(self, numbers: Numbers, count: int) -> "Patchwork":
        """Return a copy for a page of `count` strokes, which keeps these strokes in their order."""
        copy = Patchwork(count)
        moved = [old for old in range(len(self._patch)) if numbers.get(old) != old]
        same = min(moved, default=len(self._patch))
        copy._symbols[:same] = self._symbols[:same]
        copy._fragments[:same], copy._nodes[:same] = self._fragments[:same], self._nodes[:same]
        for old in filter(numbers.__contains__, moved):
            copy._fragments[numbers[old]] = renumbered_pieces(self._fragments[old], numbers)
            copy._nodes[numbers[old]] = renumbered_pieces(self._nodes[old], numbers)
        shifted = self.symbols_at(range(same, len(self._patch)))
        for symbol in shifted:
            copy._lift(symbol)
        for symbol in shifted:
            copy._lay(renumbered(symbol, numbers))

        new = np.full(len(self._patch), -1)
        new[list(numbers)] = list(numbers.values())
        copy._exact[new[new >= 0]] = self._exact[new >= 0]
        edges, joined = self._current_edges()
        edges[:, :2] = new[edges[:, :2]]
        whole = np.minimum(edges[:, 0], edges[:, 1]) >= 0
        copy._edges, copy._joined = [edges.compress(whole, axis=0)], [joined[whole]]
        return copy

    def patch(self, found: Recognition, read: Ints, taken: Ints) -> None:
        """Take over what was found for some of the strokes that were `read` as a page.

        No symbol that was found lies partly in the `taken` strokes. Older ones that do lose them.
        """
        chosen = np.isin(read, taken)
        numbers = dict(zip(np.flatnonzero(chosen).tolist(), read[chosen].tolist(), strict=True))
        for table, pieces in (self._fragments, found.fragments), (self._nodes, found.nodes):
            for stroke, own in groupby(renumbered_pieces(pieces, numbers), attrgetter("stroke")):
                table[stroke] = tuple(own)
        self._exact[taken] = found.exact
        self._replace_symbols([renumbered(each, numbers) for each in found.symbols], numbers)

        strokes = np.array([node.stroke for node in found.nodes])
        places = np.arange(len(strokes)) - np.searchsorted(strokes, strokes)
        kept = chosen[strokes[found.edges[:, 0]]]
        self._patch[taken] = len(self._edges)
        self._edges.append(np.hstack([read[strokes[found.edges[kept]]], places[found.edges[kept]]]))
        self._joined.append(found.joined[kept])

    def recognition(self) -> Recognition:
        """Put the page together, once every stroke has been patched."""
        edges, joined = self._current_edges()
        counts = np.fromiter(map(len, self._nodes), np.int64)
        strokes, places = edges[:, :2], edges[:, 2:]
        return Recognition(
            symbols=tuple(self.symbols_at(range(len(counts)))),
            exact=bool(self._exact.all()),
            fragments=tuple(chain.from_iterable(self._fragments)),
            nodes=tuple(chain.from_iterable(self._nodes)),
            # The patch beyond a seam may have cut a stroke into fewer nodes.
            edges=(counts.cumsum() - counts)[strokes] + np.minimum(places, counts[strokes] - 1),
            joined=joined,
        )

    def _replace_symbols(self, symbols: Sequence[Symbol], numbers: Numbers) -> None:
        taken = set(numbers.values())
        old = {symbol: symbol for symbol in self.symbols_at(taken)}
        for symbol in old:
            self._lift(symbol)
            self._lay(
                replace(symbol, pieces=tuple(p for p in symbol.pieces if p.stroke not in taken))
            )
        for symbol in symbols:
            self._lay(old.get(symbol, symbol))

    def _lay(self, symbol: Symbol) -> None:
        for stroke in {piece.stroke for piece in symbol.pieces}:
            self._symbols[stroke] += (symbol,)

    def _lift(self, symbol: Symbol) -> None:
        for stroke, _, _ in symbol.pieces:
            if stroke < len(self._symbols):
                self._symbols[stroke] = tuple([s for s in self._symbols[stroke] if s is not symbol])

    def _current_edges(self) -> tuple[Ints, Floats]:
        edges = np.concatenate(self._edges)
        patch = np.repeat(np.arange(len(self._edges)), list(map(len, self._edges)))
        current = self._patch[edges[:, 0]] == patch
        return edges.compress(current, axis=0), np.concatenate(self._joined)[current]
