"""Arithmetic on (n, 4) arrays of boxes, each x0, y0, x1, y1."""

import numpy as np

from inkapp.arrays import Floats


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sides(boxes: Floats) -> Floats:
    """Return the widths and heights."""
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def about(middles: Floats, sizes: Floats) -> Floats:
    """Make boxes from their centres, and their widths and heights."""
    return np.concatenate([middles - sizes / 2, middles + sizes / 2], axis=-1)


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
