"""Matches file names as Windows and macOS do: whatever their letter case and form of accents."""

import os
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from inkapp.formats.files import find_files
from inkapp.formats.pictures import PICTURE_SUFFIXES, is_picture


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Spellings:
    """An index of files by name. One that is spelled exactly as asked is preferred."""

    def __init__(self, files: dict[str, str]) -> None:
        self._exact = files
        self._folded = {fold(name): file for name, file in files.items()}

    def __bool__(self) -> bool:
        return bool(self._exact)

    def get(self, name: str) -> str | None:
        return self._exact.get(name) or self._folded.get(fold(name))


class Folders:
    """The listings of folders, each of which is made only once."""

    def __init__(self) -> None:
        self._listings: dict[Path, tuple[Spellings, Spellings]] = {}

    def entry(self, folder: Path, *names: str) -> Path | None:
        """Return the first of these files or subfolders that exists."""
        found = next(filter(None, map(self._listing(folder)[0].get, names)), None)
        return folder / found if found else None

    def picture(self, folder: Path, *stems: str) -> Path | None:
        """Return a picture with the first of these stems that any has, and any suffix."""
        found = next(filter(None, map(self._listing(folder)[1].get, stems)), None)
        return folder / found if found else None

    def has_pictures(self, folder: Path) -> bool:
        return bool(self._listing(folder)[1])

    def _listing(self, folder: Path) -> tuple[Spellings, Spellings]:
        if folder not in self._listings:
            names = []
            with suppress(OSError, ValueError):
                names = sorted(os.listdir(folder))  # noqa: PTH208 (paths are slow to make)
            split = (name.rpartition(".") for name in names)
            stems = {stem: f"{stem}.{end}" for stem, _, end in split if _is_picture_suffix(end)}
            self._listings[folder] = Spellings({name: name for name in names}), Spellings(stems)
        return self._listings[folder]


def pair(
    pictures: Path, labels: Path, *suffixes: str
) -> tuple[dict[Path, Path | None], list[Path]]:
    """Match the pictures below one folder with the label files below another, by name.

    Returns:
        Each picture's label file or None, and the label files that are left over. For `a.jpg`,
        `a.jpg.png` is preferred to `a.png`, unless it has a picture of its own. Earlier suffixes
        are preferred to later ones.
    """
    files = find_files(labels, lambda path: path.suffix.lower() in suffixes)
    worst_first = sorted(files, key=lambda file: -suffixes.index(file.suffix.lower()))
    by_stem = {_stem(_name(file, labels)): file for file in worst_first}
    stems = Spellings({stem: stem for stem in by_stem})
    listed = find_files(pictures, is_picture)
    if pictures in labels.parents:
        listed = [picture for picture in listed if labels not in picture.parents]
    names = {picture: _name(picture, pictures) for picture in listed}
    taken = set(map(_stem, names.values()))
    pairs = {}
    for picture, name in names.items():
        stem = (name not in taken and stems.get(name)) or stems.get(_stem(name))
        pairs[picture] = by_stem[stem] if stem else None
    if pictures != labels and not any(pairs.values()):
        pairs |= _across_folders({each: _stem(name) for each, name in names.items()}, by_stem)
    used = set(pairs.values())
    return pairs, [file for file in by_stem.values() if file not in used]


def add_pairs(pairs: dict[Path, Path | None], more: Mapping[Path, Path | None]) -> None:
    """Add those of another folder of labels. A picture keeps the label file that it has."""
    pairs |= {picture: pairs.get(picture) or file for picture, file in more.items()}


def _across_folders(pictures: Mapping[Path, str], files: Mapping[str, Path]) -> dict[Path, Path]:
    """Where only one side has subfolders, match the stems that each side has once."""
    if any("/" in name for name in pictures.values()) and any("/" in name for name in files):
        return {}
    by_stem = {fold(file.stem): file for file in files.values()}
    own, others = (Counter(fold(each.stem) for each in side) for side in (pictures, files.values()))
    stems = ((picture, fold(picture.stem)) for picture in pictures)
    return {picture: by_stem[stem] for picture, stem in stems if own[stem] == others[stem] == 1}


def _is_picture_suffix(end: str) -> bool:
    return f".{end.lower()}" in PICTURE_SUFFIXES


def _name(path: Path, folder: Path) -> str:
    return "/".join(path.parts[len(folder.parts) :])


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
