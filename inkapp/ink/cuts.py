"""Describing the corners between fragments, where one stroke may pass on to another symbol."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink import shape
from inkapp.ink.features import columns
from inkapp.ink.fragments import fragment_starts
from inkapp.ink.neighbours import within
from inkapp.ink.polylines import SAMPLES, Polylines
from inkapp.ink.pooling import pooled_min
from inkapp.ink.shape import BRIEF, TINY, Shapes

PLAUSIBLE = -2.5
"""A corner with a higher logit of being a cut separates two nodes of the graph."""

_REACH = 0.6


def corners(ink: Polylines) -> Ints:
    """Return the first point of every fragment that does not start a stroke."""
    return np.setdiff1d(fragment_starts(ink), ink.first)


def corner_features(ink: Polylines, at: Ints) -> Floats:
    """Describe the ink before and after each of the page's corners, and the ink near it."""
    stroke = ink.stroke_at(at)
    here = ink.travelled[at]
    start, end = ink.travelled[ink.first[:-1]], ink.travelled[ink.first[1:] - 1]
    previous = np.maximum(start[stroke], np.append(0, here[:-1]))
    following = np.minimum(end[stroke], np.append(here[1:], np.inf))
    spans = (start[stroke], here), (here, end[stroke]), (previous, here), (here, following)
    before, after, last, next_ = (Shapes(ink.resample(*span)) for span in spans)
    strokes = Shapes(ink.resample(start, end))
    arrival, departure = (_direction(side.samples) for side in (last, next_))
    return columns(
        before.of_runs(),
        after.of_runs(),
        last.of_runs()[:, BRIEF],
        next_.of_runs()[:, BRIEF],
        strokes.of_runs()[stroke][:, [*BRIEF, shape.GAPS + 2]],
        arrival,
        departure,
        (arrival * departure).sum(axis=1),
        (here - start[stroke]) / (end[stroke] - start[stroke] + TINY),
        _other_ink(strokes.samples, ink.points[at], stroke),
        _other_ink(strokes.samples, before.samples[:, 0], stroke),
        _other_ink(strokes.samples, after.samples[:, -1], stroke),
    )


def _direction(samples: Floats) -> Floats:
    chord = samples[:, -1] - samples[:, 0]
    return np.asarray(chord / (np.linalg.norm(chord, axis=1, keepdims=True) + TINY))


def _other_ink(samples: Floats, points: Floats, stroke: Ints) -> Floats:
    """Measure from each point to other strokes, to their ends, and to those drawn next to it."""
    flat = samples.reshape(-1, 2)
    point, sample = within(np.hstack([points - _REACH, points + _REACH]), flat)
    other, place = np.divmod(sample, SAMPLES)
    distance = np.hypot(*(flat[sample] - points[point]).T)
    steps = np.abs(other - stroke[point])
    kinds = steps > 0, (steps > 0) & (place % (SAMPLES - 1) == 0), steps == 1
    return columns(*(pooled_min(distance[k], point[k], len(points), _REACH) for k in kinds))
