"""A connector's clean route, and how it meets its nodes. Lengths are in the layout's pixels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise, starmap

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.parts import Form, likeliest
from inkapp.ink.diagram.samples import (
    nearest_on,
    resample,
    simplified,
    size_of,
    smoothed,
    travelled,
)
from inkapp.ink.diagram.tidy import SHARP, breaks_of, form_shares

_LEAST_LEG = 14.0
_HEAD = 28.0
_WANDER = 0.07
"""A route may be level and upright legs if it strays less than this share of its size."""
_TREMOR = 3.0
_LEAST_TILT_WEIGHT = 1 / 3
_LONG_LEG = 800.0
"""A shorter leg's tilt counts for less, since bringing its nodes into line takes that up."""
_SIDE_PLAY = 0.35
_PLAY = {NodeShape.DIAMOND: 0.0, NodeShape.ELLIPSE: 0.1, NodeShape.DOUBLE_CIRCLE: 0.1}
"""How far from the middle of a side a straight connector may end, as a share of the side."""
_EXACT = 1e-6
_LEAST_GAP = 2.4
_LEAST_GAPS = 3
_GAP_SHARE = 0.18


@dataclass(frozen=True, eq=False)
class Leg:
    """A stretch of a shaft between two corners, with each form's posterior share, and its form."""

    path: Floats
    shares: Mapping[Form, float]
    form: Form

    @classmethod
    def judged(cls, path: Floats) -> "Leg":
        weight = np.clip(size_of(path) / _LONG_LEG, _LEAST_TILT_WEIGHT, 1)
        shares = form_shares(path @ np.array([1, 1j]), _TREMOR, weight)
        return cls(path, shares, likeliest(shares))


def legs_of(shaft: Floats, heads: tuple[bool, bool]) -> list[Leg]:
    """Cut a shaft at right angles if all those legs are judged level, and else at its corners."""
    for has_head in heads[::-1]:
        shaft = (_past_head(shaft) if has_head else shaft)[::-1]
    shaft = resample([shaft], 2, 400)[0] if size_of(shaft) > 2 else shaft[[0, -1]]
    legs = [Leg.judged(shaft[a : b + 1]) for a, b in pairwise(_right_angles(shaft))]
    if all(leg.form is Form.LEVEL for leg in legs):
        return legs
    breaks = breaks_of(shaft @ np.array([1, 1j]), max(size_of(shaft), 10 * _LEAST_LEG))
    legs = [Leg.judged(shaft[a : b + 1]) for a, b in pairwise(breaks)]
    corners = compress(breaks[1:], starmap(_is_corner, pairwise(legs)))
    return [Leg.judged(shaft[a : b + 1]) for a, b in pairwise([0, *corners, breaks[-1]])]


def _is_corner(first: Leg, second: Leg) -> bool:
    """A gentle turn is part of a curve, unless it is between two long straight legs."""
    before, after = (
        np.diff(each[[0, -1]], axis=0)[0] @ (1, 1j) for each in (first.path[-6:], second.path[:6])
    )
    is_straight = all(
        leg.form is not Form.CURVED and size_of(leg.path) > 4 * _LEAST_LEG
        for leg in (first, second)
    )
    return is_straight or bool(abs(np.angle(after * np.conj(before))) > SHARP)


def nearest_leg(legs: Sequence[Leg], ink: Floats) -> int:
    return int(np.argmin([cdist(ink, leg.path).min(axis=1).mean() for leg in legs]))


def overruled(legs: Sequence[Leg], choices: Iterable[tuple[Floats, Form]]) -> list[Leg]:
    """Give each form that the user chose for some ink to the leg nearest that ink."""
    forms = {nearest_leg(legs, ink): form for ink, form in choices}
    return [replace(leg, form=forms.get(index, leg.form)) for index, leg in enumerate(legs)]


