"""Shape descriptors of sets of runs of ink, whatever their order and direction.

There are geometric statistics, and small rasters with one plane for each direction of line (after
Ouyang and Davis).
"""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.ink.graph.polylines import SAMPLES

TINY = 1e-3
"""A length too small to matter, in typical stroke sizes. It keeps ratios finite."""

MOST_MEMBERS = 24
"""A larger set is described from an even sample of its runs."""

# The columns of a description. Positions are within the bounding box, from -1 to 1.
WIDTH, HEIGHT, SIZE, ASPECT, LENGTH, DENSITY, COUNT = range(7)
MOMENTS = 7  # means of x, y, xx, yy, xy, r, the larger of |x| and |y|, and |x| + |y|
SPREADS = MOMENTS + 8  # deviations of the last three: small for a circle, a box, a diamond
THINNESS = SPREADS + 3  # how nearly the ink lies on one line, in any direction
OUTLINE = THINNESS + 1  # the reach in 12 directions off the axes
DIRECTIONS = OUTLINE + 12  # the share of ink running in each of 8 directions
TURNING = DIRECTIONS + 8  # total, squared, sharpest
GAPS = TURNING + 3  # from a run's end to the nearest other end: largest, mean, and loose ends
COLUMNS = GAPS + 3

BRIEF = [*range(MOMENTS), *range(SPREADS, OUTLINE), *range(TURNING, COLUMNS)]
"""The columns that are enough to describe a neighbour, or a union."""

_ANGLES = np.array([step * np.pi / 8 for step in range(16) if step % 4])
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


class RunShapes:
    """The runs of a page, resampled to (n, SAMPLES, 2) `samples`, to be described in any sets.

    `by_axis` holds the same as (n, 2, SAMPLES), over which loops vectorise.
    """

    def __init__(self, samples: Floats) -> None:
        self.samples = samples
        self.by_axis = np.ascontiguousarray(samples.transpose(0, 2, 1))
        self.boxes = np.hstack([self.by_axis.min(axis=2), self.by_axis.max(axis=2)])
        self.centres = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        self._totals = np.zeros((len(samples), COLUMNS))
        _run_totals(samples, self._totals)

    def of_runs(self) -> Floats:
        """Describe each run alone, as (n, COLUMNS)."""
        return self.of_groups(np.arange(len(self.samples)))

    def of_groups(self, group: Ints) -> Floats:
        """Describe each group, given the group of each run, numbered from 0."""
        names = np.arange(group.max() + 1)
        return self.of_unions(group, np.column_stack([names, names]))

    def of_unions(self, group: Ints, pairs: Ints) -> Floats:
        """Describe the ink of each of the (m, 2) pairs of groups, which may be the same group."""
        members = np.argsort(group, kind="stable")
        first = np.concatenate([[0], np.cumsum(np.bincount(group))])
        pairs = np.ascontiguousarray(pairs)
        runs, out = np.empty(MOST_MEMBERS, np.int64), np.zeros((len(pairs), COLUMNS))
        _describe_unions(self.samples, self.boxes, self._totals, members, first, pairs, runs, out)
        return out.astype(np.float32)


@tight_kernel
def _run_totals(samples: Floats, totals: Floats) -> None:
    """Measure what does not depend on a set's frame, in the columns where it is reported."""
    for run in range(len(samples)):
        total, heading = totals[run], np.nan
        for index in range(1, SAMPLES):
            dx = samples[run, index, 0] - samples[run, index - 1, 0]
            dy = samples[run, index, 1] - samples[run, index - 1, 1]
            step = np.sqrt(dx * dx + dy * dy)
            if step < 1e-9:
                continue
            angle = np.arctan2(dy, dx)
            sector = angle / np.pi * 8 + 16
            total[LENGTH] += step
            total[DIRECTIONS + int(sector) % 8] += step * (1 - sector % 1)
            total[DIRECTIONS + (int(sector) + 1) % 8] += step * (sector % 1)
            if not np.isnan(heading):
                turn = np.pi - abs(np.pi - abs(angle - heading))
                total[TURNING] += turn
                total[TURNING + 1] += turn * turn
                total[TURNING + 2] = max(total[TURNING + 2], turn)
            heading = angle


@tight_kernel
def _describe_unions(
    samples: Floats,
    boxes: Floats,
    totals: Floats,
    members: Ints,
    first: Ints,
    pairs: Ints,
    runs: Ints,
    described: Floats,
) -> None:
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        in_a = first[a + 1] - first[a]
        count = in_a + (first[b + 1] - first[b] if a != b else 0)
        taken = min(count, MOST_MEMBERS)
        for slot in range(taken):
            index = slot * count // taken
            runs[slot] = members[first[a] + index if index < in_a else first[b] + index - in_a]
        described[row, COUNT] = count
        _add_totals(totals, runs[:taken], described[row])
        _add_layout(samples, boxes, totals, runs[:taken], described[row])
        _add_gaps(samples, runs[:taken], described[row])


@inlined
def _add_totals(totals: Floats, runs: Ints, out: Floats) -> None:
    for run in runs:
        out[LENGTH] += totals[run, LENGTH]
        out[TURNING] += totals[run, TURNING]
        out[TURNING + 1] += totals[run, TURNING + 1]
        out[TURNING + 2] = max(out[TURNING + 2], totals[run, TURNING + 2])
    for run in runs:
        for column in range(DIRECTIONS, TURNING):
            out[column] += totals[run, column] / (out[LENGTH] + TINY)


