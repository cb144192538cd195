"""Labelling traced strokes from the boxes that someone drew on the photograph.

Each stroke goes to the outline, route or word that explains it at the least cost, or else to the
paper. Costs are distances, in units of about half a line of writing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats
from inkapp.image.objects import boxes
from inkapp.ink.diagram.parts import Role
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import PAPER, Drawing, Piece, Stroke, Symbol

UNEXPLAINED = 1.0
"""What it costs to call a stroke paper."""

_UNIT = 0.2
"""As a share of the typical node's shorter side."""

_SAMPLES = 8

_TURN = np.linspace(0, 2 * np.pi, 17)
_RECTANGLE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1.0]])
_OUTLINES = (
    _RECTANGLE,
    np.column_stack([np.cos(_TURN), np.sin(_TURN)]),
    np.array([[0, -1], [1, 0], [0, 1], [-1, 0], [0, -1.0]]),
    np.array([[-0.7, -1], [1, -1], [0.7, 1], [-1, 1], [-0.7, -1]]),
)
_ROUTES = np.vstack([_RECTANGLE, _RECTANGLE[[2, 1, 3]]])
"""The ways in which a connector usually fills its box: along the sides, or across."""


@dataclass(frozen=True, eq=False)
class BoxedSymbol:
    """A symbol that is labelled on a photograph, in its pixels.

    Attributes:
        box: x0, y0, x1, y1.
        waypoints: (k, 2) along a connector, if they are known.
        words: (k, 4) the boxes of a text's words, if they are known.
        source, target: The symbols that a connector joins, by their index.
    """

    class_name: str
    role: Role
    box: Floats
    waypoints: Floats = field(default_factory=lambda: np.empty((0, 2)))
    words: Floats = field(default_factory=lambda: np.empty((0, 4)))
    source: int | None = None
    target: int | None = None


def labelled_by_boxes(
    strokes: Sequence[Stroke], truth: Sequence[BoxedSymbol], is_complete: bool = True
) -> Drawing:
    """Give each stroke, whole, to a symbol. The rest is one of paper if the truth `is_complete`."""
    if not (strokes and truth):
        return Drawing(tuple(strokes))
    ink = _SampledInk(strokes, truth)
    costs = np.array([*map(ink.cost, truth), np.full(len(strokes), UNEXPLAINED)])
    owners = costs.argmin(axis=0)
    names = [each.class_name for each in truth] + [PAPER] * is_complete
    symbols = (
        Symbol(name, tuple(Piece(s, 0, len(strokes[s].points)) for s in own))
        for index, name in enumerate(names)
        if (own := np.flatnonzero(owners == index).tolist())
    )
    return Drawing(tuple(strokes), tuple(symbols))


