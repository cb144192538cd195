"""An example for a picture model. Importing this loads no engine."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkapp.arrays import Ints

VOID = 255
"""The id of a pixel that is not labelled."""

Rgb = NDArray[np.uint8]


def checked_rgb(given: ArrayLike) -> Rgb:
    """Return a caller's picture as a contiguous array, or raise `ValueError`."""
    rgb = np.ascontiguousarray(given)
    if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
        raise ValueError(f"rgb must be (height, width, 3) uint8, not {rgb.shape} {rgb.dtype}")
    return rgb


@dataclass(frozen=True, eq=False)
class LabelledPicture:
    """A training example: a picture and its labels, which are fetched only when needed.

    Attributes:
        rgb: Gives (h, w, 3) uint8.
        ids: Gives (h, w) class ids, with 255 or -1 where unlabelled: a full mask, or scribbles.
        key: If given, it must differ whenever either result would. Training again then calls
            neither.
    """

    rgb: Callable[[], Rgb]
    ids: Callable[[], Ints]
    key: Hashable = None