@inlined
def _add_layout(samples: Floats, boxes: Floats, totals: Floats, runs: Ints, out: Floats) -> None:
    """Fill in the size, and where the ink lies within its bounding box."""
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for run in runs:
        left, top = min(left, boxes[run, 0]), min(top, boxes[run, 1])
        right, bottom = max(right, boxes[run, 2]), max(bottom, boxes[run, 3])
    width, height = right - left, bottom - top
    size = np.sqrt(width**2 + height**2)
    out[WIDTH], out[HEIGHT], out[SIZE] = width, height, size
    out[ASPECT] = (width + TINY) / (width + height + 2 * TINY)
    out[DENSITY] = out[LENGTH] / (size + TINY)

    # A straight line's box is not stretched square, which would magnify the hand's tremor.
    half_x, half_y = max(width, size / 8, TINY) / 2, max(height, size / 8, TINY) / 2
    for run in runs:
        weight = (totals[run, LENGTH] + TINY) / (out[LENGTH] + TINY * len(runs)) / SAMPLES
        for index in range(SAMPLES):
            x = (samples[run, index, 0] - (left + right) / 2) * (1 / half_x)
            y = (samples[run, index, 1] - (top + bottom) / 2) * (1 / half_y)
            _add_point(x, y, weight, out)
    for norm in range(3):
        out[SPREADS + norm] = np.sqrt(max(0, out[SPREADS + norm] - out[MOMENTS + 5 + norm] ** 2))
    mean_x, mean_y = out[MOMENTS], out[MOMENTS + 1]
    xx = (out[MOMENTS + 2] - mean_x * mean_x) * half_x * half_x
    yy = (out[MOMENTS + 3] - mean_y * mean_y) * half_y * half_y
    xy = (out[MOMENTS + 4] - mean_x * mean_y) * half_x * half_y
    out[THINNESS] = np.sqrt((xx - yy) ** 2 + 4 * xy**2) / (xx + yy + TINY**2)


@inlined
def _add_point(x: float, y: float, weight: float, out: Floats) -> None:
    norms = (np.sqrt(x * x + y * y), max(abs(x), abs(y)), abs(x) + abs(y))
    for column, value in enumerate((x, y, x * x, y * y, x * y)):
        out[MOMENTS + column] += weight * value
    for column, value in enumerate(norms):
        out[MOMENTS + 5 + column] += weight * value
        out[SPREADS + column] += weight * value * value
    for direction in range(len(_COS)):
        reach = x * _COS[direction] + y * _SIN[direction]
        out[OUTLINE + direction] = max(out[OUTLINE + direction], reach)


@inlined
def _add_gaps(samples: Floats, runs: Ints, out: Floats) -> None:
    """Measure how well the runs' ends meet each other, as in a closed outline."""
    ends = 2 * len(runs)
    for end in range(ends):
        run, index = runs[end // 2], end % 2 * (SAMPLES - 1)
        nearest = np.inf
        for other in range(ends):
            other_run, other_index = runs[other // 2], other % 2 * (SAMPLES - 1)
            dx = samples[run, index, 0] - samples[other_run, other_index, 0]
            dy = samples[run, index, 1] - samples[other_run, other_index, 1]
            if other != end:
                nearest = min(nearest, dx * dx + dy * dy)
        gap = np.sqrt(nearest) / (out[SIZE] + TINY)
        out[GAPS] = max(out[GAPS], gap)
        out[GAPS + 1] += gap / ends
        out[GAPS + 2] += min(1.0, gap * 4)


RASTER_DIRECTIONS = 4


def rasters(samples: Floats, group: Ints, boxes: Floats, side: int) -> Floats:
    """Draw each run into its group's (directions, side, side) raster, within the group's box."""
    drawn = np.zeros((len(boxes), RASTER_DIRECTIONS, side, side), np.float32)
    _draw(samples, group, boxes, drawn)
    return np.sqrt(drawn, out=drawn).reshape(len(boxes), -1)


@tight_kernel
def _draw(samples: Floats, group: Ints, boxes: Floats, drawn: Floats) -> None:
    side = drawn.shape[2]
    for run in range(len(samples)):
        box = boxes[group[run]]
        left, top, right, bottom = box[0], box[1], box[2], box[3]
        least = max(right - left, bottom - top, 1e-3) / 3
        zoom_x, zoom_y = (
            (side - 1) / max(right - left, least),
            (side - 1) / max(bottom - top, least),
        )
        for index in range(1, SAMPLES):
            x = (samples[run, index, 0] - (left + right) / 2) * zoom_x + (side - 1) / 2
            y = (samples[run, index, 1] - (top + bottom) / 2) * zoom_y + (side - 1) / 2
            dx = (samples[run, index, 0] - samples[run, index - 1, 0]) * zoom_x
            dy = (samples[run, index, 1] - samples[run, index - 1, 1]) * zoom_y
            length, sector = (
                np.sqrt(dx * dx + dy * dy),
                (np.arctan2(dy, dx) / np.pi + 2) * RASTER_DIRECTIONS,
            )
            for turn in range(2):
                share = sector % 1 if turn else 1 - sector % 1
                picture = drawn[group[run], (int(sector) + turn) % RASTER_DIRECTIONS]
                _dab(picture, x - dx / 2, y - dy / 2, length * share)


@inlined
def _dab(picture: Floats, x: float, y: float, amount: float) -> None:
    x, y = min(max(x, 0), len(picture) - 1.001), min(max(y, 0), len(picture) - 1.001)
    column, row = int(x), int(y)
    across, down = x - column, y - row
    picture[row, column] += amount * (1 - across) * (1 - down)
    picture[row, column + 1] += amount * across * (1 - down)
    picture[row + 1, column] += amount * (1 - across) * down
    picture[row + 1, column + 1] += amount * across * down
