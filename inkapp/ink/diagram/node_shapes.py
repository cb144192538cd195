"""The shapes that nodes are drawn with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.samples import middle_of

PILL = 0.5
SOFT = 0.2
"""The two radii of a rounded shape's corners, as shares of its shorter side."""
RING = 5.0
"""The pixels between the two lines of a double circle."""
WAVE = 0.1
"""How far a document's lower edge swings each way, as a share of its height."""
_LID = 0.17
_FOLD = 0.3


class NodeShape(StrEnum):
    """A standard shape of a node, or `OUTLINE` for one that keeps its own.

    A `DOCUMENT` has a wavy lower edge, and a `SHEET` a folded corner. A `DOT` is a wire's fork.
    """

    RECTANGLE = "rectangle"
    ROUNDED = "rounded"
    DIAMOND = "diamond"
    ELLIPSE = "ellipse"
    DOUBLE_CIRCLE = "double circle"
    PARALLELOGRAM = "parallelogram"
    CYLINDER = "cylinder"
    DOCUMENT = "document"
    SHEET = "sheet"
    DOT = "dot"
    OUTLINE = "outline"


@dataclass(frozen=True, eq=False)
class NodeFigure:
    """The geometry of a node: a shape in its bounding box.

    Attributes:
        slant: How far right of its bottom side a parallelogram's top side lies.
        strokes: Polylines relative to the centre: an `OUTLINE`, or the marks in another shape.
        rounding: `PILL` or `SOFT`, for a rounded shape.
    """

    shape: NodeShape
    centre: Floats
    size: Floats
    slant: float = 0.0
    strokes: tuple[Floats, ...] = ()
    rounding: float = 0.0

    @classmethod
    def around(cls, lines: Sequence[Floats]) -> "NodeFigure":
        """Make an `OUTLINE`, at least 1 wide and high."""
        points = np.concatenate(lines)
        centre, size = middle_of(points), np.maximum(np.ptp(points, axis=0), 1)
        return cls(NodeShape.OUTLINE, centre, size, strokes=tuple(line - centre for line in lines))

    @property
    def corner(self) -> Floats:
        """The top left of the box."""
        return self.centre - self.size / 2

    @property
    def radius(self) -> float:
        return float(self.rounding * self.size.min())

    @property
    def lid(self) -> float:
        """Half the height of a cylinder's top."""
        return float(_LID * self.size.min())

    @property
    def fold(self) -> float:
        """The side of a sheet's folded corner."""
        return float(_FOLD * self.size.min())

    def resized(self, size: Floats) -> "NodeFigure":
        strokes = tuple(each * (size / self.size).min() for each in self.strokes)
        return replace(self, size=size, strokes=strokes)

    def lines(self) -> list[Floats]:
        """Return all the polylines that draw it, from the border inwards."""
        if self.shape is NodeShape.OUTLINE:
            return self.marks()
        return [self.border(), *self.details(), *self.marks()]

    def marks(self) -> list[Floats]:
        return [stroke + self.centre for stroke in self.strokes]

    def details(self) -> list[Floats]:
        """Return the lines that a standard shape has within its border."""
        x, y = self.size / 2
        match self.shape:
            case NodeShape.DOUBLE_CIRCLE:
                line = _arc(0, 4, 65) * (x - RING, y - RING)
            case NodeShape.CYLINDER:
                line = _arc(0, 2, 25) * (x, self.lid) + (0, self.lid - y)
            case NodeShape.SHEET:
                line = self.fold * np.array([[-1, 0], [-1, 1], [0, 1]]) + (x, -y)
            case _:
                return []
        return [line + self.centre]

    def border(self) -> Floats:
        """Return the closed polygon on which connectors end. An outline's is its convex hull."""
        ring = self._ring()
        return np.asarray(np.vstack([ring, ring[:1]]) + self.centre)

    def holds(self, point: Floats) -> bool:
        border = (self.border() - point).astype(np.float32)
        return cv2.pointPolygonTest(border, (0, 0), measureDist=False) >= 0

    def _ring(self) -> Floats:
        x, y = self.size / 2
        left, right = max(self.slant, 0), max(-self.slant, 0)
        match self.shape:
            case NodeShape.RECTANGLE | NodeShape.PARALLELOGRAM:
                return np.array([[left - x, -y], [x - right, -y], [x - left, y], [right - x, y]])
            case NodeShape.DIAMOND:
                return np.array([[0, -y], [x, 0], [0, y], [-x, 0]])
            case NodeShape.ELLIPSE | NodeShape.DOUBLE_CIRCLE | NodeShape.DOT:
                return np.asarray(_arc(0, 4, 65)[:-1] * (x, y))
            case NodeShape.ROUNDED:
                arcs = np.vstack([_arc(turn, turn + 1, 12) for turn in range(4)])
                quadrants = np.sign(_arc(0.5, 3.5, 4)).repeat(12, axis=0)
                return np.asarray(self.radius * arcs + quadrants * (self.size / 2 - self.radius))
            case NodeShape.CYLINDER:
                bottom = _arc(0, 2, 25) * (x, self.lid) + (0, y - self.lid)
                return np.vstack([bottom, -bottom])
            case NodeShape.DOCUMENT:
                across = np.linspace(1, -1, 33)
                wave = y - 2 * y * WAVE * (1 + np.sin(np.pi * across))
                return np.vstack([[[-x, -y], [x, -y]], np.column_stack([x * across, wave])])
            case NodeShape.SHEET:
                return np.array(
                    [[-x, -y], [x - self.fold, -y], [x, self.fold - y], [x, y], [-x, y]]
                )
            case NodeShape.OUTLINE:
                points = np.concatenate(self.strokes)
                hull = cv2.convexHull(points.astype(np.float32), returnPoints=False)
                return np.asarray(points[hull.ravel().astype(int)])


def _arc(start: float, stop: float, count: int) -> Floats:
    """Return points of the unit circle, between two numbers of quarter turns."""
    angles = np.linspace(start, stop, count) * np.pi / 2
    return np.column_stack([np.cos(angles), np.sin(angles)])
