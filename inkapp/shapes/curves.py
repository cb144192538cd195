"""Lines, arcs and circles that compete for the same points, each cut to the points that it wins."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.progress import Progress, silent
from inkapp.shapes.curve import Curve, CurveKind
from inkapp.shapes.families import CIRCLE, LINE, Curves
from inkapp.shapes.fitting import SHAPES, Circle, Fit, Line, as_points, fit_family
from inkapp.shapes.pearl import Search

TRACED = Search(coherence=0.3, guesses=(100, 40, 20, 16, 16, 16), patience=2, most_points=1000)

WOBBLE = 0.012
"""How far a hand strays from the shape that it means, as a share of the drawing's diagonal."""

FLAT = 0.5
"""An arc that turns through fewer radians than this, and is drawn by hand, is meant as a line."""

_FAMILY = Curves((LINE, CIRCLE))
_LEAST_POINTS = 4
_GAP = 12
"""A curve is split at a gap this many times its usual one, or wider."""


def fit_curves(
    points: ArrayLike, progress: Progress = silent, *, tolerance: float | None = None
) -> list[tuple[Curve, Ints]]:
    """Return line segments, arcs and circles, each with the indices of its (n, 2) points.

    Args:
        tolerance: For points that trace curves closely, the noise to expect. Without it, such
            points are taken for a drawing by hand, and the noise of scattered ones is estimated.
    """
    places = as_points(points, 2)
    distinct = np.unique(places[np.isfinite(places).all(axis=1)], axis=0)
    if len(distinct) < _LEAST_POINTS:
        return []
    flat = 0.0
    if tolerance is None and _are_traced(distinct):
        tolerance, flat = WOBBLE * float(np.hypot(*np.ptp(distinct, axis=0))), FLAT
    if tolerance:
        fit = _fit_traced(places, distinct, tolerance, progress)
    else:
        fit = fit_family(places, _FAMILY, SHAPES["circle"][1], 0, progress)
    found = []
    for label, shape in enumerate(fit.shapes, 1):
        assert isinstance(shape, Line | Circle)
        own = np.flatnonzero(fit.labels == label)
        for run, closed in _runs(shape, places[own], 4 * (tolerance or 0)):
            found.append((_cut(shape, places[own[run]], closed, flat), np.sort(own[run])))
    return found


def _fit_traced(places: Floats, distinct: Floats, tolerance: float, progress: Progress) -> Fit:
    """Fit one point to a cell. Close samples err together, so more of them prove no more."""
    cells = np.floor((distinct - distinct[0]) / tolerance)
    cell = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    thinned = np.column_stack([np.bincount(cell, x) / np.bincount(cell) for x in distinct.T])
    fit = fit_family(thinned, _FAMILY, TRACED, 0, progress, tolerance)
    labels, finite = np.zeros(len(places), np.int32), np.isfinite(places).all(axis=1)
    labels[finite] = fit.labels[KDTree(thinned).query(places[finite])[1]]
    return replace(fit, labels=labels)


def _are_traced(points: Floats) -> bool:
    """Tell whether most points lie in a thin line with their neighbours."""
    count = min(len(points), max(5, len(points) // 100))
    near = points[KDTree(points).query(points[:: len(points) // 200 + 1], count)[1]]
    spreads = np.linalg.svd(near - near.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(spreads[:, 1] < 0.12 * spreads[:, 0]) > 0.5)


def _runs(shape: Line | Circle, points: Floats, least_gap: float) -> Iterator[tuple[Ints, bool]]:
    """Yield the points of each unbroken stretch, in order, and whether it closes on itself."""
    if isinstance(shape, Line):
        along, around = (points - shape.point) @ shape.direction, np.inf
    else:
        x, y = (points - shape.centre).T
        along, around = shape.radius * np.arctan2(y, x), 2 * np.pi * shape.radius
    order = np.argsort(along)
    gaps = np.diff(along[order], append=along[order[0]] + around)
    usual = np.quantile(gaps[gaps > 0], 0.6, method="lower")
    wide = np.flatnonzero(gaps >= min(max(_GAP * usual, least_gap), around / 6))
    if not len(wide):
        yield order, True
        return
    for run in np.split(np.roll(order, -wide[0] - 1), wide[1:] - wide[0]):
        if len(run) >= _LEAST_POINTS and np.hypot(*np.ptp(points[run], axis=0)) > least_gap:
            yield run, False


def _cut(shape: Line | Circle, points: Floats, closed: bool, flat: float) -> Curve:
    """Return the part of a shape from the first of its ordered points to the last."""
    if isinstance(shape, Circle):
        if closed:
            return Curve(CurveKind.CIRCLE, shape.centre + np.array([[0, 0], [shape.radius, 0]]))
        x, y = (points[[0, -1]] - shape.centre).T
        start, end = np.arctan2(y, x)
        sweep = (end - start) % (2 * np.pi)
        if sweep > max(flat, 0.02):
            angles = start + sweep * np.array([0, 0.5, 1])
            rim = np.column_stack([np.cos(angles), np.sin(angles)])
            return Curve(CurveKind.ARC, shape.centre + shape.radius * rim)
        middle = points.mean(axis=0)
        shape = Line(middle, np.linalg.svd(points - middle, full_matrices=False)[2][0])
    ends = (points[[0, -1]] - shape.point) @ shape.direction
    return Curve(CurveKind.LINE, shape.point + ends[:, None] * shape.direction)
