"""COCO's run lengths: down the columns of the whole picture, starting with a run of background."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Ints
from inkapp.geometry import NO_PIXELS, Bounds, Mask

_BITS, _MORE, _SIGN, _DIGIT, _FIRST_CHARACTER = 5, 0x20, 0x10, 0x1F, 48
_MOST_DIGITS = 7
_MOST_CHARACTERS = 10**7


def encode(mask: Mask, frame: Bounds) -> Ints:
    """Return the plain counts of a mask in the frame: `frPyObjects` refuses compressed ones."""
    (height, width), (rows, columns) = frame.shape, mask.bounds.shape
    padded = np.zeros((columns, rows + 2), bool)
    padded[:, 1:-1] = mask.pixels.T
    x, y = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), rows + 1)
    changes = (x + mask.bounds.left) * height + y + mask.bounds.top
    # A run that ends at the foot of one column and starts again atop the next is one run.
    joins = np.flatnonzero(changes[1:] == changes[:-1])
    changes = np.delete(changes, np.concatenate([joins, joins + 1]))
    return np.diff(changes[changes < height * width], prepend=0, append=height * width)


def decode(counts: str | Sequence[int], frame: Bounds) -> Mask:
    """Raise a ValueError unless the runs add up to the frame."""
    height, width = frame.shape
    if len(counts) > _MOST_CHARACTERS:
        raise ValueError(f"a mask has over {_MOST_CHARACTERS:,} run lengths")
    runs = _expand(counts) if isinstance(counts, str) else np.array(counts, np.int64)
    if not ((runs >= 0) & (runs <= height * width)).all() or runs.sum() != height * width:
        raise ValueError(f"the run lengths of a mask do not add up to {width} x {height} pixels")
    if len(runs) < 2:
        return NO_PIXELS
    runs = runs[: len(runs) // 2 * 2]
    left, stop = int(runs[0]) // height, int(runs.sum())
    runs[0] -= left * height
    runs = np.append(runs, -stop % height)
    columns = (np.arange(len(runs)) % 2 == 1).repeat(runs).reshape(-1, height)
    return Mask.of(columns.T, left, 0)


def _expand(text: str) -> Ints:
    """From the fourth on, a run is told from the last but one, in signed digits of five bits."""
    codes = np.frombuffer(text.encode(), np.uint8) - np.uint8(_FIRST_CHARACTER)
    lasts = np.flatnonzero(codes & _MORE == 0)
    lengths = np.diff(lasts, prepend=-1)
    if not text or codes.max() >= 2 * _MORE or codes[-1] & _MORE or lengths.max() > _MOST_DIGITS:
        raise ValueError("the run lengths of a mask are garbled")
    firsts = lasts - lengths + 1
    places = np.arange(len(codes)) - firsts.repeat(lengths)
    runs: Ints = np.add.reduceat((codes & _DIGIT).astype(np.int64) << _BITS * places, firsts)
    runs -= (codes[lasts] & _SIGN > 0).astype(np.int64) << _BITS * lengths
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs
