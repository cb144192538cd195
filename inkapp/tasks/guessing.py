"""The picture model's labelling of a whole picture, as regions, and how hints revise it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools, Floats
from inkapp.formats.exchange import BACKGROUND
from inkapp.geometry import Bounds, Mask, union
from inkapp.image.regions.model import RegionModel
from inkapp.image.resizing import Pixels
from inkapp.models.in_use import ModelInUse
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.objects import Origin
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.project.project import Project
from inkapp.tasks.projects.loading import load_picture

SPECK = 0.002
"""The parts of a class that cover less of the picture than this make one region between them."""


@dataclass(frozen=True, eq=False)
class Guess:
    """A class for each pixel.

    Attributes:
        ids: (h, w). 0 is the background, and n is `names[n - 1]`.
        confidence: From 0 to 1, over the whole picture at any size.
    """

    names: tuple[str, ...]
    ids: NDArray[np.uint8]
    confidence: Floats

    @classmethod
    def of(cls, model: RegionModel, rgb: Pixels, progress: Progress) -> "Guess":
        labelling = model.predict(rgb, progress)
        names = tuple(dict.fromkeys(name for name in model.classes if name != BACKGROUND))
        ids = np.array([(BACKGROUND, *names).index(name) for name in model.classes], np.uint8)
        return cls(names, ids[labelling.ids], labelling.confidence)

    def regions(self) -> list[PictureObject]:
        return [
            PictureObject(name, part, Origin.MODEL, confidence=self.confidence_in(part))
            for label, name in enumerate(self.names, start=1)
            for part in _parts(self.ids == label)
        ]

    def confidence_in(self, mask: Mask) -> float:
        rows, columns = np.nonzero(mask.pixels)
        (height, width), (fewer_rows, fewer_columns) = self.ids.shape, self.confidence.shape
        rows = (rows + mask.bounds.top) * fewer_rows // height
        columns = (columns + mask.bounds.left) * fewer_columns // width
        return float(self.confidence[rows, columns].mean())

    def led_by(self, names: tuple[str, ...]) -> Self:
        """Renumber the classes so that these, which may be new, come first."""
        names = tuple(dict.fromkeys((*names, *self.names)))
        ids = np.array([0, *(names.index(name) + 1 for name in self.names)], np.uint8)
        return replace(self, names=names, ids=ids[self.ids])

    def revised(self, ids: NDArray[np.uint8]) -> Self:
        """Take new classes for the pixels. What they change is no longer in doubt."""
        changed = cv2.resize((ids != self.ids).view(np.uint8), self.confidence.shape[::-1])
        return replace(self, ids=ids, confidence=np.where(changed, 1, self.confidence))


@dataclass(frozen=True, eq=False)
class CarriedGuess(Guess):
    """Carried objects as a guess, which gives them back as the same instances."""

    objects: tuple[PictureObject, ...]

    @classmethod
    def on(cls, page: PicturePage) -> Self:
        names = tuple(dict.fromkeys(each.class_name for each in page.carried))
        ids = _painted(page.carried, names, page.frame)
        return cls(names, ids, np.ones((1, 1)), page.carried)

    def regions(self) -> list[PictureObject]:
        """Changed pixels leave their objects, and join one of their class that they touch."""
        height, width = self.ids.shape
        changed = self.ids != _painted(self.objects, self.names, Bounds(0, 0, width, height))
        lost = [Mask.of(changed)]
        objects = [
            replace(each, shape=each.shape.without(lost)) if isinstance(each.shape, Mask) else each
            for each in self.objects
        ]
        for label, name in enumerate(self.names, start=1):
            for part in _parts(changed & (self.ids == label)):
                _join(objects, name, part)
        return [each for each in objects if each.shape]


class Guesser:
    """Applies the project's picture model, and remembers its last answer. One thread at a time."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._model = ModelInUse(project, Kind.IMAGE)
        self._last: tuple[RegionModel, Pixels, Guess] | None = None

    def guess(self, page: PicturePage, rgb: Pixels, progress: Progress) -> Guess | None:
        """Return None unless the page is one that the model should label, or has carried work."""
        if page.carried:
            return CarriedGuess.on(page)
        if not page.is_aided or (model := self._model.get()) is None:
            return None
        if self._last is None or self._last[0] is not model or self._last[1] is not rgb:
            self._last = model, rgb, Guess.of(model, rgb, progress)
        return self._last[2]

    def prepare(self, item: int, progress: Progress) -> None:
        """Store a suggestion for a picture that the user has not begun."""
        rgb = load_picture(self._project, item).rgb
        page = self._project.picture_page(item)
        if page.is_aided and not page.hints and (guess := self.guess(page, rgb, progress)):
            self._project.store_picture_suggestion(page, guess.regions())


def _painted(
    objects: Sequence[PictureObject], names: Sequence[str], frame: Bounds
) -> NDArray[np.uint8]:
    ids = np.zeros(frame.shape, np.uint8)
    for each in objects:
        if isinstance(each.shape, Mask):
            each.shape.stamp(ids, names.index(each.class_name) + 1)
    return ids


def _join(objects: list[PictureObject], name: str, part: Mask) -> None:
    around = part.grown(1)
    for index, each in enumerate(objects):
        if each.class_name == name and isinstance(each.shape, Mask) and each.shape.meets(around):
            objects[index] = replace(each, shape=union(each.shape, part))
            return
    objects.append(PictureObject(name, part, Origin.MODEL))


def _parts(pixels: Bools) -> list[Mask]:
    _, parts, stats, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
    large = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= SPECK * pixels.size) + 1
    masks = [Mask.of(parts == part) for part in large]
    return list(filter(None, (*masks, Mask.of(pixels & ~np.isin(parts, large)))))
