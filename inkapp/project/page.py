"""An immutable snapshot of one item's ink, safe to hand to another thread."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, filterfalse, repeat
from operator import attrgetter
from typing import NamedTuple, TypeVar

from inkapp.errors import InkappError
from inkapp.geometry.curve import Curve
from inkapp.ink.corrections import Apart, Correction
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind, Role, Segment
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Origin, State, Traits
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import AnySymbol, InkSet, Pieces
from inkapp.project.store.strokes import StrokeIds


@dataclass(frozen=True, kw_only=True)
class InkObject(Symbol):
    """A symbol that inference may not change.

    Attributes:
        id: Names its object, once that is stored. Until then, a link knows it by a negative one.
        curves: What all its ink was fitted or tidied to, if anything.
        segments: If it was tidied, what the curves were chosen from.
    """

    origin: Origin
    traits: Traits = field(default_factory=Traits)
    id: int | None = None
    curves: tuple[Curve, ...] = ()
    segments: tuple[Segment, ...] = ()
    state: State = State.CONFIRMED

    @property
    def is_fitted(self) -> bool:
        return bool(self.curves) and not self.segments


class FixedLink(NamedTuple):
    """A `Link` that the user made. It names confirmed symbols by id, so edits cannot shift it."""

    symbol: int
    kind: LinkKind
    other: int | None


@dataclass(frozen=True, eq=False)
class Stored:
    """What the store held at a page's revision. Only what differs from it is written or read.

    Attributes:
        rows: The row of each confirmed symbol, by id.
        suggestion: The row that `suggested` stands for.
    """

    strokes: StrokeIds
    confirmed: tuple[InkObject, ...]
    rows: Mapping[int | None, sqlite3.Row]
    corrections: tuple[Correction, ...]
    suggested: tuple[Symbol, ...]
    suggestion: sqlite3.Row | None


@dataclass(frozen=True)
class InkPage:
    """Every `Piece` here indexes `strokes`, and every class name is the project's current one.

    Attributes:
        item: The item's id.
        revision: Grows whenever the strokes, confirmed symbols or corrections change.
        strokes: An unchanged stroke is the same object in each snapshot, so caches can key on it.
        corrections: Oldest first. They speak only of ink that is not confirmed.
        suggested: The pending suggestion. After an edit, it is what remains of the last one.
        solved: Whether `suggested` was computed for this revision.
        exact: Whether `suggested` is known to be the most probable answer.
        model: The id of the project's model for this kind of item, or None for the default.
        suggested_by: Likewise, of the model that was in use when `suggested` was computed.
        scatter: Whether the strokes are a file's points, which no model labels.
        stored: What the page was before any edits that are not yet saved.
    """

    item: int
    revision: int
    strokes: tuple[Stroke, ...]
    confirmed: tuple[InkObject, ...]
    corrections: tuple[Correction, ...]
    suggested: tuple[Symbol, ...]
    solved: bool
    exact: bool
    classes: tuple[ObjectClass, ...]
    correction_count: int
    writer: str | None
    model: int | None = None
    suggested_by: int | None = None
    links: tuple[FixedLink, ...] = ()
    scatter: bool = False
    stored: Stored | None = field(default=None, compare=False, repr=False)

    @cached_property
    def shown(self) -> tuple[Symbol, ...]:
        """The symbols that the user sees: confirmed, then suggested."""
        return (*self.confirmed, *self.suggested)

    @cached_property
    def unconfirmed_ink(self) -> Pieces:
        held = set(chain.from_iterable(map(attrgetter("pieces"), self.confirmed)))
        wholes = zip(count(), repeat(0), map(len, map(attrgetter("points"), self.strokes)))
        rest = {whole[0]: Piece(*whole) for whole in filterfalse(held.__contains__, wholes)}
        parts = (piece for piece in held if piece.stroke in rest) if rest else ()
        return InkSet(parts).outside(rest.values())

    @property
    def needs_suggestion(self) -> bool:
        return not self.solved and self._is_open

    @property
    def wants_suggestion(self) -> bool:
        """An earlier model's suggestion may be accepted, but is worth replacing."""
        outdated = self.suggested_by != self.model and self._is_open
        return self.needs_suggestion or outdated

    @property
    def drawing(self) -> Drawing:
        """The strokes and the confirmed symbols."""
        symbols = tuple(Symbol(each.class_name, each.pieces) for each in self.confirmed)
        return Drawing(self.strokes, symbols, self.writer)

    @cached_property
    def roles(self) -> dict[str, Role]:
        return {each.name: each.role for each in self.classes}

    @property
    def diagram(self) -> Diagram:
        """The confirmed work. Its symbols are numbered as in `confirmed`."""
        numbered = dict(enumerate(self.confirmed))
        texts = {index: each.traits.transcription for index, each in numbered.items()}
        indices = {each.id: index for index, each in numbered.items() if each.id}
        links = (
            Link(indices[symbol], kind, other and indices[other])
            for symbol, kind, other in self.links
            if symbol in indices and (other is None or other in indices)
        )
        return Diagram(
            self.drawing,
            self.roles,
            tuple(links),
            {index: text for index, text in texts.items() if text},
            {index: each.curves for index, each in numbered.items() if each.curves},
        )

    @property
    def shown_diagram(self) -> Diagram:
        """The same with the suggestion, numbered as in `shown`."""
        return replace(self.diagram, drawing=Drawing(self.strokes, self.shown, self.writer))

    @cached_property
    def _is_open(self) -> bool:
        """Whether any ink is unconfirmed. The quick signs of that are tried first."""
        if self.scatter or not self.strokes:
            return False
        newest = InkSet([Piece(len(self.strokes) - 1, 0, 1)])
        return bool(self.suggested or not newest.touched(self.confirmed) or self.unconfirmed_ink)


AnyPage = InkPage | PicturePage
SomePage = TypeVar("SomePage", InkPage, PicturePage)


def require_suggestion(page: AnyPage) -> None:
    """What remains of an old suggestion may contradict the latest correction."""
    if page.needs_suggestion:
        raise InkappError("The suggestion is not ready yet. Try again in a moment.")


def map_symbols(
    symbols: Iterable[AnySymbol], change: Callable[[Pieces], Pieces]
) -> tuple[AnySymbol, ...]:
    """Change the ink of each symbol, and drop those left with none."""
    return tuple(
        symbol if pieces == symbol.pieces else replace(symbol, pieces=pieces)
        for symbol in symbols
        if (pieces := change(symbol.pieces))
    )


def without(symbols: tuple[AnySymbol, ...], ink: InkSet) -> tuple[AnySymbol, ...]:
    """Take ink from the symbols, and drop those left with none."""
    rests = {id(each): map_symbols([each], ink.outside) for each in ink.touched(symbols)}
    if not rests:
        return symbols
    return tuple(rest for each in symbols for rest in rests.get(id(each), (each,)))


def map_corrections(
    corrections: Iterable[Correction], change: Callable[[Pieces], Pieces]
) -> tuple[Correction, ...]:
    """Change the ink of each correction, and drop those left with nothing to say."""
    kept: list[Correction] = []
    for correction in corrections:
        if isinstance(correction, Apart):
            sides = tuple(filter(None, map(change, correction.sides)))
            if len(sides) > 1:
                kept.append(correction if sides == correction.sides else Apart(sides))
        elif pieces := change(correction.pieces):
            is_same = pieces == correction.pieces
            kept.append(correction if is_same else replace(correction, pieces=pieces))
    return tuple(kept)
