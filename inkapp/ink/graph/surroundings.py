"""What stands in for the drawing order on a traced page: each line's surroundings.

A pen's order tells which strokes belong together. Traced lines have none, and are cut wherever they
touch. So they are also paired with the lines that continue them and with the writing beside them,
and are described by the ink around them and by the faces, or enclosed areas, on either side.
"""

import cv2
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.inference.graphs import components
from inkapp.ink.graph import descriptors
from inkapp.ink.graph.descriptors import TINY, RunShapes

# Lengths are in typical stroke sizes.
GAP = 8.0
"""The widest gap across which a line may be continued, as between dashes."""

WORD_REACH = 5.0
LONG = 2.5
"""A larger run is no part of a letter, unless its writing is joined up."""

SPACINGS = 0.8, 2.4, 7.2
"""Of the grids of nine places at which the ink around a run is measured."""

_TOUCHING = 0.05
_CANDIDATES = 24
_FACE_CELL, _OVERSHOOT, _MOST_CELLS = 0.25, 0.6, 1200
_GRID = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])


class Surroundings:
    """The ends of a traced page's runs, as complex numbers. Run r has the ends 2r and 2r + 1.

    Attributes:
        headings: Unit vectors that point on, beyond each end.
        continued: The end that best carries on from each, or -1.
        detours: The length of the gap to that, with penalties for turning.
    """

    def __init__(self, shapes: RunShapes) -> None:
        self._shapes = shapes
        self._lines = lines = shapes.samples @ np.array([1, 1j])
        self._lengths = np.abs(np.diff(lines)).sum(axis=1)
        self.ends = lines[:, [0, -1]].ravel()
        back = np.ceil(31 * np.minimum(1, 1.2 / (self._lengths + TINY))).astype(int)
        inner = np.take_along_axis(lines, np.column_stack([back, -1 - back]), axis=1)
        self.headings = _unit(self.ends - inner.ravel())
        places = shapes.samples[:, [0, -1]].reshape(-1, 2)
        gaps, near = _nearest(places, GAP)
        own = np.arange(len(near))[:, None]
        is_other = near // 2 != own // 2
        self._meets = is_other & (gaps < _TOUCHING)
        self._near = near
        detours = np.where(is_other & ~self._meets, gaps + self._detours(own, near), np.inf)
        self.detours = np.minimum(detours.min(axis=1), 2 * GAP)
        self.continued = np.where(self.detours < 2 * GAP, near[own[:, 0], detours.argmin(1)], -1)

    def _detours(self, a: Ints, b: Ints) -> Floats:
        """Penalise the turns into and out of a gap. A dot has no direction, and makes none."""
        way, sure = _unit(self.ends[b] - self.ends[a]), np.minimum(1, 3 * self._lengths).repeat(2)
        leaving, entering = (
            (1 - (way * sign * self.headings[end].conj()).real) * sure[end]
            for end, sign in ((a, 1), (b, -1))
        )
        return np.asarray(8 * (leaving + entering))

    def pairs(self) -> Ints:
        """Return (k, 2) runs that meet, that continue each other, or that are writing close by."""
        end, rank = np.nonzero(self._meets)
        meeting = np.column_stack([end, self._near[end, rank]]) // 2
        onward = np.column_stack([np.arange(len(self.ends)), self.continued]) // 2
        return np.vstack([meeting, onward[self.continued >= 0], self._beside(meeting)])

    def _beside(self, meeting: Ints) -> Ints:
        """Pair each letter, or blot of small runs, with the nearest other on each of four sides."""
        centres, is_small = self._shapes.centres, self._lengths < 2 * LONG
        letter = components(len(centres), meeting[is_small[meeting].all(axis=1)])
        gaps, near = _nearest(centres, WORD_REACH)
        run, rank = np.nonzero(np.isfinite(gaps) & (letter[near] != letter[:, None]))
        order = np.argsort(gaps[run, rank], kind="stable")
        run, other = run[order], near[run, rank][order]
        dx, dy = (centres[other] - centres[run]).T
        _, first = np.unique(4 * letter[run] + 2 * (dx > dy) + (dx > -dy), return_index=True)
        return np.column_stack([run[first], other[first]])

    def features(self, node: Ints, other: Ints, described: Floats) -> tuple[Floats, Floats]:
        """Return a row for each run, and one for each arc from `node` to `other`."""
        faces = _Faces(self._lines, self._lengths, self.headings)
        at_ends = np.column_stack([self._meets.sum(axis=1), self.detours]).reshape(-1, 2, 2)
        nodes = [at_ends.min(axis=1), at_ends.max(axis=1), self._around(described), faces.of_runs()]
        return np.hstack(nodes), np.hstack([self._joints(node, other), faces.of_arcs(node, other)])

    def _joints(self, node: Ints, other: Ints) -> Floats:
        """Describe how the nearest ends of two runs face each other."""
        a, b = 2 * node[:, None] + [0, 0, 1, 1], 2 * other[:, None] + [0, 1, 0, 1]
        rows, nearest = np.arange(len(a)), np.abs(self.ends[a] - self.ends[b]).argmin(axis=1)
        a, b = a[rows, nearest], b[rows, nearest]
        step = (self.ends[b] - self.ends[a]) * self.headings[a].conj()
        turn = self.headings[b] * self.headings[a].conj()
        return np.column_stack(
            [
                *(step.real, np.abs(step.imag), turn.real, np.abs(turn.imag)),
                *(self._detours(a, b), self.continued[a] == b, self.continued[b] == a),
                *(self._meets[a].sum(axis=1), self._meets[b].sum(axis=1)),
            ]
        )

    def _around(self, described: Floats) -> Floats:
        """Measure straight ink in four directions, and curly ink, on grids about each run."""
        points = self._shapes.samples
        middles, steps = (points[:, 1:] + points[:, :-1]) / 2, np.diff(self._lines)
        curl = described[:, descriptors.TURNING] / (self._lengths + 1) + 1 / (self._lengths + 1)
        planes = np.rint(np.angle(steps) * 4 / np.pi).astype(int) % 4
        curly = curl.clip(0, 1)[:, None] * np.abs(steps)
        low, found = points.min(axis=(0, 1)), []
        extent = np.ptp(points, axis=(0, 1))
        for spacing in SPACINGS:
            cell = max(spacing / 2, 2 * extent.max() / _MOST_CELLS)
            width, height = (extent / cell).astype(int) + 7
            x, y = np.moveaxis(((middles - low) / cell).astype(int) + 3, 2, 0)
            cells = 5 * (y * width + x)
            density = np.bincount(
                np.append(cells + planes, cells + 4),
                np.append(np.abs(steps) - curly, curly) / cell,
                5 * width * height,
            ).reshape(height, width, 5)
            x, y = ((self._shapes.centres - low) / cell).astype(int).T + 3
            places = (y[:, None] + 2 * _GRID[:, 1]) * width + x[:, None] + 2 * _GRID[:, 0]
            smooth = cv2.GaussianBlur(density.astype(np.float32), (3, 3), 1).reshape(-1, 5)
            found.append(np.sqrt(smooth[places].reshape(len(places), -1)))
        return np.hstack(found)


