"""The photographs under a project's tracings, as a format of pictures takes them."""

from dataclasses import dataclass
from pathlib import Path

from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.geometry import NO_PIXELS, Bounds, Mask, union
from inkapp.project.items import Item, Status
from inkapp.project.objects import VOID_CLASS, InkObject, PictureObject
from inkapp.project.project import Project
from inkapp.tasks.datasets.inputs import read_rgb
from inkapp.tasks.datasets.pictures import require_original
from inkapp.tasks.datasets.screening import has_class

PageOfFile = tuple[Path | None, int]


@dataclass(frozen=True)
class Photograph:
    """A picture of a project, and the id of its tracing."""

    project: Project
    item: Item
    tracing: int

    @property
    def is_labelled_by_tracing(self) -> bool:
        """It is unless it was accepted itself, or is the only side with anything on it."""
        if self.item.status is Status.ACCEPTED:
            return False
        if self.project.tracings.front(self.item.id) == self.tracing:
            return True
        return self.item.status is Status.NEW and not self.project.any_page(self.item.id).shown

    def labelled(self, ink: InkLabels) -> PictureLabels:
        """Give it a mask for each symbol as that is now, beside any labels of its own."""
        from inkapp.proposers.trace import traced_masks

        project, item = self.project, self.item
        assert item.path is not None
        require_original(project, item)
        page, rgb = project.picture_page(item.id), read_rgb(project.folder / item.path, item.page)
        masks = traced_masks(project, page, rgb, ink.drawing)
        pairs = [(ink.objects[symbol], mask) for symbol, mask in masks.items()]
        objects = (mask_object(each, mask) for each, mask in pairs if has_class(each))
        unclassed = [mask for each, mask in pairs if not has_class(each)]
        return PictureLabels(
            Bounds(0, 0, *rgb.shape[1::-1]),
            (*(each for each in page.confirmed if each.class_name != VOID_CLASS), *objects),
            union(*unclassed) if unclassed else NO_PIXELS,
            ink.tags,
            accepted=ink.accepted,
            partial=ink.partial,
            subset=ink.subset,
            source=project.source_fields(item.id),
            writer=ink.writer,
        )


def mask_object(symbol: InkObject, mask: Mask) -> PictureObject:
    """Make an object of a picture that has a symbol's class, attributes and review."""
    return PictureObject(
        symbol.class_name,
        mask,
        origin=symbol.origin,
        traits=symbol.traits,
        confidence=symbol.confidence,
        state=symbol.state,
    )


def project_photographs(project: Project) -> dict[PageOfFile, Photograph]:
    pairs = ((project.item(p), tracing) for tracing, p in project.tracings.pictures().items())
    return {
        (project.folder / item.path, item.page): Photograph(project, item, tracing)
        for item, tracing in pairs
        if item.path
    }
