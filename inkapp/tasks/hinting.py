"""Suggestions for a picture of a project, from its hints. Importing this loads Numba."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.geometry import Box, Mask, Polygon, Scribble
from inkapp.image.resizing import Pixels
from inkapp.image.segment.engine import Engine
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress
from inkapp.project.classes import NAMED_COLOURS
from inkapp.project.objects import Origin
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.tasks.guessing import Guess
from inkapp.tasks.spreading import spread

MOST_CLASSES = 127
PROOF_SECONDS = 60
LIGHTNESS_WEIGHT = 0.6
"""Lighting changes a colour's lightness more than its hue, so that counts less towards its name."""


@dataclass(frozen=True)
class _Question:
    """Hints in the segmenter's terms. Label 0 is the background, and label n is `names[n - 1]`."""

    names: Sequence[str]
    scribbles: NDArray[np.int8] | None
    box: tuple[int, int, int, int] | None
    clicks: list[tuple[int, int, int]] | None


class HintSolver:
    """Does the work on one picture once, and answers for any page of it. One thread at a time."""

    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self._rgb = rgb
        self._segmenter = Segmenter(rgb, "classic")
        self._engine: Engine | None = None

    def use(self, engine: Engine) -> None:
        if engine is not self._engine:
            self._segmenter.use(engine)
            self._engine = engine

    def suggest(
        self, page: PicturePage, guess: Guess | None, smoothness: float, progress: Progress
    ) -> list[PictureObject]:
        """Return an object for each class that the hints name, or the guess as they revise it."""
        segment = partial(self._segmenter.segment, smoothness=smoothness, progress=progress)
        return self._answer(page, guess, segment)

    def suggest_exactly(
        self,
        page: PicturePage,
        guess: Guess | None,
        smoothness: float,
        progress: Progress,
        watch: Callable[[Ints], None],
    ) -> tuple[list[PictureObject], bool]:
        """Do as `suggest` does, and tell whether the answer was proved optimal in the time."""
        proofs, deadline = [], time.monotonic() + PROOF_SECONDS
        solve = partial(
            self._segmenter.solve_exactly, smoothness=smoothness, progress=progress, watch=watch
        )

        def segment(*hints: Any) -> Pixels:
            found = solve(*hints, time_limit=max(deadline - time.monotonic(), 1))
            proofs.append(found.optimal)
            return found.labels

        objects = self._answer(page, guess, segment)
        if not proofs:
            raise InkappError("These marks leave nothing to solve. Mark an object or a mistake.")
        return objects, all(proofs)

    def main_colours(self, progress: Progress) -> list[PictureObject]:
        """Return an object for each main colour, of a class such as "red"."""
        found = self._segmenter.main_colours(progress)
        return [
            PictureObject(colour_name(colour), mask, Origin.MODEL)
            for label, colour in enumerate(found.colours)
            if (mask := Mask.of(found.labels == label))
        ]

    def _answer(
        self, page: PicturePage, guess: Guess | None, segment: Callable[..., Pixels]
    ) -> list[PictureObject]:
        """Scribbles alone spread over a guess. A box or clicks put their object on top of it."""
        asked = _hinted(page)
        hints = asked.scribbles, asked.box, asked.clicks
        if guess is None:
            return _objects(page, segment(*hints), asked.names) if asked.names else []
        guess = guess.led_by(tuple(asked.names))
        if asked.scribbles is not None and not (asked.box or asked.clicks):
            guess = guess.revised(spread(guess.ids, asked.scribbles, self._rgb, segment))
        elif asked.names:
            labels = segment(*hints)
            taken = labels > 0 if asked.scribbles is None else (labels > 0) | (asked.scribbles >= 0)
            guess = guess.revised(np.where(taken, labels, guess.ids))
        return guess.regions()


def colour_name(rgb: Ints) -> str:
    """Name a colour, so that one pen has one class in every picture."""
    named = [list(bytes.fromhex(code[1:])) for code in NAMED_COLOURS.values()]
    levels = np.array([[rgb, *named]], np.float32) / 255
    lab = cv2.cvtColor(levels, cv2.COLOR_RGB2Lab)[0] * (LIGHTNESS_WEIGHT, 1, 1)
    return list(NAMED_COLOURS)[int(np.linalg.norm(lab[1:] - lab[0], axis=1).argmin())]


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
    """Keep clear of confirmed objects, but for those that a scribble or click lies on."""
    objects = []
    for label, name in enumerate(names, start=1):
        # Bytes of 0 and 1 are a mask as they stand, which spares a copy of a large picture.
        found = Mask.of(labels.view(bool) if len(names) == 1 else labels == label)
        taken = [
            each.shape.mask(found.bounds)
            for each in page.confirmed
            if isinstance(each.shape, Mask | Polygon)
        ]
        marks = [
            hint.shape.mask(page.frame)
            for hint in page.hints
            if taken and hint.class_name == name and not isinstance(hint.shape, Box)
        ]
        if mask := found.without(each for each in taken if not any(map(each.meets, marks))):
            objects.append(PictureObject(name, mask, Origin.MODEL))
    return objects
