"""Links and tidying. Each edit returns a new page, and confirms the symbols that it concerns.

Symbols are named by their ink, which stays the same when they are confirmed.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Form, LinkKind, Role, Segment, joined
from inkapp.ink.strokes import Symbol
from inkapp.project.edits.symbol_edits import confirm_symbols
from inkapp.project.page import FixedLink, InkObject, InkPage, require_suggestion
from inkapp.project.pieces import InkSet, Pieces


def link(page: InkPage, symbol: Pieces, others: Mapping[LinkKind, Pieces | None]) -> InkPage:
    """Fix what the ends of a connector join, or what a text belongs to. None is nothing."""
    page = _with_ids(_confirmed(page, {symbol, *filter(None, others.values())}))
    ids = {each.pieces: each.id for each in page.confirmed if each.id}
    fixed = [
        FixedLink(ids[symbol], kind, ids[ink] if ink else None) for kind, ink in others.items()
    ]
    kept = (each for each in page.links if each.symbol != ids[symbol] or each.kind not in others)
    return replace(page, links=(*kept, *fixed), correction_count=page.correction_count + 1)


def untidy_symbols(page: InkPage, selection: Pieces) -> list[Pieces]:
    """List what tidying would change. That is text only if nothing but text is selected."""
    require_suggestion(page)
    ink = InkSet(selection)
    symbols = [each for each in page.shown if not selection or ink.inside(each.pieces)]
    drawn = [each for each in symbols if page.roles[each.class_name] is not Role.TEXT]
    chosen = [each.pieces for each in (drawn or (symbols if selection else ())) if _is_raw(each)]
    if not chosen:
        raise InkappError("Nothing here needs tidying. Select a symbol that is still plain ink.")
    return chosen


def tidy(page: InkPage, segments: Mapping[Pieces, tuple[Segment, ...]]) -> InkPage:
    return _resegment(_confirmed(page, segments), lambda each: segments.get(each.pieces))


def choose_form(page: InkPage, symbol: Pieces, index: int, form: Form) -> InkPage:
    """Give one segment of a tidied symbol another form."""

    def chosen(each: InkObject) -> tuple[Segment, ...] | None:
        if each.pieces != symbol:
            return None
        old = each.segments
        return (*old[:index], replace(old[index], form=form), *old[index + 1 :])

    return _resegment(page, chosen)


def restore_ink(page: InkPage, selection: Pieces) -> InkPage:
    """Drop the curves of the tidied symbols that hold any of this ink."""
    ink = InkSet(selection)
    return _resegment(page, lambda each: () if each.segments and ink.inside(each.pieces) else None)


def _is_raw(symbol: Symbol) -> bool:
    return not (isinstance(symbol, InkObject) and (symbol.curves or symbol.traits.protection))


def _confirmed(page: InkPage, inks: Collection[Pieces]) -> InkPage:
    if not {*inks} <= {each.pieces for each in page.shown}:
        raise InkappError("The symbols changed meanwhile. Try again.")
    if suggested := [each for each in page.suggested if each.pieces in inks]:
        require_suggestion(page)
        return confirm_symbols(page, suggested)
    return page


def _with_ids(page: InkPage) -> InkPage:
    lowest = min(0, *(each.id or 0 for each in page.confirmed))
    confirmed = (
        each if each.id else replace(each, id=lowest - count)
        for count, each in enumerate(page.confirmed, start=1)
    )
    return replace(page, confirmed=tuple(confirmed))


def _resegment(page: InkPage, change: Callable[[InkObject], tuple[Segment, ...] | None]) -> InkPage:
    """`change` gives a symbol's new segments, or None to leave it alone."""

    def changed(symbol: InkObject) -> InkObject:
        if (segments := change(symbol)) is None:
            return symbol
        symbol.traits.require_editable()
        return replace(symbol, segments=segments, curves=joined(segments))

    return replace(page, confirmed=tuple(map(changed, page.confirmed)))
