"""The drawings and pictures that files and folders hold. Nothing here changes them."""

import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any, NoReturn

from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import find_files
from inkapp.formats.ink.files import (
    find_ink_files,
    holds_ink,
    listed_ink_pages,
    read_ink,
    read_ink_labels,
)
from inkapp.formats.masks.folder import IMAGES, is_mask_folder
from inkapp.formats.pictures import is_picture, listed_pages, read_picture
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Drawing
from inkapp.tasks.batch.running import Content, Source


def input_sources(paths: Iterable[Path]) -> list[Source[Drawing]]:
    """List the ink of files and folders, without whatever labels it has."""
    return distinct(source for path in paths for source in _input_ink(path))


def input_pictures(paths: Iterable[Path]) -> list[Source[Rgb]]:
    """List each page of the pictures in files and folders. Of a mask folder, only its `images`."""
    return distinct(source for path in paths for source in _picture_sources(path))


def labelled_sources(path: Path) -> list[Source[InkLabels]]:
    """List the ink of a file or folder, of which only the labelled gives anything."""
    return _ink_sources(path, _read_labelled)


def unlabelled_pictures(path: Path) -> list[Source[Any]]:
    """List each page of the pictures of a file or folder, as if none had labels."""
    files = _named_files(
        path, lambda f: is_picture(f) and not is_mask(f), lambda f: not is_picture(f)
    )
    return [
        Source(name, file, lambda: None, page)
        for name, file in files
        for page in range(listed_pages(file))
    ]


def bad_source(path: Path, problem: str) -> Source[Any]:
    """Stand in for a whole folder, so that its problem is reported like a bad file's."""
    return Source(PurePath(path.name), path, failing(problem))


def failing(problem: str) -> Callable[[], NoReturn]:
    """Return the `read` of a source that is known to be bad."""

    def fail() -> NoReturn:
        raise InkappError(problem)

    return fail


def distinct(sources: Iterable[Source[Content]]) -> list[Source[Content]]:
    """Keep the first mention of each page of a file."""
    firsts: dict[object, Source[Content]] = {}
    real_folder = cache(os.path.realpath)  # Resolving takes a system call for each part of a path.

    def real(path: Path) -> tuple[str, str]:
        is_link = os.path.islink(path)  # noqa: PTH114 (false, where Path raises)
        folder, name = os.path.split(os.path.realpath(path) if is_link else path)
        return real_folder(folder), os.path.normcase(name)

    for each in sources:
        firsts.setdefault((real(each.path), each.page) if each.path else each, each)
    return list(firsts.values())


def read_rgb(path: Path, page: int = 0) -> Rgb:
    return read_picture(path, page).rgb


def _ink_sources(path: Path, read: Callable[[Path, int], Content | None]) -> list[Source[Content]]:
    return [
        Source(name, file, partial(read, file, page), page)
        for name, file in _named_files(path, holds_ink, is_picture)
        for page in range(listed_ink_pages(file))
    ]


def _input_ink(path: Path) -> list[Source[Drawing]]:
    if found := _ink_sources(path, lambda file, page: read_ink(file, labels=False, page=page)):
        return found
    if is_picture(path) or find_files(path, is_picture):
        advice = "To label those, give a model that 'inkapp train' made from labelled pictures."
        return [bad_source(path, f"There is no ink in {path}, only pictures. {advice}")]
    return [bad_source(path, f"There is no ink in {path}. Choose another folder.")]


def _picture_sources(path: Path) -> list[Source[Rgb]]:
    folder = path / IMAGES if is_mask_folder(path) else path
    found = _named_files(folder, lambda file: is_picture(file) and not is_mask(file), holds_ink)
    if not found:
        is_ink = holds_ink(path) or find_ink_files(path)
        advice = "To label its ink, give an ink model." if is_ink else "Choose another folder."
        return [bad_source(path, f"There is no picture in {path}. {advice}")]
    return [
        Source(name, file, partial(read_rgb, file, page), page)
        for name, file in found
        for page in range(listed_pages(file))
    ]


def _named_files(
    path: Path, wanted: Callable[[Path], bool], unwanted: Callable[[Path], bool]
) -> list[tuple[PurePath, Path]]:
    """List a folder's wanted files, each with its name below it. One file is tried if it may be."""
    if os.path.isdir(path):  # noqa: PTH112 (false, where Path raises)
        return [(file.relative_to(path), file) for file in find_files(path, wanted)]
    return [] if unwanted(path) else [(PurePath(path.name), path)]


def _read_labelled(path: Path, page: int) -> InkLabels | None:
    labels = read_ink_labels(path, page)
    return labels if labels.objects else None
