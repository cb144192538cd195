"""Tells a file's format from what it holds, and opens it."""

import gzip
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import excalidraw, jsonl, limits, lines, quickdraw, svg, xournal
from inkapp.formats.ink.pages import Pages
from inkapp.formats.ink.parsing import as_utf8, is_plain_utf8, parse_xml, root_tag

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
        return Pages.of([root], svg.parse)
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
