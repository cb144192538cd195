"""Small pictures of groups of ink, one for each direction of line (after Ouyang and Davis)."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.ink.polylines import SAMPLES

DIRECTIONS = 4


def rasters(samples: Floats, group: Ints, boxes: Floats, side: int) -> Floats:
    """Draw each run into the (DIRECTIONS, side, side) picture of its group, within that's box."""
    drawn = np.zeros((len(boxes), DIRECTIONS, side, side), np.float32)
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
                (np.arctan2(dy, dx) / np.pi + 2) * DIRECTIONS,
            )
            for turn in range(2):
                share = sector % 1 if turn else 1 - sector % 1
                picture = drawn[group[run], (int(sector) + turn) % DIRECTIONS]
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
