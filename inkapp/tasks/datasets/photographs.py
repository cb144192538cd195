"""The photographs under tracings, as a format of pictures takes them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.geometry import NO_PIXELS, Bounds, Mask, union
from inkapp.project.items import Item, Status
from inkapp.project.objects import VOID_CLASS, PictureObject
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
        labels = as_masks(ink, Bounds(0, 0, *rgb.shape[1::-1]), masks)
        own = (each for each in page.confirmed if each.class_name != VOID_CLASS)
        return replace(
            labels, objects=(*own, *labels.objects), source=project.source_fields(item.id)
        )


def masked_photograph(path: Path, page: int, ink: InkLabels) -> PictureLabels:
    """Label a picture by a tracing that has lost its paper, so some ink is no symbol's."""
    from inkapp.ink.tracing.labels import symbol_masks, thickest
    from inkapp.proposers.trace import ink_of_photograph

    pixels = ink_of_photograph(read_rgb(path, page))
    masks = enumerate(symbol_masks(pixels, ink.drawing, reach=thickest(pixels)))
    return as_masks(ink, Bounds(0, 0, *pixels.shape[::-1]), {n: mask for n, mask in masks if mask})


def as_masks(ink: InkLabels, frame: Bounds, masks: Mapping[int, Mask]) -> PictureLabels:
    """Put masks in place of symbols. The pixels of one with no class are unlabelled."""
    pairs = [(ink.objects[symbol], mask) for symbol, mask in masks.items()]
    objects = tuple(
        PictureObject(
            each.class_name,
            mask,
            origin=each.origin,
            traits=each.traits,
            confidence=each.confidence,
            state=each.state,
        )
        for each, mask in pairs
        if has_class(each)
    )
    unclassed = [mask for each, mask in pairs if not has_class(each)]
    return PictureLabels(
        frame,
        objects,
        union(*unclassed) if unclassed else NO_PIXELS,
        ink.tags,
        accepted=ink.accepted,
        partial=ink.partial,
        subset=ink.subset,
        writer=ink.writer,
    )


def project_photographs(project: Project) -> dict[PageOfFile, Photograph]:
    pairs = ((project.item(p), tracing) for tracing, p in project.tracings.pictures().items())
    return {
        (project.folder / item.path, item.page): Photograph(project, item, tracing)
        for item, tracing in pairs
        if item.path
    }
