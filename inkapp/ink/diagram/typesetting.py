"""Breaking text into rows and choosing its size, by estimated widths of Helvetica's letters."""

from dataclasses import dataclass
from unicodedata import combining, east_asian_width

import numpy as np

from inkapp.arrays import Floats

FONT_SIZE = 16
SMALLEST_FONT = 9
LINE_HEIGHT = 1.25
_FREE_WIDTH = 280.0
_SPARE = 1.08
"""Where Helvetica is missing, the font that stands in for it is often wider."""

_WIDTHS = {
    **dict.fromkeys(" !',./:;I[]\\fijlt|", 0.28),
    **dict.fromkeys('"()*-r`{}', 0.36),
    **dict.fromkeys("MWmw%@", 0.88),
}


@dataclass(frozen=True)
class Block:
    """A text, set in centred rows at a size in pixels."""

    text: str = ""
    rows: tuple[str, ...] = ()
    font_size: int = FONT_SIZE

    @property
    def size(self) -> Floats:
        width = max(map(_width, self.rows), default=0)
        return np.array([width * self.font_size, LINE_HEIGHT * self.font_size * len(self.rows)])


def set_free(text: str, font_size: int, width: float = _FREE_WIDTH) -> Block:
    """Keep the text's own lines, and break those that are too wide at their spaces."""
    rows: list[str] = []
    for line in text.splitlines():
        first, *words = line.split(" ")
        rows.append(first)
        for word in words:
            if _width(longer := f"{rows[-1]} {word}") * font_size <= width:
                rows[-1] = longer
            else:
                rows.append(word)
    return Block(text, tuple(rows), font_size)


def set_within(text: str, room: Floats, taper: float, largest: int = FONT_SIZE) -> Block:
    """Set a text as large as fits the shape |x|^taper + |y|^taper = 1, stretched to fill `room`.

    So `taper` is 1 for a diamond and 2 for an ellipse. What fits at no size overflows.
    """
    for font_size in range(largest, SMALLEST_FONT - 1, -1):
        for share in (1, 0.7, 0.5):
            block = set_free(text, font_size, share * room[0])
            if ((block.size / room) ** taper).sum() <= 1:
                return block
    return set_free(text, SMALLEST_FONT, room[0])


def _width(row: str) -> float:
    """Return it in font sizes."""
    return _SPARE * sum(_WIDTHS.get(letter) or _other_width(letter) for letter in row)


def _other_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1.0
    return 0.0 if combining(letter) else 0.7 if letter.isupper() else 0.56