class _Faces:
    """The areas that a page's lines enclose, once long ones are drawn a little further.

    Attributes:
        sides: (runs, 2) the faces to either side of each, the smaller first.
    """

    def __init__(self, lines: Floats, lengths: Floats, headings: Floats) -> None:
        low = complex(lines.real.min(), lines.imag.min())
        extent = max(np.ptp(lines.real), np.ptp(lines.imag))
        cell = max(_FACE_CELL, extent / _MOST_CELLS)
        self._lines = lines = np.asarray((lines - low) / cell + (8 + 8j))
        reach = np.where(lengths > LONG, _OVERSHOOT / cell, 0)[:, None]
        tips = lines[:, [0, -1]] + reach * headings.reshape(-1, 2)
        drawn = np.hstack([tips[:, :1], lines, tips[:, 1:]])
        paper = np.ones((int(lines.imag.max()) + 9, int(lines.real.max()) + 9), np.uint8)
        cv2.polylines(paper, list(np.dstack([drawn.real, drawn.imag]).astype(np.int32)), False, 0)
        _, face, stats, _ = cv2.connectedComponentsWithStats(paper, connectivity=4)
        self._stats, self._cell = np.asarray(stats, float), cell
        self._stats[0] = 0
        middles, normals = lines[:, 7:-7:8], 1.8j * _unit(lines[:, 9:-5:8] - lines[:, 5:-9:8])
        probes = np.stack([middles + normals, middles - normals], axis=1)
        seen = np.asarray(face)[probes.imag.astype(int), probes.real.astype(int)]
        areas = self._stats[:, cv2.CC_STAT_AREA]
        sides = np.take_along_axis(seen, areas[seen].argmax(axis=2)[..., None], axis=2)[..., 0]
        self.sides = np.take_along_axis(sides, areas[sides].argsort(axis=1), axis=1)

    def _shapes(self, faces: Ints) -> Floats:
        """Give their log widths and heights, and how much of their boxes they fill."""
        sides, areas = self._stats[faces, 2:4] + 1, self._stats[faces, cv2.CC_STAT_AREA]
        return np.column_stack([np.log(sides * self._cell) / 2, 3 * areas / sides.prod(axis=1)])

    def of_runs(self) -> Floats:
        """Describe the face on each side, and where the run lies in its box."""
        middles, found = self._lines.mean(axis=1), []
        for faces in self.sides.T:
            corners, sides = self._stats[faces, :2], self._stats[faces, 2:4] + 1
            places = 2 * (np.column_stack([middles.real, middles.imag]) - corners) / sides - 1
            found += [self._shapes(faces), places.clip(-2, 2), np.abs(places).clip(0, 2)]
        return np.column_stack([*found, self.sides[:, 0] == self.sides[:, 1]])

    def of_arcs(self, node: Ints, other: Ints) -> Floats:
        """Tell which sides two runs share, and describe the smallest such face."""
        shared = self.sides[node][:, :, None] == self.sides[other][:, None]
        is_shared = shared.any(axis=2)
        smallest = self.sides[node, is_shared.argmax(axis=1)] * is_shared.any(axis=1)
        return np.column_stack([shared.reshape(-1, 4), self._shapes(smallest)])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.abs(vectors) + 1e-9))


def _nearest(places: Floats, reach: float) -> tuple[Floats, Ints]:
    """Return each place's gaps to the nearest few, which are infinite beyond `reach`, and those."""
    gaps, near = KDTree(places).query(places, _CANDIDATES, distance_upper_bound=reach)
    return np.asarray(gaps), np.minimum(near, len(places) - 1)
