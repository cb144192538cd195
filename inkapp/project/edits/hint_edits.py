"""Edits to the question that a picture's proposer answers: its hints and its request."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import prod

from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Box
from inkapp.project.edits import review
from inkapp.project.page import Request
from inkapp.project.picture_page import SIMILAR, Hint, PicturePage

SECOND_ATTEMPT = 0.8
"""Two boxes are around the same object if their IoU is this high. With less, the masks tell."""

FAR = 0.25
"""A mark that is further from a box than this share of its longer side is on another object."""


def add(page: PicturePage, hint: Hint) -> PicturePage:
    """Add a hint. One that is plainly about another object holds the suggestion so far.

    A box that is nearly the last one is a second attempt, and takes its place. While a request is
    stored, every scribble and click is about its class, and every box about another object.
    Any hint ends a search for similar objects.
    """
    is_box = isinstance(hint.shape, Box)
    if page.request and not (is_box or page.class_asked_of(SIMILAR)):
        hint = replace(hint, class_name=hint.class_name and page.request.class_name)
    elif page.request or not page.hints or _is_about_another(hint, page.hints):
        page = page.hold_all()
    elif not is_box and any(map(hint.repeats, page.hints)):
        return page
    kept = (each for each in page.hints if not (is_box and isinstance(each.shape, Box)))
    hints = dict.fromkeys(kept) if is_box else kept  # A box has readings of its own.
    return replace(page.with_objects(page.objects), hints=(*hints, hint))


def read_again(page: PicturePage) -> PicturePage:
    """Ask for the next reading of a box or a click that is the only hint."""
    if not page.can_read_again:
        raise InkappError("Only a single box or click has other readings.")
    return replace(page.with_objects(page.objects), hints=(*page.hints, page.hints[0]))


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
    if hint.class_name is None:
        return False
    earlier, bounds = [each for each in hints if each.class_name], hint.shape.bounds
    if hint.is_pointing and {each.class_name for each in earlier} != {hint.class_name}:
        return True
    box = next((each.shape.bounds for each in earlier if isinstance(each.shape, Box)), None)
    if not isinstance(hint.shape, Box):
        return box is not None and box.gap(bounds) > FAR * max(box.shape)
    if box:
        return box.iou(bounds) < SECOND_ATTEMPT
    return not all(_mostly_holds(bounds, each.shape.bounds) for each in earlier)


def _mostly_holds(box: Bounds, mark: Bounds) -> bool:
    return 2 * prod((box & mark).shape) > prod(mark.shape)