def route_of(legs: Sequence[Leg]) -> Floats:
    """Draw each leg in its form. Curved ones that follow each other make one smooth curve."""
    corners = np.array([legs[0].path[0], *(leg.path[-1] for leg in legs)])
    level = np.flatnonzero([leg.form is Form.LEVEL for leg in legs])
    corners = squared(corners, np.column_stack([level, level + 1]))
    lines = []
    for is_curved, run in groupby(range(len(legs)), lambda n: legs[n].form is Form.CURVED):
        indices = list(run)
        line = corners[indices[0] : indices[-1] + 2]
        if is_curved:
            line = smoothed(np.vstack([legs[n].path for n in indices]), line[[0, -1]])
        lines.append(line)
    return simplified(np.vstack(lines))


def squared(points: Floats, legs: Ints) -> Floats:
    """Move points as little as makes each of these pairs level or upright, whichever is nearer."""
    spans = np.abs(points[legs[:, 0]] - points[legs[:, 1]])
    result = points.copy()
    for axis in range(2):
        pairs = legs[spans.argmax(axis=1) != axis]
        ties = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(points),) * 2)
        groups = connected_components(ties, directed=False)[1]
        result[:, axis] = (np.bincount(groups, points[:, axis]) / np.bincount(groups))[groups]
    return result


def meeting(routes: Sequence[Floats], ends: Sequence[tuple[int, int]]) -> list[Floats]:
    """Make routes meet where their ends have the same number. Square legs stay square."""
    points = np.vstack(routes)
    stops = np.cumsum([len(route) for route in routes])
    places = np.arange(len(points))
    first: dict[int, int] = {}
    for route, stop, pair in zip(routes, stops.tolist(), ends, strict=True):
        for index, end in zip((stop - len(route), stop - 1), pair, strict=True):
            places[index] = first.setdefault(end, index)
    starts = np.setdiff1d(np.arange(len(points)), stops - 1)
    spans = np.abs(points[starts + 1] - points[starts])
    square = starts[(spans.min(axis=1) < _EXACT) & (spans.max(axis=1) > _LEAST_LEG / 2)]
    legs = places[np.column_stack([square, square + 1])]
    return np.split(squared(points, legs)[places], stops[:-1])


def gaps_in(shaft: Floats, ink: Sequence[Floats]) -> tuple[int, float]:
    """Return the number of gaps in the ink along a shaft, and their share of its length."""
    steps = np.diff(travelled(shaft))
    tree = KDTree(resample(ink, _LEAST_GAP / 4, 20_000)[0])
    from_ink = np.asarray(tree.query((shaft[1:] + shaft[:-1]) / 2)[0])
    gaps = steps[(steps > _LEAST_GAP) & (from_ink > 0.35 * steps)]
    return len(gaps), float(gaps.sum() / (steps.sum() or 1))


def find_dashed(gaps: Mapping[int, tuple[int, float]], classes: Sequence[str]) -> set[int]:
    """A connector too short to tell needs only one gap, if most of its class are dashed."""
    plain = {s for s, (count, share) in gaps.items() if count >= _LEAST_GAPS and share > _GAP_SHARE}
    votes = dict.fromkeys(classes, 0)
    for symbol in gaps:
        votes[classes[symbol]] += 1 if symbol in plain else -1
    return plain | {s for s, (count, _) in gaps.items() if count and votes[classes[s]] >= 0}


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


def is_square_loop(route: Floats) -> bool:
    is_square = all(axis_of(route[n : n + 2]) is not None for n in range(len(route) - 1))
    return is_square and len(route) > 3 and np.ptp(route, axis=0).min() > 2 * _LEAST_LEG


