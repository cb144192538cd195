"""Finding the ink that runs between two neighbours, as a box's side does between two words."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.ink.polylines import SAMPLES
from inkapp.ink.shape import Shapes


def find_barriers(shapes: Shapes, pairs: Ints, places: Floats) -> Ints:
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
