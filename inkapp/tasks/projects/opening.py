"""Opening projects and their pages, and keeping their lists of items up to date."""

from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from inkapp.formats.annotations.tree import REVIEW_FILE
from inkapp.formats.files import check_writable, find_files, write_bytes
from inkapp.progress import Progress, silent
from inkapp.project.ink_page import InkPage
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch.running import listed_names
from inkapp.tasks.projects.files import (
    FEW_ITEMS,
    add_files,
    is_gone,
    is_source,
    names_in,
    without_masks,
)
from inkapp.tasks.projects.loading import unread_source
from inkapp.tasks.projects.locating import locate
from inkapp.tasks.projects.moves import as_spelled, follow_moves
from inkapp.tasks.projects.tracings import trace_if_due

_SAMPLE_FOLDERS = {"sample": ".", "photos": "photos", "sketches": "sketches"}
"""Where each shipped folder goes. The sketch is apart because tracing goes on through a folder."""


@dataclass(frozen=True)
class Changes:
    """The outcome of a rescan. `missing` names the files that are gone but whose items stay."""

    added: int = 0
    moved: int = 0
    dropped: int = 0
    missing: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """Say what the user should know of, if anything."""
        lines = [f"Files that moved and took their work along: {self.moved:,}."] * bool(self.moved)
        if self.missing:
            lines.append(f"Missing: {listed_names(self.missing)}. No work is lost.")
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
            if project.sources.first_item(name) is None:
                name = as_spelled(folder, name) or name
            changes = _add_file(project, name)
            opened = Opened(project, project.sources.first_item(name), changes)
        elif hurry and project.sources.exceed(FEW_ITEMS):
            opened = Opened(project, project.tracings.first_to_review(), None)
        else:
            changes = rescan(project)
            opened = Opened(project, project.tracings.first_to_review(), changes)
        on_failure.pop_all()
    return opened


def rescan(project: Project, progress: Progress = silent) -> Changes:
    """Bring a project's list up to date with its folder. Work follows the files that moved."""
    unseen, start = project.sources.paths(), len(project.folder.parts)

    outputs: list[Path] = []

    def is_new(path: Path) -> bool:
        name = "/".join(path.parts[start:])
        if name not in unseen:
            if path.name == REVIEW_FILE:
                outputs.append(path.parent)
            return is_source(path)
        unseen.remove(name)
        if not len(unseen) % FEW_ITEMS:
            progress(0, "Looking for new files")
        return False

    new = find_files(project.folder, is_new)
    found = names_in(project.folder, without_masks(new, outputs) if outputs else new)
    moves = follow_moves(project, found, progress)
    add_files(project, found)
    project.sources.note_scan()
    gone = sorted(name for name in unseen.difference(moves) if is_gone(project, name))
    missing = project.sources.drop(gone)
    added = len(set(found).difference(moves.values()))
    return Changes(added, len(moves), len(gone) - len(missing), tuple(missing))


def open_sample() -> Opened:
    """Open the user's own copy of the sample project, which keeps their work on it."""
    folder = data_folder() / "Sample"
    for shipped, copied in _SAMPLE_FOLDERS.items():
        for source in (files("inkapp.datasets") / shipped).iterdir():
            copy = folder / copied / source.name
            if copy.suffix in (".inkml", ".jpg") and not copy.exists():
                write_bytes(copy, source.read_bytes())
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


def load_page(project: Project, item: int) -> InkPage:
    """Return the item's page, first reading its source if that is new or has changed."""
    listed = project.item(item)
    if listed.traced_from:
        trace_if_due(project, item)
    elif source := unread_source(project, listed):
        source.store(project, item)
    return project.page(item)


def _add_file(project: Project, name: str) -> Changes:
    moves = {}
    if project.sources.first_item(name) is None:
        moves = follow_moves(project, [name])
    elif project.sources.exceed(FEW_ITEMS):
        return Changes()  # Counting its pages again might take long.
    add_files(project, [name])
    return Changes(moved=len(moves))
