"""Segmenting a picture from its hints. Importing this loads Numba."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Box, Mask, Scribble, Shape
from inkapp.geometry.masks import paint
from inkapp.image.resizing import Pixels
from inkapp.image.segment.engine import Engine
from inkapp.image.segment.readings import size_of
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress
from inkapp.project.objects import PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import HINTED, SEGMENT, Hint, PicturePage
from inkapp.proposers.cutting_out import Cutter
from inkapp.proposers.hinted import in_class_geometry
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.revision import Labelling, is_revisable, segmented, spread
from inkapp.proposers.session import Session

MOST_CLASSES = 127
PROOF_SECONDS = 60
KNOWN_SIZES = 24
"""How many labels of other pictures tell a class's sizes. One of this picture stands for three."""
CLICK_RADIUS = 1 / 200
"""The share of the picture's longer side that a click covers, where it acts as a scribble."""


@dataclass(frozen=True)
class _Prompt:
    """Hints in the segmenter's terms. Label 0 is the background, and label n is `names[n - 1]`."""

    names: Sequence[str]
    scribbles: NDArray[np.int8] | None
    box: tuple[int, int, int, int] | None
    clicks: list[tuple[int, int, int]] | None

    @property
    def marks(self) -> tuple[Any, Any, Any]:
        """The segmenter's first three arguments."""
        return self.scribbles, self.box, self.clicks


class Segment(Proposer[PicturePage]):
    """The proposer of an object for each class that the hints name.

    Where masks are suggested already, the hints revise those. The classic engine answers until
    `load_neural_engine` has been through.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._segmenter: Segmenter | None = None
        self._neural: Engine | None = None
        self._in_use: Engine | None = None
        self._sizes_elsewhere: dict[str, list[float]] = {}

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        smoothness = self.session.resources.smoothness
        segment = partial(self.segmenter().segment, smoothness=smoothness, progress=progress)
        return Proposal(self.answer(page, segment), remark=self._on_reading(page))

    def answer(self, page: PicturePage, segment: Callable[..., Pixels]) -> list[PictureObject]:
        """A box or clicks cut their object out of the held masks. Other hints spread over those."""
        if any(hint.is_pointing for hint in page.hints) or not (held := _revisable(page)):
            found = self._cut_out(page, segment)
        else:
            found = _revised(page, held, self.session.rgb, segment)
        return in_class_geometry(self.session.project, page, found)

    def warm_up(self, page: PicturePage) -> None:
        self.segmenter()

    def load_neural_engine(self, progress: Progress, *, coarse: bool = False) -> None:
        """Encode the picture, which takes seconds. Another thread may propose meanwhile."""
        from inkapp.image.segment.neural import NeuralEngine

        self._neural = NeuralEngine(self.session.rgb, progress, coarse=coarse)

    def segmenter(self) -> Segmenter:
        """Return the picture's segmenter, with the best engine that is ready."""
        self._segmenter = self._segmenter or Segmenter(self.session.rgb, "classic")
        if (neural := self._neural) and neural is not self._in_use:
            self._segmenter.use(neural)
            self._in_use = neural
        return self._segmenter

    def _cut_out(self, page: PicturePage, segment: Callable[..., Pixels]) -> list[PictureObject]:
        """Return the object of each class, and then the suggestions that make room for those."""
        prompt = _prompt(page.hints, page.frame)
        if not prompt.names:
            return []
        pointed = next((hint.class_name for hint in page.hints if hint.is_pointing), None)
        sizes = self._sizes(page, pointed) if pointed else ()
        labels = segment(*prompt.marks, sizes=sizes, reading=page.reading)
        cutter, found = Cutter(page, segment), []
        for label, name in enumerate(prompt.names, start=1):
            # Bytes of 0 and 1 are a mask as they stand, which spares a copy of a large picture.
            mask = Mask.of(labels.view(bool) if len(prompt.names) == 1 else labels == label)
            if new := cutter.placed(segmented(name, mask)):
                found.append(new)
        return [*found, *cutter.revised()]

    def _sizes(self, page: PicturePage, class_name: str) -> list[float]:
        """Measure the class's labels here, and if those are few, the project's latest."""
        shapes = [each.shape for each in page.confirmed if each.class_name == class_name]
        if class_name not in self._sizes_elsewhere:
            others = self.session.project.records.latest_shapes(class_name, page.item, KNOWN_SIZES)
            self._sizes_elsewhere[class_name] = _measured(others)
        here = _measured(shapes)
        return here + self._sizes_elsewhere[class_name][: max(KNOWN_SIZES - 3 * len(here), 0)]

    def _on_reading(self, page: PicturePage) -> str:
        if not (page.reading and page.can_read_again):
            return ""
        prompt = _prompt(page.hints, page.frame)
        sizes = self._sizes(page, prompt.names[0])
        count = self.segmenter().count_readings(*prompt.marks, sizes=sizes)
        if count == 1:
            return "That is the only reading. Mark more until it is right."
        return f"Reading {page.reading % count + 1} of {count}."


