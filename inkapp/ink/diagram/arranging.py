"""From a diagram's ink and links to its tidy layout.

Figures that are nearly in line, or nearly of one size, are made exactly so.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats
from inkapp.ink.diagram.layout import (
    LETTER_WIDTH,
    NODE_SIZE,
    Connector,
    Label,
    Layout,
    Node,
    Note,
    moved,
)
from inkapp.ink.diagram.links import MOST_POINTS, STEP, find_structure
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape, fit_figures
from inkapp.ink.diagram.parts import ENDS_ON, Diagram, LinkKind, Role, joined
from inkapp.ink.diagram.routes import attached, axis_of, centred, sides, simplified, tidy_route
from inkapp.ink.diagram.samples import middle_of, resample, runs_of
from inkapp.ink.diagram.shafts import LONGEST_BARB, find_shaft
from inkapp.ink.diagram.tidy import tidy
from inkapp.ink.strokes import Drawing

_ON_SHAFT = 0.08 * NODE_SIZE
_TEXT_WIDTH = 0.85
"""The share of a node's width that its label may fill."""

_Port = tuple[int | None, tuple[float, ...]]
"""A node, and a side of it."""


def lay_out(diagram: Diagram) -> Layout:
    return _Arranger(diagram).layout().framed()


class _Arranger:
    """The builder of one diagram's layout.

    It holds the ink in pixels, with the user's curves in place of the ink they replace.
    """

    def __init__(self, diagram: Diagram) -> None:
        self._diagram, drawing = diagram, diagram.drawing
        self._structure = find_structure(diagram)
        self._origin = drawing.strokes[0].points[0] if drawing.strokes else np.zeros(2)
        self._classes = [symbol.class_name for symbol in drawing.symbols]
        self._fitted = {symbol for symbol, curves in diagram.curves.items() if curves}
        self._ink = [self._pixels(self._drawn(symbol)) for symbol in range(len(self._classes))]
        self._texts: dict[int | None, list[int]] = defaultdict(list)
        for (symbol, kind), other in self._structure.links.items():
            if kind == LinkKind.DESCRIBES:
                self._texts[other].append(symbol)

    def layout(self) -> Layout:
        drawn = self._figures()
        routes = {symbol: self._route(symbol) for symbol in self._structure.shafts}
        joins = [
            (source, target, axis)
            for symbol, route in routes.items()
            for source, target in [self._ends(symbol)]
            if source is not None and target is not None and (axis := axis_of(route)) is not None
        ]
        figures = aligned(drawn, joins)
        shifts = {symbol: figures[symbol].centre - drawn[symbol].centre for symbol in drawn}
        largest_first = sorted(figures, key=lambda symbol: -figures[symbol].size.prod())
        ports = Counter(p for s, route in routes.items() for p in self._ports(s, route))
        return Layout(
            np.zeros(2),
            {s: self._node(s, figures[s], shifts[s]) for s in largest_first},
            tuple(self._connector(s, route, figures, shifts, ports) for s, route in routes.items()),
            tuple(Note(s, self._classes[s], self._label(s)) for s in sorted(self._texts[None])),
            tuple(map(simplified, self._pixels(list(_unclaimed(self._diagram.drawing))))),
        )

    def _drawn(self, symbol: int) -> list[Floats]:
        curves = self._diagram.curves.get(symbol, ())
        return [curve.outline() for curve in curves] or runs_of(self._diagram.drawing, symbol)

    def _pixels(self, lines: Sequence[Floats]) -> list[Floats]:
        return [(line - self._origin) * (NODE_SIZE / self._structure.unit) for line in lines]

    def _ends(self, symbol: int) -> tuple[int | None, int | None]:
        links = self._structure.links
        return links[symbol, LinkKind.SOURCE], links[symbol, LinkKind.TARGET]

    def _ports(self, symbol: int, route: Floats) -> list[_Port]:
        return list(zip(self._ends(symbol), sides(route), strict=True))

    def _figures(self) -> dict[int, NodeFigure]:
        nodes = [s for s in range(len(self._ink)) if self._diagram.role_of(s) in ENDS_ON]
        found = fit_figures(
            {s: self._ink[s] for s in nodes if s not in self._fitted}, self._classes
        )
        return {s: found.get(s) or NodeFigure.around(self._outline(s)) for s in nodes}

    def _outline(self, symbol: int) -> list[Floats]:
        if symbol in self._fitted:
            return self._ink[symbol]
        drawing = self._diagram.drawing
        curves = joined(tidy(drawing.strokes, drawing.symbols[symbol].pieces))
        lines = self._pixels([curve.outline() for curve in curves]) or self._ink[symbol]
        return [simplified(line) for line in lines]

    def _node(self, symbol: int, figure: NodeFigure, shift: Floats) -> Node:
        label = self._label(symbol).moved(shift)
        if label.ink and not label.text and figure.holds(label.centre):
            points = np.concatenate(label.ink)
            if (np.ptp(points, axis=0) > figure.size / 4).any():  # Not a container's heading.
                label = label.moved(figure.centre - label.centre)
        columns = max(1, int(_TEXT_WIDTH * figure.size[0] / LETTER_WIDTH))
        label = replace(label, centre=figure.centre, columns=columns)
        return Node(symbol, self._classes[symbol], figure, label)

    def _route(self, symbol: int) -> Floats:
        (shaft,) = self._pixels([self._structure.shafts[symbol].points])
        if symbol not in self._fitted:
            return tidy_route(shaft, self._structure.shafts[symbol].heads)
        points, run = resample(self._ink[symbol], STEP * NODE_SIZE, MOST_POINTS)
        route = find_shaft(points, run, cdist(points, shaft[[0, -1]]).min(axis=1), NODE_SIZE).points
        apart = cdist(route[[0, -1]], shaft[[0, -1]])
        return simplified(route if apart.trace() <= apart[::-1].trace() else route[::-1])

    def _connector(
        self,
        symbol: int,
        drawn: Floats,
        figures: Mapping[int, NodeFigure],
        shifts: Mapping[int, Floats],
        ports: Counter[_Port],
    ) -> Connector:
        ends = self._ends(symbol)
        source, target = (None if end is None else figures[end] for end in ends)
        moves = [shifts[end] for end in ends if end is not None]
        shift = np.mean(moves, axis=0) if moves else np.zeros(2)
        route: Floats = drawn + shift
        if symbol not in self._fitted:
            # Connectors that share a side stay apart on it.
            alone = (ports[port] == 1 for port in self._ports(symbol, drawn))
            route = centred(
                route, *(f if a else None for f, a in zip((source, target), alone, strict=True))
            )
        route = attached(route, source, target)
        heads = self._structure.shafts[symbol].heads
        branches = moved(list(self._branches(symbol, drawn)), shift)
        label = _following(self._label(symbol).moved(shift), drawn + shift, route)
        return Connector(symbol, self._classes[symbol], *ends, route, heads, branches, label)

    def _branches(self, symbol: int, route: Floats) -> Iterator[Floats]:
        """Yield the stretches of a connector's ink that its route and heads do not stand for."""
        shaft = self._structure.shafts[symbol]
        line = route if symbol in self._fitted else self._pixels([shaft.points])[0]
        tree = KDTree(resample([line], _ON_SHAFT / 4, 10 * MOST_POINTS)[0])
        for run in self._ink[symbol]:
            points = resample([run], _ON_SHAFT / 4, MOST_POINTS)[0]
            aside = tree.query(points)[0]
            from_heads = cdist(points, line[[0, -1]][list(shaft.heads)]).min(axis=1, initial=np.inf)
            is_spare = (aside > _ON_SHAFT) & (from_heads > LONGEST_BARB * NODE_SIZE)
            edges = np.flatnonzero(np.diff(aside > _ON_SHAFT / 4, prepend=False, append=False))
            for start, stop in edges.reshape(-1, 2):
                if is_spare[start:stop].any():
                    yield simplified(points[max(start - 1, 0) : stop + 1])

    def _label(self, symbol: int) -> Label:
        """Gather a symbol's own transcription and its texts, from top to bottom."""
        texts = [symbol] if self._diagram.role_of(symbol) == Role.TEXT else self._texts[symbol]
        middles = {text: middle_of(np.concatenate(self._ink[text])) for text in texts}
        texts = sorted(texts, key=lambda text: tuple(middles[text][::-1]))
        said = {text: self._diagram.transcriptions.get(text, "") for text in texts}
        ink = [run for text in texts if not said[text].strip() for run in self._ink[text]]
        typed = [text for text in texts if said[text].strip()]
        placed = [middles[text][None] for text in typed] or ink or self._ink[symbol]
        own = "" if symbol in texts else self._diagram.transcriptions.get(symbol, "")
        text = "\n".join(filter(str.strip, [own, *said.values()]))
        return Label(middle_of(np.concatenate(placed)), text, tuple(map(simplified, ink)))


