"""Classing and regrouping ink. An edit that cannot apply raises `InkappError`.

An edit of the page's objects takes effect at once, and a fitted shape is fitted again. An edit of
loose ink is a correction, around which the recogniser solves. Regrouping says nothing of a class,
so it confirms no suggestion.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from inkapp.errors import InkappError
from inkapp.geometry.curve import CurveKind
from inkapp.ink.corrections import Apart, Correction, HasClass, NotLike, Together
from inkapp.ink.strokes import Piece, merge_pieces
from inkapp.project import curves
from inkapp.project.edits import review
from inkapp.project.ink_page import FixedLink, InkPage, map_corrections
from inkapp.project.objects import (
    NO_CLASS,
    TRANSCRIPTION,
    InkObject,
    Origin,
    State,
    Traits,
    TraitsChange,
    new_id,
)
from inkapp.project.pieces import InkSet, Pieces, ink_of, is_connected, point_count

_CURVES = {kind.value: kind for kind in (CurveKind.LINE, CurveKind.ARC, CurveKind.CIRCLE)}


def set_class(page: InkPage, pieces: Iterable[Piece], class_name: str) -> InkPage:
    """Give the ink a class. One symbol, or a part of one, becomes a label of exactly that ink.

    Ink from several proposed symbols is parted from the rest of them. Unless it redraws the border
    of one symbol, it is left to the recogniser to group, as it may be many.
    """
    selection = _selection(pieces)
    touched, proposed = selection.touched(page.objects), selection.touched(page.proposed)
    if len(touched + proposed) > 1 and any(each.is_paper for each in touched + proposed):
        page = _brought_back(page, selection)
        touched, proposed = selection.touched(page.objects), selection.touched(page.proposed)
    classed, holders = partial(_classed, page, class_name), touched + proposed
    if len(holders) == 1 and not ink_of(holders).outside(selection.pieces):
        (holder,) = holders
        if not selection.outside(holder.pieces):
            page, touched, proposed = page.hold({holder.id}), holders, []
        elif not (page.scatter or holder.is_fitted):
            part = classed(_unclassed(selection.pieces))
            return _correct(_regroup(page, touched, part))
    left_behind = selection.outside(ink_of(proposed).pieces)
    whole = {each.id: classed(each) for each in touched if not selection.outside(each.pieces)}
    torn = [
        each
        for each in touched
        if each.id not in whole and (page.scatter or classed(each) is not each)
    ]
    page = replace(page, objects=tuple(whole.get(each.id, each) for each in page.objects))
    taken, loose = ink_of(torn).inside(selection.pieces), ink_of(touched).outside(selection.pieces)
    if page.is_manual or ink_of(page.struck_out).inside(loose):
        taken, loose = (*taken, *loose), ()
    if taken:
        page = _regroup(page, torn, classed(_unclassed(merge_pieces(taken))))
    said: list[Correction] = [HasClass(loose, class_name), Apart((loose, left_behind))]
    if left_behind and _is_one_symbol(page, loose):
        said.append(Together(loose))
    return _correct(page, *said)


def reclass(page: InkPage, ids: Collection[int], class_name: str) -> InkPage:
    """Give whole symbols a class, which confirms each as it is grouped."""
    page = page.hold(ids)
    return page.with_objects(
        _classed(page, class_name, each) if each.id in ids else each for each in page.objects
    )


def take_back_spread(page: InkPage, lookalikes: Collection[InkObject]) -> InkPage:
    """Keep from these symbols the class that has spread to them."""
    if not lookalikes:
        raise InkappError("No class has spread to or from this ink. Select a symbol marked ≈.")
    return _correct(page, *(NotLike(each.pieces, each.class_name) for each in lookalikes))


def group(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Make the ink one symbol, like the object that it is an edit of, if there is any."""
    selection = _selection(pieces)
    page = _brought_back(page, selection)
    touched = selection.touched(page.objects)
    if any(each.pieces == selection.pieces for each in touched):
        raise InkappError("This is one symbol already. Select more ink to group with it.")
    if main := _grouped_into(page, selection, touched):
        grouped = _like(main, selection.pieces)
        if main.is_fitted:
            grouped = curves.fitted(grouped, main.curves[0].kind, page.strokes)
        return _correct(_regroup(page, touched, grouped))
    if page.scatter:
        raise InkappError("These points are in no shape. Give them a class to make one.")
    if page.is_manual:
        return _correct(_regroup(page, touched, _unclassed(selection.pieces)))
    left_behind = selection.outside(ink_of(selection.touched(page.proposed)).pieces)
    page = page.release(InkSet(ink_of(touched).inside(selection.pieces))).reconsider(selection)
    return _correct(page, Together(selection.pieces), Apart((selection.pieces, left_behind)))


