"""Other ways in which a labelled drawing might have been drawn."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol


def vary(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Slant and stretch the page, redraw it in another order, and perhaps leave some of it out.

    Nothing is mirrored or turned far, since that changes the class of many symbols.
    """
    order = _order(drawing, random)
    backwards = random.random(len(order)) < random.choice([0, 0.2, 0.5])
    return _distort(_redraw(drawing, order[_kept(drawing, order, random)], backwards), random)


def _order(drawing: Drawing, random: np.random.Generator) -> Ints:
    """Move some symbols to another time, and shuffle the strokes within others."""
    time = np.arange(len(drawing.strokes), dtype=float)
    moved, shuffled = random.choice([0, 0.2, 0.6]), random.choice([0, 0.3])
    for symbol in drawing.symbols:
        strokes = [piece.stroke for piece in symbol.pieces]
        if random.random() < moved:
            time[strokes] = random.uniform(0, len(time)) + 1e-6 * np.array(strokes)
        if random.random() < shuffled:
            time[strokes] = random.permutation(time[strokes])
    return np.argsort(time, kind="stable")


def _kept(drawing: Drawing, order: Ints, random: np.random.Generator) -> Bools:
    """Pages are recognised while they are still being drawn, and may lack a class altogether."""
    kept = np.ones(len(order), bool)
    if random.random() < 0.2:
        cited = [(s.class_name, piece.stroke) for s in drawing.symbols for piece in s.pieces]
        absent, _ = cited[random.integers(len(cited))]
        kept &= ~np.isin(order, [stroke for name, stroke in cited if name == absent])
    if random.random() < 0.3:
        kept &= np.cumsum(kept) <= kept.sum() ** random.uniform(0.1, 1)
    return kept if kept.any() else ~kept


def _redraw(drawing: Drawing, order: Ints, backwards: Bools) -> Drawing:
    """Keep the strokes that `order` lists, in that order, some of them from their other end."""
    place = {int(old): new for new, old in enumerate(order)}

    def move(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
        moved = []
        for stroke, start, stop in pieces:
            if stroke in place:
                size = len(drawing.strokes[stroke].points)
                span = (size - stop, size - start) if backwards[stroke] else (start, stop)
                moved.append(Piece(place[stroke], *span))
        return tuple(moved)

    strokes = (Stroke(drawing.strokes[old].points[:: -1 if backwards[old] else 1]) for old in order)
    symbols = (Symbol(symbol.class_name, move(symbol.pieces)) for symbol in drawing.symbols)
    return Drawing(tuple(strokes), tuple(s for s in symbols if s.pieces), drawing.writer)


def _distort(drawing: Drawing, random: np.random.Generator) -> Drawing:
    turn, slant, stretch = random.normal(0, [0.05, 0.08, 0.12])
    matrix = np.array([[np.exp(stretch), turn], [slant - turn, np.exp(-stretch)]])
    strokes = tuple(Stroke(stroke.points @ matrix) for stroke in drawing.strokes)
    return Drawing(strokes, drawing.symbols, drawing.writer)
