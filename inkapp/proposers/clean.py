"""Cleaning a picture as a scan, around its hints. Importing this loads Numba."""

from collections.abc import Iterable
from dataclasses import replace
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools, Floats
from inkapp.geometry import NO_PIXELS, Mask, paint
from inkapp.image.scans import Scan
from inkapp.progress import Progress
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.session import Session
from inkapp.proposers.table import CLEAN, INK

RACE_SECONDS = 0.5


class Clean(Proposer[PicturePage]):
    """The proposer of a scan's ink, in the class of the request. Threads take turns with it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scan: Scan | None = None
        self._lock = Lock()

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        """Return the ink that is not confirmed as one object, in place of any earlier cleaning."""
        name = request.class_name or INK
        with self._lock:
            ink = Mask.of(self._prepared(progress).ink(_scribbles(page), progress))
        ink = ink.without(_masks_of(page.confirmed, name))
        held = [each for each in page.objects if each.proposer == CLEAN and not each.is_confirmed]
        if held:
            first, *rest = held
            emptied = (replace(each, shape=NO_PIXELS) for each in rest)
            return Proposal([replace(first, shape=ink), *emptied])
        return Proposal([PictureObject(name, ink, origin=Origin.MODEL)] if ink else [])

    def confidence(self, page: PicturePage, progress: Progress) -> Floats:
        """Return each pixel's probability of being ink."""
        with self._lock:
            return self._prepared(progress).confidence(_scribbles(page), progress)

    def race(self, page: PicturePage, progress: Progress) -> dict[str, Floats]:
        """Return (n, 2) seconds and energy, by the name of the sampler."""
        with self._lock:
            return self._prepared(progress).race(_scribbles(page), RACE_SECONDS, progress)

    def _prepared(self, progress: Progress) -> Scan:
        self._scan = self._scan or Scan(self.session.rgb, progress)
        return self._scan


def cleaned_ink(project: Project, page: PicturePage) -> Bools | None:
    """Return the ink as the user has it, suggested or confirmed, or None if there is none."""
    masks = _masks_of(page.shown, page.class_asked_of(CLEAN) or project.current_names([INK])[INK])
    return paint(masks, page.frame) if masks else None


def _masks_of(objects: Iterable[PictureObject], name: str) -> list[Mask]:
    return [o.shape for o in objects if o.class_name == name and isinstance(o.shape, Mask)]


def _scribbles(page: PicturePage) -> NDArray[np.int8]:
    scribbles = np.full(page.frame.shape, -1, np.int8)
    for hint in page.hints:
        hint.shape.mask(page.frame).stamp(scribbles, int(hint.class_name is not None))
    return scribbles
