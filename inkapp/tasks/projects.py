"""Opening projects, and bringing their source files into them one at a time."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from inkapp.errors import InkappError
from inkapp.formats.files import check_writable, read_bytes, write_bytes
from inkapp.formats.ink_files import find_files, find_ink_files, holds_ink, parse_drawing
from inkapp.formats.pictures import count_pages, is_picture, listed_pages
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind
from inkapp.project.page import Page
from inkapp.project.pieces import is_fully_labelled
from inkapp.project.project import PROJECT_FILE, Project

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    """A project for the caller to close, and the id of the item to show, if it has any."""

    project: Project
    item: int | None


def open_project(path: Path) -> Opened:
    """Open a folder at its first item that needs review, or a file at that file.

    A folder's new files become items, unread. A file joins the project that lists it already, or
    else its folder's, without its neighbours: it may well lie in a folder of downloads.
    """
    path = path.parent.resolve() / path.name if path.is_file() else path.resolve()
    if path.name == PROJECT_FILE and path.is_file():
        path = path.parent
    if path.is_dir():
        project = Project(path)
        _add_files(project, _names(path, find_files(path, _is_source)))
        items = project.items()
        waiting = [item for item in items if item.needs_review] or items
        return Opened(project, waiting[0].id if waiting else None)
    folder = next((each for each in path.parents if _lists(each, path)), None)
    if folder is None:
        # Start no project for a file that is not a picture, ink or points.
        if is_picture(path):
            count_pages(path)
        else:
            parse_drawing(read_bytes(path), path)
        folder = path.parent
    name = path.relative_to(folder).as_posix()
    if not _is_unicode(name):
        raise InkappError(f"The name {name!r} is not valid Unicode. Rename the file.")
    project = Project(folder)
    _add_files(project, [name])
    return Opened(project, next(item.id for item in project.items() if item.path == name))


def open_sample() -> Opened:
    """Open the user's own copy of the sample project, which keeps their work on it."""
    folder = data_folder() / "Sample"
    for sample in (files("inkapp.datasets") / "sample").iterdir():
        if sample.name.endswith(".inkml") and not (folder / sample.name).exists():
            write_bytes(folder / sample.name, sample.read_bytes())
    return open_project(folder)


def open_blank_page() -> Opened:
    """Open an empty page in the project that keeps drawings made with no folder open."""
    folder = data_folder() / "Drawings"
    check_writable(folder / PROJECT_FILE)
    project = open_project(folder).project
    drawn = [item for item in project.items() if item.path is None and not item.traced_from]
    if drawn and not project.page(drawn[-1].id).strokes:
        return Opened(project, drawn[-1].id)
    return Opened(project, project.add_page().id)


def data_folder() -> Path:
    return user_data_path("inkapp", appauthor=False)


def load_page(project: Project, item: int) -> Page:
    """Return the item's page, first reading its source if that is new or has changed."""
    if source := unread_source(project, project.item(item)):
        project.import_drawing(item, *source)
    return project.page(item)


def import_labelled(project: Project, items: Iterable[Item], progress: Progress) -> list[str]:
    """Bring in the new or changed files that may count as accepted. Return what went wrong."""
    problems = []
    for item in items:
        progress(0, "Reading")
        try:
            source = unread_source(project, item)
            if source and (item.fingerprint or is_fully_labelled(source[0])):
                project.import_drawing(item.id, *source)
        except InkappError as error:
            problems.append(str(error))
    return problems


def unread_source(project: Project, item: Item) -> tuple[Drawing, str] | None:
    """Return the source's drawing and fingerprint, or None if the stored page stands.

    It stands once the user has worked on it, and while its source is unchanged or gone.
    """
    if item.path is None or item.kind is not Kind.INK or project.is_touched(item.id):
        return None
    path = project.folder / item.path
    if item.fingerprint is not None and not path.exists():
        return None
    data = read_bytes(path)
    fingerprint = sha256(data).hexdigest()
    return None if fingerprint == item.fingerprint else (parse_drawing(data, path), fingerprint)


def source_paths(folder: Path) -> list[str]:
    """List a folder's ink as a project names it."""
    return _names(folder, find_ink_files(folder))


def _is_source(path: Path) -> bool:
    return is_picture(path) or holds_ink(path)


def _add_files(project: Project, names: Sequence[str]) -> None:
    known = {item.path for item in project.items()}
    new = [name for name in names if name not in known]
    paths = {name: project.folder / name for name in new}
    project.add_files(
        new, {name: listed_pages(path) for name, path in paths.items() if is_picture(path)}
    )


def _names(folder: Path, paths: Iterable[Path]) -> list[str]:
    names = []
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if _is_unicode(name):
            names.append(name)
        else:
            _log.warning("Left out %r, whose name is not valid Unicode. Rename it.", name)
    return names


def _is_unicode(name: str) -> bool:
    """Python stands surrogates in for a name's undecodable bytes, and SQLite cannot hold those."""
    return not any("\ud800" <= character <= "\udfff" for character in name)


def _lists(folder: Path, path: Path) -> bool:
    if not (folder / PROJECT_FILE).is_file():
        return False
    name = path.relative_to(folder).as_posix()
    with Project(folder, read_only=True) as project:
        return any(item.path == name for item in project.items())
