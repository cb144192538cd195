"""From a diagram's ink and links to its one clean layout.

Tidying a symbol changes nothing here. Only a form that the user chose, or a fitted curve, does.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats
from inkapp.ink.diagram import labels, routes
from inkapp.ink.diagram.aligning import aligned, boxed
from inkapp.ink.diagram.layout import (
    NODE_SIZE,
    Connector,
    Container,
    Label,
    Layout,
    Node,
    Part,
    moved,
)
from inkapp.ink.diagram.links import MOST_POINTS, Structure, find_structure
from inkapp.ink.diagram.nets import FixedEnd, Net, find_nets, is_wire
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.parts import Diagram, LinkKind, Role, Segment, joined
from inkapp.ink.diagram.perspective import projected, squaring
from inkapp.ink.diagram.pins import with_bubbles
from inkapp.ink.diagram.routes import Leg
from inkapp.ink.diagram.samples import middle_of, nearest_on, resample, runs_of, simplified, size_of
from inkapp.ink.diagram.shafts import LONGEST_BARB
from inkapp.ink.diagram.shape_fitting import fit_figures
from inkapp.ink.diagram.tidy import tidy
from inkapp.ink.strokes import Drawing

_ON_SHAFT = 0.08 * NODE_SIZE
_DOT = np.full(2, 6.0)
_ENDS = (LinkKind.SOURCE, LinkKind.TARGET)

_Port = tuple[int | None, tuple[float, ...]]
"""A node, and a side of it."""


def lay_out(diagram: Diagram) -> Layout:
    return _Arranger(diagram).layout().framed()


def segments_of(diagram: Diagram, symbols: Collection[int]) -> Iterator[tuple[Segment, ...]]:
    """Tidy each symbol. A connector's segments take the forms of its legs in the layout."""
    arranger, drawing = _Arranger(diagram), diagram.drawing
    for symbol in symbols:
        yield arranger.as_laid_out(symbol, tidy(drawing.strokes, drawing.symbols[symbol].pieces))


