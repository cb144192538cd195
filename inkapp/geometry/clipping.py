"""The union, difference and cutting of polygons, which leave their other vertices in place.

Every side is split wherever another meets it. A piece is on the result's outline if just one of
its two sides is in the result, which also settles shared sides, bridges and self-crossings. Time
and memory grow with the square of the number of vertices.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry.outlines import bridged

Outlines = Sequence[Floats]
"""The union of some (n, 2) outlines, each filled by the even-odd rule."""

_NO_PATH = np.empty((0, 2))
_SNAP_DECIMALS = 9
_ON_SIDE = 1e-8
_BESIDE = 1e-6
"""How far from a piece its two sides are looked at."""
_DECIMALS = 2
"""Of a pixel, in the result. Further digits would only clutter exports."""


def united(first: Outlines, second: Outlines) -> list[Floats]:
    """Return an outline for each part of the union, with bridges of no width to its holes."""
    both = [*first, *second]
    return _outlines_where(both, lambda places: _holds(both, places))


def subtracted(first: Outlines, second: Outlines) -> list[Floats]:
    """Return likewise what is in the first and not in the second."""
    return _outlines_where(
        [*first, *second], lambda places: _holds(first, places) & ~_holds(second, places)
    )


def severed(outlines: Outlines, path: Floats) -> list[Floats]:
    """Return likewise the parts that there are once a line through (n, 2) points has cut them."""
    return _outlines_where(outlines, lambda places: _holds(outlines, places), path)


def _outlines_where(
    outlines: Outlines, is_in: Callable[[Floats], Bools], path: Floats = _NO_PATH
) -> list[Floats]:
    starts = np.vstack([path[:-1], *outlines])
    ends = np.vstack([path[1:], *(np.roll(each, -1, axis=0) for each in outlines)])
    nodes, pieces, sources = _arrangement(starts, ends)
    middles, aside = _probes(nodes[pieces[:, 0]], nodes[pieces[:, 1]])
    left, right = is_in(middles + aside), is_in(middles - aside)
    is_rim = (left != right) | (sources < len(path) - 1)
    sides = np.vstack([pieces[is_rim & left], pieces[is_rim & right, ::-1]])
    loops = [nodes[loop] for face in _faces(nodes, sides) for loop in _untangled(face)]
    parts = [[loop] for loop in sorted(loops, key=_area) if _area(loop) > 0]
    for hole in (loop for loop in loops if _area(loop) < 0):
        middle, aside = _probes(hole[:1], hole[1:2])
        if part := next((each for each in parts if _holds(each[:1], middle + aside)[0]), None):
            part.append(hole)
    tidy = ([_tidied(loop) for loop in part] for part in reversed(parts))
    return [bridged([loop for loop in part if len(loop) > 2]) for part in tidy if len(part[0]) > 2]


def _arrangement(starts: Floats, ends: Floats) -> tuple[Floats, Ints, Ints]:
    """Split segments where they meet.

    Returns:
        Every end and crossing, the pairs of those that a piece of a segment joins, and for each
        piece, the first segment that has it.
    """
    steps = ends - starts
    with np.errstate(divide="ignore", invalid="ignore"):  # Parallel sides do not cross.
        shares = _cross(starts - starts[:, None], steps) / _cross(steps[:, None], steps)
    within = (shares > 0) & (shares < 1)
    own, other = np.nonzero(np.triu(within & within.T))
    crossings = starts[own] + shares[own, other, None] * steps[own]
    nodes = np.unique(np.vstack([starts, ends, crossings]).round(_SNAP_DECIMALS), axis=0)
    pieces = [np.empty((0, 3), np.intp)]
    for source in np.flatnonzero(steps.any(axis=1)):
        start, step, length = starts[source], steps[source], np.hypot(*steps[source])
        along, across = (nodes - start) @ step / length, _cross(nodes - start, step) / length
        is_between = np.abs(along - length / 2) <= length / 2 + _ON_SIDE
        on = np.flatnonzero(is_between & (np.abs(across) <= _ON_SIDE))
        on = on[along[on].argsort()]
        pieces.append(np.column_stack([on[:-1], on[1:], np.full(len(on) - 1, source)]))
    rows = np.vstack(pieces)
    pairs, firsts = np.unique(np.sort(rows[:, :2], axis=1), axis=0, return_index=True)
    return nodes, pairs, rows[firsts, 2]


def _probes(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return the middles of sides, and a small step from each into a loop of positive area."""
    x, y = (ends - starts).T
    return (starts + ends) / 2, np.column_stack([-y, x]) * _BESIDE / np.hypot(x, y)[:, None]


def _holds(outlines: Outlines, places: Floats) -> Bools:
    inside = np.zeros(len(places), bool)
    for starts in outlines:
        ends = np.roll(starts, -1, axis=0)
        place, side = np.nonzero((starts[:, 1] > places[:, 1:]) != (ends[:, 1] > places[:, 1:]))
        steps = (ends - starts)[side]
        is_passed = _cross(places[place] - starts[side], steps) * steps[:, 1] > 0
        inside |= np.bincount(place[is_passed], minlength=len(places)) % 2 == 1
    return inside


def _faces(nodes: Floats, sides: Ints) -> Iterator[list[int]]:
    """Walk round each area that directed sides have on their left, by always turning hardest."""
    headings = np.arctan2(*(nodes[sides[:, 1]] - nodes[sides[:, 0]]).T[::-1]).tolist()
    (starts, ends), leaving = sides.T.tolist(), defaultdict[int, list[int]](list)
    for side, start in enumerate(starts):
        leaving[start].append(side)

    def following(side: int) -> int:
        def rank(other: int) -> tuple[bool, float]:
            turn = (headings[other] - headings[side] + math.pi) % math.tau
            return ends[other] != starts[side], turn  # Going back is the last resort.

        return max(leaving[ends[side]], key=rank, default=side)

    unwalked = dict(enumerate(starts))
    for side in range(len(sides)):
        face = []
        while side in unwalked:
            face.append(unwalked.pop(side))
            side = following(side)
        if face:
            yield face


def _untangled(face: list[int]) -> Iterator[list[int]]:
    """Split a closed walk into loops that pass no node twice, and drop its dead ends."""
    path: list[int] = []
    for node in (*face, face[0]):
        if node in path:
            path, loop = path[: path.index(node)], path[path.index(node) :]
            if len(loop) > 2:
                yield loop
        path.append(node)


def _tidied(loop: Floats) -> Floats:
    loop = loop.round(_DECIMALS)
    return np.asarray(loop[np.abs(loop - np.roll(loop, 1, axis=0)).max(axis=1) > 0.015])


def _area(loop: Floats) -> float:
    return float(_cross(loop - loop[0], np.roll(loop, -1, axis=0) - loop[0]).sum() / 2)


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
