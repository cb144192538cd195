"""Cleaning a project's picture as a scan, around its hints. Importing this loads Numba."""

from threading import Lock

import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Floats
from inkapp.geometry import Mask
from inkapp.image.resizing import Pixels
from inkapp.image.scans import Scan
from inkapp.progress import Progress
from inkapp.project.objects import Origin
from inkapp.project.picture_page import PictureObject, PicturePage

RACE_SECONDS = 0.5


class ScanSolver:
    """Does the work on one picture once, and answers for any page of it. Threads take turns."""

    def __init__(self, rgb: Pixels) -> None:
        self._rgb = rgb
        self._scan: Scan | None = None
        self._lock = Lock()

    def suggest(self, page: PicturePage, progress: Progress) -> list[PictureObject]:
        """Return the ink as one object, but for what is confirmed as ink already."""
        assert page.cleaning is not None
        with self._lock:
            ink = Mask.of(self._prepared(progress).ink(_scribbles(page), progress))
        known = (each for each in page.confirmed if each.class_name == page.cleaning)
        ink = ink.without(each.shape for each in known if isinstance(each.shape, Mask))
        return [PictureObject(page.cleaning, ink, Origin.MODEL)] if ink else []

    def confidence(self, page: PicturePage, progress: Progress) -> Floats:
        """Return each pixel's probability of being ink."""
        with self._lock:
            return self._prepared(progress).confidence(_scribbles(page), progress)

    def race(self, page: PicturePage, progress: Progress) -> dict[str, Floats]:
        """Return (n, 2) seconds and energy, by the name of the sampler."""
        with self._lock:
            return self._prepared(progress).race(_scribbles(page), RACE_SECONDS, progress)

    def _prepared(self, progress: Progress) -> Scan:
        self._scan = self._scan or Scan(self._rgb, progress)
        return self._scan


def _scribbles(page: PicturePage) -> NDArray[np.int8]:
    scribbles = np.full(page.frame.shape, -1, np.int8)
    for hint in page.hints:
        hint.shape.mask(page.frame).stamp(scribbles, int(hint.class_name is not None))
    return scribbles
