"""Which nodes each connector joins and what each text describes.

The structure is read from the ink alone, and the links that the user fixed are then applied to it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats
from inkapp.ink.diagram.containers import Containers
from inkapp.ink.diagram.parts import ENDS_ON, Diagram, Link, LinkKind, Role
from inkapp.ink.diagram.samples import (
    InkIndex,
    middle_of,
    resample,
    runs_of,
    simplified,
    size_of,
    travelled,
)
from inkapp.ink.diagram.shafts import Shaft, find_shaft
from inkapp.ink.strokes import Drawing

# Lengths are in units of the median node's diagonal.
STEP = 0.03
_END_REACH = 0.6
_TEXT_REACH = 0.6
_PULL_REACH = 0.3
_JUNCTION_REACH = 0.15
_AHEAD = 0.03
_NODE_HANDICAP = 2.0
"""Text beside both a node and a connector usually describes the connector."""
_CONTAINER_HANDICAP = 0.1
"""A connector that stops short of a node may well stop on the line of a lane."""
_LEAST_DETOUR = 1.25
"""A loop is at least this many times as long as the distance between its ends."""
MOST_POINTS = 300

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class End(NamedTuple):
    """Where a connector ends.

    The node or container nearest the end, and the connector that it runs into instead, if any.
    """

    node: int | None
    junction: int | None


@dataclass(frozen=True, eq=False)
class InkStructure:
    """A diagram's structure as its ink alone suggests it.

    Each mapping is by symbol. `unit` is the size of a typical node.
    """

    unit: float
    shafts: Mapping[int, Shaft]
    ends: Mapping[int, tuple[End, End]]
    described: Mapping[int, int | None]
    parents: Mapping[int, int]


@lru_cache(maxsize=2)
def ink_structure(drawing: Drawing, roles: tuple[Role, ...]) -> InkStructure:
    """The answer is remembered, since the user's links and transcriptions do not change it."""
    runs: dict[Role, dict[int, list[Floats]]] = {role: {} for role in Role}
    for symbol, role in enumerate(roles):
        runs[role][symbol] = runs_of(drawing, symbol)
    ink = {role: {s: np.concatenate(r) for s, r in runs[role].items()} for role in Role}
    sizes = ([size for each in ink[role].values() if (size := size_of(each))] for role in Role)
    unit = float(np.median(next(filter(None, sizes), [1.0])))

    outlines = {s: resample(r, STEP * unit, MOST_POINTS)[0] for s, r in runs[Role.NODE].items()}
    nodes = InkIndex(outlines)
    shafts = _shafts(runs[Role.CONNECTOR], nodes, unit)
    lines = InkIndex({symbol: shaft.points for symbol, shaft in shafts.items()})
    frames = {
        s: resample(r, STEP * unit, 10 * MOST_POINTS)[0] for s, r in runs[Role.CONTAINER].items()
    }
    ends = _ends(shafts, nodes, InkIndex(frames), lines, unit)
    containers = Containers(frames, outlines)
    described = _enclosing(ink[Role.TEXT], outlines)
    for symbol, points in ink[Role.TEXT].items():
        if symbol not in described:
            described[symbol] = _beside(points, nodes, lines, containers, unit)
    return InkStructure(unit, shafts, ends, described, containers.parents)


def _shafts(runs: Mapping[int, list[Floats]], nodes: InkIndex, unit: float) -> dict[int, Shaft]:
    """All connectors share one search for nodes, since most of its cost is for the call."""
    samples = [resample(each, STEP * unit, MOST_POINTS) for each in runs.values()]
    places = np.concatenate([np.empty((0, 2)), *(points for points, _ in samples)])
    gaps = nodes.nearest(places, _PULL_REACH * unit)[0][:, 0]
    spans = pairwise([0, *accumulate(len(points) for points, _ in samples)])
    return {
        symbol: find_shaft(points, run, gaps[start:stop], unit)
        for symbol, (points, run), (start, stop) in zip(runs, samples, spans, strict=True)
    }


def _ends(
    shafts: Mapping[int, Shaft], nodes: InkIndex, frames: InkIndex, lines: InkIndex, unit: float
) -> dict[int, tuple[End, End]]:
    places = np.reshape([shaft.beyond(_AHEAD * unit) for shaft in shafts.values()], (-1, 2))
    gaps, near = nodes.nearest(places, _END_REACH * unit)
    for index, shaft in enumerate(shafts.values()):
        if near[2 * index] == near[2 * index + 1] >= 0 and _is_straight(shaft):
            far = 2 * index + int(gaps[2 * index : 2 * index + 2].argmax())
            gaps[far], near[far] = _END_REACH * unit, -1
    to_frames, framing = frames.nearest(places, _END_REACH * unit)
    to_frames += _CONTAINER_HANDICAP * unit
    gaps, near = np.minimum(gaps, to_frames), np.where(to_frames < gaps, framing, near)
    distances, others = lines.nearest(places, _JUNCTION_REACH * unit, count=24)
    joins = (others >= 0) & (others != np.repeat([*shafts], 2)[:, None]) & (distances < gaps)
    ends = [
        End(int(node) if node >= 0 else None, next(iter(other[joined].tolist()), None))
        for node, other, joined in zip(near[:, 0], others, joins, strict=True)
    ]
    return dict(zip(shafts, zip(ends[::2], ends[1::2], strict=True), strict=True))


