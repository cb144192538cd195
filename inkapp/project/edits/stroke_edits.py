"""Edits to the ink itself. Each returns a new page, for `Project.save` or for another edit.

Symbols, curves and corrections follow their ink. Erasing or moving part of a stroke splits it.
"""

from collections.abc import Iterable
from dataclasses import replace

from inkapp.ink.strokes import Channel, Piece, Stroke
from inkapp.project import curves
from inkapp.project.curves import Shift
from inkapp.project.ink_page import InkPage, map_corrections, map_symbols
from inkapp.project.pieces import InkSet, Pieces, whole_strokes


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


def move(page: InkPage, pieces: Iterable[Piece], dx: float, dy: float) -> InkPage:
    return _replace_ink(page, InkSet(pieces), (dx, dy))


def excerpt(page: InkPage, pieces: Iterable[Piece]) -> InkPage:
    """Return a page of only this ink and its symbols, for `paste`."""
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


def _replace_ink(page: InkPage, chosen: InkSet, shift: Shift | None) -> InkPage:
    """Split strokes where the chosen ink starts and stops, then move or drop the chosen parts."""
    split = {piece.stroke for piece in chosen.pieces}
    first = min(split, default=len(page.strokes))
    strokes = list(page.strokes[:first])
    numbers: dict[int, int] = {}
    parts: dict[int, list[tuple[Piece, int]]] = {index: [] for index in split}
    for index, stroke in enumerate(page.strokes[first:], first):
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

    # A rejected fit that has lost its curve would strike out its ink.
    fits = {each.id for each in page.rejected if each.is_fitted}
    rejected = curves.follow(page.rejected, chosen, shift, follow, strokes)
    return replace(
        page,
        strokes=tuple(strokes),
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
