"""The ink of a photographed sketch, at the size that suits tracing."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scans.binarisation import Scan
from inkapp.image.scans.cues import darkness, flattened, ink_strength, stroke_width
from inkapp.progress import Progress, silent, stage

MOST_PIXELS = 4_000_000
"""A larger picture is reduced to this. A fine pen on a full page is then still two pixels wide."""

ENOUGH_PIXELS = 2_000_000
"""No picture is reduced to less, however broad its pen, since some of it may be in a finer one."""

PEN = 3.0
"""The mask of a finer pen is enlarged until that is this many pixels wide."""

MOST_ZOOM = 2.0

COVERED = 0.35
"""A reduced pixel is ink if ink covers this share of it. With a half, fine lines would break."""

SWEEPS = 10
"""The sampler needs few, since a stroke's confidence is a mean over many pixels."""

_LEAST_PEN = 2.0


@dataclass(frozen=True, eq=False)
class FoundInk:
    """A picture's ink, as a mask that may be larger or smaller than the picture.

    Attributes:
        scan: What found it, or None if the user gave it.
    """

    rgb: Pixels
    mask: Bools
    scan: Scan | None = None

    @property
    def scale(self) -> Floats:
        """What x and y in the mask are multiplied by to give the picture's."""
        return np.asarray(np.divide(self.rgb.shape[1::-1], self.mask.shape[::-1]))

    @cached_property
    def confidence(self) -> Floats:
        """The probability of ink at each pixel of the mask."""
        if self.scan is None:
            return self.mask.astype(np.float32)
        return self.scan.confidence(sweeps=SWEEPS)


def find_ink(rgb: Pixels, progress: Progress = silent, cleaned: Bools | None = None) -> FoundInk:
    """Find the ink of an (h, w, 3) picture, or take it from the (h, w) mask that is `cleaned`."""
    shape = shape_within(rgb.shape, MOST_PIXELS)
    if cleaned is not None:
        return FoundInk(rgb, averaged(cleaned * np.uint8(255), shape) > 255 * COVERED)
    working = _reduced(rgb)
    room = sqrt(MOST_PIXELS * 3 / working.size)
    scan = Scan(working, stage(progress, 0, 0.7)).with_pen(PEN, min(MOST_ZOOM, room))
    return FoundInk(rgb, scan.ink(progress=stage(progress, 0.7, 1)), scan)


def _reduced(rgb: Pixels) -> Pixels:
    """Shrink a large picture as far as its finest lines allow."""
    preview = averaged(rgb, shape_within(rgb.shape, ENOUGH_PIXELS))
    if preview.shape == rgb.shape:
        return rgb
    dark = darkness(flattened(preview, cautious=True))
    paper, strength = ink_strength(dark)
    pen = stroke_width(dark, paper + strength / 2) or _LEAST_PEN
    if pen >= _LEAST_PEN:
        return preview
    return averaged(
        rgb, shape_within(rgb.shape, min(MOST_PIXELS, dark.size * (_LEAST_PEN / pen) ** 2))
    )
