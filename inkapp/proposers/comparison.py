"""Comparing new suggestions with what the user has already seen or decided."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import itemgetter
from typing import Any

from inkapp.geometry import NO_PIXELS, iou
from inkapp.project.objects import InkObject, Origin, PictureObject, SomeObject
from inkapp.project.page import Page
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import Pieces, ink_of

UNCHANGED = 0.97
"""A suggestion has not visibly moved if its intersection over union with itself is this high."""

SAME = 0.9
"""Two objects of a picture look alike if their intersection over union is at least this."""

RELATED = 0.5
"""With more than this, one is a revision of the other."""


def undecided(page: Page[Any], objects: Sequence[SomeObject]) -> list[SomeObject]:
    """Leave out the suggestions that repeat a label or a rejection."""
    decided = (*page.confirmed, *page.rejected)
    if not isinstance(page, PicturePage):
        known = set(map(_content, decided))
        return [each for each in objects if _content(each) not in known]
    return unlike(page, objects, decided)


def unlike(page: PicturePage, objects: Iterable[Any], others: Sequence[Any]) -> list[Any]:
    """Leave out the objects that look like one of the others of their class."""
    return [
        each
        for each in objects
        if _nearest(page, each, [o for o in others if o.class_name == each.class_name])[1] < SAME
    ]


def follow(page: Page[Any], objects: Sequence[Any], *, mark: bool) -> Sequence[Any]:
    """Give a new answer the ids of the last one, and if told to, `mark` what has changed."""
    if isinstance(page, PicturePage):
        return list(_follow_shapes(page, objects, mark)) if page.solved else objects
    return list(_follow_symbols(page, objects, mark)) if page.proposed else objects


def _follow_symbols(
    page: Page[InkObject], symbols: Iterable[InkObject], mark: bool
) -> Iterator[InkObject]:
    """New ink is no change, nor is the answer to a correction of that very ink."""
    known = {_content(each): each for each in page.proposed}
    shown = cache(lambda: ink_of(page.proposed))
    for each in symbols:
        is_asked = each.origin is Origin.USER and not page.solved
        if old := known.get(_content(each)):
            changed = old.changed and not each.is_classed_by_user
            is_same = (old.confidence, old.origin) == (each.confidence, each.origin)
            yield old if is_same else replace(each, id=old.id, changed=changed)
        elif mark and not is_asked and not shown().outside(each.pieces):
            yield replace(each, changed=True)
        else:
            yield each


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


def _nearest(
    page: PicturePage, one: Any, others: Iterable[PictureObject]
) -> tuple[PictureObject | None, float]:
    near = [each for each in others if not (each.shape.bounds & one.shape.bounds).is_empty]
    mask = one.shape.mask(page.frame) if near else NO_PIXELS
    overlaps = ((each, iou(mask, each.shape.mask(page.frame))) for each in near)
    return max(overlaps, key=itemgetter(1), default=(None, 0.0))


def _content(symbol: Any) -> tuple[str, Pieces]:
    return symbol.class_name, symbol.pieces
