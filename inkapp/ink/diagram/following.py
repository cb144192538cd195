"""What goes along with nodes that are moved: texts, contents and the ends of connectors."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints
from inkapp.ink.diagram.links import MOST_POINTS, STEP, Structure, find_structure
from inkapp.ink.diagram.parts import ENDS_ON, Diagram, LinkKind, Role
from inkapp.ink.diagram.samples import InkIndex, middle_of, resample, runs_of, travelled
from inkapp.ink.diagram.shafts import LONGEST_BARB, SpanningTree

Warp = Callable[[Floats], Floats]
"""Gives the new places of (n, 2) points of one symbol."""

# Lengths are in units of the median node's diagonal.
_RIGID_END = 0.15
"""This much of each end keeps its shape, so that a head does."""
_BRANCH_REACH = 0.4
_STRAIGHT = 0.93
"""The least share of its length that a straight connector spans."""
_SIDEWAYS = 0.02
"""How much a line gives across itself, against along itself."""
_STIFF = 1e-3

_ENDS = (LinkKind.SOURCE, LinkKind.TARGET)


@dataclass(frozen=True)
class Followers:
    """The other symbols that a move changes: those that go all the way, and the rest."""

    carried: frozenset[int]
    warped: Mapping[int, Warp]


def followers(diagram: Diagram, moved: Collection[int], shift: Floats) -> Followers:
    """Work out what follows some symbols. Only nodes and containers take anything along."""
    roles = [*map(diagram.role_of, range(len(diagram.drawing.symbols)))]
    if {*roles} <= {Role.NODE} or not any(roles[each] in ENDS_ON for each in moved):
        return Followers(frozenset(), {})
    structure, carried = find_structure(diagram), {*moved}
    while inner := {n for n, parent in structure.parents.items() if parent in carried} - carried:
        carried |= inner
    nodes = [symbol for symbol, role in enumerate(roles) if role in ENDS_ON]
    stretching = _Stretching(diagram, structure, nodes, carried, shift)
    for _ in range(2):  # The second time, for those that run into connectors which have moved.
        for connector in structure.shafts.keys() - carried:
            stretching.follow(connector)
    warped = stretching.warped
    for (text, kind), owner in structure.links.items():
        if kind is LinkKind.DESCRIBES and owner in carried:
            carried.add(text)
        elif kind is LinkKind.DESCRIBES and owner in warped and text not in carried:
            place = stretching.beside(owner, middle_of(_points(diagram, text)))
            warped[text] = partial(np.add, warped[owner](place) - place)
    return Followers(frozenset(carried - {*moved}), warped)


class _Stretching:
    """The connectors of one move. Each joins the `carried` symbols or the `warped`, or stays."""

    def __init__(
        self,
        diagram: Diagram,
        structure: Structure,
        nodes: Collection[int],
        carried: set[int],
        shift: Floats,
    ) -> None:
        self.warped: dict[int, Warp] = {}
        self._diagram, self._structure = diagram, structure
        self._carried, self._shift = carried, shift
        self._step = STEP * structure.unit
        self._nodes = InkIndex({node: self._sampled(node)[0] for node in nodes})

    def follow(self, connector: int) -> None:
        shaft, unit = self._structure.shafts[connector].points, self._structure.unit
        points, run = self._sampled(connector)
        pins = self._end_pins(connector, points)
        off_shaft = cdist(points, shaft).min(axis=1) > LONGEST_BARB * unit
        near = self._nodes.nearest(points[off_shaft], _BRANCH_REACH * unit)[1]
        if not (np.any([*pins.values()]) or self._carried.intersection(near.flat)):
            return
        tree = SpanningTree.spanning(points, run)
        degrees = np.bincount([end for edge in tree.edges for end in edge[:2]], None, len(points))
        nodes = dict(zip(np.flatnonzero(off_shaft).tolist(), near[:, 0].tolist(), strict=True))
        pins |= {i: self._pull(node) for i, node in nodes.items() if degrees[i] == 1 and node >= 0}
        pulls = np.array([*pins.values()])
        if (pulls == self._shift).all():
            self._carried.add(connector)
            self.warped.pop(connector, None)
        elif len(pins) == 2 and not off_shaft.any() and _is_straight(shaft):
            self.warped[connector] = _swung(shaft[[0, -1]], pulls, _RIGID_END * unit)
        elif pulls.any():
            self.warped[connector] = _elastic(points, tree, pins, _RIGID_END * unit)

    def beside(self, connector: int, place: Floats) -> Floats:
        """Return (1, 2): the point of a connector that is nearest to a place."""
        points = self._sampled(connector)[0]
        return points[[cdist(place[None], points).argmin()]]

    def _end_pins(self, connector: int, points: Floats) -> dict[int, Floats]:
        """Give the displacement of each end that is not loose, by the index of its point."""
        structure, pins = self._structure, {}
        ends = zip(_ENDS, structure.ends[connector], structure.shafts[connector].ends, strict=True)
        for kind, (_, junction), place in ends:
            node, index = structure.links[connector, kind], int(cdist([place], points).argmin())
            if junction is None or (connector, kind, node) in self._diagram.links:
                if node is not None:
                    pins[index] = self._pull(node)
            elif junction in self.warped:
                pins[index] = self.warped[junction](place[None])[0] - place
            else:
                pins[index] = self._pull(junction)
        return pins

    def _pull(self, symbol: int) -> Floats:
        return self._shift * (symbol in self._carried)

    def _sampled(self, symbol: int) -> tuple[Floats, Ints]:
        return resample(runs_of(self._diagram.drawing, symbol), self._step, MOST_POINTS)


def _points(diagram: Diagram, symbol: int) -> Floats:
    return np.concatenate(runs_of(diagram.drawing, symbol))


def _is_straight(line: Floats) -> bool:
    return bool(np.hypot(*(line[-1] - line[0])) > _STRAIGHT * travelled(line)[-1])


def _swung(ends: Floats, pulls: Floats, rigid: float) -> Warp:
    """Turn a straight connector to its new ends, and change the length of its middle."""
    (start, end), (new_start, new_end) = ends @ [1, 1j], (ends + pulls) @ [1, 1j]
    length, new_length = abs(end - start), abs(new_end - new_start)
    rigid = min(rigid, length / 3, new_length / 3)

    def warp(points: Floats) -> Floats:
        local = (points @ [1, 1j] - start) * np.exp(-1j * np.angle(end - start))
        local += np.interp(local.real, [rigid, length - rigid], [0, new_length - length])
        placed = new_start + local * np.exp(1j * np.angle(new_end - new_start))
        return np.column_stack([placed.real, placed.imag])

    return warp


def _elastic(points: Floats, tree: SpanningTree, pins: Mapping[int, Floats], rigid: float) -> Warp:
    """Let a tree of springs settle between its pins, one axis at a time.

    A spring gives mostly along itself, so an elbow's legs change their lengths and stay square.
    """
    first, second = np.array([edge[:2] for edge in tree.edges]).T
    steps, pinned = points[second] - points[first], [*pins]
    lengths = np.hypot(*steps.T)[:, None] + _STIFF * rigid
    is_end = cdist(points[first], points[pinned]).min(axis=1, keepdims=True) < rigid
    give = lengths * ((steps / lengths) ** 4 + _SIDEWAYS) * np.where(is_end, _STIFF, 1)
    incidence = np.eye(len(points))[second] - np.eye(len(points))[first]
    shifts = np.zeros_like(points)
    shifts[pinned] = [*pins.values()]
    for axis in range(2):
        laplacian = incidence.T @ (incidence / give[:, [axis]])
        laplacian[pinned] = np.eye(len(points))[pinned]
        shifts[:, axis] = np.linalg.solve(laplacian, shifts[:, axis])
    index = KDTree(points)

    def warp(places: Floats) -> Floats:
        distances, nearest = map(np.asarray, index.query(places, [1, 2]))
        weights = (distances[:, ::-1] + _STIFF * rigid)[..., None]
        return np.asarray(places + (weights * shifts[nearest]).sum(axis=1) / weights.sum(axis=1))

    return warp
