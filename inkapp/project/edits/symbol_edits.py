"""Corrections and confirmations. Each returns a new page, for `Project.save` or another edit.

An edit that cannot apply raises `InkappError`, with a message fit for the status line.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from inkapp.errors import InkappError
from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.ink.strokes import Piece, Symbol
from inkapp.project.edits.legacies import pass_on
from inkapp.project.objects import Origin, Traits, TraitsChange
from inkapp.project.page import (
    InkObject,
    InkPage,
    map_corrections,
    require_suggestion,
    without,
)
from inkapp.project.pieces import InkSet, Pieces, ink_of, point_count


def set_class(page: InkPage, pieces: Iterable[Piece], class_name: str) -> InkPage:
    """Give the ink a class. A confirmed symbol that is selected whole stays confirmed."""
    selection = _selection(pieces)
    torn = []
    for symbol in selection.touched(page.confirmed):
        if symbol.class_name == class_name:
            continue
        if rest := selection.outside(symbol.pieces):
            page = _release(page, symbol, selection, keeps_class=rest)
            taken = Symbol(class_name, selection.inside(symbol.pieces))
            torn.append((symbol, [Symbol(symbol.class_name, rest), taken]))
        else:
            classed = replace(symbol, class_name=class_name, origin=Origin.USER)
            confirmed = (classed if each is symbol else each for each in page.confirmed)
            page = replace(page, confirmed=tuple(confirmed))
    return _correct(pass_on(page, torn), HasClass(selection.pieces, class_name))


def group(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Make the ink one symbol, apart from the rest of the symbols that it is taken from."""
    selection = _selection(pieces)
    if any(symbol.pieces == selection.pieces for symbol in page.confirmed):
        raise InkappError("This is one symbol already. Select more ink to group with it.")
    left_behind = selection.outside(ink_of(selection.touched(page.shown)).pieces)
    # Later corrections win, so the largest symbol that is taken whole gives the group its class.
    symbols = sorted(selection.touched(page.confirmed), key=lambda each: point_count(each.pieces))
    whole = [each for each in symbols if not selection.outside(each.pieces)]
    torn = []
    for symbol in symbols:
        rest = selection.outside(symbol.pieces)
        page = _release(page, symbol, selection, keeps_class=rest or symbol.pieces)
        grouped = Symbol((whole or symbols)[-1].class_name, selection.pieces)
        torn.append((symbol, [Symbol(symbol.class_name, rest), grouped]))
    page = pass_on(page, torn)
    return _correct(page, Together(selection.pieces), Apart((selection.pieces, left_behind)))


