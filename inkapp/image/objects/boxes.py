"""Arithmetic on (n, 4) arrays of boxes, each x0, y0, x1, y1."""

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry import Bounds


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sides(boxes: Floats) -> Floats:
    """Return the widths and heights."""
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def about(middles: Floats, extents: Floats) -> Floats:
    """Make boxes from their centres, and their widths and heights."""
    return np.concatenate([middles - extents / 2, middles + extents / 2], axis=-1)


def intersections(first: Floats, second: Floats) -> Floats:
    """Return the areas in common, broadcasting over all but the last axis."""
    width, height = (
        np.minimum(first[..., axis + 2], second[..., axis + 2])
        - np.maximum(first[..., axis], second[..., axis])
        for axis in (0, 1)
    )
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def paired_ious(first: Floats, second: Floats) -> Floats:
    """Return the intersections over unions, broadcasting over all but the last axis."""
    common = intersections(first, second)
    return np.asarray(common / np.maximum(areas(first) + areas(second) - common, 1e-9))


def ious(first: Floats, second: Floats) -> Floats:
    """Return the (n, m) intersections over unions of every pair."""
    return paired_ious(first[:, None], second[None])


def sizes(boxes: Floats) -> Floats:
    """Return the roots of the areas."""
    return np.asarray(np.sqrt(np.maximum(areas(boxes), 0)))


def clipped(boxes: Floats, frame: Bounds) -> Floats:
    return np.asarray(boxes.clip(frame[:2] * 2, frame[2:] * 2))


def transformed(boxes: Floats, matrix: Floats) -> Floats:
    """Apply a (2, 3) affine map that keeps boxes upright."""
    corners = boxes.reshape(-1, 2, 2) @ matrix[:, :2].T + matrix[:, 2]
    return np.sort(corners, axis=1).reshape(-1, 4)


def at_least(boxes: Floats, side: float) -> Floats:
    """Widen any box that is narrower than this, about its centre."""
    return about(centres(boxes), np.maximum(sides(boxes), side))


def holds(area: Bounds, places: Floats) -> Bools:
    """Tell which of (n, 2) places lie in an area."""
    return np.asarray(((places >= area[:2]) & (places < area[2:])).all(axis=1))
