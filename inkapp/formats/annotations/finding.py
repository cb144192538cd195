"""Finds the annotation sets in a folder, whatever their formats."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from inkapp.formats.annotations.tree import Tree
from inkapp.formats.exchange import AnnotationSet
from inkapp.formats.table import set_readers


def find_annotations(
    path: Path,
    elsewhere: Callable[[], Iterable[Path]] = tuple,
    enters: Callable[[Path], bool] = bool,
) -> list[AnnotationSet]:
    """Find the sets in and below a folder, or the one that a file belongs to.

    All paths in the result are absolute. Nothing is raised for a bad file: its reader raises.
    `elsewhere` lists pictures outside the folder, for masks that were written apart from theirs.
    `enters` chooses the subfolders to search.
    """
    tree = Tree(Path(os.path.abspath(path)), elsewhere, enters)  # noqa: PTH100 (`resolve` follows links)
    sets = [
        annotations
        for reader in set_readers()
        for found in reader.detect(tree)
        for annotations in reader.read(tree, found)
        if annotations.pictures
    ]
    return sorted(sets, key=lambda each: each.root)
