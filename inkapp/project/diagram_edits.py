"""Links and tidying. Each edit returns a new page, and confirms the symbols that it concerns.

Symbols are named by their ink, which stays the same when they are confirmed.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Form, LinkKind, Role, Segment, joined
from inkapp.ink.strokes import Symbol
from inkapp.project.page import ConfirmedSymbol, FixedLink, Page, require_suggestion
from inkapp.project.pieces import InkSet, Pieces
from inkapp.project.symbol_edits import confirm_symbols


def link(page: Page, symbol: Pieces, others: Mapping[LinkKind, Pieces | None]) -> Page:
    """Fix what the ends of a connector join, or what a text belongs to. None is nothing."""
    page = _with_ids(_confirmed(page, {symbol, *filter(None, others.values())}))
    ids = {each.pieces: each.id for each in page.confirmed if each.id}
    fixed = [
        FixedLink(ids[symbol], kind, ids[ink] if ink else None) for kind, ink in others.items()
    ]
    kept = (each for each in page.links if each.symbol != ids[symbol] or each.kind not in others)
    return replace(page, links=(*kept, *fixed), correction_count=page.correction_count + 1)


def untidy_symbols(page: Page, selection: Pieces) -> list[Pieces]:
    """List what tidying would change. That is text only if nothing but text is selected."""
    require_suggestion(page)
    ink = InkSet(selection)
    symbols = [each for each in page.shown if not selection or ink.inside(each.pieces)]
    drawn = [each for each in symbols if page.roles[each.class_name] is not Role.TEXT]
    chosen = [each.pieces for each in (drawn or (symbols if selection else ())) if _is_raw(each)]
    if not chosen:
        raise InkappError("Nothing here needs tidying. Select a symbol that is still plain ink.")
    return chosen


def tidy(page: Page, segments: Mapping[Pieces, tuple[Segment, ...]]) -> Page:
    return _resegment(_confirmed(page, segments), lambda each: segments.get(each.pieces))


def choose_form(page: Page, symbol: Pieces, index: int, form: Form) -> Page:
    """Give one segment of a tidied symbol another form."""

    def chosen(each: ConfirmedSymbol) -> tuple[Segment, ...] | None:
        if each.pieces != symbol:
            return None
        old = each.segments
        return (*old[:index], replace(old[index], form=form), *old[index + 1 :])

    return _resegment(page, chosen)


def restore_ink(page: Page, selection: Pieces) -> Page:
    """Drop the curves of the tidied symbols that hold any of this ink."""
    ink = InkSet(selection)
    return _resegment(page, lambda each: () if each.segments and ink.inside(each.pieces) else None)


def _is_raw(symbol: Symbol) -> bool:
    return not (isinstance(symbol, ConfirmedSymbol) and (symbol.curves or symbol.traits.protection))


def _confirmed(page: Page, inks: Collection[Pieces]) -> Page:
    if not {*inks} <= {each.pieces for each in page.shown}:
        raise InkappError("The symbols changed meanwhile. Try again.")
    if suggested := [each for each in page.suggested if each.pieces in inks]:
        require_suggestion(page)
        return confirm_symbols(page, suggested)
    return page


def _with_ids(page: Page) -> Page:
    lowest = min(0, *(each.id or 0 for each in page.confirmed))
    confirmed = (
        each if each.id else replace(each, id=lowest - count)
        for count, each in enumerate(page.confirmed, start=1)
    )
    return replace(page, confirmed=tuple(confirmed))


def _resegment(page: Page, change: Callable[[ConfirmedSymbol], tuple[Segment, ...] | None]) -> Page:
    """`change` gives a symbol's new segments, or None to leave it alone."""

    def changed(symbol: ConfirmedSymbol) -> ConfirmedSymbol:
        if (segments := change(symbol)) is None:
            return symbol
        symbol.traits.require_editable()
        return replace(symbol, segments=segments, curves=joined(segments))

    return replace(page, confirmed=tuple(map(changed, page.confirmed)))
