"""The drawings that files, folders and projects hold. Nothing here changes any of them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import NoReturn

from inkapp.errors import InkappError
from inkapp.formats.ink_files import find_ink_files, read_ink
from inkapp.ink.strokes import Drawing
from inkapp.project.items import Item, Kind, Status
from inkapp.project.pieces import is_fully_labelled
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch import Source
from inkapp.tasks.projects import source_paths, unread_source


def input_sources(paths: Iterable[Path]) -> list[Source]:
    """List the ink of files and folders, without whatever labels it has."""
    read = partial(read_ink, labels=False)
    return _distinct(source for path in paths for source in _file_sources(path, read))


@contextmanager
def dataset_sources(paths: Iterable[Path]) -> Iterator[list[Source]]:
    """List the accepted drawings of projects, and the labelled ones of other files and folders."""
    with ExitStack() as projects:
        sources = []
        for path in paths:
            folder = path.parent if path.name == PROJECT_FILE else path
            if os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (false, where Path raises)
                try:
                    project = projects.enter_context(Project(folder, read_only=True))
                    sources += accepted_sources(project)
                except InkappError as error:
                    sources.append(_bad_source(path, str(error)))
            else:
                sources += _file_sources(path, _read_labelled)
        yield _distinct(sources)


def accepted_sources(project: Project) -> list[Source]:
    """List a project's items. A file not yet opened counts as it would then: if fully labelled."""
    items = project.items()
    known = {item.path for item in items}
    unlisted = [name for name in source_paths(project.folder) if name not in known]
    return [
        Source(
            PurePath(item.name),
            project.folder / item.path if item.path else None,
            partial(_read_item, project, item),
        )
        for item in items
        if item.kind is Kind.INK
    ] + [
        Source(PurePath(name), project.folder / name, partial(_read_unlisted, project, name))
        for name in unlisted
    ]


def _file_sources(path: Path, read: Callable[[Path], Drawing | None]) -> list[Source]:
    if not os.path.isdir(path):  # noqa: PTH112 (false, where Path raises)
        return [Source(PurePath(path.name), path, partial(read, path))]
    found = [
        Source(each.relative_to(path), each, partial(read, each)) for each in find_ink_files(path)
    ]
    return found or [_bad_source(path, f"There is no InkML in {path}. Choose another folder.")]


def _bad_source(path: Path, problem: str) -> Source:
    """Stand in for a whole folder, so that its problem is reported like a bad file's."""

    def fail() -> NoReturn:
        raise InkappError(problem)

    return Source(PurePath(path.name), path, fail)


def _distinct(sources: Iterable[Source]) -> list[Source]:
    """Keep the first mention of each file."""
    firsts: dict[object, Source] = {}
    for source in sources:
        firsts.setdefault(os.path.realpath(source.path) if source.path else source, source)
    return list(firsts.values())


def _read_labelled(path: Path) -> Drawing | None:
    drawing = read_ink(path)
    return drawing if drawing.symbols else None


def _read_item(project: Project, item: Item) -> Drawing | None:
    if item.status in (Status.SKIPPED, Status.FLAGGED):
        return None
    if source := unread_source(project, item):
        return _as_imported(project, source[0])
    page = project.page(item.id)
    # Asked again, as the user may have edited the item since the job listed it.
    return page.drawing if project.item(item.id).status is Status.ACCEPTED else None


def _read_unlisted(project: Project, name: str) -> Drawing | None:
    return _as_imported(project, read_ink(project.folder / name))


def _as_imported(project: Project, drawing: Drawing) -> Drawing | None:
    """Follow the renames and merges that the project's classes have been through."""
    if not is_fully_labelled(drawing):
        return None
    names = project.current_names(symbol.class_name for symbol in drawing.symbols)
    symbols = tuple(replace(each, class_name=names[each.class_name]) for each in drawing.symbols)
    return replace(drawing, symbols=symbols)
