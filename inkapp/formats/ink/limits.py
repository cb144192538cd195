"""How much a file of ink may hold. Readers count before they build, so a refusal is cheap."""

from collections.abc import Sequence

import numpy as np

from inkapp.errors import InkappError
from inkapp.ink.strokes import Drawing, Stroke

MEGABYTE = 1 << 20

MOST_BYTES = 256 * MEGABYTE
"""Of whatever is held in memory whole: a document, once decompressed, or one line."""
MOST_STREAMED_BYTES = 8192 * MEGABYTE
MOST_PAGES = 1_000_000
MOST_DEPTH = 100
MOST_ELEMENTS = 1_000_000

MOST_STROKES = 100_000
MOST_POINTS = 5_000_000
MOST_VALUES = 6 * MOST_POINTS
MOST_CITED_POINTS = 4 * MOST_POINTS
MOST_COORDINATE = 1e15

NOT_FINITE = f"a point whose X or Y is missing, not a number or over {MOST_COORDINATE:g}"

_DIGITS_ONLY = bytes(ord("0" if chr(code) in "0123456789." else " ") for code in range(256))


def check_count(count: float, most: int, things: str) -> None:
    if count > most:
        raise InkappError(f"it has over {most:,} {things}. Split it into smaller parts.")


def check_size(size: int, most: int = MOST_BYTES) -> None:
    check_count(size / MEGABYTE, most // MEGABYTE, "MB of data")


def check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise InkappError(f"its elements nest over {MOST_DEPTH} deep. Flatten its groups.")


def check_page(strokes: int, points: float) -> None:
    check_count(strokes, MOST_STROKES, "strokes on a page")
    check_count(points, MOST_POINTS, "points on a page")


def count_numbers(text: str) -> int:
    """Count without parsing. An exponent counts as a number, and so does each of `.5.5`."""
    return max(f"{text} ".encode().translate(_DIGITS_ONLY).count(b"0 "), text.count("."))


def count_points(strokes: Sequence[Stroke]) -> int:
    return sum(len(stroke.points) for stroke in strokes)


def check_drawing(drawing: Drawing) -> None:
    """Hold a page to the limits, whatever its format."""
    strokes = drawing.strokes
    check_page(len(strokes), count_points(strokes))
    cited = sum(stop - start for each in drawing.symbols for _, start, stop in each.pieces)
    check_count(cited, MOST_CITED_POINTS, "points in its symbols")
    if not strokes:
        return
    sound = np.abs(np.concatenate([stroke.points for stroke in strokes])) <= MOST_COORDINATE
    if not sound.all():
        ends = np.cumsum([stroke.points.size for stroke in strokes])
        number = np.searchsorted(ends, sound.argmin(), side="right") + 1
        raise InkappError(f"stroke {number} has {NOT_FINITE}. Correct or remove it.")
