"""Lines, arcs and circles that compete for the same points, each cut to the points that it wins."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.geometry.shapes.families import CIRCLE, LINE, LinesAndCircles
from inkapp.geometry.shapes.fitting import SHAPES, Circle, Fit, Line, as_points, fit_family
from inkapp.geometry.shapes.pearl import SearchSettings
from inkapp.geometry.shapes.refitting import circle_through, line_through
from inkapp.progress import Progress, silent

TRACED = SearchSettings(
    coherence=0.3,
    proposals=(100, 40, 20, 16, 16, 16),
    patience=2,
    most_points=1500,
    noise_range=1,
    clutter=0.03,
)

WOBBLE = 0.012
"""How far a hand strays from the shape that it means, as a share of the drawing's diagonal."""

FLAT = 0.7
"""An arc that turns through fewer radians than this, and is drawn by hand, is meant as a line."""

ROUND = 0.13
"""Drawn arcs that stray from one whole circle by less than this share of its radius mean it."""

_FAMILY = LinesAndCircles((LINE, CIRCLE))
_LEAST_POINTS = 4
_GAP = 12
"""A curve is split at a gap this many times its usual one, or wider."""


def fit_curves(
    points: ArrayLike,
    progress: Progress = silent,
    *,
    drawn: bool = False,
    tolerance: float | None = None,
) -> list[tuple[Curve, Ints]]:
    """Return line segments, arcs and circles, each with the indices of its (n, 2) points.

    Args:
        drawn: The points are evenly sampled ink, so find what the hand meant. Any points that
            closely trace curves are taken so. The noise of scattered ones is estimated.
        tolerance: The points trace exact curves, as edges do, with about this much noise.
    """
    places = as_points(points, 2)
    distinct = np.unique(places[np.isfinite(places).all(axis=1)], axis=0)
    if len(distinct) < _LEAST_POINTS:
        return []
    drawn = tolerance is None and (drawn or _are_traced(distinct))
    if drawn:
        tolerance = WOBBLE * float(np.hypot(*np.ptp(distinct, axis=0)))
    if tolerance:
        fit = _fit_traced(places, distinct, (tolerance, np.inf if drawn else tolerance), progress)
    else:
        fit = fit_family(places, _FAMILY, SHAPES["circle"][1], 0, progress)
    found: list[tuple[Curve, Ints]] = []
    flat, slack = FLAT if drawn else 0.02, 3 * (tolerance or 0)
    for label, shape in enumerate(fit.shapes, 1):
        assert isinstance(shape, Line | Circle)
        own = np.flatnonzero(fit.labels == label)
        for run, closed in _runs(shape, places[own], 4 * (tolerance or 0)):
            curve = _cut(shape, places[own[run]], closed, flat, slack)
            found.append((curve, np.sort(own[run])))
    return _with_rings(found, places) if drawn else found


def _fit_traced(
    places: Floats, distinct: Floats, noise: tuple[float, float], progress: Progress
) -> Fit:
    """Fit one point to a cell. Close samples err together, so more of them prove no more."""
    thinned = _thinned(distinct, noise[0])
    fit = fit_family(thinned, _FAMILY, TRACED, 0, progress, noise)
    labels, finite = np.zeros(len(places), np.int32), np.isfinite(places).all(axis=1)
    labels[finite] = fit.labels[KDTree(thinned).query(places[finite])[1]]
    return replace(fit, labels=labels)


def _thinned(points: Floats, side: float) -> Floats:
    """Return the mean of the points in each square of a grid."""
    cells = np.unique(np.floor((points - points[0]) / side), axis=0, return_inverse=True)[1].ravel()
    return np.column_stack([np.bincount(cells, x) / np.bincount(cells) for x in points.T])


def _are_traced(points: Floats) -> bool:
    """Tell whether, seen from afar, most points lie in a row with their neighbours."""
    coarse = _thinned(points, float(np.hypot(*np.ptp(points, axis=0))) / 40)
    near = coarse[KDTree(coarse).query(coarse, range(1, min(len(coarse), 5) + 1))[1]]
    spreads = np.linalg.svd(near - near.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(spreads[:, 1] < 0.25 * spreads[:, 0]) > 0.55)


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


def _cut(shape: Line | Circle, points: Floats, closed: bool, flat: float, slack: float) -> Curve:
    """Return the part of a shape from the first of its ordered points to the last.

    An arc becomes a line if it turns through less than `flat`, or bows by less than `slack`.
    """
    if isinstance(shape, Circle):
        if closed:
            return _whole(shape)
        x, y = (points[[0, -1]] - shape.centre).T
        start, end = np.arctan2(y, x)
        sweep = (end - start) % (2 * np.pi)
        if sweep > flat and shape.radius * (1 - np.cos(sweep / 2)) > slack:
            angles = start + sweep * np.array([0, 0.5, 1])
            rim = np.column_stack([np.cos(angles), np.sin(angles)])
            return Curve(CurveKind.ARC, shape.centre + shape.radius * rim)
        shape = Line(*line_through(points))
    ends = (points[[0, -1]] - shape.point) @ shape.direction
    return Curve(CurveKind.LINE, shape.point + ends[:, None] * shape.direction)


def _whole(circle: Circle) -> Curve:
    return Curve(CurveKind.CIRCLE, circle.centre + np.array([[0, 0], [circle.radius, 0]]))


def _with_rings(found: list[tuple[Curve, Ints]], points: Floats) -> list[tuple[Curve, Ints]]:
    """Join arcs that make a ring. A drawn circle is an oval, which several arcs fit better."""
    for seed in [part for part in found if part[0].kind is not CurveKind.LINE]:
        parts = [seed] if any(part is seed for part in found) else []
        for reach in (0.8, 0.4, 0.25):
            if parts:
                ring = Circle(*circle_through(np.vstack([points[own] for _, own in parts])))
                parts = [part for part in found if _straying(ring, points[part[1]]) < reach]
        if len(parts) < 2:
            continue
        joined = np.sort(np.concatenate([own for _, own in parts]))
        straight = sum(len(own) for curve, own in parts if curve.kind is CurveKind.LINE)
        ring = Circle(*circle_through(points[joined]))
        closed = any(closed for _, closed in _runs(ring, points[joined], ring.radius / 2))
        if closed and straight < len(joined) / 3 and _straying(ring, points[joined]) < ROUND:
            found = [part for part in found if not any(part is each for each in parts)]
            found.append((_whole(ring), joined))
    return found


def _straying(circle: Circle, points: Floats) -> float:
    """Return the root mean square distance from a circle, in radii."""
    return float(np.mean((np.hypot(*(points - circle.centre).T) / circle.radius - 1) ** 2) ** 0.5)
