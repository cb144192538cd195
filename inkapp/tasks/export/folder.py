"""The files of one export. Its folder holds a dataset card only once they are complete."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

from inkapp.errors import InkappError
from inkapp.formats.annotations.review_file import (
    UNFINISHED,
    UNFINISHED_TEXT,
    parse_reviews,
    read_reviews,
    review_files,
)
from inkapp.formats.annotations.tree import REVIEW_FILE
from inkapp.formats.files import Spool, digest_of, read_bytes
from inkapp.formats.table import Format
from inkapp.formats.writer import Classes, Encoded
from inkapp.tasks.batch.ledger import OutputFolder
from inkapp.tasks.batch.running import Source
from inkapp.tasks.export.card import CARD
from inkapp.tasks.export.splits import Split

DEALT = ".inkapp-split"
"""The file in which a folder remembers the subsets that its items were given."""

_INDEX = " index"


class ExportFolder:
    """The folder of an export, which replaces one of the same dataset in the same format."""

    def __init__(
        self,
        path: Path,
        file_format: Format,
        origins: Collection[Path],
        sources: Iterable[Source[Any]],
        command: str,
    ) -> None:
        """Refuse a folder in which the export would spoil the dataset, or another export.

        The dataset is known by its `origins`: the files and folders that the `command` was given.
        """
        self._origins = sorted({each.resolve() for each in origins})
        if path.resolve() in self._origins:
            raise InkappError(f"{path} is an input, so it was kept. Choose another folder.")
        self._index = file_format.writer.index
        self._folder = OutputFolder(path, command, (source.path for source in sources))
        self._recipe = _recipe(file_format.name, self._origins, path.resolve())
        self._records: list[object] = []
        self._spools: dict[str, Spool] = {}
        self._written: set[str] = set()
        own = self._recipe, self._recipe + _INDEX
        self._foreign = {
            name: recipe for name, recipe in self._folder.recipes().items() if recipe not in own
        }
        self._folder.check(CARD)
        self._old_reviews = read_reviews(path / REVIEW_FILE) if self._index else {}
        if file_format.writer.shares_files and (name := self._foreign_index()):
            raise InkappError(
                f"{path / name} is from an export of another dataset or in another format, which "
                "this one would spoil. Choose another folder, or empty that one."
            )

    def dealt(self, split: Split | None) -> dict[str, str]:
        """Return the subsets that earlier exports of this dataset gave, under the same split."""
        if not self._folder.has(DEALT, self._recipe_of(split)):
            return {}
        return dict(json.loads(read_bytes(self._folder.path / DEALT)))

    def remember(self, split: Split | None, dealt: Mapping[str, str]) -> None:
        if dealt:
            data = json.dumps(self.dealt(split) | dict(dealt)).encode()
            self._folder.write(DEALT, data, self._recipe_of(split))

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._folder.writing(self._origins):
            try:
                yield
            finally:
                for spool in self._spools.values():
                    spool.close()

    def add(self, encoded: Encoded) -> None:
        """Write all of an item's files or none. Until one can be, an earlier export stands."""
        for name, data in encoded.files.items():
            if not self._records or name in self._foreign:
                self._check(name, data)
        if not self._records:
            self._folder.write(UNFINISHED, UNFINISHED_TEXT)
            for name in (CARD, *self._made_by(self._recipe + _INDEX)):
                self._folder.remove(name)
        self._folder.write_all(encoded.files, self._recipe)
        self._written.update(encoded.files)
        self._records.append(encoded.record)
        for name, line in encoded.lines.items():
            if name not in self._spools:
                self._spools[name] = Spool(self._folder.path / name)
            self._spools[name].add(line)

    def finish(self, classes: Classes, card: bytes, stems: Collection[str]) -> None:
        """Remove stale files, but for those with these `stems`: they may be the last good copy."""
        stale = self._made_by(self._recipe) - self._written
        spared = {name for name in stale if PurePosixPath(name).stem in stems}
        for name, data in self._index_files(classes, spared).items():
            self._folder.write(name, data, self._recipe + _INDEX)
        for name, spool in self._spools.items():
            self._folder.save(name, spool, self._recipe + _INDEX)
        for name in stale - spared:
            self._folder.remove(name)
        self._folder.write(CARD, card)
        self._folder.remove(UNFINISHED)

    def _index_files(self, classes: Classes, spared: set[str]) -> dict[str, bytes]:
        """A file that is spared keeps its entry in the review file."""
        files = dict(self._index(self._records, classes)) if self._index else {}
        if kept := {name: each for name, each in self._old_reviews.items() if name in spared}:
            new = parse_reviews(files[REVIEW_FILE]) if REVIEW_FILE in files else {}
            files |= review_files((new | kept).items())
        return files

    def _check(self, name: str, data: bytes) -> None:
        """Two datasets may each have an item of one name, and neither is the other's update."""
        self._folder.check(name)
        if name not in self._foreign:
            return
        path = self._folder.path / name
        if digest_of(path) not in (None, sha256(data).hexdigest()):
            raise InkappError(
                f"{path} is from an export of another dataset, so it was kept. Move it, or choose "
                "another folder."
            )

    def _recipe_of(self, split: Split | None) -> str:
        rule = split and ([*map(float, split.shares)], split.seed, split.by_item)
        return f"{self._recipe} split {rule}"

    def _made_by(self, recipe: str) -> set[str]:
        return {name for name, its in self._folder.recipes().items() if its == recipe}

    def _foreign_index(self) -> str | None:
        for name, recipe in self._foreign.items():
            if recipe.endswith(_INDEX) and (self._folder.path / name).exists():
                return name
        return None


def _recipe(format_name: str, origins: Iterable[Path], folder: Path) -> str:
    """Name the dataset as seen from the folder, so that the two can be moved together."""
    ways = (
        os.path.relpath(each, folder) if each.drive == folder.drive else each for each in origins
    )
    texts = (Path(way).as_posix() for way in ways)
    return sha256(ascii((format_name, *texts)).encode()).hexdigest()[:16]
