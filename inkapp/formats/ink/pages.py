"""A file as a run of pages, each of which is read when it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.source import InkFile
from inkapp.formats.review import as_read
from inkapp.ink.strokes import Drawing, Stroke, Symbol

MOST_JOINED = 10_000
_GAP = 0.25
"""Between joined pages, as a share of the size of the larger one's ink."""

Part = TypeVar("Part")


@dataclass(frozen=True)
class Pages:
    """The pages of a file of ink. `parse` is given a page's number, from 0."""

    count: int
    parse: Callable[[int], InkLabels]

    @classmethod
    def of(cls, parts: Sequence[Part], parse: Callable[[Part], Drawing]) -> "Pages":
        limits.check_count(len(parts), limits.MOST_PAGES, "pages")
        return cls(len(parts), lambda page: InkLabels.imported(parse(parts[page])))

    def read(self, page: int) -> InkLabels:
        if not 0 <= page < self.count:
            raise InkappError(f"it has no page {page + 1}. Choose one of its {self.count:,}.")
        try:
            with np.errstate(all="ignore"):  # What overflows is refused just below.
                labels = self.parse(page)
            limits.check_drawing(labels.drawing)
        except InkappError as error:
            if self.count == 1:
                raise
            raise InkappError(f"on page {page + 1}, {error}") from error
        return as_read(labels)

    def joined(self) -> Drawing:
        """Put each page's ink below the last one's. The first stays where it is."""
        if self.count == 1:
            return self.read(0).drawing
        if self.count > MOST_JOINED:
            raise InkappError(f"it has over {MOST_JOINED:,} pages. Read one page at a time.")
        drawings, strokes, points = [], 0, 0
        for page in range(self.count):
            drawing = self.read(page).drawing
            strokes += len(drawing.strokes)
            points += limits.count_points(drawing.strokes)
            if strokes > limits.MOST_STROKES or points > limits.MOST_POINTS:
                raise InkappError("its pages hold too much ink to join. Read one page at a time.")
            drawings.append(drawing)
        return _stacked([each for each in drawings if each.strokes])


@dataclass(frozen=True)
class InkReader:
    """The reader of a format of ink.

    Attributes:
        detect: Tells from the start of a file whether it is in the format.
        suffixes: Those that no other kind of file has, so that a listing need not look inside.
        is_paged: Whether a file may have several pages, unless it has one of `single_suffixes`.
    """

    detect: Callable[[bytes], bool]
    read: Callable[[InkFile], Pages]
    suffixes: tuple[str, ...] = ()
    is_paged: bool = False
    single_suffixes: tuple[str, ...] = ()


def _stacked(drawings: Sequence[Drawing]) -> Drawing:
    strokes: list[Stroke] = []
    symbols: list[Symbol] = []
    bottom = last_size = 0.0
    for drawing in drawings:
        points = np.concatenate([stroke.points for stroke in drawing.strokes])
        low, high = points.min(axis=0), points.max(axis=0)
        size = (high - low).max() or 1.0
        down = bottom + _GAP * max(size, last_size) - low[1] if strokes else 0.0
        symbols += [_renumbered(symbol, len(strokes)) for symbol in drawing.symbols]
        strokes += [_lowered(stroke, down) for stroke in drawing.strokes]
        bottom, last_size = high[1] + down, size
    writers = {drawing.writer for drawing in drawings}
    return Drawing(tuple(strokes), tuple(symbols), writers.pop() if len(writers) == 1 else None)


def _renumbered(symbol: Symbol, first: int) -> Symbol:
    pieces = tuple(piece._replace(stroke=first + piece.stroke) for piece in symbol.pieces)
    return replace(symbol, pieces=pieces)


def _lowered(stroke: Stroke, down: float) -> Stroke:
    """The recorded X and Y would no longer say where the stroke is."""
    channels = {name: each for name, each in stroke.channels.items() if name not in ("X", "Y")}
    return Stroke(stroke.points + np.array([0, down]), channels, stroke.brush)
