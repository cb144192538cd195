"""Dealing items into train, val and test, so that adding items never moves one."""

from bisect import bisect
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate
from pathlib import PurePath

from inkapp.formats.subsets import SUBSETS

_PICTURE_FOLDERS = ("images", "jpegimages")
_COLLECTIONS = (".ndjson", ".jsonl")
"""Unlike a notebook's pages, the lines of these have nothing to do with each other."""


def plain_name(name: PurePath) -> PurePath:
    """Leave out the folders that only say that they hold pictures."""
    folders = (each for each in name.parent.parts if each.lower() not in _PICTURE_FOLDERS)
    return PurePath(*folders, name.name)


@dataclass(frozen=True)
class Split:
    """A division into train, val and perhaps test, whose sizes are in proportion to `shares`.

    With `by_item` each item is dealt alone. Otherwise those of a writer, or else of a subfolder,
    or else of a file, stay together.
    """

    shares: tuple[float, ...]
    seed: int = 0
    by_item: bool = False

    @property
    def subsets(self) -> list[str]:
        return [name for name, share in zip(SUBSETS, self.shares, strict=False) if share]

    def subset_of(self, name: PurePath, page: int, writer: str | None) -> str:
        digest = sha256(repr((self.seed, self._group(name, page, writer))).encode()).digest()
        draw = int.from_bytes(digest[:6]) / 2**48 * sum(self.shares)
        return SUBSETS[bisect(list(accumulate(self.shares)), draw)]

    def _group(self, name: PurePath, page: int, writer: str | None) -> tuple[object, ...]:
        if self.by_item:
            return *name.parts, page
        if writer:
            return "/writer", writer
        folders = plain_name(name).parent.parts
        is_collection = name.suffix.lower() in _COLLECTIONS
        return folders or ((name.name, page) if is_collection else (name.name,))
