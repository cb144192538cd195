"""Evenly spaced points along ink, and a search for the symbol nearest a place."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.ink.strokes import Drawing, merge_pieces


def runs_of(drawing: Drawing, symbol: int) -> list[Floats]:
    """Return the points of each unbroken run of a symbol's ink."""
    pieces = merge_pieces(drawing.symbols[symbol].pieces)
    return [piece.points(drawing.strokes) for piece in pieces]


def travelled(line: Floats) -> Floats:
    """Return the length of a polyline up to each of its points."""
    steps = line[1:] - line[:-1]
    return np.concatenate([[0.0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def point_along(line: Floats, share: float) -> Floats:
    along = travelled(line)
    return np.array([np.interp(share * along[-1], along, axis) for axis in line.T])


def middle_of(points: Floats) -> Floats:
    """Return the centre of the bounding box."""
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)


def size_of(points: Floats) -> float:
    """Return the diagonal of the bounding box."""
    return float(np.hypot(*np.ptp(points, axis=0)))


def resample(runs: Sequence[Floats], step: float, most: int) -> tuple[Floats, Ints]:
    """Return points at most `step` apart, which include each run's ends, and the run of each.

    The step grows if there would be more than about `most` points.
    """
    points = np.concatenate(runs)
    along = travelled(points)
    counts = np.array([len(run) for run in runs])
    last = counts.cumsum() - 1
    start = along[last - counts + 1]
    lengths = along[last] - start
    steps = np.ceil(lengths / max(step, lengths.sum() / most) - 1e-6).astype(int)
    run = np.repeat(np.arange(len(runs)), steps + 1)
    place = np.arange(len(run)) - np.searchsorted(run, run)
    wanted = start[run] + place * (lengths / np.maximum(steps, 1))[run]
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T]), run


class InkIndex:
    """A spatial index of some symbols' points, for finding which symbol is nearest."""

    def __init__(self, points: Mapping[int, Floats]) -> None:
        counts = [len(each) for each in points.values()]
        # The tree answers "none in reach" with the index after its last point.
        self._owners = np.repeat([*points, -1], [*counts, 1])
        self._tree = KDTree(np.concatenate([np.empty((0, 2)), *points.values()]))

    def nearest(self, places: Floats, reach: float, count: int = 1) -> tuple[Floats, Ints]:
        """Return the distances to the `count` nearest points and their symbols, (n, count) each.

        Where no point is within `reach`, they are `reach` and -1.
        """
        ranks = list(range(1, count + 1))
        distances, found = self._tree.query(places, ranks, distance_upper_bound=reach)
        return np.minimum(distances, reach), self._owners[found]
