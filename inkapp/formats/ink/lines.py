"""Files that hold a page a line. One pass finds the lines, and then any is reached at once."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.pages import Pages

_CHUNK = limits.MEGABYTE


def pages(opener: Callable[[], BinaryIO], parse: Callable[[bytes], InkLabels]) -> Pages:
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
