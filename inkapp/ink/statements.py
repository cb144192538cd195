"""All that the user has said of a page, looked up by stroke."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from inkapp.ink.corrections import Apart, Correction
from inkapp.ink.strokes import Piece, Symbol

Numbers = Mapping[int, int]
"""The new index of each stroke that is kept."""

Said = TypeVar("Said", bound=Correction | Symbol)


@dataclass(frozen=True, eq=False)
class Statements:
    corrections: tuple[Correction, ...] = ()
    confirmed: tuple[Symbol, ...] = ()

    def about(self, numbers: Numbers) -> "Statements":
        """Keep what is said of these strokes, in the same order and by their new numbers."""
        corrections, confirmed = (
            sorted({index for stroke in numbers for index in mentions.get(stroke, ())})
            for mentions in self._mentions
        )
        return Statements(
            tuple(renumbered(self.corrections[index], numbers) for index in corrections),
            tuple(renumbered(self.confirmed[index], numbers) for index in confirmed),
        )

    def changes_from(self, old: "Statements") -> list[int]:
        """Return the strokes of which something was said, taken back, or put in another order."""
        changed: list[Correction | Symbol] = []
        if self.confirmed != old.confirmed:
            changed += set(self.confirmed) ^ set(old.confirmed)
        matcher = SequenceMatcher(None, old.corrections, self.corrections, autojunk=False)
        for change, old_start, old_stop, start, stop in matcher.get_opcodes():
            if change != "equal":
                changed += old.corrections[old_start:old_stop] + self.corrections[start:stop]
        return [piece.stroke for each in changed for piece in each.pieces]

    @cached_property
    def _mentions(self) -> list[dict[int, list[int]]]:
        return [_by_stroke(self.corrections), _by_stroke(self.confirmed)]


def renumbered(said: Said, numbers: Numbers) -> Said:
    """Return the same of the strokes that are kept: the same object, if that changes nothing."""
    if all(numbers.get(piece.stroke) == piece.stroke for piece in said.pieces):
        return said
    if isinstance(said, Apart):
        return replace(said, sides=tuple(_moved(side, numbers) for side in said.sides))
    return replace(said, pieces=_moved(said.pieces, numbers))


def _moved(pieces: Iterable[Piece], numbers: Numbers) -> tuple[Piece, ...]:
    return tuple(Piece(numbers[own], start, stop) for own, start, stop in pieces if own in numbers)


def _by_stroke(said: Sequence[Correction | Symbol]) -> dict[int, list[int]]:
    mentions = defaultdict(list)
    for index, each in enumerate(said):
        for piece in each.pieces:
            mentions[piece.stroke].append(index)
    return mentions
