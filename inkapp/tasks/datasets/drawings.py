"""The drawings and pictures that files, folders and projects hold. Nothing here changes them."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NoReturn

from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import find_files
from inkapp.formats.ink.files import (
    find_ink_files,
    holds_ink,
    listed_ink_pages,
    parse_ink_labels,
    read_ink,
    read_ink_labels,
)
from inkapp.formats.masks.folder import IMAGES, is_mask_folder
from inkapp.formats.pictures import is_picture, listed_pages
from inkapp.formats.review import is_confirmed
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Drawing
from inkapp.project.imports import is_settled
from inkapp.project.items import SET_ASIDE, Item, Kind
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Content, Source
from inkapp.tasks.datasets.pictures import read_rgb
from inkapp.tasks.datasets.screening import reviewed
from inkapp.tasks.projects.files import read_source, source_paths
from inkapp.tasks.projects.loading import unread_source
from inkapp.tasks.projects.storing import ink_labels, renamed, symbols_to_store


def input_sources(paths: Iterable[Path]) -> list[Source[Drawing]]:
    """List the ink of files and folders, without whatever labels it has."""
    return distinct(source for path in paths for source in _input_ink(path))


def input_pictures(paths: Iterable[Path]) -> list[Source[Rgb]]:
    """List each page of the pictures in files and folders. Of a mask folder, only its `images`."""
    return distinct(source for path in paths for source in _picture_sources(path))


def labelled_sources(path: Path) -> list[Source[InkLabels]]:
    """List the ink of a file or folder, of which only the labelled gives anything."""
    return _ink_sources(path, _read_labelled)


def project_drawings(project: Project) -> list[Source[InkLabels]]:
    """List a project's drawings as they stand. A file not yet opened counts as it would then."""
    items = project.items()
    known = {item.path for item in items}
    unlisted = [name for name in source_paths(project.folder) if name not in known]
    return [_item_source(project, item) for item in items if item.kind is Kind.INK] + [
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


def bad_source(path: Path, problem: str) -> Source[Any]:
    """Stand in for a whole folder, so that its problem is reported like a bad file's."""

    def fail() -> NoReturn:
        raise InkappError(problem)

    return Source(PurePath(path.name), path, fail)


def distinct(sources: Iterable[Source[Content]]) -> list[Source[Content]]:
    """Keep the first mention of each page of a file."""
    firsts: dict[object, Source[Content]] = {}
    for each in sources:
        firsts.setdefault((os.path.realpath(each.path), each.page) if each.path else each, each)
    return list(firsts.values())


def _ink_sources(path: Path, read: Callable[[Path, int], Content | None]) -> list[Source[Content]]:
    return [
        Source(name, file, partial(read, file, page), page)
        for name, file in _named_files(path, holds_ink, is_picture)
        for page in range(listed_ink_pages(file))
    ]


def _input_ink(path: Path) -> list[Source[Drawing]]:
    if found := _ink_sources(path, lambda file, page: read_ink(file, labels=False, page=page)):
        return found
    if is_picture(path) or find_files(path, is_picture):
        advice = "To label those, give a model that 'inkapp train' made from labelled pictures."
        return [bad_source(path, f"There is no ink in {path}, only pictures. {advice}")]
    return [bad_source(path, f"There is no ink in {path}. Choose another folder.")]


def _picture_sources(path: Path) -> list[Source[Rgb]]:
    folder = path / IMAGES if is_mask_folder(path) else path
    found = _named_files(folder, lambda file: is_picture(file) and not is_mask(file), holds_ink)
    if not found:
        is_ink = holds_ink(path) or find_ink_files(path)
        advice = "To label its ink, give an ink model." if is_ink else "Choose another folder."
        return [bad_source(path, f"There is no picture in {path}. {advice}")]
    return [
        Source(name, file, partial(read_rgb, file, page), page)
        for name, file in found
        for page in range(listed_pages(file))
    ]


def _named_files(
    path: Path, wanted: Callable[[Path], bool], unwanted: Callable[[Path], bool]
) -> list[tuple[PurePath, Path]]:
    """List a folder's wanted files, each with its name below it. One file is tried if it may be."""
    if os.path.isdir(path):  # noqa: PTH112 (false, where Path raises)
        return [(file.relative_to(path), file) for file in find_files(path, wanted)]
    return [] if unwanted(path) else [(PurePath(path.name), path)]


def _read_labelled(path: Path, page: int) -> InkLabels | None:
    labels = read_ink_labels(path, page)
    return labels if labels.objects else None


def _item_source(project: Project, item: Item) -> Source[InkLabels]:
    return Source(
        PurePath(item.path or item.name.replace(".", " ").replace(",", "")),
        project.folder / item.path if item.path else None,
        partial(_read_item, project, item),
        item.page,
    )


def _read_item(project: Project, item: Item) -> InkLabels | None:
    if item.status in SET_ASIDE:
        return None
    if source := unread_source(project, item):
        return _as_if_opened(project, source.labels, item.tags)
    labels = ink_labels(project.page(item.id), item.tags)
    fields = project.source_fields(item.id)
    return labels and replace(labels, subset=item.subset or "", source=fields)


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
    confirmed = labels.keeping(is_confirmed).drawing
    return replace(
        renamed(project, labels),
        roles={each.name: each.role for each in project.classes()},
        tags=tuple(sorted({*labels.tags, *tags})),
        accepted=labels.accepted and is_settled(confirmed, partial=labels.partial),
    )
