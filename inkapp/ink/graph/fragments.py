"""Cutting strokes into near-straight fragments."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.ink.graph.polylines import Polylines, segment_distance
from inkapp.ink.strokes import Piece, Stroke

BEND = 0.05
"""How far a fragment may stray from its chord, as a share of its stroke's size."""

LEAST_BEND, MOST_BEND = 0.08, 0.5
"""Bounds on that distance, in typical stroke sizes: letters stay few, long wires keep corners."""


def find_fragments(strokes: Sequence[Stroke]) -> Sequence[Piece]:
    """Return the fragments of every stroke, in order. Each point is in exactly one."""
    if not strokes:
        return ()
    ink = Polylines.of(strokes)
    return ink.pieces(fragment_starts(ink))


def fragment_starts(ink: Polylines) -> Ints:
    """Return the index in `ink.points` of each fragment's first point."""
    tolerance = np.clip(BEND * ink.sizes, LEAST_BEND, MOST_BEND)
    return np.flatnonzero(find_corners(ink.points, ink.first, tolerance))


def find_corners(points: Floats, first: Ints, tolerance: Floats) -> Bools:
    """Split at the farthest point from the chord (Douglas-Peucker), then undo needless splits.

    The second pass is for sides that lie parallel to a chord, whose farthest point is anywhere.
    """
    corner = np.zeros(len(points), np.bool_)
    _mark_corners(points, first, tolerance, np.empty(len(points), np.int64), corner)
    return corner


@tight_kernel
def _mark_corners(
    points: Floats, first: Ints, tolerance: Floats, pending: Ints, corner: Bools
) -> None:
    for stroke in range(len(tolerance)):
        start, last = first[stroke], first[stroke + 1] - 1
        corner[start] = True
        pending[0], size = last, 1
        anchor = middle = start
        while size:
            stop = pending[size - 1]
            farthest = _farthest(points, middle, stop, tolerance[stroke])
            if farthest >= 0:
                pending[size] = farthest
                size += 1
                continue
            size -= 1
            if middle > start and _farthest(points, anchor, stop, tolerance[stroke]) >= 0:
                corner[middle] = True
                anchor = middle
            middle = stop


@inlined
def _farthest(points: Floats, start: int, stop: int, tolerance: float) -> int:
    """Return the point that is farthest from the chord, or -1 if all are within `tolerance`."""
    farthest, most = -1, tolerance
    for index in range(start + 1, stop):
        distance = segment_distance(points[index, 0], points[index, 1], points, start, stop)
        # The margin settles ties alike in any units.
        if distance > most + 1e-9:
            farthest, most = index, distance
    return farthest