def ungroup(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Break whole symbols into their strokes, and take parts of symbols from the rest.

    Ink that is taken from a fitted shape is left loose.
    """

    def sides_of(symbol: InkObject) -> tuple[Pieces, ...]:
        rest = selection.outside(symbol.pieces)
        return (selection.inside(symbol.pieces), rest) if rest else _by_stroke(symbol.pieces)

    selection = _selection(pieces)
    touched = selection.touched(page.objects)
    if shapes := [each for each in touched if page.scatter or each.is_fitted]:
        return _correct(page.release(InkSet(ink_of(shapes).inside(selection.pieces))))
    if page.scatter:
        raise InkappError("These points are in no shape. Select some that are.")
    parts = [
        _like(symbol, side)
        for symbol in touched
        if len(sides := sides_of(symbol)) > 1
        for side in sides
    ]
    apart = [
        Apart(sides) for sides in map(sides_of, selection.touched(page.proposed)) if len(sides) > 1
    ]
    if not (parts or apart):
        _require_answer(page, selection)
        raise InkappError("A single stroke has nothing to ungroup. Cut it instead.")
    return _correct(_regroup(page, touched, *parts), *apart)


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
    sides = ((run._replace(stop=point),), (run._replace(start=point),))
    if owners := InkSet([run]).touched(page.objects):
        return _correct(_regroup(page, owners, _like(owners[0], min(sides, key=point_count))))
    if page.is_manual:
        return _correct(_regroup(page, (), *map(_unclassed, sides)))
    return _correct(page, Apart(sides))


def confirm(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Confirm the suggested symbols that hold any of this ink."""
    return review.confirm(page, _suggested(page, pieces))


def reject(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Reject the suggested symbols that hold any of this ink, which stays on the page."""
    return review.reject(page, _suggested(page, pieces))


def set_traits(page: InkPage, pieces: Iterable[Piece], change: TraitsChange) -> InkPage:
    """Change the symbols that hold any of this ink, which confirms them."""
    selection = _selection(pieces)
    _require_answer(page, selection)
    if not (ids := {each.id for each in selection.touched(page.shown)}):
        raise InkappError("This ink is in no symbol. Give it a class first.")
    page = review.confirm(page, ids)
    objects = (
        replace(each, traits=change(each.traits)) if each.id in ids else each
        for each in page.objects
    )
    return replace(page, objects=tuple(objects))


def _brought_back(page: InkPage, selection: InkSet) -> InkPage:
    """Leave loose any of this ink that is paper, whose grouping means nothing."""
    return page.release(InkSet(page.paper.inside(selection.pieces)))


def _classed(page: InkPage, class_name: str, symbol: InkObject) -> InkObject:
    if symbol.class_name == class_name and symbol.is_confirmed:
        return symbol
    kind = _CURVES.get(class_name) if page.scatter or symbol.is_fitted else None
    symbol = symbol.edit(class_name=class_name)
    return curves.fitted(symbol, kind, page.strokes) if kind else symbol


def _is_one_symbol(page: InkPage, loose: Pieces) -> bool:
    """Whole symbols are classed in bulk, and so are parts that lie apart, such as arrowheads."""
    ink = InkSet(loose)
    wholes = sum(not ink.outside(each.pieces) for each in ink.touched(page.proposed))
    return len(loose) > 1 and wholes < 2 and is_connected(loose, page.strokes)


def _require_answer(page: InkPage, selection: InkSet) -> None:
    """Only loose ink has to wait for one."""
    if page.needs_suggestion and ink_of(selection.touched(page.objects)).outside(selection.pieces):
        page.require_answer()


def _suggested(page: InkPage, pieces: Iterable[Piece]) -> set[int]:
    selection = _selection(pieces)
    _require_answer(page, selection)
    if not (symbols := selection.touched(page.suggested)):
        raise InkappError("No suggestion is selected. Select a symbol with a dashed outline.")
    return {each.id for each in symbols}


def _grouped_into(
    page: InkPage, selection: InkSet, touched: Sequence[InkObject]
) -> InkObject | None:
    """A label that lends only a little of its ink does not vouch for the other ink."""

    def share(each: InkObject) -> int:
        return point_count(selection.inside(each.pieces))

    labels = [each for each in touched if each.is_confirmed]
    held = [each for each in touched if not each.is_confirmed]
    grows = any(2 * share(each) > point_count(each.pieces) for each in labels)
    is_labelled = not ink_of(labels).outside(selection.pieces)
    chosen = labels if grows or is_labelled or (page.scatter and not held) else held
    return max(chosen, key=share, default=None)


def _like(symbol: InkObject, pieces: Pieces) -> InkObject:
    """Make a symbol of other ink, with this one's class and state."""
    origin = Origin.USER if symbol.is_confirmed else symbol.origin
    own = replace(symbol, id=new_id(), origin=origin, traits=Traits(), curves=(), segments=())
    return replace(own, pieces=merge_pieces(pieces), source={})


def _unclassed(pieces: Pieces) -> InkObject:
    return InkObject(NO_CLASS, pieces, state=State.SUGGESTED, confidence=0.0)


def _regroup(page: InkPage, touched: Iterable[InkObject], *symbols: InkObject) -> InkPage:
    """Give ink to new symbols. A `touched` object's id, attributes and links go with most of it."""
    ink = ink_of(symbols)
    sources: defaultdict[int, list[InkObject]] = defaultdict(list)
    for old in touched:
        shares = [point_count(InkSet(old.pieces).inside(each.pieces)) for each in symbols]
        if max(shares, default=0) > point_count(ink.outside(old.pieces)):
            sources[shares.index(max(shares))].append(old)
    successors: dict[int, int] = {}
    new = list(symbols)
    for index, olds in sources.items():
        olds.sort(key=lambda each: (each.is_confirmed, point_count(each.pieces)))
        main = olds[-1]
        new[index] = replace(new[index], id=main.id, traits=_merged(olds), source=main.source)
        successors |= {each.id: main.id for each in olds}
    page = page.release(ink)
    rests = (
        replace(each, id=new_id(), traits=Traits(), source={}) if each.id in successors else each
        for each in page.objects
    )
    return replace(page, objects=(*rests, *new), links=_relinked(page.links, successors))


def _merged(ranked: Sequence[InkObject]) -> Traits:
    """Where they disagree, the last wins. Transcriptions are joined in the order of drawing."""
    ranked = [each.without_reading() for each in ranked]
    attributes = dict(pair for each in ranked for pair in each.traits.attributes)
    texts = (each.traits.transcription for each in sorted(ranked, key=lambda s: min(s.pieces)))
    traits = Traits(attributes=tuple(attributes.items()))
    return traits.with_attribute(TRANSCRIPTION, " ".join(filter(None, texts)))


def _relinked(links: Iterable[FixedLink], successors: Mapping[int, int]) -> tuple[FixedLink, ...]:
    """Where two links become one, that of the symbol which keeps its id wins."""
    kept = {}
    for link in sorted(links, key=lambda each: successors.get(each.symbol) == each.symbol):
        symbol = successors.get(link.symbol, link.symbol)
        other = link.other and successors.get(link.other, link.other)
        if symbol != other:
            kept[symbol, link.kind] = FixedLink(symbol, link.kind, other)
    return tuple(kept.values())


def _correct(page: InkPage, *corrections: Correction) -> InkPage:
    """Count one correction, and keep what it says of loose ink."""
    said = map_corrections(corrections, lambda pieces: pieces)
    return replace(page.with_objects(page.objects), corrections=(*page.corrections, *said))


def _selection(pieces: Iterable[Piece]) -> InkSet:
    selection = InkSet(pieces)
    if not selection.pieces:
        raise InkappError("Nothing is selected. Select some ink first.")
    return selection


def _by_stroke(pieces: Pieces) -> tuple[Pieces, ...]:
    return tuple(tuple(same) for _, same in groupby(sorted(pieces), lambda piece: piece.stroke))
