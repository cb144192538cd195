"""Edits to what the segmenter is told. Each returns a new page, for `Project.save`."""

from collections.abc import Collection
from dataclasses import replace

from inkapp.image.objects import Box, Scribble
from inkapp.project.page import require_suggestion
from inkapp.project.picture_page import Hint, PicturePage


def add(page: PicturePage, hint: Hint) -> PicturePage:
    """Add a hint. A box or click that is plainly about another object confirms the pending one.

    A box that overlaps the last one is a second attempt, and takes its place.
    """
    if any(_is_about_another(hint, earlier) for earlier in page.hints):
        page = confirm(page)
    is_box = isinstance(hint.shape, Box)
    kept = (each for each in page.hints if not (is_box and isinstance(each.shape, Box)))
    count = page.correction_count + 1
    return replace(page, hints=(*kept, hint), solved=False, correction_count=count)


def remove(page: PicturePage, hints: Collection[Hint]) -> PicturePage:
    kept = tuple(hint for hint in page.hints if hint not in hints)
    return replace(page, hints=kept, suggested=page.suggested if kept else (), solved=False)


def decline(page: PicturePage) -> PicturePage:
    """Discard the model's labelling, and keep it from coming back."""
    count = page.correction_count + 1
    return replace(page, suggested=(), solved=False, declined=True, correction_count=count)


def confirm(page: PicturePage) -> PicturePage:
    """Make objects of the suggestion, and clear the hints for the next."""
    require_suggestion(page)
    return replace(page, confirmed=page.shown, hints=(), suggested=())


def _is_about_another(hint: Hint, earlier: Hint) -> bool:
    if any(isinstance(each.shape, Scribble) or not each.class_name for each in (hint, earlier)):
        return False
    apart = isinstance(hint.shape, Box) and isinstance(earlier.shape, Box)
    apart = apart and (hint.shape.bounds & earlier.shape.bounds).is_empty
    return apart or hint.class_name != earlier.class_name
