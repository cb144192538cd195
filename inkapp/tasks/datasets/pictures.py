"""The labelled pictures of annotation sets and projects. Nothing here changes any of them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from uuid import uuid4

from inkapp.errors import InkappError
from inkapp.formats.exchange import AnnotationSet, PictureLabels
from inkapp.formats.files import write_bytes
from inkapp.formats.pictures import read_picture
from inkapp.formats.review import scored
from inkapp.geometry import NO_PIXELS, Mask, union
from inkapp.image.labelled import Rgb
from inkapp.project.items import Item, Kind, Status
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Source
from inkapp.tasks.datasets.screening import reviewed

VOID_CLASS = "unlabelled"
"""In a project, objects of this class mark the pixels that are neither a class nor background."""

Pictures = list[Source[PictureLabels]]


def set_sources(annotations: AnnotationSet, top: Path, scratch: Path) -> Pictures:
    """Name a set's pictures as below `top`. Those inside label files are unpacked to `scratch`."""
    sources = []
    for path, read in annotations.pictures.items():
        bases = top, annotations.root, path.parent
        name = path.relative_to(next(filter(path.is_relative_to, bases)))
        if unpack := annotations.embedded.get(path):
            path = scratch / uuid4().hex / path.name
            with suppress(InkappError):  # Its reader raises the same.
                write_bytes(path, unpack())
        sources.append(Source(name, path, read))
    return sources


def united(sources: Iterable[Source[PictureLabels]]) -> Pictures:
    """Give a picture that is in several sets the first accepted labels, or else the first."""
    mentions: dict[Path | None, Pictures] = {}
    for source in sources:
        mentions.setdefault(source.path, []).append(source)
    return [
        each[0].reading(partial(_first_labels, [source.read for source in each]))
        for each in mentions.values()
    ]


def project_pictures(project: Project, beside: Iterable[AnnotationSet]) -> Pictures:
    """List a project's pictures. Those yet to be worked on have the labels that lie beside them."""
    mentions = (Source(path, path, read) for each in beside for path, read in each.pictures.items())
    readers = {Path(source.name): source.read for source in united(mentions)}
    items = [item for item in project.items() if item.kind is Kind.IMAGE]
    sources = []
    for item in items:
        source = _item_source(project, item)
        if source.path and (read := readers.pop(source.path, None)) and item.status is Status.NEW:
            source = source.reading(partial(_renamed, project, read))
        sources.append(source)
    return sources + [
        Source(path.relative_to(project.folder), path, partial(_renamed, project, read))
        for path, read in readers.items()
        if path.is_relative_to(project.folder)
    ]


def item_source(project: Project, item: Item) -> Source[PictureLabels]:
    """Give what the user has accepted of one picture."""
    return reviewed(_item_source(project, item))


def project_classes(project: Project) -> list[str]:
    return [each.name for each in project.classes() if each.name != VOID_CLASS]


def objects_to_store(labels: PictureLabels) -> tuple[PictureObject, ...]:
    void = [PictureObject(VOID_CLASS, labels.void, origin=Origin.IMPORT)] if labels.void else []
    return (*labels.objects, *void)


def with_pixels(source: Source[PictureLabels]) -> tuple[Rgb, PictureLabels] | None:
    labels = source.read()
    return None if labels is None else (_pixels_for(source, labels), labels)


def check_size(path: Path, shape: tuple[int, ...], labels: PictureLabels) -> None:
    if shape != labels.frame.shape:
        raise InkappError(
            f"{path} is {shape[1]} x {shape[0]} pixels upright, but its labels are "
            f"{labels.frame.right} x {labels.frame.bottom}. Put back the picture that they are for."
        )


def read_rgb(path: Path, page: int = 0) -> Rgb:
    return read_picture(path, page).rgb


def _first_labels(readers: Iterable[Callable[[], PictureLabels | None]]) -> PictureLabels | None:
    first = None
    for labels in filter(None, (read() for read in readers)):
        if labels.accepted:
            return labels
        first = first or labels
    return first


def _pixels_for(source: Source[PictureLabels], labels: PictureLabels) -> Rgb:
    assert source.path is not None
    rgb = read_rgb(source.path, source.page)
    check_size(source.path, rgb.shape[:2], labels)
    return rgb


def _item_source(project: Project, item: Item) -> Source[PictureLabels]:
    assert item.path is not None
    read = partial(_read_item, project, item.id)
    return Source(PurePath(item.path), project.folder / item.path, read, item.page)


def _read_item(project: Project, item: int) -> PictureLabels | None:
    page = project.picture_page(item)
    # Asked after the page, as the user may have edited the item since the job listed it.
    listed = project.item(item)
    accepted = listed.status is Status.ACCEPTED
    if not (accepted or (listed.needs_review and page.shown)) or page.frame.is_empty:
        return None
    shown = (*page.confirmed, *(scored(each, each.confidence) for each in page.suggested))
    objects = tuple(each for each in shown if each.class_name not in (VOID_CLASS, ""))
    return PictureLabels(
        page.frame, objects, _void(page), listed.tags, accepted=accepted, partial=page.partial
    )


def _void(page: PicturePage) -> Mask:
    """Return the pixels that are marked as unlabelled, and that no label has been put over."""
    void = NO_PIXELS
    for each in page.confirmed:
        if each.class_name == VOID_CLASS:
            mask = each.shape.mask(page.frame)
            void = union(void, mask) if void else mask
        elif void:
            void = void.without([each.shape.mask(void.bounds)])
    return void


def _renamed(project: Project, read: Callable[[], PictureLabels | None]) -> PictureLabels | None:
    """Follow the renames and merges that the project's classes have been through."""
    if (labels := read()) is None:
        return None
    names = project.current_names(each.class_name for each in labels.objects)
    objects = tuple(replace(each, class_name=names[each.class_name]) for each in labels.objects)
    return replace(labels, objects=objects)
