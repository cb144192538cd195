"""Finds and reads files of ink, whatever their format."""

import gzip
import os
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats import excalidraw, inkml, jsonl, quickdraw, xournal
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import find_files
from inkapp.formats.ink import limits, lines
from inkapp.formats.ink.pages import Pages
from inkapp.formats.ink.parsing import as_utf8, is_plain_utf8, parse_xml, root_tag
from inkapp.formats.points import parse_points
from inkapp.formats.svg import reader
from inkapp.ink.strokes import Drawing, Stroke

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


HEAD = 8192
"""The bytes at the start of a file that tell its format."""

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_XOURNAL_ROOTS = ("xournal", "MrWriter")
_EXCALIDRAW = re.compile(rb'"type"\s*:\s*"excalidraw')
_LINE_FORMATS = {
    re.compile(rb'"format"\s*:\s*"inkapp-ink"'): jsonl.parse,
    re.compile(rb'"drawing"\s*:\s*\[\s*\[\s*\['): quickdraw.parse,
}


def is_ink(head: bytes) -> bool:
    return root_tag(head) in ("ink", "svg") or may_have_pages(head)


def may_have_pages(head: bytes) -> bool:
    if (tag := root_tag(head)) is not None:
        return tag in _XOURNAL_ROOTS
    return bool(_line_parser(head) or _EXCALIDRAW.search(as_utf8(head)))


def open_pages(opener: Callable[[], BinaryIO], size: int, *, labels: bool = True) -> Pages:
    """`opener` gives the file afresh. Without `labels`, a fault in InkML's symbols is no error."""
    with opener() as file:
        head = file.read(HEAD)
        if (parse := _line_parser(head)) and is_plain_utf8(head.removeprefix(BOM_UTF8)):
            limits.check_size(size, limits.MOST_STREAMED_BYTES)
            start = len(BOM_UTF8) * head.startswith(BOM_UTF8)
            return lines.pages(partial(_opened_at, opener, start), parse)
        limits.check_size(size)
        file.seek(0)
        data = _unpacked(file) if head.startswith((_GZIP, _ZIP)) else file.read()
    if parse := _line_parser(data[:HEAD]):
        return lines.pages(partial(BytesIO, as_utf8(data)), parse)
    first = as_utf8(data[:HEAD]).lstrip()[:1]
    if first in (b"{", b"["):
        return excalidraw.pages(as_utf8(data))
    if first != b"<":
        cause = "it is not well-formed XML or JSON from its first line" if data else "it is empty"
        raise InkappError(f"{cause}. Repair it, or choose a file of ink.")
    root = parse_xml(data)
    if root.tag == "ink":
        return Pages(1, lambda _: inkml.read(root, labels=labels))
    if root.tag == "svg":
        return Pages.of([root], reader.parse)
    if root.tag in _XOURNAL_ROOTS:
        return xournal.pages(root)
    raise InkappError("it is XML, but not InkML, Xournal or SVG. Choose a file of ink.")


def _line_parser(head: bytes) -> Callable[[bytes], InkLabels] | None:
    text = as_utf8(head).lstrip()
    found = (parse for mark, parse in _LINE_FORMATS.items() if mark.search(text))
    return next(found, None) if text.startswith(b"{") else None


def _opened_at(opener: Callable[[], BinaryIO], start: int) -> BinaryIO:
    file = opener()
    file.seek(start)
    return file


def _unpacked(file: BinaryIO) -> bytes:
    """Xournal++ writes gzip, and for a while wrote zip. Neither's stated size is trusted."""
    is_gzip = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    data = BytesIO()
    try:
        with gzip.open(file) if is_gzip else _zipped_content(ZipFile(file)) as content:
            while chunk := content.read(limits.MEGABYTE):
                limits.check_size(data.tell() + len(chunk))
                data.write(chunk)
    except (OSError, EOFError, zlib.error, BadZipFile, KeyError, RuntimeError, ValueError) as error:
        raise InkappError(f"it cannot be unpacked ({error}). Save it again.") from error
    return data.getvalue()


def _zipped_content(archive: ZipFile) -> IO[bytes]:
    """Other methods than deflate unpack a whole block at once, however large that is."""
    member = archive.getinfo("content.xml")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile("not deflated")
    return archive.open(member)
