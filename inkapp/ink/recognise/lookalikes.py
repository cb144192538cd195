"""Spreading the classes that the user gave to the symbols that have the same shape.

Whole symbols are compared, once the page has been grouped, and by their ink alone. So a part never
passes for the whole that it came from, and what is alike does not depend on the model.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.appearance import describe_symbols
from inkapp.ink.corrections import HasClass, NotLike
from inkapp.ink.recognise.constraints import UserInput
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.ink.strokes import Piece, Stroke, Symbol, overlaps

NEAR, SOFTNESS = 0.48, 0.1
"""Symbols of a page that are this far apart share a class about half of the time, and each
`SOFTNESS` nearer multiplies the odds by e."""

WIDENING, FARTHEST, SIZE_RATIO = 0.08, 0.9, 2
"""Where the model has no class, a spread reaches this much farther for each further class that the
user has named, as fewer kinds are left to be mistaken for it. The two must be of a size."""


class Lookalikes:
    """The spreader of classes on one page. It keeps the shapes that it has described."""

    def __init__(self, strokes: Sequence[Stroke], known: Collection[str]) -> None:
        self._strokes, self._known = strokes, known
        self._shapes: dict[tuple[Piece, ...], Floats] = {}

    def spread(self, symbols: Sequence[Symbol], given: UserInput) -> tuple[Symbol, ...]:
        """Give each suggestion the class of the most similar symbol that the user has classed.

        A given symbol with no confidence only holds its ink, and lends no class.
        """
        stated = [p for c in given.corrections if isinstance(c, HasClass) for p in c.pieces]
        is_stated = [overlaps(each.pieces, stated) for each in symbols]
        examples = [
            *(each for each in given.confirmed if each.confidence),
            *(each for each, is_own in zip(symbols, is_stated, strict=True) if is_own),
        ]
        if not examples or all(is_stated):
            return tuple(symbols)
        shapes, refusals = self._describe(examples), _refusals(given)

        widest = min(NEAR + WIDENING * (len({e.class_name for e in examples}) - 1), FARTHEST)

        def follow(symbol: Symbol, shape: Floats) -> Symbol:
            distances = np.linalg.norm(shapes - shape, axis=1)
            example = examples[distances.argmin()]
            name, reach = example.class_name, NEAR
            if symbol.class_name == UNCLASSED and self._are_of_a_size(symbol, example):
                reach = widest
            chance = float(1 / (1 + np.exp((distances.min() - reach) / SOFTNESS)))
            if name == symbol.class_name or chance <= self._needed(symbol, name):
                return symbol
            if overlaps(symbol.pieces, refusals.get(name, ())):
                return symbol
            return replace(symbol, class_name=name, confidence=chance, is_lookalike=True)

        described = zip(symbols, self._describe(symbols), is_stated, strict=True)
        return tuple(each if is_own else follow(each, shape) for each, shape, is_own in described)

    def _needed(self, symbol: Symbol, name: str) -> float:
        """The model's confidence counts only against a class that it could have chosen."""
        return max(0.5, symbol.confidence if name in self._known else 0)

    def _are_of_a_size(self, *symbols: Symbol) -> bool:
        inks = (np.vstack([piece.points(self._strokes) for piece in s.pieces]) for s in symbols)
        sizes = [np.hypot(*np.ptp(points, axis=0)) for points in inks]
        return bool(max(sizes) <= SIZE_RATIO * min(sizes))

    def _describe(self, symbols: Sequence[Symbol]) -> Floats:
        if new := [each.pieces for each in symbols if each.pieces not in self._shapes]:
            self._shapes.update(zip(new, describe_symbols(self._strokes, new), strict=True))
        return np.array([self._shapes[each.pieces] for each in symbols])


def _refusals(given: UserInput) -> dict[str, list[Piece]]:
    """Return the ink to which each class may not spread."""
    refusals: dict[str, list[Piece]] = {}
    for each in given.corrections:
        if isinstance(each, NotLike):
            refusals.setdefault(each.class_name, []).extend(each.pieces)
    return refusals
