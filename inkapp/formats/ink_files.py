"""Finds and reads files of ink, whatever their format."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.files import read_bytes
from inkapp.formats.points import parse_points
from inkapp.ink.strokes import Drawing, Stroke

IGNORE_FILE = ".inkapp-ignore"
"""A subfolder that holds a file of this name is not searched."""

MOST_DOTS = 20_000


def read_ink(
    path: str | os.PathLike[str], *, labels: bool = True, page: int | None = None
) -> Drawing:
    """Read a file's strokes and, unless `labels` is false, its symbols. Pages count from 0.

    Raises:
        InkappError: The file cannot be read. The message names it and gives the cause.
    """
    return _parse_ink(read_bytes(Path(path)), Path(path), labels, page or 0)


def parse_drawing(data: bytes, path: Path, page: int = 0) -> Drawing:
    """Read whatever can be opened as a drawing: ink, or a CSV of points as a dot for each."""
    if path.suffix.lower() != ".csv":
        return _parse_ink(data, path, True, page)
    with _naming(path):
        return _dots(data)


def listed_ink_pages(path: Path) -> int:
    """Count a file's pages. InkML has one."""
    return 1


def _parse_ink(data: bytes, path: Path, labels: bool, page: int) -> Drawing:
    with _naming(path):
        if page:
            raise InkappError(f"it has no page {page + 1}. Choose its first.")
        return inkml.parse(data, labels=labels)


def find_ink_files(folder: Path) -> list[Path]:
    return find_files(folder, holds_ink)


def find_files(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    """List the wanted files in and below a folder, "2" before "10", except hidden ones."""
    found = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if IGNORE_FILE in names and Path(parent) != folder:
            subfolders.clear()
        else:
            found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(filter(wanted, found), key=_natural_order)


def holds_ink(path: Path) -> bool:
    """Only `.xml` files are opened to tell: Office gives InkML that suffix, as does much else."""
    suffix = path.suffix.lower()
    return suffix == ".inkml" or (suffix == ".xml" and inkml.is_inkml(path))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InkappError as error:
        raise InkappError(f"Cannot read {path}: {error}") from error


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
