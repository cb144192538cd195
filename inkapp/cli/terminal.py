"""Progress bars and error lines, on standard error, and the layout of tables."""

import errno
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper

from inkapp.errors import FirstWarnings
from inkapp.progress import Progress, silent

_BAR = "{l_bar}{bar}| {elapsed}<{remaining}"


def escape_unprintable() -> None:
    """Have standard output spell out what its encoding lacks, as standard error does."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def is_broken_pipe(error: Exception) -> bool:
    """Tell whether the reader of the output has gone. Windows calls that an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def discard_output() -> None:
    """Let go of a reader that has gone, or Python would complain as it flushes on exit."""
    for stream in sys.stdout, sys.stderr:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a bar while the block runs, unless standard error goes to a file or a pipe."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=1, bar_format=_BAR, leave=False, miniters=0) as bar:

        def progress(share: float, doing: str) -> None:
            bar.set_description(doing, refresh=False)
            bar.update(min(share, 1) - bar.n)

        yield progress


@contextmanager
def printed_warnings() -> Iterator[None]:
    """Print what an engine has to do without while the block runs, once, like an error."""
    logger, handler = logging.getLogger("inkapp.image"), FirstWarnings(print_error)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def print_error(message: str) -> None:
    """Print one line, whatever line breaks a file's name or contents put in the message."""
    from tqdm import tqdm

    message = message.encode(errors="backslashreplace").decode()  # A name may not be Unicode.
    tqdm.write(" ".join(["inkapp:", *message.splitlines()]), file=sys.stderr)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Lay out a table, with names to the left and figures to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])


def cell(figure: float | None) -> str:
    if figure is None:
        return "-"
    return f"{figure:,}" if isinstance(figure, int) else f"{figure:.3f}"
