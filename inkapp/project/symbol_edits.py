"""Corrections and confirmations. Each returns a new page, for `Project.save` or another edit.

An edit that cannot apply raises `InkappError`, with a message fit for the status line.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from inkapp.errors import InkappError
from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.ink.strokes import Piece, Symbol
from inkapp.project.page import (
    ConfirmedSymbol,
    Page,
    map_corrections,
    map_symbols,
    require_suggestion,
)
from inkapp.project.pieces import InkSet, Pieces, ink_of
from inkapp.project.traits import Origin, Traits, TraitsChange


def set_class(page: Page, pieces: Iterable[Piece], class_name: str) -> Page:
    """Give the ink a class. A confirmed symbol that is selected whole stays confirmed."""
    selection = _selection(pieces)
    confirmed = tuple(
        symbol
        if symbol.class_name == class_name or selection.outside(symbol.pieces)
        else replace(symbol, class_name=class_name, origin=Origin.USER)
        for symbol in page.confirmed
    )
    page = replace(page, confirmed=confirmed)
    for symbol in _touched(confirmed, selection):
        if symbol.class_name != class_name:
            page = _release(page, symbol, selection, keeps_class=selection.outside(symbol.pieces))
    return _correct(page, HasClass(selection.pieces, class_name))


def group(page: Page, pieces: Iterable[Piece]) -> Page:
    """Make the ink one symbol, apart from the rest of the symbols that it is taken from."""
    selection = _selection(pieces)
    if any(symbol.pieces == selection.pieces for symbol in page.confirmed):
        raise InkappError("This is one symbol already. Select more ink to group with it.")
    left_behind = selection.outside(ink_of(_touched(page.shown, selection)).pieces)
    # Later corrections win, so the largest symbol that is taken whole gives the group its class.
    for symbol in sorted(_touched(page.confirmed, selection), key=_point_count):
        rest = selection.outside(symbol.pieces)
        page = _release(page, symbol, selection, keeps_class=rest or symbol.pieces)
    return _correct(page, Together(selection.pieces), Apart((selection.pieces, left_behind)))


def ungroup(page: Page, pieces: Iterable[Piece]) -> Page:
    """Break whole symbols into their strokes, and take parts of symbols from the rest."""
    selection = _selection(pieces)
    corrections = []
    for symbol in _touched(page.shown, selection):
        rest = selection.outside(symbol.pieces)
        sides = (selection.inside(symbol.pieces), rest) if rest else _by_stroke(symbol.pieces)
        if len(sides) > 1:
            corrections.append(Apart(sides))
            if symbol in page.confirmed:
                page = _release(page, symbol, selection, keeps_class=symbol.pieces)
    if not corrections:
        raise InkappError("A single stroke has nothing to ungroup. Cut it instead.")
    return _correct(page, *corrections)


def cut(page: Page, stroke: int, point: int) -> Page:
    """Put the ink before `point` and the ink from it on in different symbols.

    The stroke stays one trace. The cut reaches only as far along it as the symbol shown there.
    """
    around = Piece(stroke, point - 1, point + 1)
    shown = [piece for symbol in page.shown for piece in symbol.pieces]
    runs = (
        *shown,
        *ink_of(page.shown).outside([Piece(stroke, 0, len(page.strokes[stroke].points))]),
    )
    run = next((piece for piece in runs if piece.overlap(around) == 2), None)
    if run is None:
        raise InkappError("The stroke or its symbol ends here already. Cut further along it.")
    selection = InkSet([run])
    for symbol in _touched(page.confirmed, selection):
        page = _release(page, symbol, selection, keeps_class=symbol.pieces)
    return _correct(page, Apart(((run._replace(stop=point),), (run._replace(start=point),))))


def confirm(page: Page, pieces: Iterable[Piece]) -> Page:
    """Confirm the suggested symbols that hold any of this ink."""
    require_suggestion(page)
    symbols = _touched(page.suggested, _selection(pieces))
    if page.scatter:
        raise InkappError("Points have no suggestions. Fit shapes to them, or give them a class.")
    if not symbols:
        raise InkappError("This ink is confirmed already. Select a suggested symbol.")
    return confirm_symbols(page, symbols)


def confirm_all(page: Page) -> Page:
    require_suggestion(page)
    return confirm_symbols(page, page.suggested)


def set_traits(page: Page, pieces: Iterable[Piece], change: TraitsChange) -> Page:
    """Change the symbols that hold any of this ink. A suggested one is confirmed first."""
    selection = _selection(pieces)
    if _touched(page.suggested, selection) or not _touched(page.confirmed, selection):
        page = confirm(page, selection.pieces)
    confirmed = (
        replace(each, traits=change(each.traits)) if selection.inside(each.pieces) else each
        for each in page.confirmed
    )
    return replace(page, confirmed=tuple(confirmed))


def traits_of(page: Page, pieces: Iterable[Piece]) -> list[Traits]:
    """List the traits of the confirmed symbols that hold any of this ink."""
    ink = InkSet(pieces)
    return [each.traits for each in page.confirmed if ink.inside(each.pieces)]


def confirm_symbols(page: Page, symbols: Sequence[Symbol]) -> Page:
    """Confirm these suggested symbols, which then come last among the confirmed."""
    ink = ink_of(symbols)
    confirmed = (
        ConfirmedSymbol(symbol.class_name, symbol.pieces, origin=_origin(symbol, page.corrections))
        for symbol in symbols
    )
    return replace(
        page,
        confirmed=(*page.confirmed, *confirmed),
        corrections=map_corrections(page.corrections, ink.outside),
        suggested=map_symbols(page.suggested, ink.outside),
    )


def _origin(symbol: Symbol, corrections: Iterable[Correction]) -> Origin:
    """A symbol is the user's if they classed or grouped any of it, or set some of it apart."""
    ink = InkSet(symbol.pieces)
    corrected = any(
        any(not ink.outside(side) for side in correction.sides)
        if isinstance(correction, Apart)
        else ink.inside(correction.pieces)
        for correction in corrections
    )
    return Origin.USER if corrected else Origin.MODEL


