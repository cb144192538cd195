"""The request to find the others, and which of a picture's objects are its examples."""

from collections.abc import Collection
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.image.objects.similar import THRESHOLD
from inkapp.project.edits import hint_edits
from inkapp.project.objects import PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import POINTED, SEGMENT, SIMILAR, PicturePage


def ask(page: PicturePage, ids: Collection[int], class_name: str) -> PicturePage:
    """Ask for the objects that are like these, or with none, like those marked with a class.

    This confirms nothing, and takes the place of an earlier search's suggestions of the class.
    """
    chosen = [each for each in page.shown if each.id in ids]
    name, *others = {each.class_name for each in chosen} or {class_name}
    if others:
        raise InkappError("The examples are of several classes. Select objects of one.")
    page = page.hold_all()
    passed = [o.id for o in page.objects if chosen and o.class_name == name and o.id not in ids]
    arguments = {"chosen": [each.id for each in chosen], "passed": passed, "threshold": THRESHOLD}
    request = Request(SIMILAR, name, arguments)
    if not examples(page, request):
        raise InkappError(
            f"There is no example of “{name}” to go by. "
            "Mark one to three with a box, a polygon or a mask first."
        )
    kept = (each for each in page.objects if each.id in ids or not _is_outdated(each, name))
    return hint_edits.ask(replace(page, objects=tuple(kept)), request)


def set_threshold(page: PicturePage, least: float) -> PicturePage:
    """Set the least confidence of what the search suggests."""
    if page.request is None or page.request.proposer != SIMILAR:
        raise InkappError("The search has ended, so it has no threshold.")
    request = replace(page.request, arguments={**page.request.arguments, "threshold": least})
    return replace(page, request=request, solved=False)


def examples(page: PicturePage, request: Request) -> list[PictureObject]:
    """List those that were chosen, and all that the user has marked since, oldest first."""
    chosen, passed = (set(request.arguments[key]) for key in ("chosen", "passed"))
    return [
        each
        for each in page.objects
        if each.class_name == request.class_name
        and (each.id in chosen or (_is_marked(each) and each.id not in passed))
        and has_extent(each, page)
    ]


def has_extent(each: PictureObject, page: PicturePage) -> bool:
    """Tell whether it is one object that covers some of the picture, unlike a point or a crowd."""
    is_single = each.shape.dimension == 2 and not each.traits.is_crowd
    return is_single and bool(each.shape.mask(page.frame))


def _is_marked(each: PictureObject) -> bool:
    return each.is_confirmed or each.proposer in (SEGMENT, POINTED)


def _is_outdated(each: PictureObject, class_name: str) -> bool:
    is_open = not (each.is_confirmed or each.traits.protection)
    return is_open and each.proposer == SIMILAR and each.class_name == class_name
