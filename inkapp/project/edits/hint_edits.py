"""Edits to what a suggestion is made from. Each returns a new page, for `Project.save`."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from inkapp.geometry import Box, Scribble
from inkapp.project.page import require_suggestion
from inkapp.project.picture_page import Hint, PictureObject, PicturePage

INK = "ink"


def add(page: PicturePage, hint: Hint) -> PicturePage:
    """Add a hint. A box or click that is plainly about another object confirms the pending one.

    A box that overlaps the last one is a second attempt, and takes its place. On a scan that is
    being cleaned, every scribble and click is about the ink, and every box about another object.
    """
    is_box = isinstance(hint.shape, Box)
    if page.cleaning and not is_box:
        hint = replace(hint, class_name=hint.class_name and page.cleaning)
    elif page.cleaning or any(_is_about_another(hint, earlier) for earlier in page.hints):
        page = confirm(page)
    kept = (each for each in page.hints if not (is_box and isinstance(each.shape, Box)))
    count = page.correction_count + 1
    return replace(page, hints=(*kept, hint), solved=False, correction_count=count)


def remove(page: PicturePage, hints: Collection[Hint]) -> PicturePage:
    kept = tuple(hint for hint in page.hints if hint not in hints)
    suggested = page.suggested if kept or page.cleaning else page.carried
    return replace(page, hints=kept, suggested=suggested, solved=False)


def clean(page: PicturePage) -> PicturePage:
    """Begin to clean the picture as a scan."""
    return replace(_afresh(page), cleaning=INK)


def carry(page: PicturePage, objects: Iterable[PictureObject]) -> PicturePage:
    """Suggest objects that come from another picture."""
    return replace(_afresh(page), carried=tuple(objects))


def decline(page: PicturePage) -> PicturePage:
    """Discard a suggestion that has no hints. The model's is kept from coming back."""
    return replace(_afresh(page), declined=page.declined or page.is_aided)


def confirm(page: PicturePage) -> PicturePage:
    """Make objects of the suggestion, and clear the hints for the next."""
    require_suggestion(page)
    return replace(page, confirmed=page.shown, hints=(), suggested=(), cleaning=None, carried=())


def _afresh(page: PicturePage) -> PicturePage:
    """Make way for another suggestion. One that the user has worked on is confirmed, not lost."""
    page = confirm(page) if page.hints else page
    count = page.correction_count + 1
    return replace(
        page, suggested=(), solved=False, cleaning=None, carried=(), correction_count=count
    )


def _is_about_another(hint: Hint, earlier: Hint) -> bool:
    if any(isinstance(each.shape, Scribble) or not each.class_name for each in (hint, earlier)):
        return False
    apart = isinstance(hint.shape, Box) and isinstance(earlier.shape, Box)
    apart = apart and (hint.shape.bounds & earlier.shape.bounds).is_empty
    return apart or hint.class_name != earlier.class_name
