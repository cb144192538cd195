"""A clean piece of line, as plain data: what fitting and tidying make of points or ink."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from inkapp.arrays import Floats

_SAMPLES = 65


class CurveKind(StrEnum):
    """The kinds of curve that ink or edges are fitted or tidied to."""

    LINE = "line"
    ARC = "arc"
    CIRCLE = "circle"
    BEND = "bend"


@dataclass(frozen=True, eq=False)
class Curve:
    """A line, arc, circle or bend, given by (n, 2) `points`.

    A line has its two ends, and a circle its centre and a point of its rim. An arc of a circle has
    its start, a point on the way and its end. A bend is a parabola, given as a Bézier curve.
    """

    kind: CurveKind
    points: Floats

    def outline(self) -> Floats:
        """Return points along it, close enough to be joined by straight lines."""
        share = np.linspace(0, 1, _SAMPLES)
        first, middle, last = self.points[[0, 1, -1]] @ np.array([1, 1j])
        turn = ((middle - first).conjugate() * (last - middle)).imag
        if self.kind is CurveKind.CIRCLE:
            path = first + (last - first) * np.exp(2j * np.pi * share)
        elif self.kind is CurveKind.BEND:
            path = (1 - share) ** 2 * first + 2 * share * (1 - share) * middle + share**2 * last
        elif abs(turn) > 1e-9 * abs(last - first) ** 2:
            a, b = middle - first, last - first
            centre = first + (abs(a) ** 2 * b - abs(b) ** 2 * a) / (2j * turn)
            way = np.sign(turn)
            sweep = way * (way * np.angle((last - centre) / (first - centre)) % (2 * np.pi))
            path = centre + (first - centre) * np.exp(1j * sweep * share)
        else:
            path = np.array([first, last])
        return np.column_stack([path.real, path.imag])
