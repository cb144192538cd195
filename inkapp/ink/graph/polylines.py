"""A page's strokes as one array, free of the device's units, position and sampling rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined
from inkapp.ink.strokes import Piece, Stroke


@dataclass(frozen=True, eq=False)
class PieceTable(Sequence[Piece]):
    """A sequence of pieces, stored as (n, 3) `rows` of stroke, start and stop.

    One array is quick to renumber, and no burden on the garbage collector.
    """

    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Piece]:
        return map(Piece._make, self.rows.tolist())

    @overload
    def __getitem__(self, index: int) -> Piece: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Piece, ...]: ...

    def __getitem__(self, index: int | slice) -> Piece | tuple[Piece, ...]:
        if isinstance(index, slice):
            return tuple(PieceTable(self.rows[index]))
        return Piece._make(self.rows[index].tolist())

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Ints:
        return np.array(self.rows, dtype, copy=copy)


SAMPLES = 32
"""Every run of ink is described from this many evenly spaced points."""


@dataclass(frozen=True, eq=False)
class Polylines:
    """A page's strokes end to end, measured in its median stroke size.

    Attributes:
        points: (p, 2).
        first: (strokes + 1,) each stroke's first point, then p.
        sizes: The diagonal of each stroke's bounding box.
        travelled: (p,) the pen's path length up to each point.
        unit: The length that counts as 1, in the strokes' own units.
    """

    points: Floats
    first: Ints
    sizes: Floats
    travelled: Floats
    unit: float

    @classmethod
    def of(cls, strokes: Sequence[Stroke], zoom: float = 1.0) -> "Polylines":
        """Normalise at least one stroke. `zoom` is the size that the median stroke gets."""
        points = np.concatenate([stroke.points for stroke in strokes], dtype=np.float64)
        first = np.cumsum([0, *(len(stroke.points) for stroke in strokes)])
        extent = np.maximum.reduceat(points, first[:-1]) - np.minimum.reduceat(points, first[:-1])
        sizes = np.hypot(*extent.T)
        unit = np.median(sizes[sizes > 0]) if sizes.any() else np.ptp(points, axis=0).max() or 1
        points = (points - points[0]) * (zoom / unit)
        steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
        return cls(points, first, sizes * (zoom / unit), np.cumsum(steps), float(unit / zoom))

    def stroke_at(self, indices: Ints) -> Ints:
        return np.searchsorted(self.first, indices, side="right") - 1

    def pieces(self, starts: Ints) -> PieceTable:
        """Name the runs that begin at these ascending points, which include each stroke's first."""
        strokes = self.stroke_at(starts)
        offsets = self.first[strokes]
        stops = np.append(starts[1:], len(self.points))
        return PieceTable(np.column_stack([strokes, starts - offsets, stops - offsets]))

    def span(self, piece: Piece) -> tuple[int, int]:
        """Return the half-open range of `points` that a piece covers."""
        offset = int(self.first[piece.stroke])
        return offset + piece.start, offset + piece.stop

    def last_points(self, starts: Ints) -> Ints:
        """Return where each run's line ends: at the next run's start, if in the same stroke."""
        stroke_ends = self.first[self.stroke_at(starts) + 1] - 1
        return np.asarray(np.minimum(np.append(starts[1:], len(self.points)), stroke_ends))

    def resample(self, start: Floats, stop: Floats) -> Floats:
        """Return (n, SAMPLES, 2) points, evenly spaced between two values of `travelled`."""
        along = np.linspace(start, stop, SAMPLES, axis=1)
        return np.stack([np.interp(along, self.travelled, axis) for axis in self.points.T], axis=2)


@inlined
def segment_distance(x: float, y: float, line: Floats, a: int, b: int) -> float:
    """Return the distance from (x, y) to the segment between `line[a]` and `line[b]`."""
    dx, dy = line[b, 0] - line[a, 0], line[b, 1] - line[a, 1]
    x, y = x - line[a, 0], y - line[a, 1]
    along = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-18)))
    return float(np.sqrt((x - along * dx) ** 2 + (y - along * dy) ** 2))
