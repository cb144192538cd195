"""How well predicted symbols match true ones.

A piece is a stroke, or the part of one, that the truth cites. It belongs to the predicted symbol
that holds at least 80% of its points, or to none. Ink that the truth leaves out does not count.

    total = sum((measure(truth, predicted) for truth, predicted in pairs), Measures())
    total.symbols.share
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from inkapp.ink.strokes import Piece, Symbol, merge_pieces

_ENOUGH = Fraction(4, 5)


@dataclass(frozen=True)
class Tally:
    right: int = 0
    total: int = 0

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Tally":
        return cls(sum(outcomes), len(outcomes))

    @property
    def share(self) -> float:
        """From 0 to 1, or NaN if nothing was counted."""
        return self.right / self.total if self.total else float("nan")

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.total + other.total)


@dataclass(frozen=True)
class Measures:
    """The results for some drawings. Add two to pool them.

    Attributes:
        strokes: Pieces whose predicted symbol has the right class.
        symbols: True symbols predicted with exactly their pieces and the right class.
        diagrams: Drawings with every symbol right.
    """

    strokes: Tally = field(default_factory=Tally)
    symbols: Tally = field(default_factory=Tally)
    diagrams: Tally = field(default_factory=Tally)

    def __add__(self, other: "Measures") -> "Measures":
        return Measures(
            self.strokes + other.strokes,
            self.symbols + other.symbols,
            self.diagrams + other.diagrams,
        )


def measure(truth: Sequence[Symbol], predicted: Sequence[Symbol]) -> Measures:
    """Compare the true and the predicted symbols of one drawing."""
    owners = _owners((piece for symbol in truth for piece in symbol.pieces), predicted)
    members = defaultdict(set)
    for piece, owner in owners.items():
        members[owner].add(piece)

    def has_class(piece: Piece, name: str) -> bool:
        return piece in owners and predicted[owners[piece]].class_name == name

    def is_found(symbol: Symbol) -> bool:
        first = symbol.pieces[0]
        return has_class(first, symbol.class_name) and members[owners[first]] == {*symbol.pieces}

    strokes = [has_class(piece, each.class_name) for each in truth for piece in each.pieces]
    symbols = [is_found(each) for each in truth]
    return Measures(Tally.of(strokes), Tally.of(symbols), Tally.of([all(symbols)]))


def _owners(pieces: Iterable[Piece], predicted: Sequence[Symbol]) -> dict[Piece, int]:
    """Map each piece that belongs to a predicted symbol to the index of that symbol."""
    by_stroke = defaultdict(list)
    for index, symbol in enumerate(predicted):
        for part in merge_pieces(symbol.pieces):
            by_stroke[part.stroke].append((index, part))
    owners = {}
    for piece in pieces:
        held: Counter[int] = Counter()
        for index, part in by_stroke[piece.stroke]:
            held[index] += piece.overlap(part)
        for index, count in held.most_common(1):
            if count >= _ENOUGH * (piece.stop - piece.start):
                owners[piece] = index
    return owners
