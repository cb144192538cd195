"""Edits to the ink itself. Each returns a new page, for `Project.save` or for another edit.

Symbols, curves and corrections follow their ink. Erasing or moving part of a stroke splits it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from inkapp.arrays import Floats
from inkapp.ink.strokes import PAPER, Channel, Piece, Stroke
from inkapp.project import curves
from inkapp.project.curves import Shift
from inkapp.project.ink_page import InkPage, map_corrections, map_symbols
from inkapp.project.objects import InkObject, by_id
from inkapp.project.pieces import InkSet, Pieces, ink_of, whole_strokes

_TIME = "T"
"""The channel that a pen records, and that traced strokes lack."""


def add_stroke(page: InkPage, stroke: Stroke) -> InkPage:
    return replace(page, strokes=(*page.strokes, stroke), solved=False)


def erase(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """What was read from the ink goes with it."""
    ink = InkSet(pieces)
    unread = {each.id: each.without_reading() for each in ink.touched(page.shown)}
    objects, proposed = (
        tuple(unread.get(each.id, each) for each in some) for some in (page.objects, page.proposed)
    )
    return _replace_ink(replace(page, objects=objects, proposed=proposed), ink, None)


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
    strokes = (*page.strokes, *(_moved(stroke, shift, shift) for stroke in copied.strokes))
    everything = InkSet(whole_strokes(copied.strokes))
    pasted = curves.follow(symbols, everything, (shift, shift), follow, strokes)
    return replace(page, strokes=strokes, objects=(*page.objects, *pasted), solved=False)


def _moved(stroke: Stroke, dx: float, dy: float) -> Stroke:
    # Channels X and Y are the coordinates as the source recorded them, which no longer hold.
    channels = {name: each for name, each in stroke.channels.items() if name not in ("X", "Y")}
    return Stroke(stroke.points + (dx, dy), channels, stroke.brush)  # noqa: RUF005 (an array sum)


def split_off(
    old: Sequence[Stroke], chosen: InkSet, shift: Shift | None
) -> tuple[tuple[Stroke, ...], Callable[[Pieces], Pieces]]:
    """Split strokes where the chosen ink starts and stops, then move or drop the chosen parts.

    Return the new strokes, and a function that finds old ink among them.
    """
    split = {piece.stroke for piece in chosen.pieces}
    first = min(split, default=len(old))
    strokes = list(old[:first])
    numbers: dict[int, int] = {}
    parts: dict[int, list[tuple[Piece, int]]] = {index: [] for index in split}
    for index, stroke in enumerate(old[first:], first):
        if index not in split:
            numbers[index] = len(strokes)
            strokes.append(stroke)
            continue
        whole = [Piece(index, 0, len(stroke.points))]
        kept = chosen.outside(whole)
        for part in sorted((*kept, *(chosen.inside(whole) if shift else ()))):
            parts[index].append((part, len(strokes)))
            sliced = _slice(stroke, part)
            strokes.append(_moved(sliced, *shift) if shift and part not in kept else sliced)

    def follow(pieces: Pieces) -> Pieces:
        followed = []
        for piece in pieces:
            stroke, start, stop = piece
            if stroke in parts:
                followed += [
                    Piece(index, max(start - part.start, 0), min(stop, part.stop) - part.start)
                    for part, index in parts[stroke]
                    if piece.overlap(part)
                ]
            else:
                followed.append(piece if stroke < first else Piece(numbers[stroke], start, stop))
        return tuple(followed)

    return tuple(strokes), follow


def _replace_ink(page: InkPage, chosen: InkSet, shift: Shift | None) -> InkPage:
    strokes, follow = split_off(page.strokes, chosen, shift)
    # A rejected fit that has lost its curve would strike out its ink.
    fits = {each.id for each in page.rejected if each.is_fitted}
    rejected = curves.follow(page.rejected, chosen, shift, follow, strokes)
    return replace(
        page,
        strokes=strokes,
        objects=curves.follow(page.objects, chosen, shift, follow, strokes),
        rejected=tuple(each for each in rejected if each.is_fitted == (each.id in fits)),
        corrections=map_corrections(page.corrections, follow),
        proposed=map_symbols(page.proposed, follow),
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
