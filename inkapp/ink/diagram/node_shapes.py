"""The standard shape that a node's ink stands for, if any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats
from inkapp.ink.diagram.samples import middle_of, resample, size_of

ROUNDING = 0.5
"""The radius of a rounded shape's corners, as a share of its shorter side."""

_POINTS = 80
_ROUNDS = 10
_MOST_MISFIT = 0.055
_FORGIVEN = 0.08
_MOST_TILT = np.radians(20)
_LEAST_SLANT = np.radians(13)
_LEAST_OBLONG = 1.6
"""A rounded shape that is shorter than this is an ellipse."""
_CLASS_WEIGHT = 0.8
"""How much the other nodes of its class count, against a node's own ink."""


class NodeShape(StrEnum):
    """A standard shape of a node, or `OUTLINE` for one that keeps its own."""

    RECTANGLE = "rectangle"
    ROUNDED = "rounded"
    DIAMOND = "diamond"
    ELLIPSE = "ellipse"
    PARALLELOGRAM = "parallelogram"
    OUTLINE = "outline"


@dataclass(frozen=True, eq=False)
class NodeFigure:
    """The geometry of a node: a shape in its bounding box.

    Attributes:
        slant: How far right of its bottom side a parallelogram's top side lies.
        strokes: The polylines of an `OUTLINE`, relative to the centre.
    """

    shape: NodeShape
    centre: Floats
    size: Floats
    slant: float = 0.0
    strokes: tuple[Floats, ...] = ()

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

    def lines(self) -> list[Floats]:
        """Return the polylines that draw it."""
        if self.shape is NodeShape.OUTLINE:
            return [stroke + self.centre for stroke in self.strokes]
        return [self.border()]

    def border(self) -> Floats:
        """Return the closed convex polygon on which connectors end."""
        x, y = self.size / 2
        left, right = max(self.slant, 0), max(-self.slant, 0)
        match self.shape:
            case NodeShape.RECTANGLE | NodeShape.PARALLELOGRAM:
                ring = np.array([[left - x, -y], [x - right, -y], [x - left, y], [right - x, y]])
            case NodeShape.DIAMOND:
                ring = np.array([[0, -y], [x, 0], [0, y], [-x, 0]])
            case NodeShape.ELLIPSE:
                ring = _arc(np.linspace(0, 4, 64, endpoint=False)) * (x, y)
            case NodeShape.ROUNDED:
                radius = ROUNDING * self.size.min()
                turns = (np.arange(4)[:, None] + np.linspace(0, 1, 12)).ravel()
                quadrants = np.sign(_arc(np.arange(4) + 0.5)).repeat(12, axis=0)
                ring = radius * _arc(turns) + quadrants * (self.size / 2 - radius)
            case NodeShape.OUTLINE:
                points = np.concatenate(self.strokes)
                hull = cv2.convexHull(points.astype(np.float32), returnPoints=False)
                ring = points[hull.ravel().astype(int)]
        return np.asarray(np.vstack([ring, ring[:1]]) + self.centre)

    def holds(self, point: Floats) -> bool:
        border = (self.border() - point).astype(np.float32)
        return cv2.pointPolygonTest(border, (0, 0), measureDist=False) >= 0


def fit_figures(
    ink: Mapping[int, Sequence[Floats]], classes: Sequence[str]
) -> dict[int, NodeFigure]:
    """Return the figure of each symbol whose runs of ink are near a standard shape.

    Nodes of one class tend to share a shape, which settles those that are drawn ambiguously.
    """
    fits = {symbol: _fits(runs) for symbol, runs in ink.items()}
    by_class: dict[str, list[list[float]]] = {}
    for symbol, each in fits.items():
        by_class.setdefault(classes[symbol], []).append([misfit for misfit, _ in each])
    typical = {name: np.median(misfits, axis=0) for name, misfits in by_class.items()}
    figures = {}
    for symbol, each in fits.items():
        misfits = np.array([misfit for misfit, _ in each])
        costs = misfits + _CLASS_WEIGHT * typical[classes[symbol]]
        # More sloppiness is forgiven in the shape that the class usually has.
        limits = np.where(typical[classes[symbol]] < _MOST_MISFIT, _FORGIVEN, _MOST_MISFIT)
        if (is_near := misfits < limits).any():
            figures[symbol] = each[np.where(is_near, costs, np.inf).argmin()][1]
    return figures


def _arc(quarter_turns: Floats) -> Floats:
    return np.column_stack([np.cos(quarter_turns * np.pi / 2), np.sin(quarter_turns * np.pi / 2)])


def _fits(runs: Sequence[Floats]) -> list[tuple[float, NodeFigure]]:
    """Fit each standard shape, in a fixed order. A misfit is capped where it is ruled out."""
    box = NodeFigure.around(runs)
    points = resample(runs, size_of(box.size * np.eye(2)) / _POINTS, _POINTS)[0] - box.centre
    lean = -np.sign(np.prod(points - points.mean(axis=0), axis=1).sum())
    fits = []
    for shape in (shape for shape in NodeShape if shape is not NodeShape.OUTLINE):
        slant = lean * 0.4 * box.size.min() if shape is NodeShape.PARALLELOGRAM else 0.0
        misfit, figure = _fit(NodeFigure(shape, np.zeros(2), box.size, slant), points)
        figure = replace(figure, centre=figure.centre + box.centre)
        fits.append((min(misfit, _FORGIVEN), figure))
    return fits


def _fit(guess: NodeFigure, points: Floats) -> tuple[float, NodeFigure]:
    """Match an affine image of the guess to the points, both ways, and stand it upright again."""
    model = resample([guess.border()], 0, 2 * _POINTS)[0]
    lifted = np.column_stack([model, np.ones(len(model))])
    placed = model
    for _ in range(_ROUNDS):
        distances = cdist(points, placed, "sqeuclidean")
        sources = np.vstack([lifted[distances.argmin(axis=1)], lifted[::2]])
        targets = np.vstack([points, points[distances[:, ::2].argmin(axis=0)]])
        affine = np.linalg.solve(sources.T @ sources, sources.T @ targets)
        placed = lifted @ affine
    # The fourth power lets a missed corner or an extra line outweigh a shaky hand.
    misfit = np.mean(np.hypot(*(sources @ affine - targets).T) ** 4) ** 0.25
    misfit /= np.sqrt(guess.size.prod())

    width, height = guess.size
    level = np.array([width - abs(guess.slant), 0]) @ affine[:2]
    upright = np.array([-guess.slant, height]) @ affine[:2]
    tilt = np.arctan2(level[1], level[0])
    lean = np.arctan2(-upright[0], upright[1])
    is_slanted = min(abs(lean - tilt), 2 * abs(lean)) > _LEAST_SLANT
    size, slant = np.array([np.hypot(*level), np.hypot(*upright)]), 0.0
    match guess.shape:
        case NodeShape.PARALLELOGRAM:
            slant = float(-upright[0])
            size = np.array([size[0] + abs(slant), upright[1]])
            is_allowed = is_slanted
        case NodeShape.RECTANGLE:
            is_allowed = not is_slanted
        case NodeShape.ROUNDED:
            is_allowed = abs(lean) < _MOST_TILT and size.max() > _LEAST_OBLONG * size.min()
        case _:
            is_allowed = abs(lean) < 2 * _MOST_TILT
    if not (is_allowed and abs(tilt) < _MOST_TILT and size.min() > 1):
        misfit = np.inf
    return float(misfit), NodeFigure(guess.shape, affine[2], size, slant)
