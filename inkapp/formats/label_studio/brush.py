"""The run-length coding of a brush's RGBA pixels, row by row. The mask is their alpha.

A header of bits gives the number of values (32), the bits of a value less one (5), and four sizes
of a run's length, each less one (4). A run then has a flag for whether one value is repeated (1),
which of the sizes it uses (2), its length less one, and its value or values.
"""

from collections.abc import Sequence

import numpy as np

from inkapp.geometry import Bounds, Mask

_CHANNELS, _WORD = 4, 8
_SIZES = (3, 4, 8, 16)
_HEADER = 32 + 5 + 4 * len(_SIZES)
_LONGEST = 2 ** _SIZES[-1]
_RUN = 3 + _SIZES[-1] + _WORD


def decode(data: Sequence[int], frame: Bounds) -> Mask:
    """Take the pixels that are over half as opaque as the most opaque: a brush has a soft edge."""
    bits = np.unpackbits(np.frombuffer(bytes(iter(data)), np.uint8))
    digits, (height, width) = (bits + ord("0")).tobytes(), frame.shape

    def number(start: int, size: int) -> int:
        if start + size > len(digits):
            raise ValueError("a brush's run lengths end too soon")
        return int(digits[start : start + size], 2)

    count = number(0, 32)
    if count != height * width * _CHANNELS or number(32, 5) + 1 != _WORD:
        raise ValueError("a brush's run lengths are not those of its picture's pixels")
    sizes = [number(start, 4) + 1 for start in range(37, _HEADER, 4)]
    alpha, done, at = np.zeros(height * width, np.uint8), 0, _HEADER
    while done < count:
        is_repeated, size = divmod(number(at, 3), len(sizes))
        length = min(number(at + 3, sizes[size]) + 1, count - done)
        start = at + 3 + sizes[size]
        at = start + _WORD * (1 if is_repeated else length)
        last, pixels = number(at - _WORD, _WORD), slice(done // 4, (done + length) // 4)
        alpha[pixels] = last if is_repeated else np.packbits(bits[start:at])[(3 - done) % 4 :: 4]
        done += length
    return Mask.of((alpha > alpha.max() // 2).reshape(height, width))


def encode(mask: Mask, frame: Bounds) -> list[int]:
    pixels = mask.over(frame).ravel()
    count = len(pixels) * _CHANNELS
    changes = (np.flatnonzero(pixels[1:] != pixels[:-1]) + 1) * _CHANNELS
    starts = np.union1d(changes, np.arange(0, count, _LONGEST))
    lengths = np.diff(starts, append=count)
    runs = 0b111 << (_RUN - 3) | (lengths - 1) << _WORD | pixels[starts // _CHANNELS] * 255
    header = f"{count:032b}{_WORD - 1:05b}" + "".join(f"{size - 1:04b}" for size in _SIZES)
    body = np.unpackbits(runs.astype(">u4").view(np.uint8)).reshape(-1, 32)[:, -_RUN:]
    return np.packbits(np.concatenate([[*map(int, header)], body.ravel()])).tolist()
