"""Labels as files have them, and as a project does."""

from dataclasses import replace

from inkapp.formats.exchange import InkLabels, Labels, PictureLabels
from inkapp.formats.review import scored
from inkapp.geometry import NO_PIXELS, Mask, union
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NO_CLASS, VOID_CLASS, InkObject, Origin, PictureObject
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import ink_of, whole_strokes
from inkapp.project.project import Project
from inkapp.project.sidecars import Sidecar


def symbols_to_store(labels: InkLabels) -> tuple[InkObject, ...]:
    """The stand-in of a model that only groups is no class, so its symbols still need one."""
    return tuple(
        scored(replace(each, class_name=NO_CLASS), 0) if each.class_name == UNCLASSED else each
        for each in labels.objects
    )


def objects_to_store(labels: PictureLabels) -> tuple[PictureObject, ...]:
    if not labels.void:
        return labels.objects
    void = PictureObject(VOID_CLASS, labels.void, origin=Origin.IMPORT)
    return (*labels.objects, void if labels.accepted else scored(void, 1))


def as_sidecar(labels: PictureLabels) -> Sidecar:
    objects = objects_to_store(labels)
    return Sidecar(
        labels.frame,
        objects,
        labels.tags,
        labels.classes,
        labels.accepted,
        labels.partial,
        labels.subset,
        labels.source,
        labels.note,
    )


def ink_labels(page: InkPage, tags: tuple[str, ...]) -> InkLabels | None:
    """Give all that a drawing shows, if it shows any symbol or is accepted.

    Ink that was added after it was accepted makes it partial.
    """
    if not (page.accepted or page.shown):
        return None
    settled = ink_of((*page.confirmed, *page.struck_out))
    partial = page.partial or (page.accepted and bool(settled.outside(whole_strokes(page.strokes))))
    links = page.diagram_of(page.shown).links
    return InkLabels(
        page.strokes,
        page.shown,
        page.writer,
        links,
        page.roles,
        tags,
        page.accepted,
        partial,
        has_rejected_ink=bool(page.struck_out),
    )


def picture_labels(page: PicturePage, tags: tuple[str, ...]) -> PictureLabels | None:
    """Give all that a picture shows, if it shows any object or is accepted."""
    if not (page.accepted or page.shown) or page.frame.is_empty:
        return None
    objects = tuple(each for each in page.shown if each.class_name not in (VOID_CLASS, NO_CLASS))
    return PictureLabels(
        page.frame,
        objects,
        _void(page),
        tags,
        accepted=page.accepted,
        partial=page.partial,
        rejected=page.rejected,
    )


def renamed(project: Project, labels: Labels) -> Labels:
    """Follow the renames and merges that the project's classes have been through."""
    names = project.current_names(each.class_name for each in labels.objects)
    objects = tuple(replace(each, class_name=names[each.class_name]) for each in labels.objects)
    if isinstance(labels, InkLabels) or not labels.classes.skeletons:
        return replace(labels, objects=objects)
    classes = labels.classes.renamed(project.current_names(labels.classes))
    return replace(labels, objects=objects, classes=classes)


def _void(page: PicturePage) -> Mask:
    """Return the pixels that are marked as unlabelled, and that no label has been put over."""
    void = NO_PIXELS
    for each in page.confirmed if page.accepted else page.shown:
        if each.class_name == VOID_CLASS:
            mask = each.shape.mask(page.frame)
            void = union(void, mask) if void else mask
        elif void:
            void = void.without([each.shape.mask(void.bounds)])
    return void
