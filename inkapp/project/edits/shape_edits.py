"""Fitted shapes, and corrections to them. Each returns a new page, for `Project.save`.

The recogniser has no say in a fitted shape, nor in any symbol of a scatter. So a correction to one
takes effect at once, and its curve is fitted again. Other ink is left to `symbol_edits`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Role
from inkapp.ink.strokes import Piece, Symbol
from inkapp.project.edits import curves, symbol_edits
from inkapp.project.edits.legacies import pass_on
from inkapp.project.objects import Origin
from inkapp.project.page import InkObject, InkPage, map_corrections, without
from inkapp.project.pieces import InkSet, Pieces, ink_of, point_count, whole_strokes

Shapes = Sequence[tuple[Curve, Pieces]]
"""Curves, each with the ink that it was fitted to."""

_KINDS = {kind.value: kind for kind in (CurveKind.LINE, CurveKind.ARC, CurveKind.CIRCLE)}


def ink_to_fit(page: InkPage, selection: Pieces) -> Pieces:
    """Spare locked and hidden symbols. With no selection, spare confirmed work and writing too.

    Earlier shapes are not spared, unless they are locked.
    """
    spared: list[Symbol] = [each for each in page.confirmed if each.traits.protection]
    if not selection:
        spared += (each for each in page.confirmed if not each.is_fitted)
        spared += (each for each in page.suggested if page.roles[each.class_name] is Role.TEXT)
    ink = ink_of(spared).outside(selection or whole_strokes(page.strokes))
    if not ink:
        raise InkappError("All this ink is confirmed, locked or text. Select unlocked ink to fit.")
    return ink


def place(page: InkPage, ink: Pieces, shapes: Shapes) -> InkPage:
    """Make symbols of what was found in some ink, in place of the shapes that it was in."""
    if not shapes:
        raise InkappError("No line, arc or circle stands out here. Select just one, and fit again.")
    found = [
        InkObject(curve.kind.value, pieces, origin=Origin.MODEL, curves=(curve,))
        for curve, pieces in shapes
    ]
    former = ink_of(each for each in page.confirmed if each.is_fitted).inside(ink)
    return _add(_take(page, InkSet(former)), *found)


def set_class(page: InkPage, pieces: Iterable[Piece], class_name: str) -> InkPage:
    """A shape that is classed as another kind of shape becomes one. Else it keeps its curve."""
    selection, kind = InkSet(pieces), _KINDS.get(class_name)

    def shaped(symbol: InkObject) -> InkObject:
        return curves.fitted(symbol, kind, page.strokes) if kind else symbol

    shapes = _shapes(page, selection)
    whole = [each for each in shapes if not selection.outside(each.pieces)]
    page = _take(page, InkSet(ink_of(whole).outside(ink_of(shapes).inside(selection.pieces))))
    confirmed = (
        shaped(replace(each, class_name=class_name, origin=Origin.USER))
        if each in whole and each.class_name != class_name
        else each
        for each in page.confirmed
    )
    page = replace(page, confirmed=tuple(confirmed))
    if not page.scatter:
        return symbol_edits.set_class(page, selection.pieces, class_name)
    if loose := ink_of(whole).outside(selection.pieces):
        page = _add(page, shaped(InkObject(class_name, loose, origin=Origin.USER)))
    return _counted(page)


def group(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Make the ink one shape, like the shape that has the most of it."""
    selection = InkSet(pieces)
    shapes = _shapes(page, selection)
    if not shapes and page.scatter:
        raise InkappError("These points are in no shape. Give them a class to make one.")
    if not shapes or shapes[0].pieces == selection.pieces:
        return symbol_edits.group(page, selection.pieces)
    main = max(shapes, key=lambda each: point_count(selection.inside(each.pieces)))
    if selection.outside(main.pieces):
        grouped = InkObject(main.class_name, selection.pieces, origin=Origin.USER)
    else:
        grouped = replace(main, pieces=selection.pieces, origin=Origin.USER)
    if main.curves:
        grouped = curves.fitted(grouped, main.curves[0].kind, page.strokes)
    torn = [
        (each, [Symbol(each.class_name, selection.outside(each.pieces)), grouped])
        for each in selection.touched(page.confirmed)
    ]
    return _counted(pass_on(_add(page, grouped), torn))


def ungroup(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Take the ink out of its shapes."""
    selection = InkSet(pieces)
    if shapes := _shapes(page, selection):
        return _counted(_take(page, InkSet(ink_of(shapes).inside(selection.pieces))))
    if page.scatter:
        raise InkappError("These points are in no shape. Select some that are.")
    return symbol_edits.ungroup(page, selection.pieces)


def _shapes(page: InkPage, selection: InkSet) -> list[InkObject]:
    return [each for each in selection.touched(page.confirmed) if page.scatter or each.is_fitted]


def _take(page: InkPage, ink: InkSet) -> InkPage:
    """Leave some ink in no symbol."""
    if not ink.pieces:
        return page
    return replace(
        page,
        confirmed=curves.follow(page.confirmed, ink, None, ink.outside, page.strokes),
        corrections=map_corrections(page.corrections, ink.outside),
        suggested=without(page.suggested, ink),
        solved=False,
    )


def _add(page: InkPage, *symbols: InkObject) -> InkPage:
    page = _take(page, ink_of(symbols))
    return replace(page, confirmed=(*page.confirmed, *symbols))


def _counted(page: InkPage) -> InkPage:
    return replace(page, correction_count=page.correction_count + 1)
