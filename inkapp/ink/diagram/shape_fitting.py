"""The figure that a node's ink stands for. Lengths are in the layout's pixels.

Shapes are fitted to the rim of the ink, whatever its strokes and their order. What lies within is
a double circle's second ring, a cylinder's lid, or a mark to keep, such as a gateway's cross.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from inkapp.arrays import Bools, Floats
from inkapp.ink.diagram.node_shapes import PILL, SOFT, NodeFigure, NodeShape
from inkapp.ink.diagram.samples import middle_of, resample, simplified, size_of, smoothed, travelled
from inkapp.ink.diagram.tidy import breaks_of

_POINTS = 80
_ROUNDS = 8
_MOST_MISFIT = 0.055
_FORGIVEN = 0.08
_MOST_TILT = np.radians(20)
_LEAST_SLANT = np.radians(13)
_MOST_TWIST = 0.5
"""How far a diamond's side corners may be from half its height, as a share of that."""
_LEAST_OBLONG = 1.6
"""A pill that is shorter than this is an ellipse."""
_CLASS_WEIGHT = 0.8
"""How much the other nodes of its class count, against a node's own ink."""
_STRAIGHT = 0.05
"""Ink is a straight line if it strays less than this share of its length."""

# Depths within the convex hull, as shares of the shorter side.
_ON_RIM = 0.06
_DEEPEST_RIM = 0.25
_LEAST_MARK = 0.12
_SECTORS = 36
_RING_GAP = 0.07
"""The least gap between two rings, as a share of the radius."""

_GATE = np.r_[-1 + 1j, -1 - 1j, np.exp(1j * np.pi * np.linspace(-0.5, 0.5, 15))] / 2
_GATES = np.outer([1, 1j, -1, -1j], _GATE)
"""An AND gate facing each way, which is no standard shape but is near enough to several."""
_GATE_NAME = re.compile(r"(n?and|x?n?or|not)([\W_]*gate)?", re.IGNORECASE)
"""These classes keep their outline, however boxy it is."""

_CANDIDATES = (
    (NodeShape.RECTANGLE, 0.0, 0.0),
    (NodeShape.ROUNDED, PILL, 0.0),
    (NodeShape.ROUNDED, SOFT, 0.003),
    (NodeShape.DIAMOND, 0.0, 0.0),
    (NodeShape.ELLIPSE, 0.0, 0.0),
    (NodeShape.PARALLELOGRAM, 0.0, 0.0),
    (NodeShape.CYLINDER, 0.0, -0.005),
    (NodeShape.DOCUMENT, 0.0, 0.008),
    (NodeShape.SHEET, 0.0, -0.008),
    (NodeShape.OUTLINE, 0.0, 0.003),
)
"""Each shape's rounding, and its handicap: a careless rectangle looks like many rarer shapes."""
_HANDICAPS = np.array([handicap for _, _, handicap in _CANDIDATES])


def fit_figures(
    ink: Mapping[int, Sequence[Floats]], classes: Sequence[str]
) -> dict[int, NodeFigure]:
    """Return each symbol's standard shape, or if its runs of ink are near none, its own outline.

    Nodes of one class tend to share a shape, which settles those that are drawn ambiguously.
    """
    gates = {symbol for symbol in ink if _GATE_NAME.fullmatch(classes[symbol])}
    nodes = {symbol: _NodeInk(runs) for symbol, runs in ink.items() if symbol not in gates}
    by_class: dict[str, list[Floats]] = {}
    for symbol, node in nodes.items():
        by_class.setdefault(classes[symbol], []).append(node.misfits)
    typical = {name: np.median(misfits, axis=0) for name, misfits in by_class.items()}
    figures = {symbol: node.figure(typical[classes[symbol]]) for symbol, node in nodes.items()}
    return {s: figures.get(s) or NodeFigure.around(cleaned(runs)) for s, runs in ink.items()}


def cleaned(runs: Sequence[Floats]) -> list[Floats]:
    """Redraw ink without its shake: loops as circles, and the rest smooth between its corners."""
    return [simplified(_smooth(run) if (ring := _as_circle(run)) is None else ring) for run in runs]


def _smooth(run: Floats) -> Floats:
    lines = [run[:1]]
    for start, stop in pairwise(breaks_of(run @ np.array([1, 1j]), size_of(run))):
        line = simplified(run[start : stop + 1], _STRAIGHT * size_of(run[[start, stop]]))
        lines.append(line if len(line) == 2 else smoothed(run[start : stop + 1], line[[0, -1]]))
    return np.vstack(lines)


def _as_circle(run: Floats) -> Floats | None:
    centre, length = middle_of(run), travelled(run)[-1]
    radii = np.hypot(*(resample([run], length / 32 + 1e-9, 32)[0] - centre).T)
    if not (length > 1.7 * np.pi * radii.mean() > 0 and radii.std() < 0.27 * radii.mean()):
        return None
    circle = NodeFigure(NodeShape.ELLIPSE, centre, np.full(2, 2 * radii.mean()))
    is_small = radii.mean() < 18
    return circle.border() if is_small or radii.std() < 0.06 * radii.mean() else None


