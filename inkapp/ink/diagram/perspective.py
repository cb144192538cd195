"""The turn and perspective of a photographed diagram, from its own level and upright lines."""

from collections.abc import Iterable

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.samples import middle_of, simplified, size_of

# In units of a typical node's size.
_STRAIGHT = 0.025
_SHORTEST = 0.3

_MOST_SLOPE = 0.3
_SHAKE = 0.035
"""The slope by which a hand misses."""
_LEAST_LINES = 8
_LEAST_GAIN = 0.6
"""Lines must share their slopes so well that the fit leaves less than this much of them."""
_MOST_CONVERGENCE = 0.4


def projected(points: Floats, homography: Floats) -> Floats:
    lifted = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(lifted[:, :2] / lifted[:, 2:])


def squaring(runs: Iterable[Floats], page: Floats, unit: float) -> Floats:
    """Return the homography that shows some runs of ink square on, about the middle of `page`.

    It sends the points where the nearly level and the nearly upright lines meet to infinity. An
    axis whose lines do not plainly agree is left alone. `page` holds points around all the ink.
    """
    middle, size = middle_of(page), size_of(page) or 1
    lines = [(simplified(run, _STRAIGHT * unit) - middle) / size for run in runs]
    starts = np.concatenate([np.empty((0, 2)), *(line[:-1] for line in lines)])
    steps = np.concatenate([np.empty((0, 2)), *(np.diff(line, axis=0) for line in lines)])
    seen = np.eye(3)
    for axis in range(2):
        along, across = steps[:, axis], steps[:, 1 - axis]
        kept = (np.abs(along) > _SHORTEST * unit / size) & (
            np.abs(across) < _MOST_SLOPE * np.abs(along)
        )
        slopes = across[kept] / along[kept]
        offsets = starts[kept, 1 - axis] - slopes * starts[kept, axis]
        seen[[1 - axis, 2], axis] = _vanishing(slopes, offsets, np.abs(along[kept]) * size / unit)
    centring = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, size]])
    return np.asarray(np.diag([size, size, 1]) @ np.linalg.inv(seen) @ centring)


def _vanishing(slopes: Floats, offsets: Floats, lengths: Floats) -> Floats:
    """Fit slope = turn - convergence * offset, robustly, and return turn and convergence."""
    fit: Floats = np.zeros(2)
    if len(slopes) < _LEAST_LINES:
        return fit
    terms, weights = np.column_stack([np.ones(len(slopes)), -offsets]), lengths
    for _ in range(8):
        weighted = terms.T * weights
        fit = np.linalg.solve(weighted @ terms + np.diag([0, 0.05]), weighted @ slopes)
        weights = lengths / (1 + ((slopes - terms @ fit) / _SHAKE) ** 2)
    left, whole = (
        np.minimum(np.abs(each), 4 * _SHAKE) @ lengths for each in (slopes - terms @ fit, slopes)
    )
    is_plain = left < _LEAST_GAIN * whole and whole > _SHAKE * lengths.sum() / 2
    return fit if is_plain and abs(fit[1]) < _MOST_CONVERGENCE else np.zeros(2)
