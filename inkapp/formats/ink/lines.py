"""Files that hold a page a line. One pass finds the lines, and then any is reached at once."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import as_utf8, is_plain_utf8
from inkapp.formats.ink.source import InkFile

_CHUNK = limits.MEGABYTE


def line_reader(mark: re.Pattern[bytes], parse: Callable[[bytes], InkLabels]) -> InkReader:
    """Make the reader of a format whose lines are JSON objects, the first of which has `mark`."""

    def detect(head: bytes) -> bool:
        text = as_utf8(head).lstrip()
        return text.startswith(b"{") and bool(mark.search(text))

    return InkReader(detect, lambda file: _pages(_opener(file), parse), is_paged=True)


def _opener(file: InkFile) -> Callable[[], BinaryIO]:
    """Plain UTF-8 is read from the disk as it is needed. Anything else is converted whole."""
    if file.is_packed or not is_plain_utf8(file.head.removeprefix(BOM_UTF8)):
        return partial(BytesIO, as_utf8(file.data))
    limits.check_size(file.size, limits.MOST_STREAMED_BYTES)
    return partial(_opened_at, file.open, len(BOM_UTF8) * file.head.startswith(BOM_UTF8))


def _opened_at(opener: Callable[[], BinaryIO], start: int) -> BinaryIO:
    file = opener()
    file.seek(start)
    return file


def _pages(opener: Callable[[], BinaryIO], parse: Callable[[bytes], InkLabels]) -> Pages:
    """`opener` gives the file in UTF-8, at its first character. Blank lines are not pages."""
    with opener() as file:
        bounds = _line_bounds(file)

    def read(page: int) -> InkLabels:
        start, stop = bounds[page : page + 2].tolist()
        limits.check_size(stop - start)
        with opener() as file:
            file.seek(start)
            return parse(file.read(stop - start))

    return Pages(len(bounds) - 1, read)


def _line_bounds(file: BinaryIO) -> NDArray[np.int64]:
    """Return an offset just before each line that is not blank, and then the size."""
    starts, count, offset, in_line = [], 0, file.tell(), False
    while chunk := file.read(_CHUNK):
        codes = np.frombuffer(chunk, np.uint8)
        controls = np.flatnonzero(codes <= ord("\r"))
        ends = controls[np.isin(codes[controls], list(b"\r\n"))]
        # Each stretch runs from one line end to the next. The first continues the last chunk.
        stretches = np.concatenate([[0], ends])
        visible = np.maximum.reduceat(codes, stretches) > ord(" ")
        begins = visible.copy()
        begins[0] &= not in_line
        in_line = bool(visible[-1]) or (in_line and not len(ends))
        starts.append(offset + stretches[begins])
        offset += len(chunk)
        count += len(starts[-1])
        limits.check_count(count, limits.MOST_PAGES, "pages")
    return np.concatenate([*starts, [offset]])