def _is_straight(shaft: Shaft) -> bool:
    """Such a connector is no loop, even if both its ends are nearest to one node."""
    span = np.hypot(*np.subtract(*shaft.ends))
    return bool(travelled(simplified(shaft.points, span / 10))[-1] < _LEAST_DETOUR * span)


def _enclosing(
    texts: Mapping[int, Floats], outlines: Mapping[int, Floats]
) -> dict[int, int | None]:
    """Give each text the smallest node whose convex outline holds the text's middle."""
    symbols = list(texts)
    middles = np.reshape([middle_of(points) for points in texts.values()], (-1, 2))
    tree = KDTree(middles)
    sizes = {node: size_of(outline) for node, outline in outlines.items()}
    centres = np.reshape([middle_of(outline) for outline in outlines.values()], (-1, 2))
    within = tree.query_ball_point(centres, np.array([*sizes.values()]) / 2)
    near = dict(zip(outlines, within, strict=True))
    found: dict[int, int | None] = {}
    for node in sorted(outlines, key=sizes.__getitem__):
        bounds = (outlines[node] @ _DIRECTIONS).max(axis=0)
        for text in near[node]:
            if (middles[text] @ _DIRECTIONS <= bounds).all():
                found.setdefault(symbols[text], node)
    return found


def _beside(
    text: Floats, nodes: InkIndex, lines: InkIndex, containers: Containers, unit: float
) -> int | None:
    places = text[:: max(1, len(text) // 16)]
    candidates = containers.headed_by(text, _TEXT_REACH * unit)
    for index, handicap in ((lines, 1.0), (nodes, _NODE_HANDICAP)):
        distances, symbols = index.nearest(places, _TEXT_REACH * unit)
        if (symbol := int(symbols.flat[distances.argmin()])) >= 0:
            candidates.append((handicap * distances.min(), symbol))
    return min(candidates)[1] if candidates else None


_ENDS = (LinkKind.SOURCE, LinkKind.TARGET)

_Links = Mapping[tuple[int, LinkKind], int | None]


@dataclass(frozen=True, eq=False)
class Structure:
    """A diagram's structure, with the user's links applied.

    Attributes:
        unit: The size of a typical node.
        links: The other end of each link, by its symbol and kind.
        shafts: By connector, from its source to its target.
        parents: The innermost container of each node or container that is in one.
        ends: By connector, where the ink of its source and of its target stops.
    """

    unit: float
    links: _Links
    shafts: Mapping[int, Shaft]
    parents: Mapping[int, int]
    ends: Mapping[int, tuple[End, End]]


def find_links(diagram: Diagram) -> tuple[Link, ...]:
    """Return each connector's source and target, and what each text describes, in symbol order.

    The user's links are kept, except any that the symbols' present roles make meaningless.
    """
    return tuple(Link(*key, other) for key, other in sorted(find_structure(diagram).links.items()))


def find_structure(diagram: Diagram) -> Structure:
    roles = tuple(map(diagram.role_of, range(len(diagram.drawing.symbols))))
    seen = ink_structure(diagram.drawing, roles)
    fixed = {(link.symbol, link.kind): link.other for link in diagram.links if _fits(link, roles)}
    drawn = _follow(seen.ends, {})
    turned = {symbol for symbol in seen.shafts if _is_turned(symbol, drawn, fixed)}
    ends = {s: (b, a) if s in turned else (a, b) for s, (a, b) in seen.ends.items()}
    shafts = {s: shaft.turned() if s in turned else shaft for s, shaft in seen.shafts.items()}
    links = {**_texts(seen), **fixed, **_follow(ends, fixed)}
    return Structure(seen.unit, links, shafts, seen.parents, ends)


def _fits(link: Link, roles: tuple[Role, ...]) -> bool:
    other = Role.NODE if link.other is None else roles[link.other]
    if link.kind == LinkKind.DESCRIBES:
        return roles[link.symbol] == Role.TEXT and other != Role.TEXT
    return roles[link.symbol] == Role.CONNECTOR and other in ENDS_ON


def _texts(seen: InkStructure) -> _Links:
    return {(text, LinkKind.DESCRIBES): other for text, other in seen.described.items()}


def _is_turned(symbol: int, drawn: _Links, fixed: _Links) -> bool:
    """Tell whether more of the nodes that the user chose lie at the opposite end than at theirs."""
    votes = 0
    for kind, opposite in (_ENDS, _ENDS[::-1]):
        if (node := fixed.get((symbol, kind))) is not None:
            votes += (node == drawn[symbol, opposite]) - (node == drawn[symbol, kind])
    return votes > 0


def _follow(ends: Mapping[int, tuple[End, End]], fixed: _Links) -> _Links:
    """Find each end's node. A connector that runs into another shares its source or target."""
    found = {key: node for key, node in fixed.items() if key[1] in _ENDS}
    for side, kind in enumerate(_ENDS):
        for start in ends:
            chain: dict[int, None] = {}
            symbol = start
            while (symbol, kind) not in found and symbol not in chain:
                chain[symbol] = None
                junction = ends[symbol][side].junction
                symbol = symbol if junction is None else junction
            node = found.get((symbol, kind), ends[symbol][side].node)
            found.update({(each, kind): node for each in chain})
    return found