class _SampledInk:
    """A few points of each stroke, (strokes, samples, 2), and the line's direction at them."""

    def __init__(self, strokes: Sequence[Stroke], truth: Sequence[BoxedSymbol]) -> None:
        nodes = np.reshape([each.box for each in truth if each.role is Role.NODE], (-1, 4))
        typical = nodes if len(nodes) else np.array([each.box for each in truth])
        self.unit = max(1.0, _UNIT * float(np.median(boxes.sides(typical).min(axis=1))))
        ink = Polylines.of(strokes)
        dense = ink.resample(ink.travelled[ink.first[:-1]], ink.travelled[ink.first[1:] - 1])
        dense = dense * ink.unit + strokes[0].points[0]
        self.points = dense.reshape(len(dense), _SAMPLES, -1, 2).mean(axis=2)
        self.headings = _normalised(np.gradient(self.points, axis=1))
        self.extents = np.hstack([dense.min(axis=1), dense.max(axis=1)])
        self.tree = KDTree(dense.reshape(-1, 2))

    def cost(self, symbol: BoxedSymbol) -> Floats:
        """Return what it costs the symbol to explain each stroke."""
        reach = 3 * self.unit + 0.03 * boxes.sides(symbol.box).max()
        area = symbol.box + np.array([-reach, -reach, reach, reach])
        near = np.flatnonzero(boxes.intersections(boxes.at_least(self.extents, 1), area))
        costs = np.full(len(self.points), np.inf)
        points, headings = self.points[near], self.headings[near]
        match symbol.role:
            case Role.TEXT:
                each = self._as_text(symbol, points, boxes.sides(self.extents[near]))
            case Role.CONNECTOR:
                each = self._as_connector(symbol, points, headings)
            case Role.NODE:
                each = self._as_node(symbol, points, headings)
            case Role.CONTAINER:
                each = self._as_container(symbol, points, headings)
        costs[near] = each.mean(axis=1)
        return costs

    def _outside(self, points: Floats, areas: Floats) -> Floats:
        return np.asarray(_beyond(points, areas).min(axis=-1).clip(0) / self.unit)

    def _as_text(self, symbol: BoxedSymbol, points: Floats, sides: Floats) -> Floats:
        """A long, thin stroke within a word's box is likelier to be a line that it touches."""
        words = symbol.words if len(symbol.words) else symbol.box[None]
        height = min(np.median(boxes.sides(words).min(axis=1)), 3 * self.unit)
        excess = (sides.max(axis=1) - 2 * sides.min(axis=1)) / max(height, 1) - 0.7
        return np.asarray(0.25 + 2 * self._outside(points, words) + excess.clip(0, 0.5)[:, None])

    def _as_node(self, symbol: BoxedSymbol, points: Floats, headings: Floats) -> Floats:
        """Ink within the outline that nothing else explains is a mark on the node."""
        outlines = [_fitted(each, symbol.box) for each in _OUTLINES]
        outline = min(outlines, key=lambda each: np.mean(self.tree.query(_along(each))[0]))
        gaps, askew = _against(points, headings, outline)
        normals = np.diff(outline, axis=0)[:, ::-1] * (1, -1)
        is_outside = (np.vecdot(points[..., None, :] - outline[:-1], normals) > 0).any(axis=-1)
        inner = np.minimum(0.1 + 0.4 * gaps / self.unit + 0.4 * askew, 0.55)
        outer = np.minimum(0.1 + 0.4 * gaps / self.unit + 0.5 * askew, 0.65)
        return np.where(is_outside, outer, inner) + self._outside(points, symbol.box[None])

    def _as_connector(self, symbol: BoxedSymbol, points: Floats, headings: Floats) -> Floats:
        """Near its ends, ink may run in any direction: a head."""
        if len(symbol.waypoints) < 2:
            gaps, askew = _against(points, headings, _fitted(_ROUTES, symbol.box))
            within = np.minimum(0.3 + 0.2 * gaps / self.unit + 0.2 * askew, 0.7)
            smaller_first = 0.01 * np.log1p(boxes.areas(symbol.box) / self.unit**2)
            return np.asarray(within + smaller_first + self._outside(points, symbol.box[None]))
        gaps, askew = _against(points, headings, symbol.waypoints)
        to_ends = np.linalg.norm(points[..., None, :] - symbol.waypoints[[0, -1]], axis=-1)
        leeway = (to_ends.min(axis=-1) / self.unit - 1).clip(0.2, 1)
        past = _past_the_ends(points, symbol.waypoints, gaps) / self.unit
        return np.asarray(0.12 + 0.33 * gaps / self.unit + 0.6 * askew * leeway + 0.3 * past)

    def _as_container(self, symbol: BoxedSymbol, points: Floats, headings: Floats) -> Floats:
        """A long side that is a little aslant strays far from its box. Outer ones come first."""
        gaps, askew = _against(points, headings, _fitted(_RECTANGLE, symbol.box))
        slack = self.unit + 0.02 * boxes.sides(symbol.box).max()
        outer_first = 0.1 * np.log1p(boxes.areas(symbol.box) / self.unit**2)
        return np.asarray(1.1 - min(outer_first, 0.85) + 0.4 * gaps / slack + 0.8 * askew)


def _fitted(outline: Floats, box: Floats) -> Floats:
    return boxes.centres(box) + outline * boxes.sides(box) / 2


def _along(line: Floats) -> Floats:
    return np.linspace(line[:-1], line[1:], 64 // len(line), endpoint=False).reshape(-1, 2)


def _normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _beyond(points: Floats, areas: Floats) -> Floats:
    """Measure how far points lie outside each of (k, 4) boxes. Inside, that is negative."""
    offsets = np.abs(points[..., None, :] - boxes.centres(areas)) - boxes.sides(areas) / 2
    return np.asarray(offsets.max(axis=-1))


def _past_the_ends(points: Floats, line: Floats, gaps: Floats) -> Floats:
    """Measure how far points lie ahead of a polyline, if its ends are as near as it comes."""
    offsets, aims = points[..., None, :] - line[[0, -1]], _normalised(line[[0, -1]] - line[[1, -2]])
    is_nearest = np.linalg.norm(offsets, axis=-1) < gaps[..., None] + 1e-6
    return np.asarray((np.vecdot(offsets, aims) * is_nearest).max(axis=-1).clip(0))


def _against(points: Floats, headings: Floats, line: Floats) -> tuple[Floats, Floats]:
    """Return each point's distance from a polyline, and the squared sine of their angle there."""
    steps, offsets = np.diff(line, axis=0), points[..., None, :] - line[:-1]
    shares = (np.vecdot(offsets, steps) / (np.vecdot(steps, steps) + 1e-9)).clip(0, 1)
    gaps = np.linalg.norm(offsets - shares[..., None] * steps, axis=-1)
    across = _normalised(steps)[gaps.argmin(axis=-1)][..., ::-1] * (1, -1)
    return gaps.min(axis=-1), np.vecdot(headings, across) ** 2
