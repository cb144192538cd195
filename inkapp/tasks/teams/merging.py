"""Merging a colleague's work into a project."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

import msgspec

from inkapp.errors import InkappError
from inkapp.formats.archives import stays_inside, unzipped
from inkapp.formats.files import copy_file, digest_of, flush, remove_file
from inkapp.formats.names import fold
from inkapp.progress import Progress, silent, sparingly, stage
from inkapp.project.items import Kind
from inkapp.project.merging.class_conflicts import ClassConflict
from inkapp.project.merging.conflicts import Side
from inkapp.project.merging.merges import Merge
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.sources import LEFT_OUT
from inkapp.project.store.database import Row
from inkapp.project.store.faults import Damaged
from inkapp.tasks.projects.identity import is_replaced
from inkapp.tasks.projects.opening import load_page
from inkapp.tasks.projects.placing import numbered
from inkapp.tasks.teams.pairing import Files, drawn, pair_exported, pair_files, read_sources


@dataclass(frozen=True)
class Merged:
    """The outcome of a merge.

    Attributes:
        changed: The items that were here, and took something from the other side.
        added: The items that are new here.
        conflicts: The items of the project that are now in conflict.
        problems: Why some items were left out.
        class_conflicts: The settings of classes that are now in conflict.
    """

    changed: tuple[int, ...]
    added: tuple[int, ...]
    conflicts: tuple[int, ...]
    problems: tuple[str, ...] = ()
    class_conflicts: tuple[ClassConflict, ...] = ()

    @property
    def summary(self) -> str:
        counts = f"{len(self.changed):,} changed, {len(self.added):,} new"
        items = f"Items: {counts}, {len(self.conflicts):,} in conflict."
        settings = f" Class settings: {len(self.class_conflicts):,} in conflict."
        return items + settings * bool(self.class_conflicts)


def merge(
    project: Project,
    others: Sequence[Path],
    progress: Progress = silent,
    *,
    keep: Side | None = None,
) -> Merged:
    """Merge handouts, or the folders of other projects, as one step of undo with no item.

    `keep` settles every conflict one way. If it fails or is cancelled, nothing has changed.
    """
    progress = sparingly(progress)
    with ExitStack() as stack:
        opened = [stack.enter_context(_opened(project, path, progress)) for path in others]
        read_sources(project, stage(progress, 0, 0.1))
        merger = _Merger(project)
        with merger.copies, project.merges.merging(each.merges for each in opened) as merging:
            for index, (path, other) in enumerate(zip(others, opened, strict=True)):
                start, stop = (0.1 + 0.9 * n / len(others) for n in (index, index + 1))
                with _blaming(path), other.imports.together(), merging.of(other.merges) as one:
                    merger.take(one, other, stage(progress, start, stop))
            if keep:
                merging.settle_all(project.conflicts.items(), keep)
            merger.keep_copies()
    changed, added = sorted(merger.changed - merger.added), sorted(merger.added)
    items, settings = project.conflicts.items(), project.merges.class_conflicts()
    return Merged((*changed,), (*added,), (*items,), (*merger.problems,), (*settings,))


@contextmanager
def _opened(project: Project, path: Path, progress: Progress) -> Iterator[Project]:
    """Lend a copy of another project, so that reading its files changes nothing there."""
    if not path.exists():
        raise InkappError(f"There is no {path}. Check the path.")
    with unzipped([path], progress) as (place,), ExitStack() as stack:
        folder = place.parent if place.name == PROJECT_FILE else place
        if not os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113 (false, where Path raises)
            raise InkappError(
                f"{path} holds no inkapp project. To add drawings, pictures or labels, import it."
            )
        if folder.samefile(project.folder):
            raise InkappError(f"{path} is this very project. Choose a colleague's copy of it.")
        try:
            other = stack.enter_context(Project(folder, read_only=True))
            other.work_on_copy()
            paths = (row["path"] for row in other.merges.items() if row["path"])
            is_sound = other.merges.is_sound() and all(map(stays_inside, paths))
        except Damaged:
            is_sound = False
        except InkappError as error:
            raise InkappError(str(error).replace(str(folder / PROJECT_FILE), str(path))) from error
        if not is_sound:
            raise _damaged(path)
        with _blaming(path):
            read_sources(other, stage(progress, 0, 0))
        yield other


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """SQLite's own checks do not reach inside a column."""
    try:
        yield
    except (Damaged, LookupError, TypeError, ValueError, msgspec.MsgspecError, zlib.error) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InkappError:
    return InkappError(f"{path} is damaged, so nothing was merged. Ask for another copy.")