def _release(page: Page, symbol: Symbol, selection: InkSet, *, keeps_class: Pieces) -> Page:
    """Turn a confirmed symbol into a suggestion, and what stays true of it into corrections.

    Its unselected ink is still one symbol, which no other unselected ink joins.
    """
    rest = selection.outside(symbol.pieces)
    facts = (
        HasClass(keeps_class, symbol.class_name),
        Together(rest),
        Apart((rest, selection.outside(page.unconfirmed_ink))),
    )
    return replace(
        page,
        confirmed=tuple(other for other in page.confirmed if other != symbol),
        corrections=(*page.corrections, *facts),
        suggested=(*page.suggested, Symbol(symbol.class_name, symbol.pieces)),
    )


def _correct(page: Page, *corrections: Correction) -> Page:
    """Add one gesture's corrections, as far as they concern ink that is not confirmed."""
    everything = (*page.corrections, *corrections)
    return replace(
        page,
        corrections=map_corrections(everything, ink_of(page.confirmed).outside),
        correction_count=page.correction_count + 1,
        solved=False,
    )


def _selection(pieces: Iterable[Piece]) -> InkSet:
    selection = InkSet(pieces)
    if not selection.pieces:
        raise InkappError("Nothing is selected. Select some ink first.")
    return selection


def _touched(symbols: Iterable[Symbol], selection: InkSet) -> list[Symbol]:
    return [symbol for symbol in symbols if selection.inside(symbol.pieces)]


def _by_stroke(pieces: Pieces) -> tuple[Pieces, ...]:
    return tuple(tuple(same) for _, same in groupby(sorted(pieces), lambda piece: piece.stroke))


def _point_count(symbol: Symbol) -> int:
    return sum(piece.stop - piece.start for piece in symbol.pieces)
