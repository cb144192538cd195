"""Segmenting a picture from its hints. Importing this loads Numba."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Box, Mask, Scribble, iou
from inkapp.image.resizing import Pixels
from inkapp.image.segment.engine import Engine
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress
from inkapp.project.objects import PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import HINTED, SEGMENT, Hint, PicturePage
from inkapp.proposers.hinted import in_class_geometry
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.revision import Labelling, segmented, spread

MOST_CLASSES = 127
PROOF_SECONDS = 60
SAME_OBJECT = 0.6
"""A mask that is found takes the place of a held one if their IoU is more than this."""
CLICK_RADIUS = 1 / 200
"""The share of the picture's longer side that a click covers, where it acts as a scribble."""


@dataclass(frozen=True)
class _Prompt:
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
        return Proposal(
            in_class_geometry(self.session.project, page, _answer(page, self.session.rgb, segment))
        )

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
    """The proposer of `Segment`'s answer with a proof. The argument `watch` hears its progress."""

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
        return Proposal(in_class_geometry(self.session.project, page, objects), exact=all(proofs))


def _answer(page: PicturePage, rgb: Pixels, segment: Callable[..., Pixels]) -> list[PictureObject]:
    """A box or clicks cut their object out of the held masks. Other hints spread over those."""
    held = _revisable(page)
    if held and not any(hint.is_pointing for hint in page.hints):
        prompt = _prompt([_as_scribble(hint, page.frame) for hint in page.hints], page.frame)
        assert prompt.scribbles is not None
        labelling = Labelling(held, prompt.names, page)
        return labelling.revised(spread(labelling.ids, prompt.scribbles, rgb, segment))
    prompt = _prompt(page.hints, page.frame)
    if not prompt.names:
        return []
    labels = segment(prompt.scribbles, prompt.box, prompt.clicks)
    found = list(_objects(page, labels, prompt.names, held))
    return [*found, *_trimmed(page, held, found)] if held else found


def _revisable(page: PicturePage) -> list[PictureObject]:
    """List the held masks. One from earlier hints counts only if a hint reaches it."""
    hinted = cache(lambda: [hint.shape.mask(page.frame) for hint in page.hints])
    return [
        each
        for each in page.objects
        if not (each.is_confirmed or each.traits.protection)
        and isinstance(each.shape, Mask)
        and (each.proposer not in HINTED or any(map(each.shape.meets, hinted())))
    ]


def _as_scribble(hint: Hint, frame: Bounds) -> Hint:
    if isinstance(hint.shape, Scribble):
        return hint
    return replace(hint, shape=Scribble(hint.shape.points, max(CLICK_RADIUS * max(frame.shape), 1)))


def _prompt(hints: Sequence[Hint], frame: Bounds) -> _Prompt:
    # A box and clicks speak of label 1, so their class comes first.
    ordered = sorted(hints, key=lambda hint: not hint.is_pointing)
    names = list(dict.fromkeys(hint.class_name for hint in ordered if hint.class_name))
    if len(names) > MOST_CLASSES:
        raise InkappError(f"Over {MOST_CLASSES} classes are scribbled at once. Erase some.")
    scribbles, box, clicks = None, None, []
    for hint in hints:
        label = names.index(hint.class_name) + 1 if hint.class_name else 0
        if isinstance(hint.shape, Scribble):
            if scribbles is None:
                scribbles = np.full(frame.shape, -1, np.int8)
            hint.shape.mask(frame).stamp(scribbles, label)
        elif isinstance(hint.shape, Box):
            left, top, right, bottom = (round(side) for side in hint.shape.points.ravel())
            box = (left, top, right, bottom)
        else:
            clicks.append((hint.shape.bounds.left, hint.shape.bounds.top, label))
    return _Prompt(names, scribbles, box, clicks or None)


def _objects(
    page: PicturePage, labels: Pixels, names: Sequence[str], held: Sequence[PictureObject]
) -> Iterator[PictureObject]:
    """Yield the object of each class. One that is held already keeps its id and attributes."""
    for label, name in enumerate(names, start=1):
        # Bytes of 0 and 1 are a mask as they stand, which spares a copy of a large picture.
        found = Mask.of(labels.view(bool) if len(names) == 1 else labels == label)
        twin = next((o for o in held if iou(found, o.shape.mask(page.frame)) > SAME_OBJECT), None)
        if mask := found.without(_obstacles(page, name, found.bounds, twin)):
            new = segmented(name, mask)
            yield replace(new, id=twin.id, traits=twin.traits) if twin else new


def _obstacles(
    page: PicturePage, class_name: str, area: Bounds, twin: PictureObject | None
) -> list[Mask]:
    """List the labels and earlier objects, but for those that a class's scribbles or clicks hit."""
    masks = [
        each.shape.mask(area)
        for each in page.objects
        if each.shape.is_solid
        and each is not twin
        and (each.is_confirmed or each.proposer in HINTED)
    ]
    marks = [
        hint.shape.mask(page.frame)
        for hint in page.hints
        if masks and hint.class_name == class_name and not isinstance(hint.shape, Box)
    ]
    return [mask for mask in masks if not any(map(mask.meets, marks))]


def _trimmed(
    page: PicturePage, held: Iterable[PictureObject], found: Sequence[PictureObject]
) -> Iterator[PictureObject]:
    """Yield the held masks that lose pixels to what was found, or to background scribbles."""
    background = (h for h in page.hints if not h.class_name and isinstance(h.shape, Scribble))
    shapes = [*(each.shape for each in found), *(hint.shape for hint in background)]
    taken, replaced = [shape.mask(page.frame) for shape in shapes], {each.id for each in found}
    for each in held:
        if each.id not in replaced and (rest := each.shape.without(taken)) is not each.shape:
            yield replace(each, shape=rest)
