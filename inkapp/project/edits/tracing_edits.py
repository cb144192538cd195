"""Giving a picture the labels of the drawing that was traced from it."""

from collections.abc import Sequence
from dataclasses import replace

from inkapp.geometry import Mask
from inkapp.project.objects import Origin, Traits
from inkapp.project.page import InkObject
from inkapp.project.picture_page import PictureObject, PicturePage

SAME = 0.5
"""Two masks stand for one thing if they share more than this of their union."""


def label(page: PicturePage, symbols: Sequence[InkObject], masks: Sequence[Mask]) -> PicturePage:
    """Add a mask for each symbol, in place of the earlier ones that the user has left untouched.

    All other objects stay, and a symbol that one of them already stands for gets no second mask.
    """
    kept = [
        each
        for each in page.confirmed
        if each.origin is not Origin.TRACING or each.traits != Traits()
    ]
    own = [each.shape for each in kept if isinstance(each.shape, Mask)]
    added = (
        PictureObject(symbol.class_name, mask, Origin.TRACING)
        for symbol, mask in zip(symbols, masks, strict=True)
        if mask and not any(_is_same(mask, other) for other in own)
    )
    return replace(page, confirmed=(*kept, *added), solved=False)


def _is_same(first: Mask, second: Mask) -> bool:
    shared = (first.pixels & second.over(first.bounds)).sum()
    return bool(shared and shared > SAME * (first.pixels.sum() + second.pixels.sum() - shared))
