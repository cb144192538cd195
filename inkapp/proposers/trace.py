"""Giving a picture the labels of the drawing that was traced from it."""

from inkapp.geometry import Mask, iou
from inkapp.image.scans import Scan
from inkapp.ink.tracing.labels import symbol_masks
from inkapp.progress import Progress
from inkapp.project.objects import InkObject, Origin, PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.clean import cleaned_ink
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import TRACE

SAME = 0.5
"""Two masks stand for one thing if they share more than this of their union."""


class TracedLabels(Proposer[PicturePage]):
    """The proposer of a mask for each confirmed symbol of a picture's tracing.

    A symbol that one of the user's masks stands for already gets no second one.
    """

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        project = self.session.project
        tracing = project.page(request.arguments["tracing"])
        if (ink := cleaned_ink(project, page)) is None:
            ink = Scan(self.session.rgb).ink()
        masks = symbol_masks(ink, tracing.drawing)
        own = [each for each in page.confirmed if isinstance(each.shape, Mask)]
        objects = [
            PictureObject(symbol.class_name, mask, origin=Origin.TRACING)
            for symbol, mask in zip(tracing.confirmed, masks, strict=True)
            if mask and not any(_stands_for(each, symbol, mask, page) for each in own)
        ]
        return Proposal(objects, earlier(page, TRACE, PREDICT))


def _stands_for(each: PictureObject, symbol: InkObject, mask: Mask, page: PicturePage) -> bool:
    is_outdated = each.origin is Origin.TRACING and each.class_name != symbol.class_name
    return not is_outdated and iou(each.shape.mask(page.frame), mask) > SAME
