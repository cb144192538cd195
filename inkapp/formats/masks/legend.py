"""The files that name the classes of masks, and may give their colours."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes
from inkapp.formats.masks.png import Colour
from inkapp.formats.names import fold

CLASSES, CLASS_NAMES, LABEL_MAP = "classes.txt", "class_names.txt", "labelmap.txt"
_COLOUR_ROWS = ("label_colors.txt", "label_colours.txt")
LEGENDS = (
    *(CLASS_NAMES, LABEL_MAP, *_COLOUR_ROWS, "class_dict.csv"),
    *(CLASSES, "_classes.csv", "classes.csv", "labels.txt"),
)
"""Their usual names, the most trusted first."""

MOST_NAMES = 100_000
_MEGABYTES = 4
_BACKGROUND = re.compile(r"_*(background|bg)_*|0", re.IGNORECASE)
_NUMBERED = re.compile(r"(\d+)[\s:,=]+(\S.*)")
_ID_COLUMNS = ("pixel value", "id", "class id", "index", "value")
_NAME_COLUMNS = ("name", "class", "class name", "class names", "label")


@dataclass(frozen=True)
class Legend:
    """The classes of a set of masks, by their ids, and the id of each colour that is listed."""

    path: Path
    names: tuple[str, ...]
    colours: Mapping[Colour, int] = field(default_factory=dict)


def is_background(name: str) -> bool:
    return bool(_BACKGROUND.fullmatch(name))


def read_classes(path: Path) -> tuple[str, ...]:
    """Read a name a line, where all lines may start with their ids. A blank one is its id."""
    lines = [line.strip() or str(number) for number, line in enumerate(_lines(path))]
    rows = list(filter(None, map(_NUMBERED.fullmatch, lines)))
    names = {row[2]: None for number, row in enumerate(rows) if row[1] == str(number)}
    return tuple(names if len(names) == len(lines) > 1 else lines)


def read_legend(path: Path) -> Legend:
    name, lines = fold(path.name), _lines(path)
    try:
        if name.endswith(".csv"):
            return _read_table(path, lines)
        if name in _COLOUR_ROWS:
            rows = [line.split(maxsplit=3) for line in lines if line.strip()]
            return _coloured(path, [(label, levels) for *levels, label in rows])
        if name == LABEL_MAP and any(":" in line for line in lines):
            return _read_label_map(path, lines)
    except (ValueError, csv.Error) as error:
        raise InkappError(
            f"{path} is not a list of classes and their ids or colours ({error!s:.200}). Repair it."
        ) from error
    return Legend(path, read_classes(path))


def _lines(path: Path) -> list[str]:
    if path.is_file() and path.stat().st_size > _MEGABYTES * 10**6:
        raise InkappError(f"{path} is over the limit of {_MEGABYTES} MB. List fewer classes.")
    try:
        lines = read_bytes(path).decode("utf-8-sig").rstrip().splitlines()
    except UnicodeDecodeError as error:
        raise InkappError(f"{path} is not UTF-8 text. Save it again in that encoding.") from error
    if not 0 < len(lines) <= MOST_NAMES:
        raise InkappError(
            f"{path} names {len(lines)} classes. Give it 1 to {MOST_NAMES:,}, one a line."
        )
    return lines


def _read_label_map(path: Path, lines: Iterable[str]) -> Legend:
    """CVAT's lines are `name:r,g,b:parts:actions`. Its background has id 0 wherever it stands."""
    rows = [line.rsplit(":", 3) for line in lines if ":" in line and not line.startswith("#")]
    classes = [(name, colour.split(",") if colour.strip() else []) for name, colour, *_ in rows]
    return _coloured(path, classes)


def _read_table(path: Path, lines: Iterable[str]) -> Legend:
    header, *rows = filter(None, csv.reader(lines, skipinitialspace=True))
    titles = [fold(title).strip().replace("_", " ") for title in header]

    def column(*wanted: str) -> list[str]:
        if (title := next((each for each in wanted if each in titles), None)) is None:
            raise ValueError(f"it has no column {wanted[0]!r}")
        return [dict(zip(titles, row, strict=False)).get(title, "").strip() for row in rows]

    names = column(*_NAME_COLUMNS)
    if "r" in titles or "red" in titles:
        levels = zip(column("r", "red"), column("g", "green"), column("b", "blue"), strict=True)
        return _coloured(path, list(zip(names, levels, strict=True)))
    by_id = dict(zip(map(int, column(*_ID_COLUMNS)), names, strict=True))
    count = min(max(by_id) + 1, MOST_NAMES)
    return Legend(path, tuple(by_id.get(number) or str(number) for number in range(count)))


def _coloured(path: Path, rows: Sequence[tuple[str, Sequence[str]]]) -> Legend:
    """Number classes from the background. Where none is listed, that is black unless a class is."""
    classes = [(name.strip(), _colour(levels)) for name, levels in rows]
    classes.sort(key=lambda each: not is_background(each[0]))
    if not any(is_background(name) or colour == (0, 0, 0) for name, colour in classes):
        classes.insert(0, ("background", (0, 0, 0) if any(each for _, each in classes) else None))
    colours = {colour: number for number, (_, colour) in enumerate(classes) if colour}
    return Legend(path, tuple(name for name, _ in classes), colours)


def _colour(levels: Sequence[str]) -> Colour | None:
    if not levels:
        return None
    red, green, blue = bytes(map(int, levels))
    return red, green, blue
