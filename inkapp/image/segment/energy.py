"""The contrast-sensitive Potts energy that both engines feed."""

from math import hypot

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.image.resizing import Pixels
from inkapp.image.segment.engine import Evidence, PixelBox
from inkapp.inference.graphs import grid_steps, step_slices
from inkapp.inference.problems import Problem

FLOOR = 0.03
"""The share of the weight that a boundary pays even along the sharpest edge."""

_UNIT = 256
"""Costs are whole numbers of this many to the nat, so that the solvers round nothing."""


def pixel_energy(
    rgb: Pixels, evidence: Evidence, marks: Ints, box: PixelBox | None, smoothness: float
) -> Problem:
    """Join the evidence, the hard constraints and the contrast. `rgb` and `marks` have its size."""
    shape = marks.shape[0], marks.shape[1]
    weight = _UNIT * evidence.weight * smoothness
    unary = (_UNIT * evidence.costs.clip(-1000, 1000)).astype(np.int32)
    given = marks.copy()
    if box:
        outside = np.ones(shape, bool)
        outside[box.drawn(evidence.window, shape).slices] = False
        given[outside & (given < 0)] = 0
    marked = np.nonzero(given >= 0)
    unary[marked] = int(8 * weight) + 1
    unary[*marked, given[marked]] = 0
    weights = [(weight * each).astype(np.int32) for each in contrast_weights(rgb)]
    return Problem.on_grid(unary, weights, diagonal=True)


def contrast_weights(rgb: Pixels) -> list[Floats]:
    """Return a weight up to 1 for each edge of the 8-connected grid: low across a colour change."""
    steps, planes = grid_steps(2, diagonal=True), np.moveaxis(rgb, 2, 0).astype(np.float32, "C")
    squares = [
        ((planes[:, *a] - planes[:, *b]) ** 2).sum(axis=0) for a, b in map(step_slices, steps)
    ]
    usual = 1 + sum(float(each.sum()) for each in squares) / max(1, sum(e.size for e in squares))
    return [
        (FLOOR + (1 - FLOOR) * np.exp(each / (-2 * usual))) / hypot(*step)
        for each, step in zip(squares, steps, strict=True)
    ]
