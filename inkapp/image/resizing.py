"""Smaller views of a picture."""

from math import sqrt
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.compiled import inlined

Pixels = NDArray[Any]


def shape_within(shape: tuple[int, ...], pixels: float) -> tuple[int, int]:
    """Scale a shape down until it holds about so many pixels."""
    zoom = min(1.0, sqrt(pixels / (shape[0] * shape[1])))
    return max(1, round(shape[0] * zoom)), max(1, round(shape[1] * zoom))


def averaged(picture: Pixels, shape: tuple[int, int]) -> Pixels:
    """Shrink a picture. Halving comes first, since OpenCV does that many times faster."""
    while picture.shape[0] >= 4 * shape[0] and picture.shape[1] >= 4 * shape[1]:
        half = picture.shape[1] // 2, picture.shape[0] // 2
        picture = cv2.resize(picture, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_AREA)


def enlarged(labels: Pixels, shape: tuple[int, ...]) -> Pixels:
    """Give the pixel at (y, x) the label at (y * h // height, x * w // width)."""
    rows, columns = (np.arange(shape[axis]) * labels.shape[axis] // shape[axis] for axis in (0, 1))
    return np.asarray(labels.take(columns, axis=1).take(rows, axis=0))


def lab(rgb: Pixels) -> Pixels:
    """Convert to CIELAB as float32, with lightness from 0 to 100."""
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


@inlined
def cell_span(cell: int, coarse: tuple[int, ...], fine: tuple[int, ...]) -> tuple[int, ...]:
    """Return the top, bottom, left and right of the pixels that one is `enlarged` to."""
    row, column = divmod(cell, coarse[1])
    top, bottom = -(-row * fine[0] // coarse[0]), -(-(row + 1) * fine[0] // coarse[0])
    return top, bottom, -(-column * fine[1] // coarse[1]), -(-(column + 1) * fine[1] // coarse[1])


@inlined
def difference(a: Pixels, ay: int, ax: int, b: Pixels, by: int, bx: int) -> Any:
    """Return the squared distance between the colours of a pixel of `a` and one of `b`."""
    total = np.int64(0)
    for channel in range(3):
        total += (np.int64(a[ay, ax, channel]) - np.int64(b[by, bx, channel])) ** 2
    return total
