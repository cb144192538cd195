"""The snapshot of a drawing."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, filterfalse, repeat
from operator import attrgetter
from typing import NamedTuple, Self

from inkapp.ink.corrections import Apart, Correction
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind, Role, default_role
from inkapp.ink.strokes import Drawing, Piece, Stroke
from inkapp.project.curves import follow
from inkapp.project.items import Kind
from inkapp.project.objects import InkObject
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.pieces import InkSet, Pieces, ink_of, whole_strokes
from inkapp.project.store.objects import ObjectRow
from inkapp.project.store.strokes import StrokeIds

LOOKALIKE = "lookalike"
"""The `proposer` of a symbol whose class spread to it from one that the user classed."""


class FixedLink(NamedTuple):
    """A `Link` that the user made. It names symbols by id, so edits cannot shift it."""

    symbol: int
    kind: LinkKind
    other: int | None


@dataclass(frozen=True, eq=False)
class StoredInk:
    """A drawing as it was stored at one revision. Only what differs from it is written or read.

    Attributes:
        rows: The row of each object and rejection, by id.
        answer: The row that `proposed` stands for.
        entries: What each line of that row says, so that only new ones are encoded or decoded.
    """

    strokes: StrokeIds
    objects: tuple[InkObject, ...]
    rejected: tuple[InkObject, ...]
    rows: Mapping[int, ObjectRow]
    corrections: tuple[Correction, ...]
    proposed: tuple[InkObject, ...] = ()
    answer: sqlite3.Row | None = None
    entries: Mapping[str, InkObject] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class InkPage(Page[InkObject]):
    """The page of a drawing. Every `Piece` here indexes `strokes`.

    The recogniser takes all `objects` as given, and proposes symbols for the loose ink.

    Attributes:
        strokes: An unchanged stroke is the same object in each snapshot, so caches can key on it.
        corrections: Oldest first. They speak only of loose ink.
        scatter: Whether the strokes are a file's points, which no model labels.
        traced_from: The picture that it is the tracing of, if any.
    """

    kind = Kind.INK

    strokes: tuple[Stroke, ...]
    corrections: tuple[Correction, ...]
    links: tuple[FixedLink, ...]
    writer: str | None
    scatter: bool
    traced_from: int | None = None
    stored: StoredInk = field(compare=False, repr=False)

    @property
    def is_manual(self) -> bool:
        """Whether no model looks at the ink, so that a correction has to take effect by itself."""
        return self.scatter or self.partial or not self.suggesting

    @cached_property
    def question(self) -> Request | None:
        """The quick signs of loose ink are tried first."""
        if self.is_manual or not self.strokes:
            return None
        newest = InkSet([Piece(len(self.strokes) - 1, 0, 1)])
        is_open = self.proposed or not newest.touched(self._settled) or self.loose_ink
        return Request(PREDICT) if is_open else None

    def hold(self, ids: Collection[int]) -> Self:
        if not (chosen := [each for each in self.proposed if each.id in ids]):
            return self
        return replace(
            self,
            objects=(*self.objects, *chosen),
            proposed=tuple(each for each in self.proposed if each.id not in ids),
            corrections=map_corrections(self.corrections, ink_of(chosen).outside),
        )

    def add(self, objects: Sequence[InkObject]) -> Self:
        """Ink is in one symbol only, so they take theirs from any others."""
        page = self.release(ink_of(objects))
        return replace(page, objects=(*page.objects, *objects))

    def release(self, ink: InkSet) -> Self:
        """Leave some ink in no symbol."""
        if not ink.pieces:
            return self

        def rest(symbol: InkObject) -> tuple[InkObject, ...]:
            return follow([symbol], ink, None, ink.outside, self.strokes)

        return replace(
            self.reconsider(ink),
            objects=_changing(self.objects, ink, rest),
            corrections=map_corrections(self.corrections, ink.outside),
            proposed=without(self.proposed, ink),
            solved=False,
        )

    def reconsider(self, ink: InkSet) -> Self:
        """Take back the rejections that strike out this ink."""
        fits = (each for each in self.rejected if each.is_fitted)
        return replace(self, rejected=(*fits, *without(self.struck_out, ink)))

    @cached_property
    def symbols(self) -> tuple[InkObject, ...]:
        """Those that are `shown`, without the paper."""
        return tuple(each for each in self.shown if not each.is_paper)

    @cached_property
    def paper(self) -> InkSet:
        """The ink that is taken for paper, by the user or by the model."""
        return ink_of(each for each in self.shown if each.is_paper)

    @cached_property
    def drawn_ink(self) -> Pieces:
        """All the ink that is not paper."""
        return self.paper.outside(whole_strokes(self.strokes))

    @cached_property
    def lookalikes(self) -> tuple[InkObject, ...]:
        return tuple(each for each in self.proposed if each.proposer == LOOKALIKE)

    @property
    def struck_out(self) -> tuple[InkObject, ...]:
        return struck_out(self.rejected)

    @cached_property
    def loose_ink(self) -> Pieces:
        """The ink that is neither in one of the `objects` nor struck out."""
        held = set(chain.from_iterable(map(attrgetter("pieces"), self._settled)))
        wholes = zip(count(), repeat(0), map(len, map(attrgetter("points"), self.strokes)))
        rest = {whole[0]: Piece(*whole) for whole in filterfalse(held.__contains__, wholes)}
        parts = (piece for piece in held if piece.stroke in rest) if rest else ()
        return InkSet(parts).outside(rest.values())

    @property
    def drawing(self) -> Drawing:
        """The strokes and the confirmed symbols."""
        return Drawing(self.strokes, tuple(each.symbol for each in self.confirmed), self.writer)

    @cached_property
    def roles(self) -> dict[str, Role]:
        return {each.name: each.role for each in self.classes}

    def role_of(self, symbol: InkObject) -> Role:
        """A new class is not among `classes` until the page has been stored."""
        return self.roles.get(symbol.class_name) or default_role(symbol.class_name)

    def diagram_of(self, symbols: Sequence[InkObject]) -> Diagram:
        """Make a diagram of some of the symbols, which keep their order."""
        numbered = dict(enumerate(symbols))
        texts = {index: each.traits.transcription for index, each in numbered.items()}
        indices = {each.id: index for index, each in numbered.items()}
        links = (
            Link(indices[symbol], kind, other and indices[other])
            for symbol, kind, other in self.links
            if symbol in indices and (other is None or other in indices)
        )
        return Diagram(
            Drawing(self.strokes, tuple(each.symbol for each in symbols), self.writer),
            self.roles,
            tuple(links),
            {index: text for index, text in texts.items() if text},
            {index: each.curves for index, each in numbered.items() if each.curves},
            {index: each.segments for index, each in numbered.items() if each.segments},
        )

    @property
    def _settled(self) -> tuple[InkObject, ...]:
        return (*self.objects, *self.struck_out)


def struck_out(rejected: Iterable[InkObject]) -> tuple[InkObject, ...]:
    """Return the rejections whose ink is no symbol. That of a rejected fit may well be another."""
    return tuple(each for each in rejected if not each.is_fitted)


def without(symbols: tuple[InkObject, ...], ink: InkSet) -> tuple[InkObject, ...]:
    """Take ink from the symbols, and drop those left with none."""

    def rest(symbol: InkObject) -> tuple[InkObject, ...]:
        return (symbol.but(pieces=pieces),) if (pieces := ink.outside(symbol.pieces)) else ()

    return _changing(symbols, ink, rest)


def _changing(
    symbols: tuple[InkObject, ...],
    ink: InkSet,
    change: Callable[[InkObject], tuple[InkObject, ...]],
) -> tuple[InkObject, ...]:
    """Replace each symbol that holds any of this ink by what `change` makes of it, unread."""
    if not (changed := {id(each): change(each.without_reading()) for each in ink.touched(symbols)}):
        return symbols
    return tuple(chain.from_iterable(map(changed.get, map(id, symbols), zip(symbols))))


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
