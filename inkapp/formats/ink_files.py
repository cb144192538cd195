"""Finds and reads files of ink, whatever their format."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.pages import Pages
from inkapp.formats.ink.recognition import HEAD, is_ink, may_have_pages, open_pages
from inkapp.formats.points import parse_points
from inkapp.ink.strokes import Drawing, Stroke

IGNORE_FILE = ".inkapp-ignore"
"""A subfolder that holds a file of this name is not searched."""

MOST_DOTS = 20_000

_SINGLE_SUFFIXES = (".inkml", ".svg", ".svgz", ".excalidraw")
_PAGED_SUFFIXES = (".xopp", ".xoj", ".excalidrawlib")
_SHARED_SUFFIXES = (".xml", ".json", ".jsonl", ".ndjson")
"""Much else than ink has these, so the start of the file is read to tell."""


def read_ink(
    path: str | os.PathLike[str], *, labels: bool = True, page: int | None = None
) -> Drawing:
    """Read a file's strokes and, unless `labels` is false, its symbols.

    Pages count from 0. With no `page`, the ink of all is given, each page's below the last one's.

    Raises:
        InkappError: The file cannot be read. The message names it and gives the cause.
    """
    with _naming(Path(path)):
        pages = _pages(Path(path), labels)
        drawing = pages.joined() if page is None else pages.read(page).drawing
    return drawing if labels else replace(drawing, symbols=())


def read_ink_labels(path: Path, page: int = 0) -> InkLabels:
    """Read a page with all else that the file says of it: attributes, links, origins and tags."""
    with _naming(path):
        return _pages(path).read(page)


def parse_drawing(data: bytes, path: Path, page: int = 0) -> Drawing:
    """Read whatever can be opened as a drawing: ink, or a CSV of points as a dot for each."""
    return parse_ink_labels(data, path, page).drawing


def parse_ink_labels(data: bytes, path: Path, page: int = 0) -> InkLabels:
    """Do as `read_ink_labels` does, given the bytes of the file, which may be a CSV of points."""
    with _naming(path):
        if path.suffix.lower() == ".csv":
            return InkLabels.imported(_dots(data))
        return _pages_in(data).read(page)


def listed_ink_pages(path: Path) -> int:
    """Count a file's pages. A damaged file counts as one, so that it fails when it is read."""
    suffix = path.suffix.lower()
    if suffix in _SINGLE_SUFFIXES or (
        suffix in _SHARED_SUFFIXES and not may_have_pages(_head(path))
    ):
        return 1
    try:
        return _pages(path).count
    except (InkappError, OSError):
        return 1


def find_ink_files(folder: Path) -> list[Path]:
    return find_files(folder, holds_ink)


def find_files(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    """List the wanted files in and below a folder, "2" before "10", except hidden ones."""
    found: list[Path] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if IGNORE_FILE in names and Path(parent) != folder:
            subfolders.clear()
        else:
            found += filter(wanted, (Path(parent, n) for n in names if not n.startswith(".")))
    return sorted(found, key=_natural_order)


def holds_ink(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in _SHARED_SUFFIXES:
        return is_ink(_head(path))
    return suffix in _SINGLE_SUFFIXES or suffix in _PAGED_SUFFIXES


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(HEAD)
    return b""


def _pages(path: Path, labels: bool = True) -> Pages:
    status = path.stat()
    if path.suffix.lower() in _SINGLE_SUFFIXES:
        return open_pages(lambda: path.open("rb"), status.st_size, labels=labels)
    version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return _kept_pages(path.absolute(), status.st_size, version, labels)


@lru_cache(maxsize=4)
def _kept_pages(path: Path, size: int, version: object, labels: bool) -> Pages:
    """A batch asks for a file's pages one by one, and must not open it anew for each."""
    return open_pages(lambda: path.open("rb"), size, labels=labels)


@lru_cache(maxsize=1)
def _pages_in(data: bytes) -> Pages:
    return open_pages(partial(BytesIO, data), len(data))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InkappError as error:
        raise InkappError(f"Cannot read {path}: {error}") from error
    except OSError as error:
        raise InkappError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def _dots(table: bytes) -> Drawing:
    """Rows with an empty cell are left out."""
    points = parse_points(table, 2).points
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2:
        raise InkappError("It has fewer than two points. Give each a row, with columns x and y.")
    if len(points) > MOST_DOTS:
        raise InkappError(
            f"A page holds {MOST_DOTS:,} points, not {len(points):,}. Use 'inkapp fit' on it."
        )
    return Drawing(tuple(map(Stroke, points[:, None])))


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    runs = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(run) if run.isdecimal() else run for run in runs], path
