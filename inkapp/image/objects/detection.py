"""What detectors find, and what they learn from. Importing this loads no engine."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import NO_PIXELS, Bounds, Mask, Shape
from inkapp.image.labelled import Rgb

THRESHOLD = 0.4
"""The least confidence that is suggested by default. F1 peaks at half of its own best value."""

LEAST_THRESHOLD = 0.05


@dataclass(frozen=True)
class Detection:
    """One object of a picture.

    Attributes:
        box: Its extent, as x0, y0, x1, y1.
        confidence: The chance that it is right.
    """

    class_name: str
    shape: Shape
    box: tuple[float, float, float, float]
    confidence: float = 1.0


@dataclass(frozen=True, eq=False)
class MarkedPicture:
    """A picture with what the user has said of it.

    Attributes:
        rejected: What is not an object of that class and extent.
        unknown: The pixels that teach nothing, such as those of a crowd.
        is_complete: Whether it shows no objects but these.
    """

    rgb: Rgb
    objects: Sequence[Detection]
    rejected: Sequence[Detection] = ()
    unknown: Mask = NO_PIXELS
    is_complete: bool = True

    @property
    def frame(self) -> Bounds:
        return Bounds(0, 0, self.rgb.shape[1], self.rgb.shape[0])


@dataclass(frozen=True, eq=False)
class Lazy:
    """A marked picture that is read only when it is needed.

    Attributes:
        key: If given, it differs whenever what `read` gives would, so results may be cached by it.
        classes: Some that it is known to hold.
    """

    read: Callable[[], MarkedPicture]
    key: Hashable = None
    classes: Collection[str] = ()

    def remembered(self) -> "Lazy":
        """Return one that reads the picture only once."""
        return Lazy(cache(self.read), self.key, self.classes)


def extents(found: Sequence[Detection]) -> Floats:
    """Return the (n, 4) boxes."""
    return np.array([each.box for each in found], float).reshape(-1, 4)
