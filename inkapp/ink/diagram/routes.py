"""A connector's tidy route, and how it meets its nodes. Lengths are in the layout's pixels."""

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.parts import Form, joined
from inkapp.ink.diagram.samples import size_of, travelled
from inkapp.ink.diagram.tidy import tidy
from inkapp.ink.strokes import Piece, Stroke

_LEAST_LEG = 14.0
_HEAD = 28.0
_WANDER = 0.07
"""A route is made of level and upright legs if it strays less than this share of its size."""
_MOST_SLOPE = 0.32
_SIDE_PLAY = 0.35
_PLAY = {NodeShape.DIAMOND: 0.0, NodeShape.ELLIPSE: 0.1}
"""How far from the middle of a side a straight connector may end, as a share of the side."""
_EXACT = 1e-6


def simplified(line: Floats, tolerance: float = 0.2) -> Floats:
    """Drop the points that lie within `tolerance` of the line without them."""
    kept = cv2.approxPolyDP((line - line[0]).astype(np.float32), tolerance, closed=False)
    return np.vstack([line[0], kept[1:-1, 0] + line[0], line[-1]])


def tidy_route(shaft: Floats, heads: tuple[bool, bool]) -> Floats:
    """Return right-angled legs if those describe the shaft, or else its tidied segments."""
    for has_head in heads[::-1]:
        shaft = (_past_head(shaft) if has_head else shaft)[::-1]
    corners = simplified(shaft, max(_LEAST_LEG / 2, _WANDER * size_of(shaft)))
    spans = np.abs(np.diff(corners, axis=0))
    if (spans.min(axis=1) <= np.maximum(_MOST_SLOPE * spans.max(axis=1), _LEAST_LEG)).all():
        return _squared(corners)
    segments = tidy([Stroke(shaft)], [Piece(0, 0, len(shaft))])
    route = simplified(np.concatenate([curve.outline() for curve in joined(segments)]))
    return _squared(route) if all(each.form is Form.LEVEL for each in segments) else route


def axis_of(route: Floats) -> int | None:
    """Return 0 for a route that is one level leg, 1 for one upright leg, and otherwise None."""
    span = np.abs(route[-1] - route[0])
    return int(span.argmax()) if len(route) == 2 and span.min() < _EXACT < span.max() else None


def sides(route: Floats) -> tuple[tuple[float, ...], ...]:
    """Return the directions in which a route leaves its source and its target."""
    return tuple(map(tuple, np.sign((route[[1, -2]] - route[[0, -1]]).round(3)).tolist()))


def centred(route: Floats, source: NodeFigure | None, target: NodeFigure | None) -> Floats:
    """Slide the first and last legs to the middles of their nodes' sides, where they are near."""
    first, last = _facing(route[:2], source), _facing(route[-2:], target)
    if first and last and (axis := axis_of(route)) is not None:
        return _between(route, 1 - axis, first, last)
    route = route.copy()
    for leg, figure in ((route[:2], first), (route[-2:], last)):
        if figure and (axis := axis_of(leg)) is not None:
            leg[:, 1 - axis] = figure.centre[1 - axis]
    return route


def attached(route: Floats, source: NodeFigure | None, target: NodeFigure | None) -> Floats:
    """Lengthen or shorten the route so that it starts and ends on the borders of its nodes."""
    for figure in (target, source):
        route = (_ending_on(route, figure) if figure else route)[::-1]
    return route


def _facing(leg: Floats, figure: NodeFigure | None) -> NodeFigure | None:
    """Return the figure if it is a standard shape, and the leg is aimed at one of its sides."""
    axis = axis_of(leg)
    if figure is None or figure.shape is NodeShape.OUTLINE or axis is None:
        return None
    miss = abs(leg[0] - figure.centre)[1 - axis]
    return figure if miss < figure.size[1 - axis] / 2 + _LEAST_LEG else None


def _between(leg: Floats, across: int, source: NodeFigure, target: NodeFigure) -> Floats:
    """Keep a single leg straight where that suits both nodes, and otherwise give it a step."""
    middles = np.array([source.centre[across], target.centre[across]])
    play = [_PLAY.get(each.shape, _SIDE_PLAY) * each.size[across] for each in (source, target)]
    low, high = (middles - play).max(), (middles + play).min()
    if low <= high:
        route = leg.copy()
        route[:, across] = np.clip(middles[np.argmin(play)], low, high)
    else:
        route = np.array([leg[0], leg.mean(axis=0), leg.mean(axis=0), leg[1]])
        route[:, across] = middles.repeat(2)
    return route


def _past_head(shaft: Floats) -> Floats:
    """Go straight to the tip, since a shaft may take any way through the ink of a head."""
    apart = np.hypot(*(shaft - shaft[-1]).T)
    outside = np.flatnonzero(apart > _HEAD)
    neck = outside[-1] if len(outside) else 0
    return np.vstack([shaft[: neck + 1], np.linspace(shaft[neck], shaft[-1], 5)[1:]])


def _squared(corners: Floats) -> Floats:
    """Make each leg level or upright, merging those that go on in the same direction."""
    axes = np.abs(np.diff(corners, axis=0)).argmax(axis=1)
    steps = np.diff(corners, axis=0)[np.arange(len(axes)), axes]
    if ((axes[1:] == axes[:-1]) & (steps[1:] * steps[:-1] < 0)).any():
        return corners  # A hairpin has no room for the leg between.
    turns = np.flatnonzero(np.diff(axes, prepend=-1))
    route = corners[[*turns, -1]]
    for leg, axis in enumerate(axes[turns]):
        route[leg : leg + 2, 1 - axis] = route[leg : leg + 2, 1 - axis].mean()
    return route


def _ending_on(route: Floats, figure: NodeFigure) -> Floats:
    while len(route) > 2 and figure.holds(route[-2]) and not figure.holds(route[-3]):
        route = route[:-1]
    before, last = route[-2:]
    border = figure.border()
    reach = size_of(border) / 2 + travelled(route[-2:])[-1]
    hits = _crossings(before, last, border)
    if len(hits) and np.hypot(*(hits - last).T).min() < reach:
        hit = hits[np.hypot(*(hits - last).T).argmin()] if figure.holds(before) else hits[0]
        return np.vstack([route[:-1], hit])
    if (axis := axis_of(route[-2:])) is not None:
        # The leg passes the node by, as one that joins another connector does, so it turns in.
        elbow = last.copy()
        elbow[axis] = figure.centre[axis]
        if (elbow - before) @ (last - before) > 0:
            route = np.vstack([route[:-1], elbow])
    hits = _crossings(route[-1], figure.centre, border)
    return np.vstack([route, hits[0] if len(hits) else figure.centre])


def _crossings(start: Floats, through: Floats, polygon: Floats) -> Floats:
    """Return where a ray crosses a closed polygon, nearest first."""
    way = through - start
    sides = (polygon - start) @ np.array([-way[1], way[0]])
    sides[np.abs(sides) < _EXACT] = 0
    crossed = np.flatnonzero((sides[:-1] * sides[1:] <= 0) & (sides[:-1] != sides[1:]))
    share = sides[crossed] / (sides[crossed] - sides[crossed + 1])
    points = polygon[crossed] + share[:, None] * (polygon[crossed + 1] - polygon[crossed])
    ahead = (points - start) @ way
    return np.asarray(points[np.argsort(ahead)][np.sort(ahead) > 0])
