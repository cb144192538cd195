"""Fitting lines, arcs and circles to a picture's edges, around those that the user has decided."""

import numpy as np

from inkapp.errors import InkappError
from inkapp.geometry import CURVED, Curved, Mask, Scribble, union
from inkapp.image.edges import fit_edges
from inkapp.progress import Progress
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import FIT

NEAR = 1 / 200
"""Curves that are closer than this share of the picture's longer side follow the same edge."""
MOSTLY = 0.7
"""A curve lies in an area if this share of it does."""


class FitEdges(Proposer[PicturePage]):
    """The proposer of curves, each in a class that is named after its kind.

    It fits inside the objects whose ids are the argument `selection`, or with none, everywhere.
    """

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        reach = max(round(NEAR * max(page.frame.shape)), 3)
        selection = request.arguments.get("selection", ())
        areas = [each for each in page.shown if each.id in selection and each.shape.dimension == 2]
        masks = [each.shape.mask(page.frame) for each in areas]
        zone = union(*masks).grown(reach).mask(page.frame) if any(masks) else None

        def is_inside(shape: Curved) -> bool:
            return zone is None or _lies_in(shape, zone, page)

        superseded, kept, refittable = [], [], earlier(page, FIT)
        for each in (*page.shown, *page.rejected):
            if not isinstance(each.shape, Curved):
                continue
            if each.id in refittable and each not in areas and is_inside(each.shape):
                superseded.append(each.id)
            else:
                kept.append(Scribble(each.shape.outline, reach).mask(page.frame))
        window = zone.bounds if zone else page.frame
        rgb = np.ascontiguousarray(self.session.rgb[window.within(page.frame)])
        shapes = [CURVED[c.kind](c.points).moved(*window[:2]) for c in fit_edges(rgb, progress)]
        objects = [
            PictureObject(shape.name, shape, origin=Origin.MODEL)
            for shape in shapes
            if is_inside(shape) and not any(_lies_in(shape, track, page) for track in kept)
        ]
        if not objects:
            raise InkappError(
                "No new line, arc or circle was found. Select a box around one, and retry."
            )
        return Proposal(objects, superseded)


def _lies_in(shape: Curved, area: Mask, page: PicturePage) -> bool:
    if (shape.bounds & area.bounds).is_empty:
        return False
    track = Scribble(shape.outline, 0).mask(page.frame)
    return bool(area.over(track.bounds)[track.pixels].sum() >= MOSTLY * track.pixels.sum())
