"""Pieces of ink as sets of points."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import compress, count, repeat
from operator import itemgetter, ne, not_
from typing import NamedTuple, TypeVar, cast

import numpy as np

from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol, merge_pieces
from inkapp.project.changes import absent, difference
from inkapp.project.objects import InkObject, originals

Pieces = tuple[Piece, ...]
AnySymbol = TypeVar("AnySymbol", bound=Symbol | InkObject)

stroke_of = itemgetter(0)

GONE = -1
"""The new number of a stroke that was erased, split or moved."""

TOUCHING = 0.1
"""Pieces touch within this share of the largest one's size."""

_MOST_COMPARED = 600


class InkSet:
    """Some ink, indexed by stroke so that a query costs no more on a large page."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = merge_pieces(list(pieces))
        self._by_stroke: defaultdict[int, list[Piece]] = defaultdict(list)
        for piece in self.pieces:
            self._by_stroke[piece.stroke].append(piece)

    def inside(self, pieces: Iterable[Piece]) -> Pieces:
        """Return the parts of `pieces` that are in this set."""
        return tuple(
            Piece(piece.stroke, max(piece.start, own.start), min(piece.stop, own.stop))
            for piece in pieces
            for own in self._by_stroke.get(piece.stroke, ())
            if piece.overlap(own)
        )

    def outside(self, pieces: Iterable[Piece]) -> Pieces:
        """Return the parts of `pieces` that are not in this set."""
        parts = []
        for piece in pieces:
            stroke, start, stop = piece
            if stroke not in self._by_stroke:
                parts.append(piece)
                continue
            for own in self._by_stroke[stroke]:
                parts.append(Piece(stroke, start, min(stop, own.start)))
                start = max(start, own.stop)
            parts.append(Piece(stroke, start, stop))
        return tuple(part for part in parts if part.start < part.stop)

    def touched(self, symbols: Iterable[AnySymbol]) -> list[AnySymbol]:
        """List the symbols that hold any of this ink."""
        strokes, found = self._by_stroke, []
        for symbol in symbols if strokes else ():
            for piece in symbol.pieces:
                if piece.stroke in strokes and self.inside([piece]):
                    found.append(symbol)
                    break
        return found


def point_count(pieces: Iterable[Piece]) -> int:
    return sum(piece.stop - piece.start for piece in pieces)


def is_connected(pieces: Pieces, strokes: Sequence[Stroke]) -> bool:
    """Tell whether each piece can be reached from the first, by way of pieces that touch."""
    lines = [piece.points(strokes) @ [1, 1j] for piece in pieces]
    reach = TOUCHING * max(np.hypot(np.ptp(line.real), np.ptp(line.imag)) for line in lines)
    step = 1 + point_count(pieces) // _MOST_COMPARED
    owner = np.repeat(range(len(lines)), [len(line[::step]) for line in lines])
    points = np.concatenate([line[::step] for line in lines])
    reached = newest = owner == 0
    while newest.any():
        near = (np.abs(points[:, None] - points[newest]) <= reach).any(axis=1)
        newest = np.isin(owner, owner[near]) & ~reached
        reached = reached | newest
    return bool(reached.all())


def whole_strokes(strokes: Sequence[Stroke]) -> Pieces:
    return tuple(Piece(index, 0, len(stroke.points)) for index, stroke in enumerate(strokes))


def renumbered(pieces: Pieces, old: Sequence[Stroke], new: Sequence[Stroke]) -> Pieces | None:
    """Find ink among the strokes of another snapshot. None if any was erased, split or moved."""
    if all(piece.stroke < len(new) and new[piece.stroke] is old[piece.stroke] for piece in pieces):
        return pieces
    numbers = {stroke: index for index, stroke in enumerate(new)}
    if not all(old[piece.stroke] in numbers for piece in pieces):
        return None
    return tuple(piece._replace(stroke=numbers[old[piece.stroke]]) for piece in pieces)


def with_numbers(symbols: Iterable[InkObject], numbers: Sequence[int]) -> list[InkObject | None]:
    """Follow symbols to other strokes, among which each old one has these `numbers`.

    Each stays as it is or gives way to an alias, or to None if any of its strokes is `GONE`.
    """
    first = next(compress(count(), map(ne, numbers, count())), len(numbers))
    make = tuple.__new__  # It takes half the time of the class's own.

    def follow(symbol: InkObject) -> InkObject | None:
        if not symbol.pieces or max(symbol.pieces)[0] < first:
            return symbol
        pieces = [make(Piece, (numbers[n], start, stop)) for n, start, stop in symbol.pieces]
        if min(pieces)[0] == GONE:
            return None
        if (followed := tuple(pieces)) == symbol.pieces:
            return symbol
        segments = symbol.segments and tuple(
            replace(each, piece=each.piece._replace(stroke=numbers[each.piece.stroke]))
            for each in symbol.segments
        )
        return symbol.renumbered(followed, segments)

    return list(map(follow, symbols))


class SymbolChanges(NamedTuple):
    """What differs between two snapshots' symbols. `aliases` are by the `id` of the old one."""

    gone: list[InkObject]
    come: list[InkObject]
    aliases: dict[int, InkObject]


def symbol_changes(
    old: Sequence[InkObject], new: Sequence[InkObject], shifted: Set[int]
) -> SymbolChanges:
    """Compare by identity, given the numbers that have `shifted` to another stroke or to none.

    A symbol that still cites one of those has both gone and come.
    """
    gone, come = difference(old, new)
    if not shifted:
        return SymbolChanges(gone, come, {})
    arrivals = dict(zip(originals(come), come, strict=True))
    found = list(map(arrivals.pop, originals(gone), repeat(None)))
    aliases = dict(compress(zip(map(id, gone), found, strict=True), found))
    stayed = absent(new, come)
    stale = [each for each in stayed if not shifted.isdisjoint(map(stroke_of, each.pieces))]
    gone = [*compress(gone, map(not_, found)), *stale]
    return SymbolChanges(gone, [*arrivals.values(), *stale], cast(dict[int, InkObject], aliases))


def ink_of(symbols: Iterable[Symbol | InkObject]) -> InkSet:
    return InkSet(piece for symbol in symbols for piece in symbol.pieces)


def is_fully_labelled(drawing: Drawing) -> bool:
    """Tell whether there is ink, and every point of it is in a symbol."""
    cited = {piece for each in drawing.symbols for piece in each.pieces}
    rest = [whole for whole in whole_strokes(drawing.strokes) if whole not in cited]
    unlabelled = rest and ink_of(drawing.symbols).outside(rest)
    return bool(drawing.strokes) and not unlabelled


def is_scatter(drawing: Drawing) -> bool:
    """Tell whether the drawing is a set of points: several strokes, and each a dot."""
    return len(drawing.strokes) > 1 and all(len(each.points) == 1 for each in drawing.strokes)
