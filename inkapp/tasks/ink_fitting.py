"""Fitting lines, arcs and circles to ink, or to a scatter's points."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.geometry.curve import Curve
from inkapp.geometry.shapes.curves import fit_curves
from inkapp.ink.strokes import Piece, Stroke
from inkapp.progress import Progress, silent, stage
from inkapp.project.pieces import Pieces

SAMPLES_ACROSS = 250
"""Ink is sampled evenly, this often along its diagonal, so that a slow pen counts for no more."""

VOTERS = 9
"""A sample goes with most of these many around it, so that a crossing does not cut a stroke."""

GAP = 0.25
"""The ends of two strokes meet if they are closer than this share of the smaller one's size."""


def fit_ink(
    strokes: Sequence[Stroke], ink: Pieces, progress: Progress = silent
) -> list[tuple[Curve, Pieces]]:
    """Return each curve that is found in some ink, with its part of that. Outliers are in none.

    Each figure is fitted by itself, since how far a hand strays depends on the size of the figure.
    """
    lines = [piece.points(strokes) for piece in ink]
    if all(len(line) == 1 for line in lines):
        return _fit_figure(strokes, ink, progress)
    count, figures = _figures(lines)
    found = []
    for figure in range(count):
        step = stage(progress, figure / count, (figure + 1) / count)
        step(0, "Fitting shapes")
        found += _fit_figure(strokes, tuple(compress(ink, figures == figure)), step)
    return found


def _figures(lines: Sequence[Floats]) -> tuple[int, Ints]:
    """Count and number the chains of lines whose ends meet, each being nearest to the other.

    Merely touching would not do: all of a flowchart touches.
    """
    ends = np.concatenate([line[[0, -1]] for line in lines])
    sizes = np.repeat([np.hypot(*np.ptp(line, axis=0)) for line in lines], 2)
    own = np.arange(len(ends))
    near = np.asarray(KDTree(ends).query(ends, 2)[1])
    other = np.where(near[:, 0] == own, near[:, 1], near[:, 0])
    gaps, smaller = np.hypot(*(ends[other] - ends).T), np.minimum(sizes, sizes[other])
    meets = (other[other] == own) & (gaps <= GAP * smaller)
    joints = coo_array((meets[meets], (own[meets] // 2, other[meets] // 2)), (len(lines),) * 2)
    return connected_components(joints, directed=False)


def _fit_figure(
    strokes: Sequence[Stroke], ink: Pieces, progress: Progress
) -> list[tuple[Curve, Pieces]]:
    lines = [piece.points(strokes) for piece in ink]
    step = float(np.hypot(*np.ptp(np.concatenate(lines), axis=0))) / SAMPLES_ACROSS or 1
    samples, nearest = zip(*(_resampled(line, step) for line in lines), strict=True)
    starts = np.cumsum([0, *map(len, samples)])
    found = fit_curves(
        np.concatenate(samples), progress, drawn=any(len(line) > 1 for line in lines)
    )
    labels = np.zeros(starts[-1], np.int64)
    for label, (_, own) in enumerate(found, start=1):
        labels[own] = label
    parts: list[list[Piece]] = [[] for _ in range(len(found) + 1)]
    for piece, sampled, index in zip(ink, np.split(labels, starts[1:-1]), nearest, strict=True):
        owners = _by_majority(sampled)[index]
        for start, stop in pairwise(
            [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)]
        ):
            parts[owners[start]].append(
                Piece(piece.stroke, piece.start + start, piece.start + stop)
            )
    return [(curve, tuple(own)) for (curve, _), own in zip(found, parts[1:], strict=True) if own]


def _resampled(line: Floats, step: float) -> tuple[Floats, Ints]:
    """Return points a step apart along a line, and the one nearest to each of its own."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    along = np.arange(int(travelled[-1] / step) + 1) * step
    samples = np.column_stack([np.interp(along, travelled, axis) for axis in line.T])
    return samples, np.minimum(np.rint(travelled / step).astype(np.int64), len(along) - 1)


def _by_majority(labels: Ints) -> Ints:
    present = np.unique(labels)
    votes = uniform_filter1d((labels == present[:, None]).astype(float), VOTERS, mode="mirror")
    return np.asarray(present[votes.argmax(axis=0)])
