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

EVEN, SOFTNESS = 0.7, 0.13
"""Two symbols of a page at this distance share a class half of the time, and each `SOFTNESS`
nearer multiplies the odds by e."""

OVER_NOTHING, OVER_A_GUESS = 0.3, 0.85
"""The chance that a spread needs where the model has no class, or lacks the one that spreads.

Otherwise it needs more than the model's own confidence, too.
"""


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

        def follow(symbol: Symbol, shape: Floats) -> Symbol:
            distances = np.linalg.norm(shapes - shape, axis=1)
            name = examples[distances.argmin()].class_name
            chance = float(1 / (1 + np.exp((distances.min() - EVEN) / SOFTNESS)))
            if name == symbol.class_name or chance <= self._needed(symbol, name):
                return symbol
            if overlaps(symbol.pieces, refusals.get(name, ())):
                return symbol
            return replace(symbol, class_name=name, confidence=chance, is_lookalike=True)

        described = zip(symbols, self._describe(symbols), is_stated, strict=True)
        return tuple(each if is_own else follow(each, shape) for each, shape, is_own in described)

    def _needed(self, symbol: Symbol, name: str) -> float:
        if symbol.class_name == UNCLASSED:
            return OVER_NOTHING
        return max(OVER_A_GUESS, symbol.confidence if name in self._known else 0)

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