def _following(label: Label, before: Floats, after: Floats) -> Label:
    """Keep a label as far from a connector's route as it was before the route moved."""
    old, new = (resample([route], 0.5, 10 * MOST_POINTS)[0] for route in (before, after))
    anchor = old[cdist([label.centre], old).argmin()]
    return label.moved(new[cdist([anchor], new).argmin()] - anchor)


def _unclaimed(drawing: Drawing) -> Iterator[Floats]:
    free = [np.ones(len(stroke.points), bool) for stroke in drawing.strokes]
    for symbol in drawing.symbols:
        for stroke, start, stop in symbol.pieces:
            free[stroke][start:stop] = False
    for each, is_free in zip(drawing.strokes, free, strict=True):
        edges = np.flatnonzero(np.diff(is_free, prepend=False, append=False))
        yield from (each.points[start:stop] for start, stop in edges.reshape(-1, 2))


# Shares of a figure's width or height.
_IN_LINE = 0.25
_IN_LINE_IF_JOINED = 0.5
_SAME_SIZE = 0.22
_ROUND = 0.3

_GAP = 24.0
"""Aligning brings no two figures nearer than this many pixels."""
_NEIGHBOURS = 6

_SLANT = 0.4
"""Of every parallelogram, as a share of its height."""


def aligned(
    figures: Mapping[int, NodeFigure], joins: Iterable[tuple[int, int, int]]
) -> dict[int, NodeFigure]:
    """Align the figures. Each of `joins` is two that a straight connector joins, and its axis."""
    place = {symbol: index for index, symbol in enumerate(figures)}
    centres = np.reshape([figure.centre for figure in figures.values()], (-1, 2))
    sizes = np.reshape([_body(figure) for figure in figures.values()], (-1, 2))
    drawn = centres.copy(), sizes.copy()
    shapes = np.array([figure.shape for figure in figures.values()])
    pairs = [(place[a], place[b], axis) for a, b, axis in joins]
    for axis in range(2):
        extents = sizes[:, axis].copy()
        joined = [
            (a, b, _IN_LINE_IF_JOINED * max(extents[a], extents[b]))
            for a, b, along in pairs
            if along != axis
        ]
        centres[:, axis] = _levelled(centres[:, axis], _IN_LINE * extents, joined)
        for shape in set(NodeShape) - {NodeShape.OUTLINE}:
            alike = shapes == shape
            sizes[alike, axis] = _levelled(extents[alike], _SAME_SIZE * extents[alike], [])
    _keep_apart(centres, sizes, *drawn)
    placed = zip(figures.items(), centres, sizes, strict=True)
    return {symbol: _regular(figure, centre, size) for (symbol, figure), centre, size in placed}


