"""Finds and reads files of ink, whatever their format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from io import BytesIO
from pathlib import Path

from msgspec import Raw

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import find_files, read_start
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import as_utf8, parse_json, parse_xml
from inkapp.formats.ink.source import HEAD, InkFile
from inkapp.formats.points import parse_dots
from inkapp.formats.table import ink_readers
from inkapp.formats.unsupported import why_unsupported
from inkapp.ink.strokes import Drawing

_SHARED_SUFFIXES = (".xml", ".json", ".jsonl", ".ndjson")
_UNKNOWN = "it is in no format that inkapp reads. Give ink, a picture, a dataset or a zip of those."


class _NotInkError(InkappError):
    """A file that does not even start as any format of ink does."""


def read_ink(
    path: str | os.PathLike[str], *, labels: bool = True, page: int | None = None
) -> Drawing:
    """Read a file's strokes and, unless `labels` is false, its symbols.

    Pages count from 0. With no `page`, the ink of all is given, each page's below the last one's.

    Raises:
        InkappError: The file cannot be read. The message names it and gives the cause.
    """
    with _naming(Path(path)):
        pages = _pages(Path(path), labels, source=False)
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
            return InkLabels.imported(parse_dots(data))
        return _pages_in(data).read(page)


def listed_ink_pages(path: Path) -> int:
    """Count a file's pages. A damaged file counts as one, so that it fails when it is read."""
    if not _may_have_pages(path):
        return 1
    try:
        return _pages(path).count
    except (InkappError, OSError):
        return 1


def find_ink_files(folder: Path) -> list[Path]:
    return find_files(folder, holds_ink)


def holds_ink(path: Path) -> bool:
    return _listed_reader(path) is not None


def _may_have_pages(path: Path) -> bool:
    """A file with an unknown suffix may be of any format."""
    suffix = path.suffix.lower()
    if (reader := _listed_reader(path)) is None:
        return suffix not in _SHARED_SUFFIXES
    return reader.is_paged and suffix not in reader.single_suffixes


def _pages(path: Path, labels: bool = True, source: bool = True) -> Pages:
    status = path.stat()
    if not _may_have_pages(path):
        return _open_pages(InkFile(lambda: path.open("rb"), status.st_size, labels, source))
    version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return _kept_pages(path.absolute(), status.st_size, version, labels)


@lru_cache(maxsize=4)
def _kept_pages(path: Path, size: int, version: object, labels: bool) -> Pages:
    """A batch asks for a file's pages one by one, and must not open it anew for each."""
    return _open_pages(InkFile(lambda: path.open("rb"), size, labels))


@lru_cache(maxsize=1)
def _pages_in(data: bytes) -> Pages:
    return _open_pages(InkFile(partial(BytesIO, data), len(data)))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InkappError as error:
        is_unknown = isinstance(error, _NotInkError) and not _is_named_as_ink(path)
        cause = why_unsupported(path) or (_UNKNOWN if is_unknown else error)
        raise InkappError(f"Cannot read {path}: {cause}") from error
    except OSError as error:
        raise InkappError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def _open_pages(file: InkFile) -> Pages:
    """The start of a file nearly always tells its format, but a long comment may hide that."""
    if reader := _reader_of(file.head) or _reader_of(file.data):
        return reader.read(file)
    first = as_utf8(file.head).lstrip()[:1]
    if first in (b"{", b"["):
        parse_json(as_utf8(file.data), Raw)
        raise InkappError("it is JSON, but holds no ink. Choose a file of another format.")
    if first == b"<":
        parse_xml(file.data)
        raise InkappError("it is XML, but not InkML, Xournal or SVG. Choose a file of ink.")
    cause = "it is not well-formed XML or JSON from its first line" if file.data else "it is empty"
    raise _NotInkError(f"{cause}. Repair it, or choose a file of ink.")


def _is_named_as_ink(path: Path) -> bool:
    return path.suffix.lower() in (*_SHARED_SUFFIXES, *_readers_by_suffix())


def _reader_of(head: bytes) -> InkReader | None:
    return next((reader for reader in ink_readers() if reader.detect(head)), None)


def _listed_reader(path: Path) -> InkReader | None:
    """Tell a file's format by its suffix, or by its start if much else than ink has that suffix."""
    suffix = path.suffix.lower()
    if suffix in _SHARED_SUFFIXES:
        return _reader_of(read_start(path, HEAD))
    return _readers_by_suffix().get(suffix)


@cache
def _readers_by_suffix() -> dict[str, InkReader]:
    return {suffix: reader for reader in ink_readers() for suffix in reader.suffixes}
