"""Evenly spaced points along ink, and a search for the symbol nearest a place."""

from collections.abc import Mapping, Sequence

import cv2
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


def nearest_on(line: Floats, place: Floats) -> Floats:
    """Return the point of a polyline that is nearest to a place."""
    steps = np.diff(line, axis=0, append=line[-1:])
    shares = ((place - line) * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-12)
    feet = line + np.clip(shares, 0, 1)[:, None] * steps
    return np.asarray(feet[np.hypot(*(feet - place).T).argmin()])


def simplified(line: Floats, tolerance: float = 0.2) -> Floats:
    """Drop the points that lie within `tolerance` of the line without them."""
    rough = np.ascontiguousarray(line - line[0], np.float32)
    kept = cv2.approxPolyDP(rough, tolerance, closed=False)[1:-1]
    # OpenCV's single precision would tilt a level line, so the points are looked up again.
    index = {point: n for n, point in enumerate(rough.view(np.int64).ravel().tolist())}
    return line[[0, *map(index.__getitem__, kept.view(np.int64).ravel().tolist()), -1]]


def smoothed(line: Floats, ends: Floats) -> Floats:
    """Fit a cubic spline that has more freedom the more a line winds, and move it to these ends."""
    from scipy.interpolate import BSpline  # Slow to import, and finding links does without it.

    shares, along = np.linspace(0, 1, 65), travelled(line)
    even = np.column_stack([np.interp(shares * along[-1], along, axis) for axis in line.T])
    headings = np.unwrap(np.angle(np.diff(even[::8], axis=0) @ np.array([1, 1j])))
    spans = 1 + int(np.abs(np.diff(headings)).sum() / (np.pi / 2))
    knots = np.pad(np.linspace(0, 1, spans + 1), 3, mode="edge")
    basis = BSpline.design_matrix(shares, knots, 3).toarray()
    curve = basis @ np.linalg.lstsq(basis, even)[0]
    return np.asarray(curve + np.linspace(ends[0] - curve[0], ends[1] - curve[-1], len(shares)))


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
