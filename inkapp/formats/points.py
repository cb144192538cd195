"""Tables of points or matches in CSV, as spreadsheets save them."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.ink.strokes import Drawing, Stroke

MOST_BYTES = 100 * 2**20
MOST_DOTS = 20_000

_NAMES = {2: ("x", "y"), 4: ("x1", "y1", "x2", "y2")}
_DELIMITERS = "\t;,| "
_ROW_NAME = "row"
_PROBED_LINES = 200
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_SPELLING = str.maketrans("\N{MINUS SIGN}", "-", " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")

_Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True, eq=False)
class PointTable:
    """A table's `rows` as written, and their (n, 2) or (n, 4) `points`, NaN for an empty cell."""

    points: Floats
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def parse_points(data: bytes, columns: int | None = None) -> PointTable:
    """Read the columns x, y or x1, y1, x2, y2, or else the only 2 or 4 columns of numbers.

    `columns` says which of the two is wanted. Messages leave the file for the caller to name.
    """
    if len(data) > MOST_BYTES:
        raise InkappError(f"The table is over {MOST_BYTES >> 20} MiB. Save fewer rows or columns.")
    lines = io.StringIO(_text(data), newline=None).readlines()
    rows = _rows(lines)
    start = _first_point(rows)
    if start and _has_row_names(lines, rows[start - 1], rows[start:]):
        rows[start - 1][1].insert(0, _ROW_NAME)
    width = max(len(cells) for _, cells in rows[max(start - 1, 0) :])
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    titled = start > 0 and sum(map(bool, rows[start - 1][1])) > 1
    header, body = rows[start - 1][1] if titled else [""] * width, rows[start:]
    chosen = _coordinates(header, body, [columns] if columns else [4, 2])
    for line, cells in body[-1:]:
        if cells[0].lower().rstrip(":") in ("total", "totals", "sum", "average", "mean"):
            raise InkappError(f"Line {line} is a summary, not a point. Delete that row.")
    if not titled:
        for index, name in zip(chosen, _NAMES[len(chosen)], strict=True):
            header[index] = name
    return PointTable(_numbers(body, chosen), header, [cells for _, cells in body])


def parse_dots(table: bytes) -> Drawing:
    """Read the points as a drawing of dots. Rows with an empty cell are left out."""
    points = parse_points(table, 2).points
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2:
        raise InkappError("It has fewer than two points. Give each a row, with columns x and y.")
    if len(points) > MOST_DOTS:
        raise InkappError(
            f"A page holds {MOST_DOTS:,} points, not {len(points):,}. Use 'inkapp fit' on it."
        )
    return Drawing(tuple(map(Stroke, points[:, None])))


def serialise_labelled(table: PointTable, labels: Iterable[int]) -> bytes:
    """Write the table with commas, and a last column `label`. An older one is renamed."""
    header = [
        f"input_{name}" if re.fullmatch("(input_)*label", name.lower()) else name
        for name in table.header
    ]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(_inert, header), "label"])
    writer.writerows([*map(_inert, row), k] for row, k in zip(table.rows, labels, strict=True))
    # Without the mark, Excel takes other letters for those of a local code page.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _inert(cell: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) and not _is_number(cell) else cell


