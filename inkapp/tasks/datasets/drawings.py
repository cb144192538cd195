"""The labelled drawings of projects. Nothing here changes them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.files import (
    listed_ink_pages,
    parse_ink_labels,
)
from inkapp.project.imports import is_settled
from inkapp.project.items import Item, Kind, Status
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Source
from inkapp.tasks.datasets.screening import reviewed
from inkapp.tasks.projects.files import source_paths
from inkapp.tasks.projects.identity import read_source
from inkapp.tasks.projects.loading import unread_source
from inkapp.tasks.projects.storing import ink_labels, renamed, symbols_to_store


def project_drawings(project: Project) -> list[Source[InkLabels]]:
    """List a project's drawings as they stand. A file not yet opened counts as it would then."""
    items = _drawings(project)
    known = project.sources.paths()
    unlisted = [name for name in source_paths(project.folder) if name not in known]
    return [_item_source(project, item) for item in items] + [
        Source(
            PurePath(name),
            project.folder / name,
            partial(_read_file, project, name, page),
            page,
        )
        for name in unlisted
        for page in range(listed_ink_pages(project.folder / name))
    ]


def drawing_source(project: Project, item: Item) -> Source[InkLabels]:
    """Give what the user has accepted of one drawing."""
    return reviewed(_item_source(project, item))


def _drawings(project: Project) -> list[Item]:
    """Leave out the tracings that nobody has worked on, once their pictures are."""
    items = project.items()
    new = {None, *(each.id for each in items if each.status is Status.NEW)}
    return [e for e in items if e.kind is Kind.INK and (e.id not in new or e.traced_from in new)]


def _item_source(project: Project, item: Item) -> Source[InkLabels]:
    """A tracing goes by the name and the file of its picture, and has what is said of that."""
    entry = project.tracings.entry(item.id) if item.traced_from else item
    described = replace(item, tags=entry.tags, subset=entry.subset, writer=entry.writer)
    return Source(
        entry.export_name,
        project.folder / entry.path if entry.path else None,
        partial(_read_item, project, described),
        entry.page,
        item=item.id,
        in_conflict=bool(item.conflicts),
    )


def _read_item(project: Project, item: Item) -> InkLabels | None:
    if item.is_set_aside:
        return None
    if source := unread_source(project, item):
        return _as_if_opened(project, source.labels, item.tags)
    labels = ink_labels(project.page(item.id), item.tags)
    fields = project.source_fields(item.id)
    return labels and replace(
        labels, subset=item.subset or "", writer=labels.writer or item.writer, source=fields
    )


def _read_file(project: Project, name: str, page: int) -> InkLabels | None:
    path = project.folder / name
    return _as_if_opened(project, parse_ink_labels(read_source(path)[0], path, page))


def _as_if_opened(
    project: Project, labels: InkLabels, tags: Iterable[str] = ()
) -> InkLabels | None:
    """Follow the renames and merges that the project's classes have had."""
    if not labels.objects:
        return None
    labels = replace(labels, objects=symbols_to_store(labels))
    confirmed = labels.keeping(lambda each: each.is_confirmed).drawing
    return replace(
        renamed(project, labels),
        roles={each.name: each.role for each in project.classes()},
        tags=tuple(sorted({*labels.tags, *tags})),
        accepted=labels.accepted and is_settled(confirmed, partial=labels.partial),
    )
