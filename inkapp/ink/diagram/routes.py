"""A connector's tidy route, and how it meets its nodes. Lengths are in the layout's pixels."""

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.figures import Figure, Shape
from inkapp.ink.diagram.samples import size_of, travelled
from inkapp.ink.diagram.tidy import Form, joined, tidy
from inkapp.ink.strokes import Piece, Stroke

_LEAST_LEG = 14.0
_WANDER = 0.07
"""A route is made of level and upright legs if it strays less than this share of its size."""
_MOST_SLOPE = 0.32
_TO_MIDDLE = 0.3
"""A leg within this share of a node's side from the middle of it is moved there."""
_EXACT = 1e-6


def simplified(line: Floats, tolerance: float = 0.2) -> Floats:
    """Drop the points that lie within `tolerance` of the line without them."""
    kept = cv2.approxPolyDP((line - line[0]).astype(np.float32), tolerance, closed=False)
    return np.vstack([line[0], kept[1:-1, 0] + line[0], line[-1]])


def tidy_route(shaft: Floats) -> Floats:
    """Return right-angled legs if those describe the shaft, or else its tidied segments."""
    corners = simplified(shaft, max(_LEAST_LEG / 2, _WANDER * size_of(shaft)))
    spans = np.abs(np.diff(corners, axis=0))
    if (spans.min(axis=1) <= np.maximum(_MOST_SLOPE * spans.max(axis=1), _LEAST_LEG / 2)).all():
        return _squared(corners)
    segments = tidy([Stroke(shaft)], [Piece(0, 0, len(shaft))])
    route = simplified(np.concatenate([curve.outline() for curve in joined(segments)]))
    return _squared(route) if all(each.form is Form.LEVEL for each in segments) else route


def axis_of(route: Floats) -> int | None:
    """Return 0 for a route that is one level leg, 1 for one upright leg, and otherwise None."""
    span = np.abs(route[-1] - route[0])
    return int(span.argmax()) if len(route) == 2 and span.min() < _EXACT < span.max() else None


def centred(route: Floats, source: Figure | None, target: Figure | None) -> Floats:
    """Slide the first and last legs to the middles of their nodes' sides, where they are near."""
    route = route.copy()
    # A route of one leg can only meet one middle. A point shows a miss more than a side does.
    ends = [(route[:2], source), (route[-2:], target)]
    ends.sort(key=lambda end: end[1] is not None and end[1].shape in (Shape.DIAMOND, Shape.ELLIPSE))
    for leg, figure in ends if source is not target else ():
        if figure and figure.shape is not Shape.OUTLINE and (axis := axis_of(leg)) is not None:
            across = 1 - axis
            reach = max(_TO_MIDDLE * figure.size[across], _LEAST_LEG)
            if abs(leg[0, across] - figure.centre[across]) < reach:
                leg[:, across] = figure.centre[across]
    return route


def attached(route: Floats, source: Figure | None, target: Figure | None) -> Floats:
    """Lengthen or shorten the route so that it starts and ends on the borders of its nodes."""
    for figure in (target, source):
        route = (_ending_on(route, figure) if figure else route)[::-1]
    return route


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


def _ending_on(route: Floats, figure: Figure) -> Floats:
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
