"""Edits to the ink itself. Each returns a new page, for `Project.save` or for another edit.

Symbols, curves and corrections follow their ink. Erasing or moving part of a stroke splits it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from inkapp.arrays import Floats
from inkapp.ink.strokes import INKINESS, PAPER, TRACED_AT, Channel, Piece, Stroke
from inkapp.project import curves
from inkapp.project.curves import Shift
from inkapp.project.ink_page import InkPage, map_corrections
from inkapp.project.objects import InkObject, by_id
from inkapp.project.pieces import GONE, InkSet, Pieces, ink_of, whole_strokes, with_numbers

_TIME = "T"
"""The channel that a pen records, and that traced strokes lack."""


def add_stroke(page: InkPage, stroke: Stroke) -> InkPage:
    return replace(page, strokes=(*page.strokes, stroke), solved=False)


def erase(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """What was read from the ink goes with it."""
    return _replace_ink(page, InkSet(pieces), None)


def rub_out(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Erase ink, except that what was traced is marked as paper, for the model to learn from."""
    if page.traced_from is None:
        return erase(page, pieces)
    chosen = InkSet(pieces).pieces
    penned = [piece for piece in chosen if _TIME in page.strokes[piece.stroke].channels]
    marked = ink_of(each for each in page.confirmed if each.is_paper)
    if traced := marked.outside(InkSet(penned).outside(chosen)):
        page = page.add([InkObject(PAPER, (piece,)) for piece in traced])
        page = page.with_objects(page.objects)
    return erase(page, penned) if penned else page


def move(page: InkPage, pieces: Iterable[Piece], dx: float, dy: float) -> InkPage:
    return _replace_ink(page, InkSet(pieces), (dx, dy))


def warp(page: InkPage, symbol_id: int, place: Callable[[Floats], Floats]) -> InkPage:
    """Give each point of one of the page's `objects` a new place. Its curves follow."""
    page = move(page, by_id(page.objects)[symbol_id].pieces, 0, 0)  # Now it has whole strokes.
    symbol, strokes = by_id(page.objects)[symbol_id], [*page.strokes]
    for index in {piece.stroke for piece in symbol.pieces}:
        strokes[index] = replace(strokes[index], points=place(strokes[index].points))
    warped = curves.warped(symbol, place, strokes)
    objects = tuple(warped if each is symbol else each for each in page.objects)
    return replace(page, strokes=tuple(strokes), objects=objects)


def excerpt(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Return a page of only this ink and its symbols, for `paste`. Paper comes as loose ink."""
    page = replace(page, objects=tuple(each for each in page.objects if not each.is_paper))
    return erase(page, InkSet(pieces).outside(whole_strokes(page.strokes)))


def paste(page: InkPage, copied: InkPage, shift: float) -> InkPage:
    """Draw another page's ink last. Its objects come with it."""

    def follow(pieces: Pieces) -> Pieces:
        return tuple(piece._replace(stroke=piece.stroke + len(page.strokes)) for piece in pieces)

    symbols = (each.copy() for each in copied.objects)
    strokes = (*page.strokes, *(_copy(stroke, shift) for stroke in copied.strokes))
    everything = InkSet(whole_strokes(copied.strokes))
    pasted = curves.follow(symbols, everything, (shift, shift), follow, strokes)
    return replace(page, strokes=strokes, objects=(*page.objects, *pasted), solved=False)


def _moved(stroke: Stroke, dx: float, dy: float) -> Stroke:
    # Channels X and Y are the coordinates as the source recorded them, which no longer hold.
    channels = {name: each for name, each in stroke.channels.items() if name not in ("X", "Y")}
    if INKINESS in channels:
        channels = dict(zip(TRACED_AT, map(Channel, stroke.points.T), strict=True)) | channels
    return Stroke(stroke.points + (dx, dy), channels, stroke.brush)  # noqa: RUF005 (an array sum)


def _copy(stroke: Stroke, shift: float) -> Stroke:
    """The pixels that a stroke was traced from stay the original's."""
    moved = _moved(stroke, shift, shift)
    return replace(moved, channels={n: c for n, c in moved.channels.items() if n not in TRACED_AT})


class Split(NamedTuple):
    """A page's strokes after some were split, moved or erased.

    Attributes:
        numbers: The new one of each old stroke, or `GONE`.
        parts: What remains of each that has gone, with the new numbers of those strokes.
    """

    strokes: tuple[Stroke, ...]
    numbers: Sequence[int]
    parts: Mapping[int, Sequence[tuple[Piece, int]]]

    def follow(self, pieces: Pieces) -> Pieces:
        """Find old ink among the new strokes."""
        followed = []
        for piece in pieces:
            stroke, start, stop = piece
            if stroke in self.parts:
                followed += [
                    Piece(index, max(start - part.start, 0), min(stop, part.stop) - part.start)
                    for part, index in self.parts[stroke]
                    if piece.overlap(part)
                ]
            else:
                followed.append(Piece(self.numbers[stroke], start, stop))
        return tuple(followed)


def split_off(old: Sequence[Stroke], chosen: InkSet, shift: Shift | None) -> Split:
    """Split strokes where the chosen ink starts and stops, then move or drop the chosen parts."""
    strokes: list[Stroke] = []
    numbers: list[int] = []
    parts: dict[int, list[tuple[Piece, int]]] = {piece.stroke: [] for piece in chosen.pieces}

    def keep_until(stop: int) -> None:
        kept = old[len(numbers) : stop]
        numbers.extend(range(len(strokes), len(strokes) + len(kept)))
        strokes.extend(kept)

    for index in parts:
        keep_until(index)
        numbers.append(GONE)
        whole = [Piece(index, 0, len(old[index].points))]
        kept = chosen.outside(whole)
        for part in sorted((*kept, *(chosen.inside(whole) if shift else ()))):
            parts[index].append((part, len(strokes)))
            sliced = _slice(old[index], part)
            strokes.append(_moved(sliced, *shift) if shift and part not in kept else sliced)
    keep_until(len(old))
    return Split(tuple(strokes), numbers, parts)


def _replace_ink(page: InkPage, chosen: InkSet, shift: Shift | None) -> InkPage:
    split = split_off(page.strokes, chosen, shift)

    def follow(symbols: Sequence[InkObject]) -> tuple[InkObject, ...]:
        followed: list[InkObject] = []
        for symbol, alias in zip(symbols, with_numbers(symbols, split.numbers), strict=True):
            if alias:
                followed.append(alias)
            else:
                is_rubbed = not shift and chosen.inside(symbol.pieces)
                # A copy even if its numbers hold, as they now mean other strokes.
                own = symbol.without_reading() if is_rubbed else symbol.but()
                followed += curves.follow([own], chosen, shift, split.follow, split.strokes)
        return tuple(followed)

    # A rejected fit that has lost its curve would strike out its ink.
    fits = {each.id for each in page.rejected if each.is_fitted}
    return replace(
        page,
        strokes=split.strokes,
        objects=follow(page.objects),
        rejected=tuple(o for o in follow(page.rejected) if o.is_fitted == (o.id in fits)),
        corrections=map_corrections(page.corrections, split.follow),
        proposed=follow(page.proposed),
        solved=False,
    )


def _slice(stroke: Stroke, part: Piece) -> Stroke:
    if part.stop - part.start == len(stroke.points):
        return stroke
    span = slice(part.start, part.stop)
    channels = {
        name: Channel(channel.values[span], channel.properties)
        for name, channel in stroke.channels.items()
    }
    return Stroke(stroke.points[span], channels, stroke.brush)
