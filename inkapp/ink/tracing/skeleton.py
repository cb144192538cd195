"""Thinning ink to a skeleton, and following its branches through junctions as a pen would."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import kernel
from inkapp.inference.graphs import components

_AROUND = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
"""The steps to a pixel's neighbours, anticlockwise from the right. Odd ones are diagonal."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The middle lines of ink, as branches that end at junctions and loose ends.

    Attributes:
        points: (n, 2) the centre of each pixel, x then y.
        widths: (n,) of the ink there.
        path: The pixels of every branch in turn, with both its ends. A dot is one pixel.
        first: (branches + 1,) where each branch begins in `path`, then the length of that.
    """

    points: Floats
    widths: Floats
    path: Ints
    first: Ints

    @classmethod
    def of(cls, ink: Bools) -> "Skeleton":
        padded = np.pad(np.ascontiguousarray(ink), 1)
        depth = cv2.distanceTransform(padded.view(np.uint8), cv2.DIST_L2, 3).ravel()
        steps = _AROUND @ (1, padded.shape[1])
        pixels = _thin(padded.ravel(), steps)
        y, x = np.divmod(pixels, padded.shape[1])
        neighbours = _neighbours(pixels, steps)
        degree = (neighbours >= 0).sum(axis=1)
        path, first = _walk(neighbours, degree, np.argsort(degree == 2, kind="stable"))
        return cls(np.column_stack([x, y]) - 0.5, 2 * depth[pixels] - 0.5, path, first)

    @property
    def ends(self) -> Ints:
        """(branches, 2): the first and last pixel of each."""
        return np.asarray(self.path[np.column_stack([self.first[:-1], self.first[1:] - 1])])

    @property
    def lengths(self) -> Floats:
        steps = np.hypot(*np.diff(self.points[self.path], axis=0).T)
        travelled = np.append(0, np.cumsum(steps))
        return np.asarray(travelled[self.first[1:] - 1] - travelled[self.first[:-1]])


def _removable() -> tuple[Bools, Bools]:
    """Tabulate Guo and Hall's two passes by a pixel's neighbours, taken as the bits of a byte.

    A pixel goes if that splits nothing, shortens no line, and it lies on the pass's side.
    """
    ring = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    side, corner = ring[::2], ring[1::2]
    next_side = np.roll(side, -1, axis=0)
    crossings = (~side & (corner | next_side)).sum(axis=0)
    company = np.minimum((side | corner).sum(axis=0), (corner | next_side).sum(axis=0))
    spare = (crossings == 1) & (company >= 2) & (company <= 3)
    sheltered = side & (corner | next_side | ~np.roll(corner, 1, axis=0))
    return spare & ~sheltered[0], spare & ~sheltered[2]


def _thin(ink: Bools, steps: Ints) -> Ints:
    """Peel a flattened picture with a blank border in place, and return the pixels that stay.

    Only the neighbours of peeled pixels are looked at again, so a thick blot costs just its area.
    """
    pixels = np.flatnonzero(ink)
    exposed: Ints = pixels
    passes = _removable()
    touched = np.zeros_like(ink)
    while len(exposed):
        for removable in passes:
            gone = removable[np.packbits(ink[exposed[:, None] + steps], bitorder="little")]
            ink[exposed[gone]] = False
            bared = (exposed[gone, None] + steps).ravel()
            touched[bared] = True
            bared = bared[ink[bared]]
            exposed = _distinct(np.append(exposed[~gone], bared))
        exposed = exposed[touched[exposed]]
        touched[exposed] = False
    return pixels[ink[pixels]]


def _distinct(pixels: Ints) -> Ints:
    """As `np.unique`, whose hashing is several times slower on these nearly sorted indices."""
    pixels = np.sort(pixels)
    return np.asarray(pixels[np.diff(pixels, prepend=-1) > 0])


def _neighbours(pixels: Ints, steps: Ints) -> Ints:
    """Return (n, 8) neighbours or -1. A diagonal is left out if two straight steps lead there."""
    wanted = pixels[:, None] + steps
    found = np.searchsorted(pixels, wanted).clip(max=len(pixels) - 1)
    present = pixels[found] == wanted
    present[:, 1::2] &= ~present[:, ::2] & ~np.roll(present[:, ::2], -1, axis=1)
    return np.where(present, found, -1)


@kernel
def _walk(neighbours: Ints, degree: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Use up every link. Pixels within lines come last in `starts`, and so begin only loops."""
    room = degree.sum() + 2 * len(degree)
    path, first = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
    size = branches = 0
    for start in starts:
        while degree[start] == 0 or _way_on(neighbours, start) >= 0:
            path[size] = pixel = start
            size += 1
            way = _way_on(neighbours, pixel)
            while way >= 0:
                following = neighbours[pixel, way]
                neighbours[pixel, way] = neighbours[following, (way + 4) % 8] = -1
                path[size] = pixel = following
                size += 1
                way = _way_on(neighbours, pixel) if degree[pixel] == 2 else -1
            branches += 1
            first[branches] = size
            if degree[start] == 0:
                break
    return path[:size], first[: branches + 1]


@kernel
def _way_on(neighbours: Ints, pixel: int) -> int:
    for way in range(8):
        if neighbours[pixel, way] >= 0:
            return way
    return -1


SPUR, BRIDGE = 0.7, 1.1
"""A shorter branch, to a loose end or between two junctions, comes from thinning and not the pen.

Both are in widths of the ink at its junction. Any more, and small letters would shrink to dots."""

_HAIR, _CLOGGED = 0.35, 1.4
"""Ink that is finer is noise, and ink that is wider is a clogged loop. In pen widths."""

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
    widths = skeleton.widths[skeleton.ends].max(axis=1).clip(pen_width, _CLOGGED * pen_width)
    is_loose = (np.bincount(ends.ravel())[ends] == 1).any(axis=1)
    is_hair = skeleton.widths[skeleton.ends].min(axis=1) < _HAIR * pen_width
    kept = skeleton.lengths > np.where(is_loose & ~is_hair, SPUR, BRIDGE) * widths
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
