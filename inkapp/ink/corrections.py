"""What a user can say about ink. The recogniser treats each as a hard constraint.

Corrections come oldest first. Where two contradict each other the later one wins, and as much
of the earlier one is kept as can be.
"""

from dataclasses import dataclass

from inkapp.ink.strokes import Piece


@dataclass(frozen=True)
class HasClass:
    """The constraint that this ink has a class, which may be new, in one symbol or several."""

    pieces: tuple[Piece, ...]
    class_name: str


@dataclass(frozen=True)
class Together:
    """The constraint that this ink is in one symbol, which other ink may join."""

    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Apart:
    """The constraint that no symbol holds ink from two of these sides."""

    sides: tuple[tuple[Piece, ...], ...]

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return tuple(piece for side in self.sides for piece in side)


@dataclass(frozen=True)
class NotLike:
    """The constraint that a class does not spread to this ink. The model may still suggest it."""

    pieces: tuple[Piece, ...]
    class_name: str


Correction = HasClass | Together | Apart | NotLike
