"""Comparing new suggestions with what the user has already seen or decided."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any

from inkapp.geometry import NO_PIXELS, iou
from inkapp.ink.corrections import NotLike
from inkapp.project.ink_page import LOOKALIKE, InkPage
from inkapp.project.objects import NO_CLASS, InkObject, Origin, PictureObject, SomeObject
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import InkSet, Pieces, ink_of, renumbered

UNCHANGED = 0.97
"""A suggestion has not visibly moved if its intersection over union with itself is this high."""

SAME = 0.9
"""Two objects of a picture look alike if their intersection over union is at least this."""

_grounds = attrgetter("confidence", "origin", "proposer")

RELATED = 0.5
"""With more than this, one is a revision of the other."""


def undecided(page: Page[Any], objects: Sequence[SomeObject]) -> list[SomeObject]:
    """Leave out the suggestions that repeat a label or a rejection."""
    decided = (*page.confirmed, *page.rejected)
    if not isinstance(page, PicturePage):
        known = set(map(_content, decided))
        return [each for each in objects if _content(each) not in known]
    return _unlike(page, objects, decided)


def follow(page: Page[Any], objects: Sequence[Any], *, mark: bool) -> Sequence[Any]:
    """Give a new answer the ids of the last one, and if told to, `mark` what has changed."""
    if isinstance(page, PicturePage):
        is_unasked = page.has_work and page.question == Request(PREDICT)
        return list(_follow_shapes(page, objects, mark)) if page.solved or is_unasked else objects
    assert isinstance(page, InkPage)
    return list(_follow_symbols(page, objects, mark)) if page.proposed else objects


def unseen(suggestions: Iterable[Any], page: Page[Any], shown: Page[Any]) -> list[Any]:
    """Pick those of a page's suggestions that one could not foresee from an earlier snapshot."""
    seen = {each.id: each for each in shown.shown}
    if isinstance(page, InkPage) and isinstance(shown, InkPage):
        return [s for s in suggestions if s.id not in seen and not _is_foreseen(s, page, shown)]
    assert isinstance(page, PicturePage)
    return _unlike(page, (each for each in suggestions if seen.get(each.id) != each), shown.shown)


def _is_foreseen(symbol: InkObject, page: InkPage, shown: InkPage) -> bool:
    """The answer to a correction is, if it has the user's class or one that its ink showed."""
    if symbol.changed:
        return False
    if symbol.is_classed_by_user or symbol.class_name == NO_CLASS:
        return True
    ink = renumbered(symbol.pieces, page.strokes, shown.strokes) or ()
    before = InkSet(ink).touched(shown.shown)
    had_class = any(each.class_name == symbol.class_name for each in before)
    return had_class and not ink_of(before).outside(ink)


def _follow_symbols(page: InkPage, symbols: Iterable[InkObject], mark: bool) -> Iterator[InkObject]:
    """Ink's first class is no change, nor is the answer to a correction of that very ink."""
    by_ink = {each.pieces: each for each in page.proposed}
    classed = cache(lambda: ink_of(each for each in page.proposed if each.class_name))
    corrected = cache(lambda: _corrected(page))
    refusals = (each for each in page.corrections if isinstance(each, NotLike))
    refused = cache(lambda: InkSet(piece for each in refusals for piece in each.pieces))

    def has_changed(symbol: InkObject, old: InkObject | None) -> bool:
        if symbol.class_name == NO_CLASS or classed().outside(symbol.pieces):
            return False
        if old and old.proposer == LOOKALIKE and refused().inside(old.pieces):
            return False
        if old:  # No correction of its grouping has done this.
            return not (symbol.is_classed_by_user or old.is_classed_by_user)
        return page.solved or bool(corrected().outside(symbol.pieces))

    for each in symbols:
        old = by_ink.get(each.pieces)
        if old is None or old.class_name != each.class_name:
            yield replace(each, changed=True) if mark and has_changed(each, old) else each
        elif _grounds(old) == _grounds(each):
            yield old
        else:
            changed = old.changed and not each.is_classed_by_user
            yield replace(each, id=old.id, traits=old.traits, changed=changed)


def _corrected(page: InkPage) -> InkSet:
    """Return the ink of those symbols of the last answer that a correction concerns.

    Those that the user had shaped count too, as that correction may just have been undone.
    """
    said = InkSet(piece for each in page.corrections for piece in each.pieces)
    shaped = (each for each in page.proposed if each.origin is Origin.USER)
    return ink_of((*said.touched(page.proposed), *shaped))


def _follow_shapes(
    page: PicturePage, objects: Iterable[PictureObject], mark: bool
) -> Iterator[PictureObject]:
    """Compare two answers to one question, such as those of an old and a new model."""
    held, shown = {each.id for each in page.objects}, {each.id: each for each in page.shown}
    unclaimed = [each for each in page.proposed if each.id not in held]
    for each in objects:
        if each.id in held:
            old, overlap = _nearest(page, each, [shown[each.id]] if each.id in shown else [])
        else:
            old, overlap = _nearest(page, each, unclaimed)
            if old and overlap > RELATED:
                unclaimed.remove(old)
                each = replace(each, id=old.id)
        if old and overlap >= UNCHANGED and old.class_name == each.class_name:
            yield replace(each, changed=old.changed)
        else:
            yield replace(each, changed=mark)


def _unlike(page: PicturePage, objects: Iterable[Any], others: Sequence[Any]) -> list[Any]:
    """Leave out the objects that look like one of the others of their class."""
    return [
        each
        for each in objects
        if _nearest(page, each, [o for o in others if o.class_name == each.class_name])[1] < SAME
    ]


def _nearest(
    page: PicturePage, one: Any, others: Iterable[PictureObject]
) -> tuple[PictureObject | None, float]:
    near = [each for each in others if not (each.shape.bounds & one.shape.bounds).is_empty]
    mask = one.shape.mask(page.frame) if near else NO_PIXELS
    overlaps = ((each, iou(mask, each.shape.mask(page.frame))) for each in near)
    return max(overlaps, key=itemgetter(1), default=(None, 0.0))


def _content(symbol: Any) -> tuple[str, Pieces]:
    return symbol.class_name, symbol.pieces
