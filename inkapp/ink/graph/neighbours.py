"""The neighbour graph of a page: which runs of ink are neighbours, and how they approach.

A barrier is ink that runs between two neighbours, as a box's side does between two words.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.ink.graph.descriptors import RunShapes
from inkapp.ink.graph.polylines import SAMPLES, Polylines, segment_distance
from inkapp.ink.graph.surroundings import Surroundings


@dataclass(frozen=True, eq=False)
class Arcs:
    """The directed arcs of an ink graph: first the m pairs as they are, then reversed.

    Attributes:
        node, other: (2m,) the two ends.
        distance: (2m,) between their ink.
        end_distance: (2m, 2) from the start and the end of `node` to the ink of `other`.
    """

    node: Ints
    other: Ints
    distance: Floats
    end_distance: Floats


@dataclass(frozen=True, eq=False)
class InkGraph:
    """The neighbour graph of a page, with the geometry that every model reads from it.

    Nodes are runs of ink in drawing order. They cover every point of the page once.

    Attributes:
        starts: (n,) each node's first point in `ink`.
        described: (n, descriptors.COLUMNS) the shape of each node.
        pairs: (m, 2) neighbouring nodes, the earlier first.
        approach: (m, COLUMNS) how the two come near each other.
        barriers: (m,) the node that runs between the two, or -1.
        surroundings: Those of a page that is read as a tracing, without its order.
    """

    ink: Polylines
    starts: Ints
    shapes: RunShapes
    described: Floats
    pairs: Ints
    approach: Floats
    barriers: Ints
    arcs: Arcs
    surroundings: Surroundings | None

    @classmethod
    def of(cls, ink: Polylines, cuts: Ints, as_traced: bool = False) -> "InkGraph":
        """Make a node of each stroke, or of each part of one between the points `cuts`."""
        starts = np.union1d(ink.first[:-1], cuts)
        shapes = RunShapes(
            ink.resample(ink.travelled[starts], ink.travelled[ink.last_points(starts)])
        )
        surroundings = Surroundings(shapes) if as_traced else None
        pairs = neighbour_pairs(shapes, surroundings)
        approach = measure_approach(shapes, pairs)
        ends = approach[:, END_TO_INK:END_TO_END]
        arcs = Arcs(
            node=pairs.T.ravel(),
            other=pairs.T[::-1].ravel(),
            distance=np.tile(approach[:, DISTANCE], 2),
            end_distance=np.vstack([ends[:, :2], ends[:, 2:]]),
        )
        barriers = find_barriers(shapes, pairs, approach[:, PLACE:CROSSING])
        described = shapes.of_runs()
        return cls(ink, starts, shapes, described, pairs, approach, barriers, arcs, surroundings)

    def __len__(self) -> int:
        return len(self.starts)

    def nodes_between(self, start: int, stop: int) -> range:
        """Return the nodes that begin within a half-open range of points."""
        return range(*np.searchsorted(self.starts, (start, stop)))


NEAREST = 6
"""Each run is paired with this many nearest runs, and with those drawn just after it."""

FOLLOWING = 2

NEAREST_TRACED = 4
"""Its surroundings give a traced run its other neighbours."""

ROW_REACH = 4.0
"""It is also paired with the nearest run this far above and below, as in another line of text."""

MOST_WITHIN = 256

# The columns of `measure_approach`.
DISTANCE = 0
END_TO_INK = 1  # from the start and end of the first run to the second, then the reverse
END_TO_END = END_TO_INK + 4  # start to start, start to end, end to start, end to end
PLACE = END_TO_END + 4  # how far along each run they come nearest, from 0 to 1
CROSSING = PLACE + 2  # the absolute cosine between the runs there
COLUMNS = CROSSING + 1


def neighbour_pairs(shapes: RunShapes, surroundings: Surroundings | None = None) -> Ints:
    """Return the (m, 2) distinct pairs of neighbours, lower run first, in sorted order."""
    count = len(shapes.samples)
    nearest, found = np.full((count, NEAREST), -1), np.full((count, NEAREST), np.inf)
    tiles, tile_boxes = _sweep(shapes.boxes)
    scratch = np.empty(len(tiles)), np.empty(SAMPLES)
    _find_nearest(shapes.by_axis, shapes.boxes, tiles, tile_boxes, *scratch, nearest, found)
    runs = np.arange(count)[:, None]
    if surroundings:
        some = nearest[:, :NEAREST_TRACED]
        near = np.column_stack([runs.repeat(NEAREST_TRACED), some.ravel()])
        runs, others = np.vstack([near, surroundings.pairs()]).T
    else:
        following = runs + np.arange(1, FOLLOWING + 1)
        others = np.hstack([nearest, _above_and_below(shapes.centres), following])
    keys = np.minimum(runs, others) * count + np.maximum(runs, others)
    return np.column_stack(np.divmod(np.unique(keys[(others >= 0) & (others < count)]), count))


def measure_approach(shapes: RunShapes, pairs: Ints) -> Floats:
    """Measure how the two runs of each pair come near each other, as (m, COLUMNS)."""
    measured = np.empty((len(pairs), COLUMNS))
    _approach(shapes.samples, shapes.by_axis, pairs, np.empty(SAMPLES), measured)
    return measured


def within(boxes: Floats, points: Floats) -> tuple[Ints, Ints]:
    """Pair each (left, top, right, bottom) box with the points in it, up to `MOST_WITHIN`."""
    order = np.argsort(points[:, 0], kind="stable")
    x, y = points[order].T
    start, stop = np.searchsorted(x, boxes[:, 0]), np.searchsorted(x, boxes[:, 2], side="right")
    room = int(np.minimum(stop - start, MOST_WITHIN).sum())
    box, point = np.empty(room, np.int64), np.empty(room, np.int64)
    found = _within(boxes, np.ascontiguousarray(y), start, stop, box, point)
    return box[:found], order[point[:found]]


@tight_kernel
def _within(boxes: Floats, y: Floats, start: Ints, stop: Ints, box: Ints, point: Ints) -> int:
    found = 0
    for index in range(len(boxes)):
        full = found + MOST_WITHIN
        for candidate in range(start[index], stop[index]):
            if boxes[index, 1] <= y[candidate] <= boxes[index, 3] and found < full:
                box[found], point[found] = index, candidate
                found += 1
    return found


def _above_and_below(centres: Floats) -> Ints:
    """Return (n, 2): the nearest centre within 45 degrees of straight up and down, or -1."""
    run, other = within(np.hstack([centres - ROW_REACH, centres + ROW_REACH]), centres)
    dx, dy = (centres[other] - centres[run]).T
    steep = np.flatnonzero(np.abs(dy) > np.abs(dx))
    steep = steep[np.argsort(np.hypot(dx, dy)[steep], kind="stable")]
    slots, first = np.unique(2 * run[steep] + (dy[steep] > 0), return_index=True)
    found = np.full(2 * len(centres), -1)
    found[slots] = other[steep[first]]
    return found.reshape(-1, 2)


def _sweep(boxes: Floats) -> tuple[Ints, Floats]:
    """Sort the runs into tiles of nearby ones. Return (tiles, size) runs, and the tiles' boxes."""
    side = int(np.ceil(len(boxes) ** (1 / 4)))
    size = -(-len(boxes) // side**2)
    column = np.argsort(np.argsort(boxes[:, 0])) // (size * side)
    order = np.lexsort((boxes[:, 1], column))
    tiles = np.pad(order, (0, -len(order) % size), mode="edge").reshape(-1, size)
    return tiles, np.hstack([boxes[tiles, :2].min(axis=1), boxes[tiles, 2:].max(axis=1)])


@tight_kernel
def _find_nearest(
    lines: Floats,
    boxes: Floats,
    tiles: Ints,
    tile_boxes: Floats,
    gaps: Floats,
    scratch: Floats,
    nearest: Ints,
    squared: Floats,
) -> None:
    """Fill in each run's `nearest` others, and their `squared` distances.

    Tiles are searched nearest first, and a box that lies beyond the best so far is skipped.
    """
    for run in range(len(lines)):
        found = squared[run]
        for tile in range(len(tiles)):
            gaps[tile] = box_gap(boxes, run, tile_boxes, tile)
        while True:
            tile = _lowest(gaps)
            if gaps[tile] >= found[-1]:
                break
            gaps[tile], previous = np.inf, -1
            for other in tiles[tile]:
                is_new = other != run and other != previous
                if is_new and box_gap(boxes, run, boxes, other) < found[-1]:
                    _squared_distances(lines[run], lines[other], scratch)
                    _insert(found, nearest[run], scratch[_lowest(scratch)], other)
                previous = other


@inlined
def box_gap(boxes: Floats, a: int, others: Floats, b: int) -> float:
    """Return the squared distance between two boxes."""
    dx = max(0.0, boxes[a, 0] - others[b, 2], others[b, 0] - boxes[a, 2])
    dy = max(0.0, boxes[a, 1] - others[b, 3], others[b, 1] - boxes[a, 3])
    return float(dx * dx + dy * dy)


@inlined
def _lowest(values: Floats) -> int:
    lowest = 0
    for index in range(1, len(values)):
        if values[index] < values[lowest]:
            lowest = index
    return lowest


@inlined
def _insert(keys: Floats, values: Ints, key: float, value: int) -> None:
    """Keep the lowest keys, in order."""
    for slot in range(len(keys)):
        if key < keys[slot]:
            keys[slot], key = key, keys[slot]
            values[slot], value = value, values[slot]


@inlined
def _squared_distances(a: Floats, b: Floats, out: Floats) -> None:
    """For each sample of `a`, write the squared distance to the nearest sample of `b`."""
    for i in range(SAMPLES):
        out[i] = np.inf
    for j in range(SAMPLES):
        x, y = b[0, j], b[1, j]
        for i in range(SAMPLES):
            out[i] = min(out[i], (a[0, i] - x) ** 2 + (a[1, i] - y) ** 2)


@inlined
def _point_to_line(x: float, y: float, line: Floats) -> tuple[float, int]:
    """Return the distance to the segments about the nearest sample, and that sample."""
    nearest, least = 0, np.inf
    for index in range(SAMPLES):
        squared = (line[index, 0] - x) ** 2 + (line[index, 1] - y) ** 2
        if squared < least - 1e-12:
            nearest, least = index, squared
    before = segment_distance(x, y, line, max(nearest - 1, 0), nearest)
    return min(
        before, segment_distance(x, y, line, nearest, min(nearest + 1, SAMPLES - 1))
    ), nearest


@tight_kernel
def _approach(
    samples: Floats, lines: Floats, pairs: Ints, scratch: Floats, measured: Floats
) -> None:
    last = SAMPLES - 1
    for row in range(len(pairs)):
        a, b, out = samples[pairs[row, 0]], samples[pairs[row, 1]], measured[row]
        _squared_distances(lines[pairs[row, 0]], lines[pairs[row, 1]], scratch)
        i = _lowest(scratch)
        forth, j = _point_to_line(a[i, 0], a[i, 1], b)
        out[DISTANCE] = min(forth, _point_to_line(b[j, 0], b[j, 1], a)[0])
        for end in range(2):
            x, y = a[end * last, 0], a[end * last, 1]
            out[END_TO_INK + end] = _point_to_line(x, y, b)[0]
            out[END_TO_INK + 2 + end] = _point_to_line(b[end * last, 0], b[end * last, 1], a)[0]
            for other in range(2):
                gap = np.hypot(b[other * last, 0] - x, b[other * last, 1] - y)
                out[END_TO_END + 2 * end + other] = gap
        out[PLACE], out[PLACE + 1] = i / last, j / last
        out[CROSSING] = abs(np.cos(_heading(a, i) - _heading(b, j)))


@inlined
def _heading(line: Floats, index: int) -> float:
    before, after = max(index - 2, 0), min(index + 2, SAMPLES - 1)
    return float(np.arctan2(line[after, 1] - line[before, 1], line[after, 0] - line[before, 0]))


def find_barriers(shapes: RunShapes, pairs: Ints, places: Floats) -> Ints:
    """Return for each pair the largest neighbour of either that lies between them, or -1.

    `places` is (m, 2): how far along each of the two they come nearest, from 0 to 1.
    """
    nearest = shapes.samples[pairs, np.rint(places * (SAMPLES - 1)).astype(np.int64)]
    # Starting a little inside each run tells ink that parts them from ink that they both touch.
    gaps = 0.8 * nearest + 0.2 * shapes.centres[pairs]
    others = pairs[:, ::-1].ravel()[np.argsort(pairs.ravel(), kind="stable")]
    first = np.concatenate([[0], np.cumsum(np.bincount(pairs.ravel()))])
    barrier = np.full(len(pairs), -1)
    _barriers(shapes.samples, shapes.boxes, pairs, gaps, first, others, barrier)
    return barrier


@tight_kernel
def _barriers(
    samples: Floats,
    boxes: Floats,
    pairs: Ints,
    gaps: Floats,
    first: Ints,
    others: Ints,
    barrier: Ints,
) -> None:
    for row in range(len(pairs)):
        largest = 0.0
        for end in pairs[row]:
            for run in others[first[end] : first[end + 1]]:
                size = boxes[run, 2] - boxes[run, 0] + boxes[run, 3] - boxes[run, 1]
                third = run != pairs[row, 0] and run != pairs[row, 1]
                if third and size > largest and _crosses(samples[run], gaps[row]):
                    barrier[row], largest = run, size


@inlined
def _crosses(line: Floats, segment: Floats) -> bool:
    x, y = segment[0, 0], segment[0, 1]
    dx, dy = segment[1, 0] - x, segment[1, 1] - y
    side = (line[0, 0] - x) * dy - (line[0, 1] - y) * dx
    for index in range(1, SAMPLES):
        previous, side = side, (line[index, 0] - x) * dy - (line[index, 1] - y) * dx
        if previous * side < 0:
            back = side / (side - previous)
            at_x = line[index, 0] + back * (line[index - 1, 0] - line[index, 0]) - x
            at_y = line[index, 1] + back * (line[index - 1, 1] - line[index, 1]) - y
            if 0 < at_x * dx + at_y * dy < dx * dx + dy * dy:
                return True
    return False
