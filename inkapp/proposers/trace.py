"""Giving a picture the labels of the drawing that was traced from it."""

from inkapp.geometry import Mask, iou
from inkapp.image.scans import Scan
from inkapp.ink.tracing.labels import symbol_masks
from inkapp.progress import Progress
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.clean import cleaned_ink
from inkapp.proposers.comparison import RELATED
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import TRACE


class TracedLabels(Proposer[PicturePage]):
    """The proposer of a mask for each confirmed symbol of a picture's tracing.

    A symbol that a confirmed mask stands for already, in whatever class, gets no second one.
    """

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        project = self.session.project
        tracing = project.page(request.arguments["tracing"])
        if (ink := cleaned_ink(project, page)) is None:
            ink = Scan(self.session.rgb, progress).ink()
        masks = symbol_masks(ink, tracing.drawing)
        labels = [each.shape for each in page.confirmed if isinstance(each.shape, Mask)]
        objects = [
            PictureObject(symbol.class_name, mask, origin=Origin.TRACING)
            for symbol, mask in zip(tracing.confirmed, masks, strict=True)
            if mask and not symbol.is_paper and all(iou(label, mask) <= RELATED for label in labels)
        ]
        return Proposal(objects, earlier(page, TRACE, PREDICT))
