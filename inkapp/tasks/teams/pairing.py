"""Finding the items of two projects that show the same pixels or ink."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from inkapp.errors import InkappError
from inkapp.formats.files import digest_of
from inkapp.progress import Progress
from inkapp.project.project import Project
from inkapp.project.store.database import Row
from inkapp.tasks.projects.identity import identify


class Files:
    """The items of a project that have files, which are read only if that is needed."""

    def __init__(self, project: Project, rows: Sequence[Row], progress: Progress) -> None:
        self.rows = [row for row in rows if row["path"]]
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