class _Merger:
    """The taker of other projects' items.

    Attributes:
        copies: Removes the files that were copied in, unless they are to be kept.
    """

    def __init__(self, project: Project) -> None:
        self.changed, self.added, self.problems = set[int](), set[int](), list[str]()
        self.copies, self._copied = ExitStack(), list[Path]()
        self._project = project

    def take(self, merge: Merge, other: Project, progress: Progress) -> None:
        own, given = self._project.merges.items(), other.merges.items()
        given = [row for row in given if row["removed"] != LEFT_OUT]
        files = Files(self._project, own, progress), Files(other, given, progress)
        pairs = pair_files(*files) | merge.pair_drawn(drawn(own), drawn(given))
        pairs |= pair_exported(*files, pairs)
        mine, names = {row["id"]: row for row in own}, dict[str, str]()
        taken = {fold(path) for path in self._project.merges.paths()}
        # A tracing comes after its picture, as it was made later.
        for index, row in enumerate(given):
            progress(index / len(given), "Merging")
            picture = pairs.get(row["traced_from"])
            item = pairs.get(row["id"]) or (picture and self._project.tracings.of(picture))
            try:
                if item:
                    is_due = self._prepare(mine[item], other, row)
                elif is_due := _is_worth_adding(other, row, picture):
                    row, path = self._bring(other, row, names, taken)
                    item = merge.add(row, path, picture)
            except InkappError as error:
                self.problems.append(f"Left out {other.item(row['id']).name}. {error}")
                continue
            if item and is_due and merge.take(item, row["id"]):
                is_new = item not in mine or mine[item]["removed"] == LEFT_OUT
                (self.added if is_new else self.changed).add(item)
            if item:
                pairs[row["id"]] = item
        for item in mine.keys() - pairs.values() if merge.moves_keypoints else ():
            if merge.conform(item):
                self.changed.add(item)

    def keep_copies(self) -> None:
        for path in self._copied:
            flush(path)
        self.copies.pop_all()

    def _prepare(self, mine: Row, other: Project, theirs: Row) -> bool:
        """See that both sides have read the item's file. Tell whether there is work to take."""
        if mine["kind"] == Kind.IMAGE:
            if theirs["width"] and not mine["width"]:
                size = {"width": theirs["width"], "height": theirs["height"]}
                file = self._project.folder / mine["path"]
                known = {"fingerprint": digest_of(file), "content": theirs["content"]}
                self._project.merges.note(mine["id"], size | ({} if mine["content"] else known))
        elif _is_unread(theirs) and not (other.sources.holds_work(theirs["id"]) or mine["removed"]):
            return False
        for project, row in ((self._project, mine), (other, theirs)):
            if _is_unread(row):
                load_page(project, row["id"])
        return True

    def _bring(
        self, other: Project, row: Row, names: dict[str, str], taken: set[str]
    ) -> tuple[Row, str | None]:
        """Copy in the file of an item that is new here. Return its row, and its name here."""
        if _is_unread(row):
            load_page(other, row["id"])
            row = other.merges.item(row["id"])
        if (path := row["path"]) and path not in names:
            source = other.folder / path
            if row["kind"] == Kind.IMAGE and (
                not source.is_file() or is_replaced(other, other.item(row["id"]))
            ):
                raise InkappError("Its picture is missing from their folder, or has changed.")
            names[path] = self._copy(source, path, taken)
        return row, names.get(path)

    def _copy(self, source: Path, wanted: str, taken: set[str]) -> str:
        """A file that is here already, though no item has it, serves if it is the same."""
        for name in numbered(PurePath(wanted)):
            target = self._project.folder / name
            if fold(name) not in taken and (
                not target.exists() or digest_of(target) == digest_of(source)
            ):
                break
        taken.add(fold(name))
        if source.is_file() and not target.exists():
            copy_file(source, target)
            self._copied.append(target)
            self.copies.callback(remove_file, target)
        return name


def _is_worth_adding(other: Project, row: Row, picture: int | None) -> bool:
    if row["removed"] or (row["traced_from"] and not picture):
        return False
    return bool(row["path"] or other.page(row["id"]).strokes)


def _is_unread(row: Row) -> bool:
    return row["kind"] == Kind.INK and bool(row["path"]) and not row["fingerprint"]
