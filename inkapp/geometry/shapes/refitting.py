"""The one line, arc or circle through points that are all known to be on it."""

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.curve import Curve, CurveKind


def curve_through(kind: CurveKind, points: Floats) -> Curve | None:
    """Fit (n, 2) points by least squares. Return None if they do not determine such a curve."""
    rank = np.linalg.matrix_rank(points - points.mean(axis=0), rtol=1e-9)
    if rank < (1 if kind is CurveKind.LINE else 2):
        return None
    if kind is CurveKind.LINE:
        middle, direction = line_through(points)
        along = (points - middle) @ direction
        return Curve(kind, middle + np.outer([along.min(), along.max()], direction))
    centre, radius = circle_through(points)
    angles = np.sort(np.angle((points - centre) @ np.array([1, 1j])))
    gaps = np.diff(angles, prepend=angles[-1] - 2 * np.pi)
    turns = angles[gaps.argmax()] + (2 * np.pi - gaps.max()) * np.array([0, 0.5, 1])
    rim = centre + radius * np.column_stack([np.cos(turns), np.sin(turns)])
    return Curve(kind, rim if kind is CurveKind.ARC else np.array([centre, rim[0]]))


def line_through(points: Floats) -> tuple[Floats, Floats]:
    """Return the points' middle, and the unit vector along which they spread most."""
    middle = points.mean(axis=0)
    return middle, np.linalg.svd(points - middle, full_matrices=False).Vh[0]


def circle_through(points: Floats) -> tuple[Floats, float]:
    """Return the centre and radius by Kåsa's fit, which is good enough for most of a circle."""
    middle = points.mean(axis=0)
    centred = points - middle
    centre = np.linalg.lstsq(2 * centred, (centred**2).sum(axis=1))[0]
    return middle + centre, float(np.hypot(*(centred - centre).T).mean())