class _Arranger:
    """The builder of one diagram's layout.

    It holds the ink in pixels, with a fitted curve in place of the ink that it was fitted to.
    """

    def __init__(self, diagram: Diagram) -> None:
        self._diagram, drawing = diagram, diagram.drawing
        self._structure = find_structure(diagram)
        self._view = _view(diagram, self._structure)
        self._classes = [symbol.class_name for symbol in drawing.symbols]
        self._fitted = {
            symbol: self._pixels(curves[0].outline())
            for symbol, curves in diagram.curves.items()
            if len(curves) == 1 and not diagram.segments.get(symbol)
        }
        self._ink = [
            [self._fitted[s]] if s in self._fitted else [*map(self._pixels, runs_of(drawing, s))]
            for s in range(len(self._classes))
        ]
        self._shafts = {s: self._pixels(each.points) for s, each in self._structure.shafts.items()}
        self._heads = {s: each.heads for s, each in self._structure.shafts.items()}
        self._texts: dict[int | None, list[int]] = defaultdict(list)
        for (symbol, kind), other in self._structure.links.items():
            if kind == LinkKind.DESCRIBES:
                self._texts[other].append(symbol)
        self._spare_keys = count(len(self._classes))

    def layout(self) -> Layout:
        wired = {symbol for net in self._nets for symbol in net.symbols}
        lines = {symbol: self._route(symbol) for symbol in self._shafts if symbol not in wired}
        figures = self._aligned(lines)
        containers = self._containers()
        frames = {symbol: each.figure for symbol, each in containers.items()}
        largest_first = sorted(figures, key=lambda symbol: -figures[symbol].size.prod())
        nodes = [*containers.values(), *(self._node(s, figures[s]) for s in largest_first)]
        ports = Counter(port for s, route in lines.items() for port in self._ports(s, route))
        connectors = [self._connector(s, lines[s], figures, frames, ports) for s in lines]
        boxes = np.reshape([(f.corner, f.corner + f.size) for f in figures.values()], (-1, 2, 2))
        connectors = [replace(c, label=labels.off_nodes(c.label, boxes)) for c in connectors]
        wiring = [part for net in self._nets for part in self._net(net)]
        return Layout(
            np.zeros(2),
            {each.key: each for each in (*nodes, *wiring) if isinstance(each, Node)},
            (*connectors, *self._named([each for each in wiring if isinstance(each, Connector)])),
            tuple(
                Part(s, s, self._classes[s], self._label(s, [s])) for s in sorted(self._texts[None])
            ),
            tuple(simplified(self._pixels(line)) for line in _unclaimed(self._diagram.drawing)),
            np.linalg.inv(self._view),
        )

    def as_laid_out(self, symbol: int, segments: Sequence[Segment]) -> tuple[Segment, ...]:
        if symbol not in self._shafts:
            return tuple(segments)
        branches = [each for net in self._nets if symbol in net.symbols for each in net.branches]
        lines = [(each.points, each.heads) for each in branches]
        lines = lines or [(self._shafts[symbol], self._heads[symbol])]
        legs = [leg for line in lines for leg in routes.legs_of(*line)]
        nearest = (legs[routes.nearest_leg(legs, self._ink_of(each))] for each in segments)
        return tuple(
            replace(segment, shares=leg.shares, form=leg.form)
            for segment, leg in zip(segments, nearest, strict=True)
        )

    def _pixels(self, line: Floats) -> Floats:
        return projected(line, self._view)

    def _ink_of(self, segment: Segment) -> Floats:
        return self._pixels(segment.piece.points(self._diagram.drawing.strokes))

    def _playing(self, role: Role) -> dict[int, list[Floats]]:
        return {s: ink for s, ink in enumerate(self._ink) if self._diagram.role_of(s) is role}

    def _overruled(self, symbol: int) -> list[Segment]:
        return [each for each in self._diagram.segments.get(symbol, ()) if each.is_overruled]

    @cached_property
    def _drawn(self) -> dict[int, NodeFigure]:
        """Each node's figure, where it was drawn."""
        figures = fit_figures(self._playing(Role.NODE), self._classes)
        for symbol, figure in figures.items():
            if self._overruled(symbol):
                curves = joined(self._diagram.segments[symbol])
                figures[symbol] = NodeFigure.around([self._pixels(c.outline()) for c in curves])
            elif symbol in self._fitted and figure.shape is not NodeShape.ELLIPSE:
                figures[symbol] = NodeFigure.around(self._ink[symbol])
        return figures

    @cached_property
    def _pinned(self) -> dict[int, NodeFigure]:
        """The figures that wires may end on."""
        return with_bubbles(
            self._drawn, {link.other for link in self._diagram.links if link.kind in _ENDS}
        )

    def _aligned(self, lines: Mapping[int, Floats]) -> dict[int, NodeFigure]:
        """The nodes of a net stay put, since it matters which of their pins each wire reaches."""
        pinned = {node for net in self._nets for node in net.terminals.values()}
        pinned |= self._drawn.keys() - self._pinned if pinned else set()
        free = {symbol: each for symbol, each in self._drawn.items() if symbol not in pinned}
        joins = [
            (source, target, axis)
            for symbol, route in lines.items()
            for source, target in [self._ends(symbol)]
            if source in free and target in free and (axis := routes.axis_of(route)) is not None
        ]
        return self._drawn | aligned(free, joins)

    def _node(self, symbol: int, figure: NodeFigure) -> Node:
        label = labels.of_node(self._label(symbol), self._drawn[symbol], figure)
        parent = self._structure.parents.get(symbol)
        return Node(
            symbol, symbol, self._classes[symbol], label, labels.bared(figure, label), parent
        )

    def _containers(self) -> dict[int, Container]:
        """Each comes before those inside it."""
        found: dict[int, Container] = {}
        boxes, parents = boxed(self._playing(Role.CONTAINER)), self._structure.parents

        def depth(symbol: int) -> int:
            return 1 + depth(parents[symbol]) if symbol in parents else 0

        for symbol in sorted(boxes, key=depth):
            box, parent, name = boxes[symbol], parents.get(symbol), self._classes[symbol]
            box = box if parent is None else labels.beside_heading(box, found[parent])
            container = Container(symbol, symbol, name, self._label(symbol), box, parent)
            found[symbol] = labels.with_heading(container)
        return found

    def _label(self, symbol: int, texts: Sequence[int] | None = None) -> Label:
        said, texts = self._diagram.transcriptions, self._texts[symbol] if texts is None else texts
        own = "" if symbol in texts else said.get(symbol, "")
        middle = middle_of(np.concatenate(self._ink[symbol]))
        return labels.gathered({text: self._ink[text] for text in texts}, said, own, middle)

    def _ends(self, symbol: int) -> tuple[int | None, int | None]:
        links = self._structure.links
        return links[symbol, LinkKind.SOURCE], links[symbol, LinkKind.TARGET]

    def _ports(self, symbol: int, route: Floats) -> list[_Port]:
        return list(zip(self._ends(symbol), routes.sides(route), strict=True))

    def _chosen(self, legs: Sequence[Leg], symbols: Collection[int]) -> list[Leg]:
        segments = (each for symbol in sorted(symbols) for each in self._overruled(symbol))
        return routes.overruled(legs, ((self._ink_of(each), each.form) for each in segments))

    def _route(self, symbol: int) -> Floats:
        shaft = self._shafts[symbol]
        if (curve := self._fitted.get(symbol)) is None:
            return routes.route_of(
                self._chosen(routes.legs_of(shaft, self._heads[symbol]), [symbol])
            )
        apart = cdist(curve[[0, -1]], shaft[[0, -1]])
        return simplified(curve if apart.trace() <= apart[::-1].trace() else curve[::-1])

    def _connector(
        self,
        symbol: int,
        drawn: Floats,
        figures: Mapping[int, NodeFigure],
        frames: Mapping[int, NodeFigure],
        ports: Counter[_Port],
    ) -> Connector:
        source, target = ends = self._ends(symbol)
        first, last = _at(ends, figures)
        moves = [figures[end].centre - self._drawn[end].centre for end in figures.keys() & ends]
        shift = np.mean(moves, axis=0) if moves else np.zeros(2)
        route: Floats = drawn + shift
        is_free = not (symbol in self._fitted or self._overruled(symbol))
        if is_free and source == target and first and not routes.is_square_loop(route):
            route = routes.loop(self._shafts[symbol] + shift, first)
        elif symbol not in self._fitted:
            # Connectors that share a side stay apart on it.
            is_alone = [ports[port] == 1 for port in self._ports(symbol, drawn)]
            route = routes.centred(
                route, first if is_alone[0] else None, last if is_alone[1] else None
            )
        route = routes.attached(route, first, last)
        route = routes.touching(route, *_at(ends, frames))
        label = labels.of_connector(
            self._label(symbol).moved(shift), self._shafts[symbol] + shift, route
        )
        look = self._heads[symbol], symbol in self._dashed, moved(self._forks[symbol], shift)
        return Connector(symbol, symbol, self._classes[symbol], label, source, target, route, *look)

    @cached_property
    def _dashed(self) -> set[int]:
        gaps = {
            symbol: routes.gaps_in(shaft, self._ink[symbol])
            for symbol, shaft in self._shafts.items()
            if symbol not in self._fitted
        }
        return routes.find_dashed(gaps, self._classes)

    @cached_property
    def _forks(self) -> dict[int, list[Floats]]:
        return {
            s: [] if s in self._fitted else [*_forks(self._ink[s], shaft, self._heads[s])]
            for s, shaft in self._shafts.items()
        }

    @cached_property
    def _nets(self) -> list[Net]:
        wires = {symbol for symbol in self._shafts if is_wire(self._classes[symbol])}
        ink = {
            s: self._ink[s]
            for s in self._shafts
            if s not in self._fitted and (s in wires or self._forks[s] or not any(self._heads[s]))
        }
        links = self._structure.links
        fixed = [
            FixedEnd(symbol, self._shafts[symbol][-_ENDS.index(kind)], other)
            for symbol, kind, other in self._diagram.links
            if symbol in ink and kind in _ENDS and links[symbol, kind] == other
            if other is None or other in self._drawn
        ]
        texts = [run for runs in self._playing(Role.TEXT).values() for run in runs]
        return find_nets(ink, wires, self._pinned, texts, fixed) if ink else []

    def _net(self, net: Net) -> Iterator[Node | Connector]:
        """Yield a net's junctions, and its branches without their keys and labels."""
        cut = [routes.legs_of(each.points, each.heads) for each in net.branches]
        legs = iter(self._chosen([leg for each in cut for leg in each], net.symbols))
        lines = [routes.route_of([next(legs) for _ in each]) for each in cut]
        lines = routes.meeting(lines, [each.ends for each in net.branches])
        keys, figures = dict(net.terminals), self._drawn | self._pinned
        for branch, route in zip(net.branches, lines, strict=True):
            symbol, name, (start, end) = branch.symbol, self._classes[branch.symbol], branch.ends
            if end not in keys:
                keys[end] = key = next(self._spare_keys)
                dot = NodeFigure(NodeShape.DOT, route[-1], _DOT)
                yield Node(key, symbol, name, Label(route[-1]), dot)
            line = routes.touching(route, *_at((keys[start], keys[end]), figures))
            look = branch.heads, symbol in self._dashed
            yield Connector(
                symbol, symbol, name, Label(line[0]), keys[start], keys[end], line, *look
            )

    def _named(self, branches: Sequence[Connector]) -> Iterator[Connector]:
        """Give the branches of nets their keys, and each text to the nearest of its net's."""
        texts = defaultdict(list)
        for symbol in sorted({symbol for net in self._nets for symbol in net.symbols}):
            own = [each for each in branches if each.symbol == symbol] or branches
            for text in self._texts[symbol]:
                middle = middle_of(np.concatenate(self._ink[text]))
                gaps = [np.hypot(*nearest_on(each.route, middle) - middle) for each in own]
                texts[own[int(np.argmin(gaps))]].append(text)
        named = set()
        for each in branches:
            is_first = each.symbol not in named
            named.add(each.symbol)
            label = each.label
            if is_first or texts[each]:
                label = self._label(each.symbol if is_first else texts[each][0], texts[each])
            label = labels.of_connector(label, each.route, each.route)
            yield replace(
                each, key=each.symbol if is_first else next(self._spare_keys), label=label
            )


