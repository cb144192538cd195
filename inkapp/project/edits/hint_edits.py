"""Edits to the question that a picture's proposer answers: its hints and its request."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import prod

from inkapp.geometry import Bounds, Box
from inkapp.project.edits import review
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint, PicturePage


def add(page: PicturePage, hint: Hint) -> PicturePage:
    """Add a hint. One that is plainly about another object holds the suggestion so far.

    A box that mostly overlaps the last one is a second attempt, and takes its place. While a
    request is stored, every scribble and click is about its class, and every box about another
    object.
    """
    is_box = isinstance(hint.shape, Box)
    if page.request and not is_box:
        hint = replace(hint, class_name=hint.class_name and page.request.class_name)
    elif page.request or not page.hints or _is_about_another(hint, page.hints):
        page = page.hold_all()
    kept = (each for each in page.hints if not (is_box and isinstance(each.shape, Box)))
    return replace(page.with_objects(page.objects), hints=(*kept, hint))


def remove(page: PicturePage, hints: Collection[Hint]) -> PicturePage:
    kept = tuple(hint for hint in page.hints if hint not in hints)
    proposed = page.proposed if kept or page.request else ()
    return replace(page, hints=kept, proposed=proposed, solved=False)


def ask(page: PicturePage, request: Request) -> PicturePage:
    """Store a request. It takes the place of what the models suggest, and of nothing else."""
    page = page.hold_all() if page.has_work else replace(page, proposed=())
    return replace(page.with_objects(page.objects), request=request)


def confirm(page: PicturePage) -> PicturePage:
    """Confirm what the hints or the request are about, or with neither, every suggestion."""
    if not (page.hints or page.request):
        return review.confirm(page, {each.id for each in page.suggested})
    page.require_answer()
    asked = {each.class_name for each in (*page.hints, page.request) if each and each.class_name}
    meant = [each for each in page.proposed if not asked or each.class_name in asked]
    if any(hint.is_pointing for hint in page.hints) and not page.request:
        meant = list({each.class_name: each for each in reversed(meant)}.values())
    return review.confirm(page.hold_all(), {each.id for each in meant})


def discard(page: PicturePage) -> PicturePage:
    """Take back the hints, or else the request, or else reject every suggestion."""
    if page.hints:
        return remove(page, page.hints)
    if page.request:
        return replace(page.with_objects(page.objects), request=None, proposed=())
    return review.reject(page, {each.id for each in page.suggested})


def _is_about_another(hint: Hint, hints: Sequence[Hint]) -> bool:
    """Scribbles may be about many objects at once, but a box and clicks are about one."""
    if not hint.is_pointing:
        return False
    earlier = [each for each in hints if each.class_name]
    if not earlier or any(each.class_name != hint.class_name for each in earlier):
        return True
    is_box, bounds = isinstance(hint.shape, Box), hint.shape.bounds
    boxes = [each for each in earlier if isinstance(each.shape, Box)]
    return is_box and not any(_mostly_meet(bounds, each.shape.bounds) for each in boxes or earlier)


def _mostly_meet(first: Bounds, second: Bounds) -> bool:
    """The loose boxes around two neighbours overlap too, but by less than half of the smaller."""
    common, smaller = first & second, min(prod(first.shape), prod(second.shape))
    return not common.is_empty and 2 * prod(common.shape) > smaller
