"""A text file of labels for each picture, as in YOLO and DOTA: where it lies, and its rows."""

import re
from collections.abc import Iterator
from pathlib import Path

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import PICTURE_FOLDERS, Tree, pictures_beside

MEGABYTES = 64

_LABELS = re.compile(
    r"(?<![a-z])(labeltxt|labels?|annotations?|annfiles|anns?|txts?)(?![a-z])", re.IGNORECASE
)
_NUMBERS = re.compile(rb"(?:[\d.]+[ \t]+){4}\d")


def read_rows(file: Path) -> Iterator[tuple[int, str]]:
    """Yield each row that is not blank or a comment, with its line's number."""
    lines = reading.read_limited(file, MEGABYTES).decode("utf-8-sig").splitlines()
    rows = enumerate(map(str.strip, lines), 1)
    return ((number, row) for number, row in rows if row and not row.startswith("#"))


def folder_pairs(tree: Tree) -> dict[tuple[Path, Path], list[Path]]:
    """Find the folders of pictures that have text files, beside or among them.

    Returns:
        For each folder of pictures and its folder of labels, the text files in and below that one.
    """
    by_folder: dict[Path, list[Path]] = {}
    for file in tree.files(".txt"):
        by_folder.setdefault(file.parent, []).append(file)
    pairs: dict[tuple[Path, Path], list[Path]] = {}
    left = {}
    for folder, files in by_folder.items():
        if found := next(_pairs_for(tree, folder, files), None):
            pairs.setdefault(found, []).extend(files)
        else:
            left[folder] = files
    taken = {pictures for pictures, _ in pairs}
    for folder, files in left.items():  # Whatever its name, it may label what nothing else does.
        pictures = tree.sole_picture_folder(folder.parent)
        if pictures and taken.isdisjoint((pictures, *pictures.parents)):
            own = (file for file in files if tree.picture(pictures, file.stem))
            if any(_NUMBERS.search(reading.read_head(file, 1024)) for file in own):
                pairs[pictures, folder] = files
    return pairs


def _pairs_for(tree: Tree, folder: Path, files: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Yield the likeliest first: a folder of pictures beside `labels`, or around it."""
    inside = [each for each in (*reversed(folder.parents), folder) if each.is_relative_to(tree.top)]
    named = [each for each in inside if _LABELS.search(each.name)]

    def has_pictures(pictures: Path) -> bool:
        return any(tree.picture(pictures, file.stem) for file in files)

    for labels in named:
        twins = (_LABELS.sub(name, labels.name) for name in PICTURE_FOLDERS)
        if _LABELS.match(labels.name) or not has_pictures(folder):
            others = PICTURE_FOLDERS if _LABELS.match(labels.name) else ()
            twin = tree.entry(labels.parent, *twins) or pictures_beside(labels)
            if pictures := twin or tree.entry(labels.parent, *others):
                yield pictures, labels
    if has_pictures(folder):
        yield folder, folder
    for labels in named:
        if labels != tree.top and has_pictures(labels.parent / folder.relative_to(labels)):
            yield labels.parent, labels
