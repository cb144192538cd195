"""Fitting lines, arcs and circles to a project's picture, around those that the user has kept."""

from collections.abc import Collection

import numpy as np

from inkapp.errors import InkappError
from inkapp.geometry import CURVED, Arc, Curved, Line, Mask, Point, Scribble, union
from inkapp.image.edges import fit_edges
from inkapp.image.resizing import Pixels
from inkapp.progress import Progress
from inkapp.project.objects import Origin, Traits
from inkapp.project.picture_page import PictureObject, PicturePage

NEAR = 1 / 200
"""Curves that are closer than this share of the picture's longer side follow the same edge."""
MOSTLY = 0.7


def fit_to(
    page: PicturePage, rgb: Pixels, selection: Collection[int], progress: Progress
) -> tuple[list[int], list[PictureObject]]:
    """Fit inside the selected areas, or with none, to the whole picture.

    Return the ids of the earlier fits there that the user has not touched, and the objects to take
    their place. Each has a class named after its kind.
    """
    reach = max(round(NEAR * max(page.frame.shape)), 3)
    areas = [
        each
        for each in page.confirmed
        if each.id in selection and not isinstance(each.shape, Line | Arc | Point)
    ]
    masks = [each.shape.mask(page.frame) for each in areas]
    zone = union(*masks).grown(reach).mask(page.frame) if any(masks) else None

    def is_inside(shape: Curved) -> bool:
        return zone is None or _lies_in(shape, zone, page)

    superseded, kept = [], []
    for each in page.confirmed:
        if isinstance(each.shape, Curved) and each.id:
            if _is_untouched(each) and each not in areas and is_inside(each.shape):
                superseded.append(each.id)
            else:
                kept.append(Scribble(each.shape.outline, reach).mask(page.frame))
    window = zone.bounds if zone else page.frame
    curves = fit_edges(np.ascontiguousarray(rgb[window.within(page.frame)]), progress)
    shapes = [CURVED[curve.kind](curve.points).moved(*window[:2]) for curve in curves]
    objects = [
        PictureObject(shape.kind.value, shape, Origin.MODEL)
        for shape in shapes
        if is_inside(shape) and not any(_lies_in(shape, track, page) for track in kept)
    ]
    if not objects:
        raise InkappError(
            "No new line, arc or circle was found. Select a box around one, and retry."
        )
    return superseded, objects


def _is_untouched(each: PictureObject) -> bool:
    return each.origin is Origin.MODEL and each.traits == Traits()


def _lies_in(shape: Curved, area: Mask, page: PicturePage) -> bool:
    if (shape.bounds & area.bounds).is_empty:
        return False
    track = Scribble(shape.outline, 0).mask(page.frame)
    return bool(area.over(track.bounds)[track.pixels].sum() >= MOSTLY * track.pixels.sum())
