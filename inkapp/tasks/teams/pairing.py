"""Finding the items of two projects that show the same pixels or ink."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from inkapp.errors import InkappError
from inkapp.formats.files import digest_of
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.project.sources import ink_content
from inkapp.project.store.database import Row
from inkapp.tasks.projects.identity import identify
from inkapp.tasks.projects.moves import follow_moves
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.sweep import read_labels


class Files:
    """The items of a project that have files, which are read only if that is needed."""

    def __init__(self, project: Project, rows: Sequence[Row], progress: Progress) -> None:
        self.rows = [row for row in rows if row["path"]]
        self._project, self._drawn = project, drawn(rows)
        self._folder, self._progress = project.folder, progress
        self._contents: dict[int, str | None] = {}
        self._fingerprints: dict[str, str | None] = {}

    def fingerprint(self, row: Row) -> str | None:
        if not row["fingerprint"] and row["path"] not in self._fingerprints:
            self._progress(0, "Comparing")
            self._fingerprints[row["path"]] = digest_of(self._folder / row["path"])
        return row["fingerprint"] or self._fingerprints[row["path"]]

    def content(self, row: Row) -> str | None:
        if not row["content"] and row["id"] not in self._contents:
            self._progress(0, "Comparing")
            self._contents[row["id"]] = None
            with suppress(InkappError):
                found = identify(self._folder / row["path"], row["page"])
                if row["fingerprint"] in (None, "", found.fingerprint):
                    self._contents[row["id"]] = found.content
        return row["content"] or self._contents[row["id"]]

    def pages(self, taken: Container[int]) -> dict[str, int]:
        """Map the ink of the pages that were drawn here to them, but for those that are taken."""
        inks = ((self._project.page(i).strokes, i) for i in self._drawn if i not in taken)
        return {ink_content(strokes): item for strokes, item in inks if strokes}

    def holding(self, pages: dict[str, int], taken: Container[int]) -> dict[int, int]:
        """Map files that hold the ink of another project's pages to those."""
        free = (row for row in self.rows if row["kind"] == Kind.INK and row["id"] not in taken)
        return {
            row["id"]: pages.pop(content)
            for row in free
            if pages and (content := self.content(row)) and content in pages
        }


_Key = Callable[[Files, Row], tuple[Hashable, ...]]

_KEYS: tuple[_Key, ...] = (
    lambda _, row: (row["path"], row["page"], row["content"]),
    lambda files, row: (row["path"], row["page"], files.fingerprint(row)),
    lambda files, row: (row["path"], row["page"], files.content(row)),
    lambda files, row: (row["id"], files.content(row)),
    lambda files, row: (PurePosixPath(row["path"]).stem, files.content(row)),
    lambda files, row: (files.content(row),),
    lambda files, row: (row["page"], files.fingerprint(row)),
)
"""The quick and the sure come first, so that duplicates keep apart and few files are decoded."""

_BY_PATH = 3


def drawn(rows: Sequence[Row]) -> list[int]:
    return [row["id"] for row in rows if not (row["path"] or row["traced_from"])]


def pair_exported(mine: Files, theirs: Files, pairs: Mapping[int, int]) -> dict[int, int]:
    """Pair the pages that one side drew with the files that the other has of them."""
    taken = set(pairs.values())
    mine_to_theirs = mine.holding(theirs.pages(pairs), taken)
    return theirs.holding(mine.pages(taken), pairs) | {b: a for a, b in mine_to_theirs.items()}


def read_sources(project: Project, progress: Progress) -> None:
    """Bring a project up to date with its files, as showing it in the window would."""
    follow_moves(project)
    read_labels(project, SidecarReader(project), progress)


def pair_files(mine: Files, theirs: Files) -> dict[int, int]:
    """Map the ids of their items to those of mine with the same content, one to one."""
    pairs: dict[int, int] = {}
    for rank, key in enumerate(_KEYS):
        if not (wanted := [row for row in theirs.rows if row["id"] not in pairs]):
            break
        taken, paths = set(pairs.values()), {row["path"] for row in wanted}
        kinds, free = {row["kind"] for row in wanted}, defaultdict[Hashable, list[int]](list)
        for row in reversed(mine.rows):
            is_likely = row["path"] in paths if rank < _BY_PATH else row["kind"] in kinds
            if is_likely and row["id"] not in taken and (found := key(mine, row))[-1]:
                free[found].append(row["id"])
        for row in wanted if free else ():
            if alike := free.get(key(theirs, row)):
                pairs[row["id"]] = alike.pop()
    return pairs