def ungroup(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Break whole symbols into their strokes, and take parts of symbols from the rest."""
    selection = _selection(pieces)
    corrections, torn = [], []
    for symbol in selection.touched(page.shown):
        rest = selection.outside(symbol.pieces)
        sides = (selection.inside(symbol.pieces), rest) if rest else _by_stroke(symbol.pieces)
        if len(sides) > 1:
            corrections.append(Apart(sides))
            if isinstance(symbol, InkObject):
                page = _release(page, symbol, selection, keeps_class=symbol.pieces)
                torn.append((symbol, [Symbol(symbol.class_name, side) for side in sides]))
    if not corrections:
        raise InkappError("A single stroke has nothing to ungroup. Cut it instead.")
    return _correct(pass_on(page, torn), *corrections)


def cut(page: InkPage, stroke: int, point: int) -> InkPage:
    """Put the ink before `point` and the ink from it on in different symbols.

    The stroke stays one trace. The cut reaches only as far along it as the symbol shown there.
    """
    around = Piece(stroke, point - 1, point + 1)
    whole = [Piece(stroke, 0, len(page.strokes[stroke].points))]
    shown = [piece for symbol in InkSet(whole).touched(page.shown) for piece in symbol.pieces]
    runs = (*shown, *InkSet(shown).outside(whole))
    run = next((piece for piece in runs if piece.overlap(around) == 2), None)
    if run is None:
        raise InkappError("The stroke or its symbol ends here already. Cut further along it.")
    selection, torn = InkSet([run]), []
    sides = ((run._replace(stop=point),), (run._replace(start=point),))
    for symbol in selection.touched(page.confirmed):
        page = _release(page, symbol, selection, keeps_class=symbol.pieces)
        kept = InkSet(min(sides, key=point_count)).outside(symbol.pieces)
        torn.append((symbol, [Symbol(symbol.class_name, kept)]))
    return _correct(pass_on(page, torn), Apart(sides))


def confirm(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Confirm the suggested symbols that hold any of this ink."""
    require_suggestion(page)
    symbols = _selection(pieces).touched(page.suggested)
    if page.scatter:
        raise InkappError("Points have no suggestions. Fit shapes to them, or give them a class.")
    if not symbols:
        raise InkappError("This ink is confirmed already. Select a suggested symbol.")
    return confirm_symbols(page, symbols)


def confirm_all(page: InkPage) -> InkPage:
    require_suggestion(page)
    return confirm_symbols(page, page.suggested)


def set_traits(page: InkPage, pieces: Iterable[Piece], change: TraitsChange) -> InkPage:
    """Change the symbols that hold any of this ink. A suggested one is confirmed first."""
    selection = _selection(pieces)
    if selection.touched(page.suggested) or not selection.touched(page.confirmed):
        page = confirm(page, selection.pieces)
    chosen = selection.touched(page.confirmed)
    changed = {id(each): replace(each, traits=change(each.traits)) for each in chosen}
    return replace(page, confirmed=tuple(changed.get(id(each), each) for each in page.confirmed))


def traits_of(page: InkPage, pieces: Iterable[Piece]) -> list[Traits]:
    """List the traits of the confirmed symbols that hold any of this ink."""
    return [each.traits for each in InkSet(pieces).touched(page.confirmed)]


def confirm_symbols(page: InkPage, symbols: Sequence[Symbol]) -> InkPage:
    """Confirm these suggested symbols, which then come last among the confirmed."""
    ink = ink_of(symbols)
    confirmed = (
        InkObject(symbol.class_name, symbol.pieces, origin=_origin(symbol, page.corrections))
        for symbol in symbols
    )
    return replace(
        page,
        confirmed=(*page.confirmed, *confirmed),
        corrections=map_corrections(page.corrections, ink.outside),
        suggested=without(page.suggested, ink),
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


def _release(page: InkPage, symbol: Symbol, selection: InkSet, *, keeps_class: Pieces) -> InkPage:
    """Turn a confirmed symbol into a suggestion, and what stays true of it into corrections.

    Its unselected ink is still one symbol, which no other unselected ink joins.
    """
    rest = selection.outside(symbol.pieces)
    facts = (
        HasClass(keeps_class, symbol.class_name),
        Together(rest),
        Apart((rest, selection.outside(page.unconfirmed_ink) if rest else ())),
    )
    return replace(
        page,
        confirmed=tuple(other for other in page.confirmed if other is not symbol),
        corrections=(*page.corrections, *facts),
        suggested=(*page.suggested, Symbol(symbol.class_name, symbol.pieces)),
    )


def _correct(page: InkPage, *corrections: Correction) -> InkPage:
    """Add one gesture's corrections, as far as they concern ink that is not confirmed."""
    everything = (*page.corrections, *corrections)
    cited = InkSet(piece for each in everything for piece in each.pieces)
    return replace(
        page,
        corrections=map_corrections(everything, ink_of(cited.touched(page.confirmed)).outside),
        correction_count=page.correction_count + 1,
        solved=False,
    )


def _selection(pieces: Iterable[Piece]) -> InkSet:
    selection = InkSet(pieces)
    if not selection.pieces:
        raise InkappError("Nothing is selected. Select some ink first.")
    return selection


def _by_stroke(pieces: Pieces) -> tuple[Pieces, ...]:
    return tuple(tuple(same) for _, same in groupby(sorted(pieces), lambda piece: piece.stroke))
