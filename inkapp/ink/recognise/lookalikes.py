"""Spreading the classes that the user gave to the symbols that look alike.

Whole symbols are compared, once the page has been grouped. Only the same shape overrules a model's
class, as its network has learned to see no difference there. A model with no classes compares them
by its network's embedding, to which a bent wire is like a straight one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink.appearance import describe_symbols
from inkapp.ink.corrections import HasClass, NotLike
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.recognise.constraints import UserInput
from inkapp.ink.strokes import Piece, Stroke, Symbol, overlaps
from inkapp.learning.probabilities import sigmoid

NEAR, SOFTNESS = 0.48, 0.1
"""Symbols of a page whose shapes are this far apart share a class about half of the time, and each
`SOFTNESS` nearer multiplies the odds by e."""

AKIN, WIDENING, FARTHEST = 0.6, 0.05, 0.8
"""Likewise for embeddings. A spread reaches farther for each further class that the user has named,
as fewer kinds are left to be mistaken for it."""


@dataclass(frozen=True, eq=False)
class Embedding:
    """The network's view of a page.

    Attributes:
        nodes: (n, width) its last state of each node.
        group: (n,) the symbols that its first round suggests, whatever the user has said.
    """

    graph: InkGraph
    nodes: Floats
    group: Ints

    def of(self, symbols: Sequence[Symbol]) -> Floats:
        """Return a unit vector for each symbol."""
        sums = np.array([self.nodes[self._members(each)].sum(axis=0) for each in symbols], float)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    def is_part(self, symbol: Symbol) -> bool:
        """Tell whether it was taken from a larger symbol, whose embedding it then shares."""
        own = self._members(symbol)
        return bool(np.isin(self.group, self.group[own]).sum() > len(own))

    def _members(self, symbol: Symbol) -> list[int]:
        spans = map(self.graph.ink.span, symbol.pieces)
        return [node for span in spans for node in self.graph.nodes_between(*span)]


class Lookalikes:
    """The spreader of classes on one page. It keeps the shapes that it has described."""

    def __init__(self, strokes: Sequence[Stroke], known: Collection[str]) -> None:
        self._strokes, self._known = strokes, known
        self._shapes: dict[tuple[Piece, ...], Floats] = {}

    def spread(
        self, symbols: Sequence[Symbol], given: UserInput, embedding: Embedding | None = None
    ) -> tuple[Symbol, ...]:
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
        margins, refusals = self._margins(symbols, examples, embedding), _refusals(given)

        def follow(symbol: Symbol, margins: Floats) -> Symbol:
            name = examples[margins.argmax()].class_name
            chance = float(sigmoid(margins / SOFTNESS).max())
            if name == symbol.class_name or chance <= self._needed(symbol, name):
                return symbol
            if overlaps(symbol.pieces, refusals.get(name, ())):
                return symbol
            return replace(symbol, class_name=name, confidence=chance, is_lookalike=True)

        compared = zip(symbols, margins, is_stated, strict=True)
        return tuple(each if is_own else follow(each, row) for each, row, is_own in compared)

    def _margins(
        self, symbols: Sequence[Symbol], examples: Sequence[Symbol], embedding: Embedding | None
    ) -> Floats:
        """Return (symbols, examples): how far within each example's reach each symbol lies."""
        by_shape = NEAR - _distances(self._describe(symbols), self._describe(examples))
        if embedding is None:
            return by_shape
        named = len({each.class_name for each in examples})
        reach = min(AKIN + WIDENING * (named - 1), FARTHEST)
        by_network = reach - _distances(embedding.of(symbols), embedding.of(examples))
        return np.where([embedding.is_part(each) for each in examples], by_shape, by_network)

    def _needed(self, symbol: Symbol, name: str) -> float:
        """The model's confidence counts only against a class that it could have chosen."""
        return max(0.5, symbol.confidence if name in self._known else 0)

    def _describe(self, symbols: Sequence[Symbol]) -> Floats:
        if new := [each.pieces for each in symbols if each.pieces not in self._shapes]:
            self._shapes.update(zip(new, describe_symbols(self._strokes, new), strict=True))
        return np.array([self._shapes[each.pieces] for each in symbols])


def _distances(rows: Floats, others: Floats) -> Floats:
    squares = (rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T
    return np.asarray(np.sqrt(squares.clip(0)))


def _refusals(given: UserInput) -> dict[str, list[Piece]]:
    """Return the ink to which each class may not spread."""
    refusals: dict[str, list[Piece]] = {}
    for each in given.corrections:
        if isinstance(each, NotLike):
            refusals.setdefault(each.class_name, []).extend(each.pieces)
    return refusals
