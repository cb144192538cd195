"""Learning from a project's pictures. Importing this loads Numba."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from inkapp.arrays import Ints
from inkapp.formats.exchange import BACKGROUND
from inkapp.geometry import Mask, paint
from inkapp.image.labelled import VOID, LabelledPicture
from inkapp.image.regions.model import RegionModel
from inkapp.progress import Progress, silent
from inkapp.project.objects import Origin
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.project.records import Prediction
from inkapp.tasks.datasets.pictures import item_source, project_classes, snapshot_example
from inkapp.tasks.guessing import Guess
from inkapp.tasks.measures import Tally

WIDEST_STROKE = 0.12
"""A painted mask is a mere stroke if it is nowhere wider than this share of the picture."""


class PictureSubject:
    """The `Subject` of pictures."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def parse(self, data: bytes) -> RegionModel:
        return RegionModel.from_bytes(data)

    def load(self, model: int | None) -> RegionModel | None:
        if model is None:
            return None
        loaded = self.parse(self._project.models.data(model))
        names = self._project.current_names(loaded.classes)
        return replace(loaded, classes=tuple(names[name] for name in loaded.classes))

    def classes(self, model: RegionModel) -> Sequence[str]:
        return [model.classes[label] for label in np.unique(model.exemplars.labels)]

    def teaches(self, item: int) -> bool:
        return bool(self._project.picture_page(item).confirmed)

    def suits(self, base: RegionModel, items: Sequence[int]) -> bool:
        known, pages = set(self.classes(base)), map(self._project.picture_page, items)
        return any(each.class_name in known for page in pages for each in page.confirmed)

    def fit(
        self, start: RegionModel | None, items: Sequence[int], progress: Progress
    ) -> RegionModel:
        classes, examples = self._examples(items)
        return RegionModel.fit(examples, classes, progress=progress, start=start)

    def update(
        self,
        start: RegionModel | None,
        new: Sequence[int],
        earlier: Sequence[int],
        progress: Progress,
    ) -> RegionModel:
        """A model keeps exemplars of what it has learned, so nothing need be replayed."""
        return self.fit(start, new, progress)

    def test(self, model: RegionModel, item: int) -> tuple[Tally, list[Prediction]]:
        classes, examples = self._examples([item])
        if not examples:
            return Tally(), []
        page, truth = self._project.picture_page(item), examples[0].ids()
        guess = Guess.of(model, examples[0].rgb(), silent).led_by(classes[1:])
        predictions = []
        for each in page.confirmed:
            if each.id and (mask := each.shape.mask(page.frame)):
                labels = guess.ids[mask.bounds.within(page.frame)]
                label = np.bincount(labels[mask.pixels]).argmax()
                agreeing = Mask.of(mask.pixels & (labels == label), *mask.bounds[:2])
                sure = guess.confidence_in(agreeing) * np.mean(labels[mask.pixels] == label)
                name = (BACKGROUND, *guess.names)[label]
                predictions.append(Prediction(item, each.id, name, float(sure)))
        known = (truth >= 0) & (truth != VOID)
        return Tally(int((guess.ids == truth)[known].sum()), int(known.sum())), predictions

    def curve(self, model: RegionModel) -> Sequence[float]:
        return ()

    def _examples(self, items: Sequence[int]) -> tuple[tuple[str, ...], list[LabelledPicture]]:
        project = self._project
        classes = tuple(dict.fromkeys([BACKGROUND, *project_classes(project)]))
        examples = []
        for item in map(project.item, items):
            page, source = project.picture_page(item.id), item_source(project, item)
            if labels := source.read():
                key = source.path, item.page, item.fingerprint, page.revision, classes
                examples.append(_as_meant(snapshot_example(source, labels, classes, key), page))
        return classes, examples


def _is_sketch(page: PicturePage) -> bool:
    """Tell whether a picture has only brush strokes, which say nothing of the pixels between.

    It takes two classes, since strokes of one may well be whole objects, such as cracks.
    """
    widest = WIDEST_STROKE * max(page.frame.shape)
    return len({each.class_name for each in page.confirmed}) > 1 and all(
        each.origin is Origin.USER and isinstance(each.shape, Mask) and _width(each.shape) <= widest
        for each in page.confirmed
    )


def _width(mask: Mask) -> float:
    depth = cv2.distanceTransform(np.pad(mask.pixels, 1).view(np.uint8), cv2.DIST_L2, 3)
    return 2 * float(depth.max())


def _as_meant(example: LabelledPicture, page: PicturePage) -> LabelledPicture:
    """Leave the pixels between the strokes of a sketch unlabelled."""

    def ids() -> Ints:
        marked = paint((each.shape.mask(page.frame) for each in page.confirmed), page.frame)
        return np.where(marked, example.ids(), VOID)

    return (
        LabelledPicture(example.rgb, ids, (example.key, "sketch")) if _is_sketch(page) else example
    )
