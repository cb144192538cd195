"""The small U-Net that turns cues into log odds of ink. `tools/train_scans.py` trains its twin."""

from functools import cache
from importlib.resources import files

import numpy as np

from inkapp.arrays import Floats
from inkapp.learning import archive

LEVELS = 5

STRIDE = 2**LEVELS
"""The side of the pixels that one cell of the deepest level stands for."""

_RUN = 2048
"""So many pixels are convolved at a time, to stay in the cache."""


def ink_odds(cues: Floats) -> Floats:
    """Map (cues, h, w) to (h, w). Each 2x2 block of pixels goes through the network as one."""
    count, height, width = cues.shape
    padded = np.pad(cues, ((0, 0), (0, -height % STRIDE), (0, -width % STRIDE)), "symmetric")
    rows, columns = padded.shape[1] // 2, padded.shape[2] // 2
    blocks = padded.reshape(count, rows, 2, columns, 2).transpose(0, 2, 4, 1, 3)
    planes = _layer("mix", _level(blocks.reshape(-1, rows, columns), 0))
    odds = _convolve("out", planes).reshape(2, 2, rows, columns).transpose(2, 0, 3, 1)
    return odds.reshape(2 * rows, 2 * columns)[:height, :width]


def _level(planes: Floats, depth: int) -> Floats:
    """Return a level's features, with those of all coarser levels added."""
    planes = _layer(f"across.{depth}", _layer(f"down.{depth}", planes))
    if depth + 1 < LEVELS:
        pairs = planes[:, ::2] + planes[:, 1::2]
        halved = (pairs[..., ::2] + pairs[..., 1::2]) / 4
        wider = _layer(f"up.{depth}", _level(halved, depth + 1)).repeat(2, axis=2)
        planes[:, ::2] += wider
        planes[:, 1::2] += wider
    return planes


def _layer(name: str, planes: Floats) -> Floats:
    return np.maximum(_convolve(name, planes), 0)


def _convolve(name: str, planes: Floats) -> Floats:
    """Apply 3x3 filters. In a padded plane laid out flat, each tap is a plain shift."""
    weights, bias = _weights()[f"{name}.weight"], _weights()[f"{name}.bias"]
    count, height, width = planes.shape
    pitch = width + 2
    flat = np.pad(planes, ((0, 0), (1, 2), (1, 1)), "edge").reshape(count, -1)
    filters = weights.reshape(len(weights), -1)
    result = np.empty((len(weights), height * pitch), np.float32)
    taps = np.empty((count, 9, _RUN), np.float32)
    for start in range(0, height * pitch, _RUN):
        run = min(_RUN, height * pitch - start)
        for tap in range(9):
            first = start + tap // 3 * pitch + tap % 3
            taps[:, tap, :run] = flat[:, first : first + run]
        result[:, start : start + run] = filters @ taps.reshape(-1, _RUN)[:, :run] + bias[:, None]
    return result.reshape(-1, height, pitch)[..., :width]


@cache
def _weights() -> archive.Arrays:
    data = files("inkapp.resources").joinpath("scans.model").read_bytes()
    with archive.unpacked(data, "scans") as (_, arrays):
        return dict(arrays)
