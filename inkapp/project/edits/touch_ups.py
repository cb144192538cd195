"""Telling whether a stroke or a polygon improves an object, or is a new one beside it."""

from collections.abc import Collection, Iterator

from inkapp.geometry import Mask, Scribble, Shape
from inkapp.geometry.carving import Carvable
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import PicturePage

LEAST_OVERLAP = 1 / 4
"""A touch-up has this share of its area on its object. A neighbour only grazes it."""
MOST_GROWTH = 1 / 2
"""A polygon that would add more than this share to an object is one of its own."""


def brushed(
    page: PicturePage, ids: Collection[int], class_name: str, stroke: Scribble
) -> PictureObject | None:
    """Return the object of the class that a stroke passes over, or else the selected mask.

    The selection comes first wherever the stroke touches it.
    """
    pixels, middle = (each.mask(page.frame) for each in (stroke, Scribble(stroke.points, 0)))
    selected = [each for each in page.shown if each.id in ids and isinstance(each.shape, Carvable)]
    around = pixels.grown(1)
    if touched := [each for each in selected if each.shape.mask(around.bounds).meets(around)]:
        return touched[0]
    passed = (
        each
        for each, common in overlapped(page, pixels, class_name)
        if common >= LEAST_OVERLAP * pixels.area or each.shape.mask(middle.bounds).meets(middle)
    )
    return next(passed, next((each for each in selected if isinstance(each.shape, Mask)), None))


def filled(
    page: PicturePage, ids: Collection[int], class_name: str, pixels: Mask
) -> PictureObject | None:
    """Return the selected mask, or else an object of the class that the area is a hole or bay of.

    A suggestion need only touch it.
    """
    selected = (each for each in page.shown if each.id in ids and isinstance(each.shape, Mask))
    walls = (
        each
        for each, _ in overlapped(page, pixels.grown(1), class_name)
        if not each.is_confirmed or each.shape.bounds | pixels.bounds == each.shape.bounds
    )
    return next(selected, next(walls, None))


def outlined(page: PicturePage, class_name: str, polygon: Shape) -> PictureObject | None:
    """Return the object of the class whose edge a polygon straddles, if it adds little."""
    pixels = polygon.mask(page.frame)
    for each, common in overlapped(page, pixels, class_name):
        own, added = each.shape.mask(page.frame).area, pixels.area - common
        is_patch = 0 < added <= MOST_GROWTH * own and common <= MOST_GROWTH * own
        if is_patch and common >= LEAST_OVERLAP * pixels.area:
            return each
    return None


def overlapped(
    page: PicturePage, pixels: Mask, class_name: str | None = None
) -> Iterator[tuple[PictureObject, int]]:
    """Yield the editable masks and polygons that share pixels, and how many, the most first."""
    pairs = [
        (each, int((each.shape.mask(pixels.bounds).over(pixels.bounds) & pixels.pixels).sum()))
        for each in page.shown
        if not (each.shape.bounds & pixels.bounds).is_empty
        and isinstance(each.shape, Carvable)
        and class_name in (None, each.class_name)
        and not each.traits.protection
    ]
    return (pair for pair in sorted(pairs, key=lambda pair: -pair[1]) if pair[1])
