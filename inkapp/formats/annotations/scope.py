"""The folders that may hold the labels of a folder's pictures, and the state of their files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from inkapp.formats.annotations.tree import (
    LABEL_SUFFIXES,
    PICTURE_FOLDERS,
    REVIEW_FILE,
    is_label_folder,
    mask_home,
)
from inkapp.formats.files import walk
from inkapp.formats.masks.folder import MASKS
from inkapp.formats.masks.naming import masked_stems
from inkapp.formats.names import fold

_STAMP_DIGITS = 16
_BESIDE_SUBSETS = ("annotations", "Annotations", "labels.txt")
"""What shows that the folders beside it are the subsets of one dataset."""


@dataclass(frozen=True)
class Scope:
    """The part of the disk that is searched for the labels of a folder's pictures.

    It takes in the folders that are named for labels, even those of a dataset around the folder.

    Attributes:
        is_whole: Whether all subfolders count. One picture may have been opened in a home folder.
    """

    folder: Path
    is_whole: bool = True

    @cached_property
    def top(self) -> Path:
        """The dataset that has the folder as its `images`, or as a subset, or else the folder."""
        folder = self.folder
        for each in folder, folder.parent:
            if fold(each.name) in map(fold, PICTURE_FOLDERS):
                return each.parent
        is_subset = any(map(os.path.exists, map(folder.parent.joinpath, _BESIDE_SUBSETS)))
        return folder.parent if is_subset else folder

    def enters(self, folder: Path) -> bool:
        """Tell whether a folder below `top` is searched."""
        if self.folder.is_relative_to(folder) or (self.is_whole and self.folder in folder.parents):
            return True
        below = folder.relative_to(self.top).parts
        return folder.parent == self.folder or any(map(is_label_folder, below))

    def stamp(self) -> str:
        """Digest the names, sizes and times of the files that may be labels. Empty if none are."""
        digest, is_empty = sha256(), True
        for path in self._label_files():
            with suppress(OSError):
                state = os.stat(path)  # noqa: PTH116 (paths are slow to make)
                said = (
                    path[len(str(self.top)) :],
                    state.st_size,
                    state.st_mtime_ns,
                    state.st_ctime_ns,
                )
                digest.update(ascii(said).encode())
                is_empty = False
        return "" if is_empty else digest.hexdigest()[:_STAMP_DIGITS]

    def _label_files(self) -> Iterator[str]:
        for parent, names in sorted(walk(self.top, self.enters)):
            if not mask_home(Path(parent)):
                names = list(filter(_may_be_labels, names))
            # Walks pass over a model's masks among its pictures, but their list changes with them.
            for name in (*sorted(names), f"{MASKS}/{REVIEW_FILE}"):
                yield f"{parent}/{name}"


def _may_be_labels(name: str) -> bool:
    return name.lower().endswith(LABEL_SUFFIXES) or bool(masked_stems(name))
