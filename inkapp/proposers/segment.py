"""Segmenting a picture from its hints. Importing this loads Numba."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.geometry import Box, Mask, Scribble
from inkapp.image.resizing import Pixels
from inkapp.image.segment.engine import Engine
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress
from inkapp.project.objects import PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import SEGMENT, Hint, PicturePage
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.revision import Masks, segmented, spread

MOST_CLASSES = 127
PROOF_SECONDS = 60


@dataclass(frozen=True)
class _Question:
    """Hints in the segmenter's terms. Label 0 is the background, and label n is `names[n - 1]`."""

    names: Sequence[str]
    scribbles: NDArray[np.int8] | None
    box: tuple[int, int, int, int] | None
    clicks: list[tuple[int, int, int]] | None


class Segment(Proposer[PicturePage]):
    """The proposer of an object for each class that the hints name.

    Where masks are suggested already, the hints revise those. The classic engine answers until
    `load_neural_engine` has been through.
    """

    _segmenter: Segmenter | None = None
    _neural: Engine | None = None
    _in_use: Engine | None = None

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        smoothness = self.session.resources.smoothness
        segment = partial(self.segmenter().segment, smoothness=smoothness, progress=progress)
        return Proposal(_answer(page, self.session.rgb, segment))

    def warm_up(self, page: PicturePage) -> None:
        self.segmenter()

    def load_neural_engine(self, progress: Progress) -> None:
        """Encode the picture, which takes seconds. Another thread may propose meanwhile."""
        from inkapp.image.segment.neural import NeuralEngine

        self._neural = NeuralEngine(self.session.rgb, progress)

    def segmenter(self) -> Segmenter:
        """Return the picture's segmenter, with the best engine that is ready."""
        self._segmenter = self._segmenter or Segmenter(self.session.rgb, "classic")
        if (neural := self._neural) and neural is not self._in_use:
            self._segmenter.use(neural)
            self._in_use = neural
        return self._segmenter


class SolveExactly(Proposer[PicturePage]):
    """`Segment` with a proof, if there is time. The argument `watch` hears what is proved."""

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        proofs, deadline = [], time.monotonic() + PROOF_SECONDS
        solve = partial(
            self.session.proposer(SEGMENT).segmenter().solve_exactly,
            smoothness=self.session.resources.smoothness,
            progress=progress,
            watch=request.arguments.get("watch"),
        )

        def segment(*hints: Any) -> Any:
            found = solve(*hints, time_limit=max(deadline - time.monotonic(), 1))
            proofs.append(found.optimal)
            return found.labels

        objects = _answer(page, self.session.rgb, segment)
        if not proofs:
            raise InkappError("These marks leave nothing to solve. Mark an object or a mistake.")
        return Proposal(objects, exact=all(proofs))


def _answer(page: PicturePage, rgb: Pixels, segment: Callable[..., Pixels]) -> list[PictureObject]:
    """Scribbles alone spread over suggested masks. A box or clicks put their object on top."""
    asked = _hinted(page)
    hints = asked.scribbles, asked.box, asked.clicks
    if not (revisable := _revisable(page)):
        return _objects(page, segment(*hints), asked.names) if asked.names else []
    masks = Masks(revisable, asked.names, page)
    if asked.scribbles is not None and not (asked.box or asked.clicks):
        return masks.revised(spread(masks.ids, asked.scribbles, rgb, segment))
    if not asked.names:
        return []
    labels = segment(*hints)
    taken = labels > 0 if asked.scribbles is None else (labels > 0) | (asked.scribbles >= 0)
    return masks.revised(np.where(taken, labels, masks.ids))


def _revisable(page: PicturePage) -> list[PictureObject]:
    """An object from earlier hints is revised only if a scribble or a click lies on it."""
    marks = cache(lambda: _marks(page.hints, page))
    return [
        each
        for each in page.objects
        if not each.is_confirmed
        and isinstance(each.shape, Mask)
        and (each.proposer != SEGMENT or any(map(each.shape.meets, marks())))
    ]


def _marks(hints: Iterable[Hint], page: PicturePage) -> list[Mask]:
    return [hint.shape.mask(page.frame) for hint in hints if not isinstance(hint.shape, Box)]


def _hinted(page: PicturePage) -> _Question:
    # A box and clicks speak of label 1, so their class comes first.
    hints = sorted(page.hints, key=lambda hint: isinstance(hint.shape, Scribble))
    names = list(dict.fromkeys(hint.class_name for hint in hints if hint.class_name))
    if len(names) > MOST_CLASSES:
        raise InkappError(f"Over {MOST_CLASSES} classes are scribbled at once. Erase some.")
    scribbles, box, clicks = None, None, []
    for hint in page.hints:
        label = names.index(hint.class_name) + 1 if hint.class_name else 0
        if isinstance(hint.shape, Scribble):
            if scribbles is None:
                scribbles = np.full(page.frame.shape, -1, np.int8)
            hint.shape.mask(page.frame).stamp(scribbles, label)
        elif isinstance(hint.shape, Box):
            left, top, right, bottom = (round(side) for side in hint.shape.points.ravel())
            box = (left, top, right, bottom)
        else:
            clicks.append((hint.shape.bounds.left, hint.shape.bounds.top, label))
    return _Question(names, scribbles, box, clicks or None)


def _objects(page: PicturePage, labels: Pixels, names: Sequence[str]) -> list[PictureObject]:
    """Keep clear of labels and earlier objects, but for those that a scribble or click lies on."""
    objects = []
    for label, name in enumerate(names, start=1):
        # Bytes of 0 and 1 are a mask as they stand, which spares a copy of a large picture.
        found = Mask.of(labels.view(bool) if len(names) == 1 else labels == label)
        taken = [
            each.shape.mask(found.bounds)
            for each in page.objects
            if each.shape.is_solid and (each.is_confirmed or each.proposer == SEGMENT)
        ]
        marks = _marks((hint for hint in page.hints if taken and hint.class_name == name), page)
        if mask := found.without(each for each in taken if not any(map(each.meets, marks))):
            objects.append(segmented(name, mask))
    return objects