class _NodeInk:
    """A node's ink, with each candidate shape fitted to its rim."""

    def __init__(self, runs: Sequence[Floats]) -> None:
        self._runs, self._box = runs, NodeFigure.around(runs)
        size = self._box.size
        points, self._run = resample(runs, size_of(size * np.eye(2)) / _POINTS, 5 * _POINTS)
        self._points = points - self._box.centre
        hull = (self._box.border() - self._box.centre).astype(np.float32)
        depths = [cv2.pointPolygonTest(hull, each, True) for each in self._points.tolist()]
        self._depths = np.array(depths) / size.min()
        polar = (2 * self._points / size) @ np.array([1, 1j])
        self._radii = np.abs(polar)
        self._sectors = np.floor(np.angle(polar) / (2 * np.pi) * _SECTORS).astype(int) % _SECTORS
        self._outermost = self._farthest(np.full(len(points), True))
        self._is_rim = (self._depths < _ON_RIM) | self._outermost & (self._depths < _DEEPEST_RIM)
        self._is_inner = ~self._is_rim & (self._depths > _LEAST_MARK)
        self._fits = [self._try(shape, rounding) for shape, rounding, _ in _CANDIDATES]
        self.misfits = np.minimum([misfit for misfit, _ in self._fits], _FORGIVEN)

    def figure(self, typical: Floats) -> NodeFigure:
        """Choose, given the misfits that are typical of the class."""
        costs = self.misfits + _CLASS_WEIGHT * typical + (1 + _CLASS_WEIGHT) * _HANDICAPS
        # More sloppiness is forgiven in the shape that the class usually has.
        is_near = self.misfits < np.where(typical < _MOST_MISFIT, _FORGIVEN, _MOST_MISFIT)
        figure = self._fits[np.where(is_near, costs, np.inf).argmin()][1]
        if not is_near.any() or figure.shape is NodeShape.OUTLINE:
            return NodeFigure.around(cleaned(self._runs))
        is_mark = self._is_inner
        if figure.shape is NodeShape.CYLINDER:
            is_mark = is_mark & (self._points[:, 1] > 0)
        elif figure.shape is NodeShape.SHEET:
            is_mark = is_mark & ~self._at_fold()
        elif figure.shape is NodeShape.ELLIPSE and (ring := self._second_ring()).any():
            figure, is_mark = replace(figure, shape=NodeShape.DOUBLE_CIRCLE), is_mark & ~ring
        shares = np.bincount(self._run, is_mark) / np.bincount(self._run)
        marks = [run for run, share in zip(self._runs, shares, strict=True) if share > 0.5]
        centre = figure.centre + self._box.centre
        strokes = tuple(line - centre for line in cleaned(marks))
        return replace(figure, centre=centre, strokes=strokes)

    def _farthest(self, among: Bools) -> Bools:
        """Find which of some points are about the farthest of them out, in their sectors."""
        most = np.zeros(_SECTORS)
        np.maximum.at(most, self._sectors[among], self._radii[among])
        return np.asarray(among & (self._radii > most[self._sectors] - _RING_GAP))

    def _second_ring(self) -> Bools:
        ring: Bools = self._farthest(~self._outermost) & (self._radii > 0.4)
        if len(set(self._sectors[ring])) > 0.65 * _SECTORS:
            points = self._points[ring]
            box = NodeFigure(NodeShape.RECTANGLE, np.zeros(2), np.ptp(points, axis=0))
            misfit = _fit(replace(box, shape=NodeShape.ELLIPSE), points)[0]
            if misfit < min(_FORGIVEN, _fit(box, points)[0]):
                return ring
        return np.zeros_like(ring)

    def _has_lid(self) -> bool:
        """Tell whether a line sags across the upper half."""
        upper = self._points[~self._is_rim & (self._points[:, 1] < 0)] / self._box.size
        columns = np.floor(10 * upper[:, 0])
        tops = np.array([upper[columns == each, 1].min() for each in np.unique(columns)])
        return len(tops) >= 6 and np.median(tops[2:-2]) > tops[[0, -1]].mean() + 0.02

    def _at_fold(self) -> Bools:
        from_corner = np.abs(self._points - self._box.size * (0.5, -0.5)).max(axis=1)
        return np.asarray(~self._is_rim & (from_corner < 1.5 * self._box.fold))

    def _try(self, shape: NodeShape, rounding: float) -> tuple[float, NodeFigure]:
        rim, size = self._points[self._is_rim], self._box.size
        guess = NodeFigure(shape, np.zeros(2), size, rounding=rounding)
        if shape is NodeShape.CYLINDER and not self._has_lid():
            return np.inf, guess
        if shape is NodeShape.SHEET and self._at_fold().sum() < max(3, (~self._is_rim).sum() / 4):
            return np.inf, guess
        if shape is NodeShape.PARALLELOGRAM:
            lean = -np.sign(np.prod(rim - rim.mean(axis=0), axis=1).sum())
            guess = replace(guess, slant=lean * 0.4 * size.min())
        elif shape is NodeShape.OUTLINE:
            gates = [np.column_stack([each.real, each.imag]) * size for each in _GATES]
            gate = min(gates, key=lambda each: cdist(each[:2], rim).min(axis=1).sum())
            guess = replace(guess, strokes=(gate,))
        return _fit(guess, rim[:: max(1, len(rim) // _POINTS)])


def _fit(guess: NodeFigure, points: Floats) -> tuple[float, NodeFigure]:
    """Match an affine image of the guess to the points, both ways, and stand it upright again.

    The misfit is infinite if that image is no longer of the guess's shape.
    """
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
        case NodeShape.ROUNDED if guess.rounding == PILL:
            is_allowed = abs(lean) < _MOST_TILT and size.max() > _LEAST_OBLONG * size.min()
        case NodeShape.DIAMOND:
            is_allowed = abs(lean) < 2 * _MOST_TILT and abs(level[1]) < _MOST_TWIST * size[1]
        case NodeShape.ELLIPSE:
            is_allowed = abs(lean) < 2 * _MOST_TILT
        case _:
            is_allowed = not is_slanted
    if not (is_allowed and abs(tilt) < _MOST_TILT and size.min() > 1):
        misfit = np.inf
    return float(misfit), NodeFigure(guess.shape, affine[2], size, slant, (), guess.rounding)
