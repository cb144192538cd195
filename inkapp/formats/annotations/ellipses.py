"""Ellipses, which are held as circles or as polygons of a form that shows what they were."""

from typing import NamedTuple, Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Circle, Polygon, Shape

_TURNS = np.linspace(0, 2 * np.pi, 64, endpoint=False)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_TOLERANCE = 1e-6


class Ellipse(NamedTuple):
    """An ellipse. `angle` is the direction of its first radius, in radians and clockwise."""

    centre: Floats
    radii: Floats
    angle: float

    @classmethod
    def of(cls, shape: Shape) -> Self | None:
        """Return the ellipse that a shape is. A polygon is none once a vertex has been moved."""
        if isinstance(shape, Circle):
            centre = shape.points[0]
            axes = np.array([shape.points[1] - centre] * 2)
        elif isinstance(shape, Polygon) and len(shape.points) == len(_RING):
            centre = shape.points.mean(axis=0)
            axes = shape.points[[0, len(_RING) // 4]] - centre
            strays = np.abs(centre + _RING @ axes - shape.points).max()
            if max(strays, abs(axes[0] @ axes[1])) > _TOLERANCE:
                return None
        else:
            return None
        return cls(centre, np.hypot(*axes.T), float(np.arctan2(axes[0, 1], axes[0, 0])))

    @property
    def shape(self) -> Shape:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        rim = self.centre + (_RING * self.radii) @ np.array([[cos, sin], [-sin, cos]])
        is_round = np.ptp(self.radii) <= _TOLERANCE
        return Circle(np.array([self.centre, rim[0]])) if is_round else Polygon(rim)
