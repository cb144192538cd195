"""Which subset each picture of a YOLO set is in, by `data.yaml` or by Darknet's `train.txt`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.text_labels import read_rows
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.subsets import TEST, TRAIN, VAL, subset_named

_LISTS = [(subset_named(each), f"{each}.txt") for each in (TRAIN, VAL, "valid", TEST)]


class Subsets:
    """The subsets that a set's files give to folders and to single pictures."""

    def __init__(self, tree: Tree, home: Path, paths: Sequence[tuple[str, str]]) -> None:
        """`paths` are as in a `DataFile` that lies in `home`."""
        self._named = defaultdict[Path, set[str]](set)
        for subset, path in locate(tree, home, paths or _LISTS):
            if path.suffix.lower() == ".txt":
                with reading.naming(path):
                    found = [tree.named(row, [path.parent, home]) for _, row in read_rows(path)]
            else:
                found = [path]
            for each in filter(None, found):
                self._named[each].add(subset)

    def of(self, picture: Path) -> str:
        """A set whose `val` is its `train` has no split. One whose `test` is its `val` has."""
        if not self._named:
            return ""
        named = next(filter(None, map(self._named.get, (picture, *picture.parents))), set[str]())
        if {TRAIN, VAL} <= named:
            return ""
        return next((each for each in (TRAIN, VAL, TEST) if each in named), "")


def locate(tree: Tree, home: Path, paths: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Path]]:
    """Find a data file's paths, but only in the tree.

    Most are from another machine, or start with Roboflow's `../`, so ever shorter tails are tried.
    """
    for subset, path in paths:
        parts = [each for each in path.replace("\\", "/").split("/") if each not in ("", ".")]
        telling = [place for place, each in enumerate(parts) if subset_named(each)]
        tails = (parts[start:] for start in range(telling[-1] + 1 if telling else len(parts)))
        if found := next(filter(None, (_follow(tree, home, tail) for tail in tails)), None):
            yield subset, found


def _follow(tree: Tree, home: Path, parts: Sequence[str]) -> Path | None:
    target = Path(os.path.normpath(home.joinpath(*parts)))
    top = min(home, tree.top, key=lambda each: len(each.parts))
    if not target.is_relative_to(top):
        return None
    found: Path | None = top
    for part in target.relative_to(top).parts:
        found = found and tree.entry(found, part)
    return found
