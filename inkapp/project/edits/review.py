"""Suggesting, confirming and rejecting, which are alike for drawings and pictures."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from inkapp.arrays import Bools
from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Mask
from inkapp.project.objects import NO_CLASS, Origin, PictureObject, State
from inkapp.project.page import Page, SomePage
from inkapp.project.picture_page import PicturePage

WIDEST_DAB = 0.12
"""A painted mask is a mere dab if it is nowhere wider than this share of the picture."""

_DAB_SAMPLES = 512
"""Widths are measured on about this many pixels across the picture."""


def suggest(page: SomePage, objects: Sequence[Any], replaces: Collection[int] = ()) -> SomePage:
    """Hold what a proposer has found, in place of some earlier suggestions."""
    if isinstance(page, PicturePage):
        page = page.hold_all()
    kept = (each for each in page.objects if each.is_confirmed or each.id not in replaces)
    return page.with_objects(kept).add(objects)


def confirm(page: SomePage, ids: Collection[int]) -> SomePage:
    """Confirm these suggestions, and no others."""
    if not ids:
        return page
    page = page.hold(ids)
    objects = tuple(each.confirm() if each.id in ids else each for each in page.objects)
    return replace(page, objects=objects)


def reject(page: SomePage, ids: Collection[int]) -> SomePage:
    """Take objects off the page. Any that was once a suggestion is remembered as rejected."""
    page = page.hold(ids)
    doomed = [each for each in page.objects if each.id in ids]
    for each in doomed:
        each.traits.require_editable()
    rejected = (replace(each, state=State.REJECTED) for each in doomed if each.proposer)
    page = page.with_objects(each for each in page.objects if each.id not in ids)
    return replace(page, rejected=(*page.rejected, *rejected))


def confirm_all(page: SomePage, *, partial: bool = False, words: bool = True) -> SomePage:
    """Confirm all that shows, with its `words`. If `partial`, ink may stay without a class."""
    if isinstance(page, PicturePage):
        page = page.hold_all()
    else:
        page.require_answer()
    unclassed = {each.id for each in page.suggested if each.class_name == NO_CLASS}
    if unclassed and not partial:
        raise InkappError(
            f"Symbols with no class: {len(unclassed):,}. Give each one, or accept as partial."
        )
    page = confirm(page, {each.id for each in page.suggested} - unclassed)
    labels = tuple(each.confirm_reading() if words else each for each in page.confirmed)
    return replace(page, objects=labels, proposed=())


def is_partial_by_default(page: Page[Any]) -> bool:
    """Tell whether plain accepting leaves what is unmarked unknown."""
    if page.accepted or page.partial:
        return page.partial
    return isinstance(page, PicturePage) and are_dabs(page.shown, page.frame)


def are_dabs(objects: Sequence[PictureObject], frame: Bounds) -> bool:
    """Tell whether objects are only brush strokes, which say nothing of the pixels between them.

    It takes two classes, since strokes of one may well be whole objects, such as cracks.
    """
    widest, step = WIDEST_DAB * max(frame.shape), max(max(frame.shape) // _DAB_SAMPLES, 1)

    def is_dab(each: PictureObject) -> bool:
        if each.origin is not Origin.USER or not isinstance(mask := each.shape, Mask):
            return False
        is_small = min(mask.pixels.shape) <= widest
        return is_small or step * _width(mask.pixels[::step, ::step]) <= widest

    return len({each.class_name for each in objects}) > 1 and all(map(is_dab, objects))


def _width(pixels: Bools) -> float:
    depth = cv2.distanceTransform(np.pad(pixels, 1).view(np.uint8), cv2.DIST_L2, 3)
    return 2 * float(depth.max())
