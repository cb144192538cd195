"""Minibatches of small pages. Each is one collage, so that the network makes a single pass.

A step costs nearly as much for ten strokes as for a hundred, and its gradient is far noisier.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import Drawing, Stroke, Symbol

BATCH_STROKES = 90

ALONE = 0.15
"""The share of steps that have one page, since that is how pages are recognised."""

_GAP, _ZOOM = 10, 0.1
"""The gap between pages, in typical stroke sizes, and the deviation of their log scales."""


def batch_size(drawings: Sequence[Drawing]) -> int:
    """Return how many of these pages a step has room for."""
    strokes = sum(len(drawing.strokes) for drawing in drawings)
    return int(np.clip(BATCH_STROKES * len(drawings) // strokes, 1, len(drawings)))


def batch_of(drawings: Sequence[Drawing], size: int, random: np.random.Generator) -> Drawing:
    """Pick up to `size` of the drawings, and make one page of them."""
    if size == 1 or random.random() < ALONE:
        return drawings[int(random.integers(len(drawings)))]
    chosen = random.choice(len(drawings), size, replace=False).tolist()
    return collage([drawings[index] for index in chosen], random)


def collage(drawings: Sequence[Drawing], random: np.random.Generator) -> Drawing:
    """Set pages far below each other, at about one scale, as if they were drawn in turn."""
    strokes: list[Stroke] = []
    symbols: list[Symbol] = []
    top = 0.0
    for drawing in drawings:
        ink = Polylines.of(drawing.strokes, np.exp(random.normal(0, _ZOOM)))
        points = ink.points - ink.points.min(axis=0) + [0, top]
        top, first = points[:, 1].max() + _GAP, len(strokes)
        lines = zip(drawing.strokes, np.split(points, ink.first[1:-1]), strict=True)
        strokes += (replace(stroke, points=moved) for stroke, moved in lines)
        symbols += (
            replace(each, pieces=tuple(p._replace(stroke=first + p.stroke) for p in each.pieces))
            for each in drawing.symbols
        )
    return Drawing(tuple(strokes), tuple(symbols))