def _body(figure: NodeFigure) -> Floats:
    """Return the width at half height, and the height."""
    return np.array([figure.size[0] - abs(figure.slant), figure.size[1]])


def _keep_apart(centres: Floats, sizes: Floats, old_centres: Floats, old_sizes: Floats) -> None:
    """Shrink neighbours that have come too close, to give them back the gap between them."""
    nearest = np.asarray(KDTree(old_centres).query(old_centres, _NEIGHBOURS + 1)[1])
    for a, neighbours in enumerate(nearest):
        for b in neighbours[: len(centres)]:
            old = np.abs(old_centres[a] - old_centres[b]) - (old_sizes[a] + old_sizes[b]) / 2
            new = np.abs(centres[a] - centres[b]) - (sizes[a] + sizes[b]) / 2
            axis, wanted = old.argmax(), min(old.max(), _GAP)
            if new.max() < wanted > 0:
                extents = sizes[[a, b], axis]
                sizes[[a, b], axis] *= max(0.5, 1 - 2 * (wanted - new[axis]) / extents.sum())


def _regular(figure: NodeFigure, centre: Floats, size: Floats) -> NodeFigure:
    if figure.shape is NodeShape.OUTLINE:
        return replace(figure, centre=centre)
    if figure.shape is NodeShape.ELLIPSE and np.ptp(size) < _ROUND * size.max():
        size = np.full(2, size.mean())
    slant = float(np.sign(figure.slant) * _SLANT * size.min())
    return replace(figure, centre=centre, size=size + np.array([abs(slant), 0]), slant=slant)


def _levelled(values: Floats, tolerances: Floats, first: list[tuple[int, int, float]]) -> Floats:
    """Replace each value by its group's mean.

    Groups merge, those in `first` and then the closest, while their spread stays within tolerance.
    """
    order = np.argsort(values, kind="stable").tolist()
    neighbours = [(a, b, min(tolerances[a], tolerances[b])) for a, b in pairwise(order)]
    neighbours.sort(key=lambda pair: values[pair[1]] - values[pair[0]])
    members = [[index] for index in range(len(values))]
    for a, b, tolerance in first + neighbours:
        small, large = sorted((members[a], members[b]), key=len)
        if small is not large and np.ptp(values[small + large]) <= tolerance:
            large += small
            for index in small:
                members[index] = large
    result = values.copy()
    for index, group in enumerate(members):
        if group[0] == index:
            result[group] = values[group].mean()
    return result
