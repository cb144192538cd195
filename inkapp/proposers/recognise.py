"""Grouping and classing the loose ink of a drawing, with the project's model."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from inkapp.ink.corrections import HasClass, NotLike
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.progress import Progress
from inkapp.project.ink_page import LOOKALIKE, InkPage, without
from inkapp.project.models import ModelRole
from inkapp.project.objects import NO_CLASS, InkObject, Origin, State
from inkapp.project.page import PREDICT, Request
from inkapp.project.pieces import InkSet, ink_of
from inkapp.proposers.proposer import Proposal, Proposer

_SUREST = math.nextafter(1, 0)
"""A confidence of 1 says that the class is the user's."""

_DOODLE = ([[0, 0], [9, 0], [9, 9]], [[0, 1], [0, 9], [8, 9]])


class Recognise(Proposer[InkPage]):
    """The proposer of symbols. The `detail` of its proposal is the `Recognition`."""

    _recogniser: Recogniser | None = None

    def propose(self, page: InkPage, request: Request, progress: Progress) -> Proposal:
        """It is never cancelled: what it has worked out of a large page serves the next edit."""
        given = [as_given(each) for each in page.objects]
        found = self._current().predict(page.strokes, page.corrections, given)
        symbols = without(tuple(_suggestions(found.symbols, page)), ink_of(page.struck_out))
        return Proposal(symbols, exact=found.exact, detail=found)

    def warm_up(self, page: InkPage) -> None:
        if not page.strokes and not page.is_manual:
            self._current().predict([Stroke(np.array(points, float)) for points in _DOODLE])

    def _current(self) -> Recogniser:
        model = self.session.resources.models[ModelRole.SYMBOLS].get()
        if self._recogniser is None or self._recogniser.model is not model:
            self._recogniser = Recogniser(model)
        return self._recogniser


def as_given(each: InkObject) -> Symbol:
    """Only a class that is the user's has any confidence, and so spreads."""
    is_users = each.is_confirmed or each.is_classed_by_user
    return Symbol(each.class_name or UNCLASSED, each.pieces, 1.0 if is_users else 0.0)


def as_suggestion(symbol: Symbol) -> InkObject:
    is_classed = symbol.class_name != UNCLASSED
    return InkObject(
        symbol.class_name if is_classed else NO_CLASS,
        symbol.pieces,
        state=State.SUGGESTED,
        origin=Origin.MODEL,
        confidence=min(float(symbol.confidence), _SUREST) if is_classed else 0.0,
        proposer=LOOKALIKE if symbol.is_lookalike else PREDICT,
    )


def _suggestions(symbols: Iterable[Symbol], page: InkPage) -> Iterator[InkObject]:
    """A symbol is the user's if they classed or grouped any of it, or set some of it apart."""
    said = [each for each in page.corrections if not isinstance(each, NotLike)]
    corrected = InkSet(piece for each in said for piece in each.pieces)
    classed = InkSet(piece for each in said if isinstance(each, HasClass) for piece in each.pieces)
    for symbol in symbols:
        suggestion = as_suggestion(symbol)
        if not corrected.inside(symbol.pieces):
            yield suggestion
        elif classed.inside(symbol.pieces):
            yield suggestion.but(class_name=symbol.class_name, origin=Origin.USER, confidence=1.0)
        else:
            yield suggestion.but(origin=Origin.USER)
