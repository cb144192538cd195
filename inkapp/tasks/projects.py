"""Opening projects, and bringing their source files into them one at a time.

The annotation formats are imported only when they are needed, so that reopening is quick.
"""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from inkapp.errors import InkappError
from inkapp.formats.files import check_writable, read_bytes, write_bytes
from inkapp.formats.ink_files import (
    find_files,
    find_ink_files,
    holds_ink,
    listed_ink_pages,
    parse_drawing,
    parse_ink_labels,
)
from inkapp.formats.pictures import count_pages, is_picture, listed_pages
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.project.item_rows import Extras
from inkapp.project.items import Item, Kind
from inkapp.project.page import Page
from inkapp.project.pieces import is_fully_labelled
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.source_files import follow_moves, is_gone, read_source

MOST_NAMED = 3
FEW_ITEMS = 1000
"""A project with no more is rescanned in a moment, so nothing is gained by putting that off."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Changes:
    """What a look at a project's folder found. `missing` names gone files whose items stay."""

    added: int = 0
    moved: int = 0
    dropped: int = 0
    missing: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """Say what the user should know of, if anything."""
        lines = [f"Files that moved and took their work along: {self.moved:,}."] * bool(self.moved)
        if self.missing:
            others = len(self.missing) - MOST_NAMED
            names = ", ".join(self.missing[:MOST_NAMED]) + f" and {others:,} more" * (others > 0)
            lines.append(f"Missing: {names}. No work is lost.")
        return " ".join(lines)


@dataclass(frozen=True)
class Opened:
    """A project for the caller to close, and the id of the item to show, if it has any.

    `changes` is None if calling `rescan` is left to the caller.
    """

    project: Project
    item: int | None
    changes: Changes | None = Changes()


def open_project(path: Path, *, hurry: bool = False) -> Opened:
    """Open a folder at its first item that needs review, or a file at that file.

    A folder's new files become items, unread, though in a `hurry` a large project's are not looked
    for. A file joins the project that lists it already, or else its folder's, without its
    neighbours: it may well lie in a folder of downloads. An annotation file opens its folder.
    """
    folder, name = locate(path)
    with ExitStack() as on_failure:
        project = on_failure.enter_context(Project(folder))
        if name is not None:
            changes = _add_file(project, name)
            opened = Opened(project, project.sources.first_item(name), changes)
        elif hurry and project.sources.exceed(FEW_ITEMS):
            opened = Opened(project, project.first_to_review(), None)
        else:
            changes = rescan(project)
            opened = Opened(project, project.first_to_review(), changes)
        on_failure.pop_all()
    return opened


def locate(path: Path) -> tuple[Path, str | None]:
    """Return the folder of the project that a path opens, and the name in it if it is a source."""
    path = path.parent.resolve() / path.name if path.is_file() else path.resolve()
    if path.is_dir():
        return path, None
    if path.name == PROJECT_FILE and path.is_file():
        return path.parent, None
    if not _is_unicode(path.name):
        raise InkappError(f"The name {path.name!r} is not valid Unicode. Rename the file.")
    folder = next((each for each in path.parents if _lists(each, path)), None)
    if folder is None:
        if not (is_picture(path) or holds_ink(path)) and (dataset := _annotated_by(path)):
            return dataset, None
        # Start no project for a file that is not a picture, ink or points.
        if is_picture(path):
            count_pages(path)
        else:
            parse_drawing(read_bytes(path), path)
        folder = path.parent
    return folder, path.relative_to(folder).as_posix()


def rescan(project: Project, progress: Progress = silent) -> Changes:
    """Bring a project's list up to date with its folder. Work follows the files that moved."""
    unseen, start = project.sources.paths(), len(project.folder.parts)

    def is_new(path: Path) -> bool:
        name = "/".join(path.parts[start:])
        if name not in unseen:
            return _is_source(path)
        unseen.remove(name)
        if not len(unseen) % FEW_ITEMS:
            progress(0, "Looking for new files")
        return False

    found = _names(project.folder, find_files(project.folder, is_new))
    gone = sorted(name for name in unseen if is_gone(project, name))
    moves = follow_moves(project, gone, found, progress)
    add_files(project, found)
    missing = project.sources.drop([name for name in gone if name not in moves])
    dropped = len(gone) - len(moves) - len(missing)
    return Changes(len(found) - len(moves), len(moves), dropped, tuple(missing))


def add_files(project: Project, names: Sequence[str]) -> None:
    """Add an item for each page of these files that has none. Names are relative, with "/"."""
    project.sources.add([(name, *_kind_and_pages(project.folder / name)) for name in names])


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


def unread_source(project: Project, item: Item) -> tuple[Drawing, str, Extras] | None:
    """Return the source's drawing, fingerprint and extras, or None if the stored page stands.

    It stands once the user has worked on it, and while its source is unchanged or gone.
    """
    if item.path is None or item.kind is not Kind.INK or project.is_touched(item.id):
        return None
    path = project.folder / item.path
    if item.fingerprint is not None and not path.exists():
        return None
    data, fingerprint = read_source(path)
    if fingerprint == item.fingerprint:
        return None
    labels = parse_ink_labels(data, path, item.page)
    diagram, traits = labels.diagram, dict(enumerate(labels.traits))
    return labels.drawing, fingerprint, Extras(traits, diagram.curves, diagram.links, labels.tags)


def source_paths(folder: Path) -> list[str]:
    """List a folder's ink as a project names it."""
    return _names(folder, find_ink_files(folder))


def _annotated_by(path: Path) -> Path | None:
    """Return the folder that holds both an annotation file and its pictures."""
    from inkapp.formats.annotations import find_annotations

    sets = find_annotations(path)
    return Path(os.path.commonpath([path.parent, sets[0].root])) if sets else None


def _is_source(path: Path) -> bool:
    if not is_picture(path):
        return holds_ink(path)
    from inkapp.formats.annotations import is_mask

    return not is_mask(path)


def _kind_and_pages(path: Path) -> tuple[Kind, int]:
    return (
        (Kind.IMAGE, listed_pages(path)) if is_picture(path) else (Kind.INK, listed_ink_pages(path))
    )


def _add_file(project: Project, name: str) -> Changes:
    moves = {}
    if project.sources.first_item(name) is None:
        twins = project.sources.paths_with(read_source(project.folder / name)[1])
        gone = [each for each in twins if is_gone(project, each)]
        moves = follow_moves(project, gone, [name], silent)
    elif project.sources.exceed(FEW_ITEMS):
        return Changes()  # Counting its pages again might take long.
    add_files(project, [name])
    return Changes(moved=len(moves))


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
    name = path.relative_to(folder).as_posix()
    if not (folder / PROJECT_FILE).is_file() or not _is_unicode(name):
        return False
    with Project(folder, read_only=True) as project:
        return project.sources.first_item(name) is not None
