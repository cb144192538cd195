"""RoIAlign: reading a feature map on a grid that is laid over each of some boxes."""

from math import floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel


def pool(
    source: NDArray[Any], stride: int, boxes: Floats, grid: Floats, out: NDArray[Any], rows: Ints
) -> None:
    """Write (len(grid) ** 2, channels) bilinear samples for each box to these rows of `out`.

    `grid` has the places along either side, as shares of it. Beyond the map, all is 0.
    """
    rounding = 0.5 if out.dtype == np.uint8 else 0.0
    _pool(source, ((boxes - 0.5) / stride).astype(np.float32), grid, out, rows, rounding)


@kernel
def _pool(
    source: NDArray[Any], boxes: Floats, grid: Floats, out: NDArray[Any], rows: Ints, start: float
) -> None:
    height, width, channels = source.shape
    single = np.float32
    for box in range(len(boxes)):
        left, top, right, bottom = boxes[box]
        for point in range(len(grid) ** 2):
            x = left + grid[point % len(grid)] * (right - left)
            y = top + grid[point // len(grid)] * (bottom - top)
            column, row, target = floor(x), floor(y), out[rows[box], point]
            across, down = single(x - column), single(y - row)
            west, east = (1 - across) * (0 <= column < width), across * (-1 <= column < width - 1)
            north, south = (1 - down) * (0 <= row < height), down * (-1 <= row < height - 1)
            x0, x1 = min(max(column, 0), width - 1), min(max(column + 1, 0), width - 1)
            y0, y1 = min(max(row, 0), height - 1), min(max(row + 1, 0), height - 1)
            a, b, c, d = source[y0, x0], source[y0, x1], source[y1, x0], source[y1, x1]
            wa, wb = single(north * west), single(north * east)
            wc, wd = single(south * west), single(south * east)
            for k in range(channels):
                upper = wa * single(a[k]) + wb * single(b[k])
                target[k] = single(start) + upper + wc * single(c[k]) + wd * single(d[k])