def _view(diagram: Diagram, structure: Structure) -> Floats:
    """Return the homography from the drawing to pixels."""
    drawing, unit = diagram.drawing, _unit(diagram, structure)
    page = np.concatenate([stroke.points for stroke in drawing.strokes] or [np.zeros((1, 2))])
    drawn = (s for s in range(len(drawing.symbols)) if diagram.role_of(s) is not Role.TEXT)
    runs = (run for symbol in drawn for run in runs_of(drawing, symbol))
    return np.asarray(np.diag([NODE_SIZE, NODE_SIZE, unit]) @ squaring(runs, page, unit))


def _unit(diagram: Diagram, structure: Structure) -> float:
    """Return the size of a typical node, where small ones, such as bubbles, count for little."""
    nodes = (s for s in range(len(diagram.drawing.symbols)) if diagram.role_of(s) is Role.NODE)
    sizes = [size_of(np.concatenate(runs_of(diagram.drawing, symbol))) for symbol in nodes]
    if not any(sizes):
        return structure.unit
    weights = np.minimum(sizes, 4 * structure.unit)
    return float(np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf"))


def _at(ends: Sequence[int | None], figures: Mapping[int, NodeFigure]) -> list[NodeFigure | None]:
    return [None if end is None else figures.get(end) for end in ends]


def _forks(ink: Sequence[Floats], shaft: Floats, heads: tuple[bool, bool]) -> Iterator[Floats]:
    """Yield the stretches of a connector's ink that its shaft and heads do not stand for."""
    tree = KDTree(resample([shaft], _ON_SHAFT / 4, 10 * MOST_POINTS)[0])
    for run in ink:
        points = resample([run], _ON_SHAFT / 4, MOST_POINTS)[0]
        aside = tree.query(points)[0]
        from_heads = cdist(points, shaft[[0, -1]][list(heads)]).min(axis=1, initial=np.inf)
        is_spare = (aside > 2 * _ON_SHAFT) & (from_heads > LONGEST_BARB * NODE_SIZE)
        edges = np.flatnonzero(np.diff(aside > _ON_SHAFT / 4, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            if is_spare[start:stop].any():
                yield simplified(points[max(start - 1, 0) : stop + 1])


def _unclaimed(drawing: Drawing) -> Iterator[Floats]:
    free = [np.ones(len(stroke.points), bool) for stroke in drawing.strokes]
    for symbol in drawing.symbols:
        for stroke, start, stop in symbol.pieces:
            free[stroke][start:stop] = False
    for each, is_free in zip(drawing.strokes, free, strict=True):
        edges = np.flatnonzero(np.diff(is_free, prepend=False, append=False))
        yield from (each.points[start:stop] for start, stop in edges.reshape(-1, 2))
