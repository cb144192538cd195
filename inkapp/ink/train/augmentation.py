"""Other ways in which a labelled drawing might have been drawn."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.recognise.tiling import stroke_boxes
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol, is_traced
from inkapp.ink.tracing import trace_mask
from inkapp.ink.tracing.labels import labelled_like

WARP = 0.04
"""How far a wave across the page moves the ink, as a share of its half wavelength."""

SHAKE = 0.03
"""How far a stroke moves on its own, as a share of its size."""

BREAK = 0.1
"""The share of strokes that are drawn in two goes."""

MOST_STROKES = 300
"""A larger page is learned from a stretch of this many strokes at a time."""

MOST_TRACED_STROKES = 350
"""Likewise for a tracing, of the strokes about one place."""

LOST = 0.2
"""The largest share of a tracing's small strokes that are left out."""

STROKE_PIXELS = 14, 40
"""The range of the typical stroke's size in a picture that is traced: from clogged to fine."""

_PICTURE_SIDES = 64, 1400


def retrace(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Return the page as it comes back from a picture of it: other strokes, the same symbols."""
    extent = np.ptp(Polylines.of(drawing.strokes).points, axis=0).max()
    side = np.clip(extent * random.uniform(*STROKE_PIXELS), *_PICTURE_SIDES)
    picture = render(_distort(drawing, random), int(side), pen_width=2)
    return labelled_like(trace_mask(picture.ink), picture.drawing)


def vary(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Redraw the page in another order and hand, and perhaps leave some of it out."""
    if is_traced(drawing.strokes):
        return _vary_tracing(drawing, random)
    order = _order(drawing, random)
    backwards = random.random(len(order)) < random.choice([0, 0.2, 0.5])
    drawing = _redraw(drawing, order[_kept(drawing, order, random)], backwards)
    return _distort(_lift_pen(drawing, random) if random.random() < 0.5 else drawing, random)


def _vary_tracing(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Take the lines about some place, as another photograph might have kept them.

    Their order stays, since the tracer makes it, and so do their junctions.
    """
    boxes = stroke_boxes(drawing.strokes)
    centre = boxes[random.integers(len(boxes))].reshape(2, 2).mean(axis=0)
    gaps = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).clip(0)
    kept = np.argsort((gaps * np.exp(random.normal(0, 0.4, 2))).max(axis=1))[:MOST_TRACED_STROKES]
    sizes = np.hypot(*(boxes[kept, 2:] - boxes[kept, :2]).T)
    is_lost = (sizes < np.median(sizes)) & (random.random(len(kept)) < random.uniform(0, LOST))
    drawing = _redraw(drawing, np.sort(kept[~is_lost]), np.zeros(len(boxes), bool))
    return _distort(_lift_pen(drawing, random) if random.random() < 0.3 else drawing, random, 0)


def _lift_pen(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Draw some strokes in two goes, lifting the pen where they stray furthest."""
    strokes: list[Stroke] = []
    parts: list[list[tuple[int, int, int]]] = []
    for stroke, lifts in zip(
        drawing.strokes, random.random(len(drawing.strokes)) < BREAK, strict=True
    ):
        points, bounds = stroke.points, [0, len(stroke.points)]
        if lifts and len(points) > 8:
            detour = np.hypot(*(points - points[0]).T) + np.hypot(*(points - points[-1]).T)
            bounds.insert(1, 3 + int(detour[3:-3].argmax()))
        parts.append([(len(strokes) + index, *span) for index, span in enumerate(pairwise(bounds))])
        strokes += [Stroke(points[start:stop]) for start, stop in pairwise(bounds)]

    def move(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
        return tuple(
            Piece(new, max(piece.start, start) - start, min(piece.stop, stop) - start)
            for piece in pieces
            for new, start, stop in parts[piece.stroke]
            if piece.start < stop and start < piece.stop
        )

    symbols = tuple(Symbol(symbol.class_name, move(symbol.pieces)) for symbol in drawing.symbols)
    return Drawing(tuple(strokes), symbols, drawing.writer)


def mirror(drawing: Drawing, mirrored: Bools) -> Drawing:
    """Reflect the page across, down and about its diagonal, as the three flags say."""
    if not mirrored.any():
        return drawing
    matrix = np.diag(1.0 - 2 * mirrored[:2])[:: -1 if mirrored[2] else 1]
    strokes = tuple(Stroke(stroke.points @ matrix) for stroke in drawing.strokes)
    return Drawing(strokes, drawing.symbols, drawing.writer)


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
    kept = np.zeros(len(order), bool)
    kept[random.integers(max(1, len(order) - MOST_STROKES + 1)) :][:MOST_STROKES] = True
    everything = kept.copy()
    if random.random() < 0.2:
        cited = [(s.class_name, piece.stroke) for s in drawing.symbols for piece in s.pieces]
        absent, _ = cited[random.integers(len(cited))]
        kept &= ~np.isin(order, [stroke for name, stroke in cited if name == absent])
    if random.random() < 0.3:
        kept &= np.cumsum(kept) <= kept.sum() ** random.uniform(0.1, 1)
    return kept if kept.any() else everything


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


def _distort(drawing: Drawing, random: np.random.Generator, shake: float = SHAKE) -> Drawing:
    turn, slant, stretch = random.normal(0, [0.05, 0.08, 0.12])
    matrix = np.array([[np.exp(stretch), turn], [slant - turn, np.exp(-stretch)]])
    sizes = [len(stroke.points) for stroke in drawing.strokes]
    points = np.concatenate([stroke.points for stroke in drawing.strokes]) @ matrix
    first = np.cumsum([0, *sizes[:-1]])
    extent = np.maximum.reduceat(points, first) - np.minimum.reduceat(points, first)
    unit = np.median(np.hypot(*extent.T)) or 1
    for length in random.uniform(2, 5), random.uniform(6, 15):
        waves = random.normal(0, 1, (2, 2)) * (np.pi / (length * unit))
        points += WARP * length * unit * np.sin(points @ waves + random.uniform(0, 7, 2))
    points += (
        random.normal(0, shake, extent.shape) * np.minimum(unit, extent.max(1))[:, None]
    ).repeat(sizes, 0)
    spans = pairwise([*first.tolist(), len(points)])
    return Drawing(tuple(Stroke(points[a:b]) for a, b in spans), drawing.symbols, drawing.writer)
