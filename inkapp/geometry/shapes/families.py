"""The geometry of each kind of shape: weighted fits and distances, for many shapes at once.

Points are expected around the origin, at a spread of about 1.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, kernel

LINE, CIRCLE, HOMOGRAPHY = 2, 3, 4
"""A kind of shape is named by the number of points that determine one."""

_TINY = 1e-12


class Family(Protocol):
    """A family of shapes that can compete for the same points: a weighted fit and a distance."""

    @property
    def kinds(self) -> tuple[int, ...]: ...

    @property
    def dimensions(self) -> int:
        """In how many directions a point can stray from a shape."""

    @property
    def tails(self) -> int:
        """The degrees of freedom of Student's t for the noise. Fewer forgive more."""

    def terms(self, points: Floats) -> Floats:
        """Return a row for each point. Their weighted sum is all that a fit needs."""

    def fit(self, sums: Floats, kinds: Ints) -> Floats:
        """Return a row of parameters for each row of summed terms."""

    def locate(self, points: Floats, parameters: Floats) -> tuple[Floats, Floats | None]:
        """Return (shapes, points) squared distances, and positions along shapes that have any."""


@dataclass(frozen=True)
class LinesAndCircles:
    """The family of lines and circles, in a form that stays exact as a circle flattens.

    Parameters are (x, y, nx, ny, a, b, c). With u measured from (x, y) along the unit vector n, and
    v across it, the curve is a (u² + v²) + b u + c = 0, scaled so that b² - 4 a c = 1.
    """

    kinds: tuple[int, ...]
    dimensions: int = 1
    tails: int = 15

    def terms(self, points: Floats) -> Floats:
        powers = np.column_stack([(points**2).sum(axis=1), points, np.ones(len(points))])
        return _products(powers, powers)

    def fit(self, sums: Floats, kinds: Ints) -> Floats:
        """Taubin's fit, which is total least squares once the term in u² + v² is ruled out."""
        moments = (sums / (sums[:, -1:] + _TINY)).reshape(-1, 4, 4)
        means = moments[:, 3, :3]
        scatter = moments[:, :3, :3] - means[:, :, None] * means[:, None, :]
        centre = means[:, 1:]
        spread = np.sqrt(abs(scatter[:, 1, 1] + scatter[:, 2, 2]) + _TINY)
        centring = np.tile(np.eye(3), (len(sums), 1, 1))
        centring[:, 0, 1:] = -2 * centre
        centring[:, 0] *= ((kinds == CIRCLE) / (2 * spread))[:, None]
        scatter = centring @ scatter @ centring.transpose(0, 2, 1)
        scatter[:, 0, 0] += (kinds == LINE) * 2 * spread**2
        bend, x, y = np.linalg.eigh(scatter)[1][:, :, 0].T
        angle, a = np.arctan2(y, x), bend / (2 * spread)
        a[abs(a) < _TINY] = _TINY
        normal = np.cos(angle), np.sin(angle)
        return np.column_stack([centre, *normal, a, np.hypot(x, y), -a * spread**2])

    def locate(self, points: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        x, y, nx, ny, a, b, c = parameters.T[:, :, None]
        affine = np.vstack([points.T, np.ones(len(points))])
        u = np.hstack([nx, ny, -nx * x - ny * y]) @ affine
        v = np.hstack([-ny, nx, ny * x - nx * y]) @ affine
        if CIRCLE not in self.kinds:
            return u * u, v
        level = a * (u * u + v * v) + b * u + c
        distance = 2 * level / (1 + np.sqrt(abs(1 + 4 * a * level)))
        return distance**2, np.arctan2(2 * a * v, 2 * a * u + b) / (2 * a)


@dataclass(frozen=True)
class Homographies:
    """The family of maps from (x1, y1) to (x2, y2). Parameters are the matrix, row by row."""

    kinds: tuple[int, ...] = (HOMOGRAPHY,)
    dimensions: int = 2
    tails: int = 2

    def terms(self, points: Floats) -> Floats:
        source = np.column_stack([points[:, :2], np.ones(len(points))])
        x, y = points[:, 2:].T
        target = np.column_stack([source[:, 2], x, y, x * x + y * y])
        return _products(target, _products(source, source))

    def fit(self, sums: Floats, kinds: Ints) -> Floats:
        return _direct_linear_transforms(sums.reshape(-1, 4, 3, 3))

    def locate(self, points: Floats, parameters: Floats) -> tuple[Floats, None]:
        return _transfer_errors(np.ascontiguousarray(points.T), parameters), None


@kernel
def _direct_linear_transforms(sums: Floats) -> Floats:
    """Solve each 9 x 9 system of normal equations for the matrix whose last entry is 1.

    That only rules out maps that send the middle of the points to infinity.
    """
    matrices, system = np.ones((len(sums), 9)), np.empty((9, 9))
    for index in range(len(sums)):
        system[:] = 0
        for i in range(3):
            for j in range(3):
                system[i, j] = system[3 + i, 3 + j] = sums[index, 0, i, j]
                system[i, 6 + j] = -sums[index, 1, i, j]
                system[3 + i, 6 + j] = -sums[index, 2, i, j]
                system[6 + i, 6 + j] = sums[index, 3, i, j]
        _solve(system, matrices[index])
    return matrices


@inlined
def _solve(upper: Floats, unknowns: Floats) -> None:
    """Eliminate in a symmetric system's upper triangle, and fill in all but the last unknown."""
    size = len(unknowns)
    for pivot in range(size - 1):
        upper[pivot, pivot] = max(upper[pivot, pivot], _TINY)
        for row in range(pivot + 1, size):
            factor = upper[pivot, row] / upper[pivot, pivot]
            for column in range(row, size):
                upper[row, column] -= factor * upper[pivot, column]
    for row in range(size - 2, -1, -1):
        unknowns[row] = 0
        for column in range(row + 1, size):
            unknowns[row] -= upper[row, column] * unknowns[column] / upper[row, row]


@kernel
def _transfer_errors(columns: Floats, matrices: Floats) -> Floats:
    """Average the squared errors in both pictures, or a map that collapses one would fit well.

    The error in the first is that in the second, over the map's local change of area.
    """
    squares = np.empty((len(matrices), columns.shape[1]))
    for row in range(len(matrices)):
        a, b, c, d, e, f, g, h, i = matrices[row]
        determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
        shrinking = 1 / (abs(determinant) + _TINY**2)
        for point in range(columns.shape[1]):
            x, y = columns[0, point], columns[1, point]
            w = g * x + h * y + i
            across = a * x + b * y + c - w * columns[2, point]
            down = d * x + e * y + f - w * columns[3, point]
            both = 1 / (w * w + _TINY) + abs(w) * shrinking
            squares[row, point] = (across * across + down * down) * both / 2
    return squares


def _products(first: Floats, second: Floats) -> Floats:
    """Return each row's outer product, flattened."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
