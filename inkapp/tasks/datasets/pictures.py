"""The labelled pictures of annotation sets and projects. Nothing here changes any of them."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from inkapp.errors import InkappError
from inkapp.formats.annotations.scope import Scope
from inkapp.formats.exchange import BACKGROUND, AnnotationSet, PictureLabels, first_labels
from inkapp.formats.files import write_bytes
from inkapp.image.labelled import Rgb
from inkapp.progress import silent
from inkapp.project.class_list import ClassList
from inkapp.project.items import Item, Kind
from inkapp.project.objects import VOID_CLASS
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Source, run_batch
from inkapp.tasks.datasets.inputs import read_rgb
from inkapp.tasks.datasets.screening import reviewed
from inkapp.tasks.projects.identity import identify, is_replaced
from inkapp.tasks.projects.sidecars import FoundLabels
from inkapp.tasks.projects.storing import as_sidecar, picture_labels, renamed

Pictures = list[Source[PictureLabels]]


def set_sources(annotations: AnnotationSet, top: Path, scratch: Path) -> Pictures:
    """Name a set's pictures as below `top`. Those inside label files are unpacked to `scratch`."""
    sources = []
    for path in annotations.pictures:
        read = partial(annotations.labels, path)
        bases = top, annotations.root, path.parent
        name = path.relative_to(next(filter(path.is_relative_to, bases)))
        if unpack := annotations.embedded.get(path):
            path = scratch / uuid4().hex / path.name
            with suppress(InkappError):  # Its reader raises the same.
                write_bytes(path, unpack())
        sources.append(Source(name, path, read))
    return sources


def united(sources: Iterable[Source[PictureLabels]]) -> Pictures:
    """Make one source of each picture that is in several sets."""
    mentions: dict[Path | None, Pictures] = {}
    for source in sources:
        mentions.setdefault(source.path, []).append(source)
    return [
        each[0].reading(partial(first_labels, [source.read for source in each]))
        for each in mentions.values()
    ]


def project_pictures(project: Project) -> tuple[Pictures, ClassList]:
    """List a project's pictures, and its classes, as they would be with all its sidecars read."""
    scope = Scope(project.folder)
    found, due = FoundLabels(scope), project.sidecars.due(scope.stamp())
    items = [item for item in project.items() if item.kind is Kind.IMAGE]
    sources, unread = [], set[Path | None]()
    for item in items:
        source = _item_source(project, item)
        if item.id in due:
            source = source.reading(partial(_read_due, project, item, found))
            unread.add(source.path)
        sources.append(source)
    listed = {project.folder / name for name in project.sources.paths()} | found.left_behind(
        project
    )
    for path in dict.fromkeys(path for each in found.sets for path in each.pictures):
        if path not in listed and path.is_relative_to(project.folder):
            read = partial(_read_unlisted, project, found, path)
            sources.append(Source(path.relative_to(project.folder), path, read))
            unread.add(path)
    in_force = ClassList(geometries=project.geometries())
    own = ClassList.united([in_force, project.class_list().with_names(project_classes(project))])
    others = ClassList.united(_classes_brought(each, unread) for each in found.sets)
    return sources, ClassList.united([own, others.renamed(project.current_names(others))])


def item_source(project: Project, item: Item) -> Source[PictureLabels]:
    """Give what the user has accepted of one picture."""
    return reviewed(_item_source(project, item))


def project_classes(project: Project) -> list[str]:
    """Leave out the marks of what is no object: void, and the background of partial pictures."""
    marks = [VOID_CLASS] + [BACKGROUND] * project.records.is_only_in_partial_pictures(BACKGROUND)
    return [each.name for each in project.classes() if each.name not in marks]


def shown_classes(sources: Pictures) -> list[str]:
    """List the classes that these pictures' objects have, confirmed or not."""
    names: set[str] = set()

    def keep(_: Source[PictureLabels], labels: PictureLabels) -> None:
        names.update({each.class_name for each in labels.objects} - {labels.partial and BACKGROUND})

    run_batch(sources, keep, "Listing classes", silent)
    return sorted(names)


def with_pixels(source: Source[PictureLabels]) -> tuple[Rgb, PictureLabels] | None:
    labels = source.read()
    return None if labels is None else (_pixels_for(source, labels), labels)


def check_size(path: Path, shape: tuple[int, ...], labels: PictureLabels) -> None:
    if shape != labels.frame.shape:
        raise InkappError(
            f"{path} is {shape[1]} x {shape[0]} pixels upright, but its labels are "
            f"{labels.frame.right} x {labels.frame.bottom}. Put back the picture that they are for."
        )


def require_original(project: Project, item: Item) -> None:
    if is_replaced(project, item):
        raise InkappError(
            f"{item.path} has changed since it was labelled. Put the original back, or open it "
            "in the window and choose Keep the labels."
        )


def _pixels_for(source: Source[PictureLabels], labels: PictureLabels) -> Rgb:
    assert source.path is not None
    rgb = read_rgb(source.path, source.page)
    check_size(source.path, rgb.shape[:2], labels)
    return rgb


def _item_source(project: Project, item: Item) -> Source[PictureLabels]:
    assert item.path is not None
    read = partial(_read_item, project, item.id)
    return Source(
        item.export_name,
        project.folder / item.path,
        read,
        item.page,
        item=item.id,
        in_conflict=bool(item.conflicts),
    )


def _read_item(project: Project, item: int) -> PictureLabels | None:
    listed = project.item(item)
    if listed.is_set_aside:
        return None
    labels = picture_labels(project.picture_page(item), listed.tags)
    if labels:
        require_original(project, listed)
    fields = project.source_fields(item)
    return labels and replace(labels, subset=listed.subset or "", source=fields)


def _read_due(project: Project, item: Item, found: FoundLabels) -> PictureLabels | None:
    assert item.path is not None
    path = project.folder / item.path
    labels = None if item.is_set_aside else _read_own(project, found, path)
    other = identify(path) if labels and is_replaced(project, item) else None
    if not (labels and (page := project.sidecars.preview(item.id, as_sidecar(labels), other))):
        stored = _read_item(project, item.id)
        return stored and replace(stored, subset=(labels and labels.subset) or stored.subset)
    shown = picture_labels(page, tuple(sorted({*item.tags, *labels.tags})))
    subset = labels.subset or item.subset or ""
    return shown and replace(shown, losses=labels.losses, subset=subset, source=labels.source)


def _read_unlisted(project: Project, found: FoundLabels, picture: Path) -> PictureLabels | None:
    labels = _read_own(project, found, picture)
    return labels and renamed(project, labels)


def _read_own(project: Project, found: FoundLabels, picture: Path) -> PictureLabels | None:
    """Pass over labels that a renamed picture has left behind under this one's name."""
    labels, name = found.read(picture), picture.relative_to(project.folder).as_posix()
    return None if labels and project.sidecars.is_anothers(name, as_sidecar(labels)) else labels


def _classes_brought(annotations: AnnotationSet, pictures: Container[object]) -> ClassList:
    """List the classes that reading these pictures would add to their project."""
    classes, brought = annotations.classes, ClassList()
    for path, read in annotations.pictures.items():
        with suppress(InkappError):
            if path in pictures and (labels := read()):
                brought = classes.brought(accepted=labels.accepted)
        if brought is classes:
            break
    return brought
