"""Giving a picture the labels of the drawing that was traced from it."""

from importlib.metadata import version

import numpy as np

from inkapp.arrays import Bools
from inkapp.geometry import Mask, iou
from inkapp.image.array_cache import Arrays, user_cache
from inkapp.image.labelled import Rgb
from inkapp.image.resizing import averaged
from inkapp.image.scans import find_ink
from inkapp.ink.strokes import PAPER, Drawing
from inkapp.ink.tracing.labels import symbol_masks
from inkapp.progress import Progress, silent
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.proposers.clean import cleaned_ink
from inkapp.proposers.comparison import RELATED
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import TRACE


class TracedLabels(Proposer[PicturePage]):
    """The proposer of a mask for each confirmed symbol of a picture's tracing."""

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        project = self.session.project
        tracing = project.page(request.arguments["tracing"])
        masks = traced_masks(project, page, self.session.rgb, tracing.drawing, progress)
        objects = [
            PictureObject(tracing.confirmed[symbol].class_name, mask, origin=Origin.TRACING)
            for symbol, mask in masks.items()
        ]
        return Proposal(objects, earlier(page, TRACE, PREDICT))


def traced_masks(
    project: Project, page: PicturePage, rgb: Rgb, tracing: Drawing, progress: Progress = silent
) -> dict[int, Mask]:
    """Map the symbols of a picture's tracing to their pixels.

    Paper has none. Nor has a symbol whose mask the user has confirmed, in any class, or rejected.
    """
    if (ink := cleaned_ink(project, page)) is None:
        ink = ink_of_photograph(rgb, progress)
    decided = [o.shape for o in (*page.confirmed, *page.rejected) if isinstance(o.shape, Mask)]
    return {
        symbol: mask
        for symbol, mask in enumerate(symbol_masks(ink, tracing))
        if mask
        and tracing.symbols[symbol].class_name != PAPER
        and all(iou(other, mask) <= RELATED for other in decided)
    }


def ink_of_photograph(rgb: Rgb, progress: Progress = silent) -> Bools:
    """Give what tracing follows, at the picture's size. It is kept on disk for later exports."""

    def find() -> Arrays:
        covered = averaged(find_ink(rgb, progress).mask * np.uint8(255), (height, width))
        return [np.packbits(covered > 127, axis=1)]

    height, width = rgb.shape[:2]
    (packed,) = user_cache("ink").fetch(f"sketch {version('inkapp')}", rgb, find)
    return np.unpackbits(packed, axis=1, count=width).view(bool)
