"""The geometry of each kind of shape: weighted fits and distances, for many shapes at once.

Points are expected around the origin, at a spread of about 1.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inkapp.arrays import Floats, Ints

LINE, CIRCLE, HOMOGRAPHY = 2, 3, 4
"""A kind of shape is named by the number of points that determine one."""

_TINY = 1e-12


class Family(Protocol):
    """Kinds of shape that can compete for the same points."""

    @property
    def kinds(self) -> tuple[int, ...]: ...

    @property
    def dimensions(self) -> int:
        """In how many directions a point can stray from a shape."""

    @property
    def tails(self) -> int:
        """The degrees of freedom of Student's t for the noise. Fewer forgive more."""

    def fit(self, points: Floats, weights: Floats, kinds: Ints) -> Floats:
        """Return a row of parameters for each row of the (shapes, points) weights."""

    def locate(self, points: Floats, parameters: Floats) -> tuple[Floats, Floats | None]:
        """Return (shapes, points) squared distances, and positions along shapes that have any."""


@dataclass(frozen=True)
class Curves:
    """Lines and circles, in a form that stays exact as a circle flattens.

    Parameters are (x, y, nx, ny, a, b, c). With u measured from (x, y) along the unit vector n, and
    v across it, the curve is a (u² + v²) + b u + c = 0, scaled so that b² - 4 a c = 1.
    """

    kinds: tuple[int, ...]
    dimensions: int = 1
    tails: int = 15

    def fit(self, points: Floats, weights: Floats, kinds: Ints) -> Floats:
        """Taubin's fit, which is total least squares once the term in u² + v² is ruled out."""
        terms = np.column_stack([(points**2).sum(axis=1), points, np.ones(len(points))])
        moments = (weights @ _products(terms, terms)).reshape(-1, 4, 4)
        moments /= moments[:, 3:, 3:] + 1e-300
        means = moments[:, 3, :3]
        scatter = moments[:, :3, :3] - means[:, :, None] * means[:, None, :]
        centre = means[:, 1:]
        spread = np.sqrt(scatter[:, 1, 1] + scatter[:, 2, 2] + _TINY, dtype=complex).real + _TINY
        centring = np.tile(np.eye(3), (len(weights), 1, 1))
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
    """Maps from (x1, y1) to (x2, y2). Parameters are the matrix, row by row."""

    kinds: tuple[int, ...] = (HOMOGRAPHY,)
    dimensions: int = 2
    tails: int = 2

    def fit(self, points: Floats, weights: Floats, kinds: Ints) -> Floats:
        """The direct linear transform, with the first two rows eliminated."""
        source = np.column_stack([points[:, :2], np.ones(len(points))])
        x, y = points[:, 2:].T
        terms = _products(
            np.column_stack([source[:, 2], x, y, x * x + y * y]), _products(source, source)
        )
        plain, by_x, by_y, by_square = (weights @ terms).reshape(-1, 4, 3, 3).swapaxes(0, 1)
        inverse = np.linalg.inv(plain + _TINY * (plain[:, 2:, 2:] + _TINY) * np.eye(3))
        first, second = inverse @ by_x, inverse @ by_y
        last = np.linalg.eigh(by_square - by_x @ first - by_y @ second)[1][:, :, :1]
        return np.concatenate([first @ last, second @ last, last], axis=1)[:, :, 0]

    def locate(self, points: Floats, parameters: Floats) -> tuple[Floats, None]:
        """Average the errors in both pictures, or a map that collapses the first would fit well.

        The error in the first is that in the second, over the map's local change of area.
        """
        matrices = parameters.reshape(-1, 3, 3)
        source = np.vstack([points[:, :2].T, np.ones(len(points))])
        x, y, w = (matrices[:, row] @ source for row in range(3))
        w += _TINY
        forward = (x / w - points[:, 2]) ** 2 + (y / w - points[:, 3]) ** 2
        shrinking = abs(w * w * w) / (abs(np.linalg.det(matrices))[:, None] + _TINY**2)
        return forward * (1 + shrinking) / 2, None


def _products(first: Floats, second: Floats) -> Floats:
    """Return each row's outer product, flattened."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
