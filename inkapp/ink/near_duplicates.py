"""Finding drawings that are the same ink, though it was moved, scaled or resampled.

None of those changes the number of strokes, or where the pen is at some share of a stroke's length.
Another hand that copies the drawing changes both.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import Stroke
from inkapp.learning.neighbours import NeighbourIndex
from inkapp.progress import Progress

POINTS = 64
LENGTH = 2 + 2 * POINTS
"""A signature is the number of strokes, the typical stroke's size, and so many points."""

TOLERANCES = (0.04, 0.06, 0.08, 0.1)
"""How far the points of two copies may be apart on average, as a share of a stroke's size.

They are for one stroke, two, three and more, since the fewer there are, the more alike two hands.
"""

_RUNS, _NEIGHBOURS = 8, 4


def signature(strokes: Sequence[Stroke]) -> Floats:
    """Sample each stroke equally, about the samples' mean and in units of their spread.

    With no ink, or only one dot, it is all zeros.
    """
    if not strokes:
        return np.zeros(LENGTH, np.float32)
    lines = Polylines.of(strokes)
    share, stroke = np.modf((np.arange(POINTS) + 0.5) * len(strokes) / POINTS)
    first, last = (lines.first[stroke.astype(int) + end] - end for end in (0, 1))
    along = (1 - share) * lines.travelled[first] + share * lines.travelled[last]
    points = np.column_stack([np.interp(along, lines.travelled, axis) for axis in lines.points.T])
    points -= points.mean(axis=0)
    if not (spread := np.sqrt(np.square(points).sum(axis=1).mean())):
        return np.zeros(LENGTH, np.float32)
    size = np.clip(lines.sizes.mean() / spread, 0.05, 1)
    return np.array([len(strokes), size, *points.ravel() / spread], np.float32)


def near_pairs(signatures: Floats, progress: Progress) -> Iterator[tuple[int, int]]:
    """Yield pairs of rows that are the same ink. Of many copies, each has its nearest few."""
    counts, sizes, points = signatures[:, 0], signatures[:, 1], signatures[:, 2:]
    outlines = points.reshape(len(points), _RUNS, -1, 2).mean(axis=2).reshape(len(points), -1)
    keys = np.column_stack([counts, outlines])
    progress(0, "Comparing drawings")
    neighbours, _ = NeighbourIndex(keys).nearest(keys, _NEIGHBOURS)
    rows = np.arange(len(keys))
    limits = sizes * np.take(TOLERANCES, counts.astype(int) - 1, mode="clip")
    for others in neighbours.T:
        gaps = np.sqrt(np.square(points - points[others]).sum(axis=1) / POINTS)
        same = (others != rows) & (counts == counts[others]) & (gaps <= limits)
        yield from zip(rows[same].tolist(), others[same].tolist(), strict=True)