class SolveExactly(Proposer[PicturePage]):
    """The proposer of `Segment`'s answer with a proof. The argument `watch` hears its progress.

    The detail is the number of pixels that differ from the answer that showed.
    """

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        proofs, deadline = [], time.monotonic() + PROOF_SECONDS
        solve = partial(
            self.session.proposer(SEGMENT).segmenter().solve_exactly,
            smoothness=self.session.resources.smoothness,
            progress=progress,
            watch=request.arguments.get("watch"),
        )

        def segment(*hints: Any, **options: Any) -> Any:
            found = solve(*hints, **options, time_limit=max(deadline - time.monotonic(), 1))
            proofs.append(found.optimal)
            return found.labels

        objects = self.session.proposer(SEGMENT).answer(page, segment)
        if not proofs:
            raise InkappError("These marks leave nothing to solve. Mark an object or a mistake.")
        proved = replace(page, proposed=tuple(objects))
        return Proposal(objects, exact=all(proofs), detail=_pixels_changed(page, proved))


def _pixels_changed(old: PicturePage, new: PicturePage) -> int:
    def pixels(page: PicturePage, name: str) -> NDArray[np.bool_]:
        own = (each for each in page.suggested if each.class_name == name)
        return paint((each.shape.mask(page.frame) for each in own), page.frame)

    changed = np.zeros(old.frame.shape, bool)
    for name in {each.class_name for each in (*old.proposed, *new.proposed)}:
        changed |= pixels(old, name) ^ pixels(new, name)
    return int(changed.sum())


def _revised(
    page: PicturePage, held: Sequence[PictureObject], rgb: Pixels, segment: Callable[..., Pixels]
) -> list[PictureObject]:
    prompt = _prompt([_as_scribble(hint, page.frame) for hint in page.hints], page.frame)
    assert prompt.scribbles is not None
    labelling = Labelling(held, prompt.names, page)
    ids = spread(labelling.ids, prompt.scribbles, rgb, segment)
    return labelling.revised(ids, prompt.scribbles)


def _revisable(page: PicturePage) -> list[PictureObject]:
    """List the held masks and polygons. One from earlier hints counts only if a hint reaches it."""
    hinted = cache(lambda: [hint.shape.mask(page.frame) for hint in page.hints])
    return [
        each
        for each in filter(is_revisable, page.objects)
        if each.proposer not in HINTED or any(map(each.shape.mask(page.frame).meets, hinted()))
    ]


def _measured(shapes: Iterable[Shape]) -> list[float]:
    return [size_of(shape.bounds.shape) for shape in shapes if shape.dimension == 2]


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
        elif (click := (*hint.shape.bounds[:2], label)) not in clicks:
            clicks.append(click)
    return _Prompt(names, scribbles, box, clicks or None)
