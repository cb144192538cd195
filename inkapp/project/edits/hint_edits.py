"""Edits to the question that a picture's proposer answers: its hints and its request."""

from collections.abc import Collection
from dataclasses import replace

from inkapp.geometry import Box, Scribble
from inkapp.project.edits import review
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint, PicturePage


def add(page: PicturePage, hint: Hint) -> PicturePage:
    """Add a hint. One that is plainly about another object holds the suggestion so far.

    A box that overlaps the last one is a second attempt, and takes its place. While a request is
    stored, every scribble and click is about its class, and every box about another object.
    """
    is_box = isinstance(hint.shape, Box)
    if page.request and not is_box:
        hint = replace(hint, class_name=hint.class_name and page.request.class_name)
    elif page.request or not page.hints or any(_is_about_another(hint, h) for h in page.hints):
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
    asked = {each.class_name for each in (*page.hints, page.request) if each}
    is_general = page.request is not None and page.request.class_name is None
    ids = {each.id for each in page.proposed if is_general or each.class_name in asked}
    return review.confirm(page.hold_all(), ids)


def discard(page: PicturePage) -> PicturePage:
    """Take back the hints, or else the request, or else reject every suggestion."""
    if page.hints:
        return remove(page, page.hints)
    if page.request:
        return replace(page.with_objects(page.objects), request=None, proposed=())
    return review.reject(page, {each.id for each in page.suggested})


def _is_about_another(hint: Hint, earlier: Hint) -> bool:
    if any(isinstance(each.shape, Scribble) or not each.class_name for each in (hint, earlier)):
        return False
    apart = isinstance(hint.shape, Box) and isinstance(earlier.shape, Box)
    apart = apart and (hint.shape.bounds & earlier.shape.bounds).is_empty
    return apart or hint.class_name != earlier.class_name
