"""Following the branches of a skeleton through its junctions, as a pen would have gone."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.components import components
from inkapp.ink.tracing.skeleton import Skeleton

SPUR = 1.2
"""A shorter branch, in widths of the ink at its junction, comes from thinning and not the pen."""

LOOK_AHEAD = 5.0
"""How far along a branch its direction is taken, in pen widths."""

MOST_TURN = np.radians(30)
"""A line goes on through a junction if it turns by less than this."""

LEAD = np.radians(25)
"""Any other way on must turn by this much more: a wrong join cannot be undone by grouping."""

_MOST_BRANCHES = 6
_NO_PARTNER = -1


def follow_lines(skeleton: Skeleton, pen_width: float) -> list[Floats]:
    """Return the points of each line. Lines that meet share their junction's point."""
    junction, kept = _junctions(skeleton, pen_width)
    places = _centres(skeleton, junction)
    # Branch b has the ends 2b and 2b + 1.
    meeting: dict[int, list[int]] = defaultdict(list)
    for end in np.flatnonzero(kept.repeat(2)).tolist():
        meeting[junction[end]].append(end)
    headings = _headings(skeleton, round(LOOK_AHEAD * pen_width))
    partner = np.full(len(junction), _NO_PARTNER)
    for ends in meeting.values():
        for a, b in _continuations(ends, headings):
            partner[a], partner[b] = b, a

    def points_from(end: int) -> Floats:
        pixels = skeleton.path[skeleton.first[end // 2] : skeleton.first[end // 2 + 1]]
        inner = skeleton.points[pixels[1:-1]][:: -1 if end % 2 else 1]
        return np.vstack([inner, places[junction[end ^ 1]]])

    lines = [
        np.vstack([places[junction[chain[0]]], *map(points_from, chain)])
        for chain in _chains(partner, kept)
    ]
    dots = places[np.setdiff1d(junction[~kept.repeat(2)], junction[kept.repeat(2)])]
    return [*lines, *dots[:, None]]


def _junctions(skeleton: Skeleton, pen_width: float) -> tuple[Ints, Bools]:
    """Shrink short branches to points. Return the junction of each end, and the branches left.

    That removes spurs, and makes one crossing of the two forks that thinning turns it into.
    """
    pixels, ends = np.unique(skeleton.ends, return_inverse=True)
    widths = np.maximum(pen_width, skeleton.widths[skeleton.ends].max(axis=1))
    kept = skeleton.lengths > SPUR * widths
    return components(len(pixels), ends[~kept])[ends.ravel()], kept


def _centres(skeleton: Skeleton, junction: Ints) -> Floats:
    """Place each junction amid its forks. The tips of spurs hardly count."""
    pixels = skeleton.ends.ravel()
    weights = np.bincount(pixels)[pixels] ** 2.0
    sums = [np.bincount(junction, weights * axis) for axis in skeleton.points[pixels].T]
    return np.column_stack(sums) / np.bincount(junction, weights)[:, None]


def _headings(skeleton: Skeleton, reach: int) -> Floats:
    """Return the angle at which each end leaves its junction, past the bend that thinning makes."""
    ends = np.column_stack([skeleton.first[:-1], skeleton.first[1:] - 1])
    far = np.minimum(reach, np.diff(ends)) * (1, -1)
    near = np.sign(far) * (np.abs(far) // 4)
    chords = (
        skeleton.points[skeleton.path[ends + far]] - skeleton.points[skeleton.path[ends + near]]
    )
    return np.asarray(np.arctan2(chords[..., 1], chords[..., 0]).ravel())


def _continuations(ends: list[int], headings: Floats) -> Iterator[tuple[int, int]]:
    """Pair the ends at one junction that clearly continue each other."""
    if len(ends) == 2:
        yield ends[0], ends[1]
    elif len(ends) <= _MOST_BRANCHES:
        turns = {
            (a, b): abs((headings[a] - headings[b]) % (2 * np.pi) - np.pi)
            for a, b in combinations(ends, 2)
        }
        for pair, turn in turns.items():
            rivals = (each for other, each in turns.items() if len({*pair, *other}) == 3)
            if turn < MOST_TURN and turn + LEAD < min(rivals):
                yield pair


def _chains(partner: Ints, kept: Bools) -> Iterator[list[int]]:
    """List each line as the ends by which it enters its branches. Closed lines come last."""
    unused = kept.copy()
    for end in np.argsort(partner != _NO_PARTNER, kind="stable").tolist():
        chain = []
        while end != _NO_PARTNER and unused[end // 2]:
            unused[end // 2] = False
            chain.append(end)
            end = partner[end ^ 1]
        if chain:
            yield chain
