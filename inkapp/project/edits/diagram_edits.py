"""Links and tidying. Symbols are named by their ink."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Form, LinkKind, Role, Segment, joined
from inkapp.project.edits import review
from inkapp.project.ink_page import FixedLink, InkPage
from inkapp.project.objects import InkObject
from inkapp.project.pieces import InkSet, Pieces


def link(page: InkPage, symbol: Pieces, others: Mapping[LinkKind, Pieces | None]) -> InkPage:
    """Fix what the ends of a connector join, or what a text belongs to. None is nothing.

    That confirms the connector or the text, and not what it leads to.
    """
    ids = _ids(page, {symbol, *filter(None, others.values())})
    page = review.confirm(page.hold({*ids.values()}), {ids[symbol]})
    fixed = [
        FixedLink(ids[symbol], kind, ids[ink] if ink else None) for kind, ink in others.items()
    ]
    kept = (each for each in page.links if each.symbol != ids[symbol] or each.kind not in others)
    return replace(page, links=(*kept, *fixed), correction_count=page.correction_count + 1)


def untidy_symbols(page: InkPage, selection: Pieces) -> list[Pieces]:
    """List what tidying would change. That is text only if nothing but text is selected."""
    page.require_answer()
    symbols = InkSet(selection).touched(page.symbols) if selection else page.symbols
    drawn = [each for each in symbols if page.role_of(each) is not Role.TEXT]
    chosen = [
        each.pieces
        for each in (drawn or (symbols if selection else ()))
        if not (each.curves or each.traits.protection)
    ]
    if not chosen:
        raise InkappError("Nothing here needs tidying. Select a symbol that is still plain ink.")
    return chosen


def tidy(page: InkPage, segments: Mapping[Pieces, tuple[Segment, ...]]) -> InkPage:
    """Give symbols their segments. A suggestion stays one, and is held so as to keep them."""
    page = page.hold({*_ids(page, segments).values()})
    return _resegment(page, lambda each: segments.get(each.pieces))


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


def _ids(page: InkPage, inks: Collection[Pieces]) -> dict[Pieces, int]:
    if any(each.pieces in inks for each in page.proposed):
        page.require_answer()
    ids = {each.pieces: each.id for each in page.shown if each.pieces in inks}
    if len(ids) < len(inks):
        raise InkappError("The symbols changed meanwhile. Try again.")
    return ids


def _resegment(page: InkPage, change: Callable[[InkObject], tuple[Segment, ...] | None]) -> InkPage:
    """`change` gives a symbol's new segments, or None to leave it alone."""

    def changed(symbol: InkObject) -> InkObject:
        if (segments := change(symbol)) is None:
            return symbol
        symbol.traits.require_editable()
        return replace(symbol, segments=segments, curves=joined(segments))

    return replace(page, objects=tuple(map(changed, page.objects)))