def loop(shaft: Floats, figure: NodeFigure) -> Floats:
    """Draw an even loop from a figure to itself, on the side and of the size that a shaft has."""
    path = (shaft - figure.centre) @ np.array([1, 1j])
    eighths = np.round(np.angle(path.mean()) / (np.pi / 4))
    way = np.exp(1j * eighths * np.pi / 4)
    hits = _crossings(
        figure.centre, figure.centre + np.array([way.real, way.imag]), figure.border()
    )
    edge = np.hypot(*hits[-1] - figure.centre) if len(hits) else 0
    reach = max((path / way).real.max() - edge, 1.5 * _HEAD)
    side = np.copysign(1, ((path[0] - path[-1]) / way).imag)
    start, pull = edge - 4 + side * _LEAST_LEG * 1j, (1.4 + side * 0.7j) * reach
    share = np.linspace(0, 1, 41)
    bezier = np.array([(1 - share) ** 3, 3 * share * (1 - share) ** 2])
    line = way * ([start, start + pull] @ bezier + np.conj([start, start + pull]) @ bezier[:, ::-1])
    return np.asarray(figure.centre + np.column_stack([line.real, line.imag]))


def attached(route: Floats, source: NodeFigure | None, target: NodeFigure | None) -> Floats:
    """Lengthen or shorten the route so that it starts and ends on the borders of its nodes."""
    for figure in (target, source):
        route = (_ending_on(route, figure) if figure else route)[::-1]
    return route


def touching(route: Floats, source: NodeFigure | None, target: NodeFigure | None) -> Floats:
    """Bring a route's ends to its figures' own lines, close to where they were drawn: at pins."""
    for figure in (target, source):
        route = (_touching(route, figure) if figure else route)[::-1]
    return route


def _touching(route: Floats, figure: NodeFigure) -> Floats:
    lines = figure.lines() if figure.shape is NodeShape.OUTLINE else [figure.border()]
    before, last = route[-2:]
    hits = np.vstack([_crossings(before, last, line) for line in lines])
    nearest = np.array([nearest_on(line, last) for line in lines])
    gaps, misses = np.hypot(*(nearest - last).T), np.hypot(*(hits - last).T)
    if len(hits) and misses.min() < 2 * gaps.min() + _LEAST_LEG:
        return np.vstack([route[:-1], hits[misses.argmin()]])
    if gaps.min() < _LEAST_LEG and (axis := axis_of(route[-2:])) is not None:
        end = nearest[gaps.argmin()]
        route = route.copy()
        route[-1, axis] = end[axis]
    return np.vstack([route, nearest[gaps.argmin()]])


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
    if low <= high + _LEAST_LEG / 2:
        route = leg.copy()
        route[:, across] = np.clip(middles[np.argmin(play)], *sorted((low, high)))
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


def _right_angles(shaft: Floats) -> list[int]:
    """List the ends of a shaft, and where it turns from one of the four directions to another."""
    corners = simplified(shaft, max(_LEAST_LEG / 2, _WANDER * size_of(shaft)))
    steps = np.diff(corners, axis=0)
    directions = np.hstack([steps, -steps]).argmax(axis=1)
    turns = corners[1:-1][np.diff(directions) != 0]
    return sorted({0, *cdist(turns, shaft).argmin(axis=1).tolist(), len(shaft) - 1})


def _ending_on(route: Floats, figure: NodeFigure) -> Floats:
    while len(route) > 2 and figure.holds(route[-2]) and not all(map(figure.holds, route[:-2])):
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
    """Return where a ray crosses a polyline, nearest first."""
    way = through - start
    sides = (polygon - start) @ np.array([-way[1], way[0]])
    sides[np.abs(sides) < _EXACT] = 0
    crossed = np.flatnonzero((sides[:-1] * sides[1:] <= 0) & (sides[:-1] != sides[1:]))
    share = sides[crossed] / (sides[crossed] - sides[crossed + 1])
    points = polygon[crossed] + share[:, None] * (polygon[crossed + 1] - polygon[crossed])
    ahead = (points - start) @ way
    return np.asarray(points[np.argsort(ahead)][np.sort(ahead) > 0])
