"""The one line, arc or circle through points that are all known to be on it."""

import numpy as np

from inkapp.arrays import Floats
from inkapp.shapes.curve import Curve, CurveKind


def curve_through(kind: CurveKind, points: Floats) -> Curve | None:
    """Fit (n, 2) points by least squares. Return None if they do not determine such a curve."""
    mean = points.mean(axis=0)
    local = points - mean
    if not local.any():
        return None
    if kind is CurveKind.LINE:
        direction = np.linalg.svd(local, full_matrices=False).Vh[0]
        along = local @ direction
        return Curve(kind, mean + np.outer([along.min(), along.max()], direction))
    squares = (local**2).sum(axis=1)
    centre, _, rank, _ = np.linalg.lstsq(2 * local, squares - squares.mean(), rcond=1e-9)
    if rank < 2:
        return None
    spokes = (local - centre) @ np.array([1, 1j])
    angles = np.sort(np.angle(spokes))
    gaps = np.diff(angles, prepend=angles[-1] - 2 * np.pi)
    turns = angles[gaps.argmax()] + (2 * np.pi - gaps.max()) * np.array([0, 0.5, 1])
    rim = mean + centre + np.abs(spokes).mean() * np.column_stack([np.cos(turns), np.sin(turns)])
    return Curve(kind, rim if kind is CurveKind.ARC else np.array([mean + centre, rim[0]]))
