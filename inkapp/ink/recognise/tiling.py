"""Dividing a large page into tiles of the size of the pages that models learn from.

Strokes are known here by their (left, top, right, bottom) boxes alone.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import tight_kernel
from inkapp.ink.graph.neighbours import box_gap
from inkapp.ink.strokes import Stroke

FEWEST, MOST = 20, 220
"""The strokes of a tile."""

MARGIN = 80
"""The most strokes around a tile that are read with it."""

REACH = 1.5
"""They lie within this many of its typical stroke sizes. Wider blank bands part drawings."""

_OFF_CENTRE = 0.05


def stroke_boxes(strokes: Sequence[Stroke]) -> Floats:
    points = np.concatenate([np.empty((0, 2)), *(stroke.points for stroke in strokes)])
    first = np.cumsum([0, *(len(stroke.points) for stroke in strokes)])[:-1]
    return np.hstack([np.minimum.reduceat(points, first), np.maximum.reduceat(points, first)])


def tiles(boxes: Floats, wanted: Bools) -> Iterator[Ints]:
    """Yield the tiles that hold a wanted stroke. `wanted` may be cleared along the way.

    The page is cut in two again and again, so finding one tile costs little more than one cut.
    """
    pending = [np.arange(len(boxes))]
    while pending:
        strokes = pending.pop()
        if wanted[strokes].any():
            if halves := _halves(boxes[strokes]):
                pending += [strokes[half] for half in reversed(halves)]
            else:
                yield strokes


def margin(boxes: Floats, tile: Ints) -> Ints:
    """Return the strokes nearest to a tile, outside it."""
    own = boxes[tile]
    reach = REACH * _typical_size(own)
    near = (boxes[:, 2:] >= own[:, :2].min(axis=0) - reach).all(axis=1)
    near &= (boxes[:, :2] <= own[:, 2:].max(axis=0) + reach).all(axis=1)
    near[tile] = False
    others = np.flatnonzero(near)
    distance = distances(boxes[others], own)
    nearest = np.argsort(distance, kind="stable")[:MARGIN]
    return others[nearest[distance[nearest] <= reach]]


def distances(boxes: Floats, others: Floats) -> Floats:
    """Measure from each box to the nearest of the others.

    Their middles count a little, or a frame around the page would be next to all that it holds.
    """
    nearest = np.full(len(boxes), np.inf)
    _lower_to_nearest(boxes, others, nearest)
    return np.asarray(np.sqrt(nearest))


@tight_kernel
def _lower_to_nearest(boxes: Floats, others: Floats, nearest: Floats) -> None:
    for a in range(len(boxes)):
        for b in range(len(others)):
            dx = boxes[a, 0] + boxes[a, 2] - others[b, 0] - others[b, 2]
            dy = boxes[a, 1] + boxes[a, 3] - others[b, 1] - others[b, 3]
            squared = box_gap(boxes, a, others, b) + (dx * dx + dy * dy) * (_OFF_CENTRE / 2) ** 2
            nearest[a] = min(nearest[a], squared)


def _halves(boxes: Floats) -> list[Ints]:
    """Cut along a blank band between drawings, or else near the middle if there are too many."""
    count = len(boxes)
    if count < 2 * FEWEST:
        return []
    # The room between the k-th box to end and the next to begin, which is negative where they
    # overlap. By rank, a few long strokes do not hide the places where little ink crosses.
    ends, starts = np.sort(boxes[:, 2:].T)[:, :-1], np.sort(boxes[:, :2].T)[:, 1:]
    room = starts - ends
    least = max(FEWEST, count // 10)
    axis, rank = _widest(room, least)
    if room[axis, rank] <= REACH * _typical_size(boxes):
        if count <= MOST:
            return []
        least = count // 3
        axis, rank = _widest(room, least)
        if room[axis, rank] <= 0:
            axis = int(np.argmax(ends[:, -least] - ends[:, least]))
            rank = _widest(room[axis, None], least)[1]
    middles = boxes[:, axis] + boxes[:, 2 + axis]
    before = int(np.count_nonzero(middles < starts[axis, rank] + ends[axis, rank]))
    before = min(max(before, least), count - least)
    return np.split(np.argpartition(middles, before), [before])


def _widest(room: Floats, least: int) -> tuple[int, int]:
    """Return the axis and rank of the most room that has `least` boxes on each side."""
    inner = room[:, least - 1 : room.shape[1] - least + 1]
    axis, rank = divmod(int(inner.argmax()), inner.shape[1])
    return axis, rank + least - 1


def _typical_size(boxes: Floats) -> float:
    return float(np.median(np.hypot(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])))