def _text(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InkappError(f"Line {line} is not UTF-8. Save the file as CSV UTF-8.") from error
    if "\0" in text:
        raise InkappError("The file is not CSV text. Save it as CSV UTF-8.")
    return text


def _rows(lines: Sequence[str]) -> list[_Row]:
    """Split by the declared delimiter, or the first that gives most lines two numbers."""
    if declared := re.match(r'"?sep=(.)', "".join(lines[:1]), re.IGNORECASE):
        return _split(["\n", *lines[1:]], declared[1])
    scores = [
        sum(_is_point(cells) for _, cells in _split(lines[:_PROBED_LINES], delimiter))
        for delimiter in _DELIMITERS
    ]
    best = next(index for index, score in enumerate(scores) if 2 * score >= max(scores))
    return _split(lines, _DELIMITERS[best])


def _split(lines: Sequence[str], delimiter: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InkappError(
            f"Line {reader.line_num} is not CSV ({error}). Look for a quote that is not closed."
        ) from error
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(cell.translate(_SPELLING)))


def _is_point(cells: Sequence[str]) -> bool:
    return sum(map(_is_number, cells)) >= 2


def _key(name: str) -> str:
    """Reduce a heading such as "X_1 (mm)" to "x1"."""
    return re.sub(r"[(\[].*|[\W_]", "", name.lower())


def _first_point(rows: Sequence[_Row]) -> int:
    """Return the index of the row under the coordinates' names, or else of the first numbers."""
    for index, (_, cells) in enumerate(rows[:-1][:_PROBED_LINES]):
        if any({*names} <= {*map(_key, cells)} for names in _NAMES.values()):
            return index + 1
    for index, (_, cells) in enumerate(rows):
        if _is_point(cells):
            return index
    raise InkappError("The table holds no points. Give each a row, with columns x and y.")


def _has_row_names(lines: Sequence[str], header: _Row, body: Sequence[_Row]) -> bool:
    """R starts each row with its name in quotes, and gives those no heading."""
    line, headings = header
    return (len(headings) > 1 and lines[line - 1].startswith('"')) and all(
        len(cells) == len(headings) + 1 and lines[line - 1].startswith('"') for line, cells in body
    )


def _coordinates(header: Sequence[str], body: Sequence[_Row], counts: Sequence[int]) -> list[int]:
    keys = [_key(name) for name in header]
    for names in map(_NAMES.__getitem__, counts):
        if {*names} <= {*keys}:
            if repeated := [name for name in names if keys.count(name) > 1]:
                raise InkappError(f"Several columns are headed {repeated[0]}. Rename all but one.")
            if _overflows(header, body):
                raise InkappError(
                    "Rows have more cells than the header, perhaps from row names or decimal "
                    "commas. Head every column, or save with semicolons between cells."
                )
            return [keys.index(name) for name in names]
    tally = Counter(
        index
        for _, cells in body[:_PROBED_LINES]
        for index, cell in enumerate(cells)
        if _is_number(cell)
        and keys[index] not in (_ROW_NAME, "id", "index", "truth", "label", "class")
    )
    numeric = sorted(index for index, count in tally.items() if 2 * count > max(tally.values()))
    if len(numeric) not in counts:
        wanted = " or ".join(", ".join(_NAMES[count]) for count in sorted(counts))
        raise InkappError(
            f"Cannot tell the coordinates among {len(numeric)} columns of numbers. "
            f"Head their columns {wanted}."
        )
    return numeric


def _overflows(header: Sequence[str], body: Sequence[_Row]) -> bool:
    """Tell whether a number, or a cell of every row, stands past the last heading."""
    headed = max(index for index, name in enumerate(header) if name) + 1
    beyond = [cells[headed:] for _, cells in body]
    return all(map(any, beyond)) or any(_is_number(cell) for cells in beyond for cell in cells)


def _numbers(body: Sequence[_Row], chosen: Sequence[int]) -> Floats:
    cells = [(line, row[index].translate(_SPELLING)) for line, row in body for index in chosen]
    decimal = _decimal_mark(cells)
    values = [_number(line, cell, decimal) for line, cell in cells]
    return np.reshape(values, (-1, len(chosen)))


def _number(line: int, cell: str, decimal: str) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    grouping = "." if decimal == "," else ","
    if grouping not in cell or _GROUPED.fullmatch(cell.partition(decimal)[0]):
        with suppress(ValueError):
            return float(cell.replace(grouping, "").replace(decimal, "."))
    raise InkappError(
        f"Line {line} has {cell[:40]!r} for a coordinate. "
        f"Write a number like 12{decimal}5 there, or leave it empty."
    )


def _decimal_mark(cells: Sequence[tuple[int, str]]) -> str:
    """Go by the first number whose last mark cannot be one between thousands."""
    for _, cell in cells:
        marks = re.findall("[.,]", cell)
        if marks and _is_number(cell) and (len({*marks}) > 1 or not _GROUPED.fullmatch(cell)):
            return str(marks[-1])
    for line, cell in cells:
        if cell.count(",") == 1 and _is_number(cell):
            raise InkappError(
                f"Line {line} has {cell}, whose comma may mark decimals or thousands. "
                "Save numbers with a decimal point and no other mark."
            )
    return "."
