"""Carrying the confirmed objects of one picture of a project to a later one."""

from bisect import bisect_left
from collections.abc import Iterator

from inkapp.errors import InkappError
from inkapp.image.carrying import carry
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import PREDICT, Request
from inkapp.project.picture_page import CARRY, PicturePage
from inkapp.project.project import Project
from inkapp.proposers.proposer import Proposal, Proposer, earlier


class Carry(Proposer[PicturePage]):
    """The proposer of the objects of the nearest earlier picture that has any, found again."""

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        session = self.session
        source = _source(session.project, page.item, progress)
        masks = [each.shape.mask(source.frame) for each in source.confirmed]
        moved = carry(session.resources.pixels(source.item), session.rgb, masks, progress)
        objects = [
            PictureObject(each.class_name, each.shape.from_mask(mask), origin=Origin.MODEL)
            for each, mask in zip(source.confirmed, moved, strict=True)
            if mask
        ]
        if not objects:
            name = session.project.item(source.item).name
            raise InkappError(f"No object of {name} was found in this picture. Label it afresh.")
        lost = len(masks) - len(objects)
        remark = f"Carried {len(objects):,} of {len(masks):,}. The rest could not be found here."
        return Proposal(objects, earlier(page, CARRY, PREDICT), remark=remark if lost else "")


def _source(project: Project, item: int, progress: Progress) -> PicturePage:
    for each in map(project.item, _earlier(project, item)):
        progress(0, "Finding the previous picture")
        was_read = each.kind is Kind.IMAGE and each.fingerprint
        if was_read and (page := project.picture_page(each.id)).confirmed:
            return page
    raise InkappError("No earlier picture has confirmed objects to carry. Label one first.")


def _earlier(project: Project, item: int) -> Iterator[int]:
    """Yield the items before one, nearest first. Only a long search reads the whole listing."""
    for near in item, None:
        ids = project.listing(near).ids
        yield from reversed(ids[: bisect_left(ids, item)])
        item = min([item, *ids[:1]])
