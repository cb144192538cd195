"""The kind of model that gives each pixel of a picture a class. Importing this loads Numba."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from inkapp.arrays import Bools
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.geometry import Mask
from inkapp.image.labelled import VOID, LabelledPicture, Rgb
from inkapp.image.regions.model import Labelling, RegionModel
from inkapp.models.estimator import (
    Classes,
    Estimator,
    Example,
    Examples,
    FitOptions,
    Opinion,
    PredictOptions,
    Review,
)
from inkapp.models.measures import Measures, Tally
from inkapp.progress import Progress, silent
from inkapp.project.objects import Origin, PictureObject, State

SPECK = 0.002
"""The parts of a class that cover less of the picture than this make one region between them."""

PictureWithLabels = tuple[Rgb, PictureLabels]


def predict(model: RegionModel, rgb: Rgb, progress: Progress = silent) -> list[PictureObject]:
    """Suggest the connected regions of every class but the background."""
    labelling = model.predict(rgb, progress)
    # Classes that were merged share a name.
    firsts = np.array([model.classes.index(name) for name in model.classes], np.uint8)
    ids = labelling.ids if len({*model.classes}) == len(firsts) else firsts[labelling.ids]
    return [
        PictureObject(
            name,
            region,
            origin=Origin.MODEL,
            confidence=_confidence_in(labelling, region),
            state=State.SUGGESTED,
        )
        for name in suggestible(model)
        for region in connected_regions(ids == model.classes.index(name))
    ]


def fit(
    start: RegionModel | None,
    examples: Examples[PictureWithLabels],
    classes: Classes,
    options: FitOptions,
    progress: Progress,
) -> RegionModel:
    """The classes of `start` keep their ids. Of too many others, those in use are taken."""
    known = start.classes if start else ()
    if len({*known, *classes}) > VOID:
        used = {each.class_name for one in examples for each in one.read()[1].objects}
        classes = [name for name in classes if name in used or name in (classes[0], BACKGROUND)]
    table = tuple(dict.fromkeys([*known, *classes]))
    read = lru_cache(maxsize=1)(lambda example: example.read())  # Once for pixels and ids.

    def with_ids(example: Example[PictureWithLabels]) -> LabelledPicture:
        key = example.key and (example.key, table)
        return LabelledPicture(
            lambda: read(example)[0], lambda: read(example)[1].class_ids(table), key
        )

    pictures = list(map(with_ids, examples))
    engine = options.engine or "auto"
    return RegionModel.fit(pictures, table, engine, options.learner, progress, start)


def update(
    start: RegionModel | None,
    new: Examples[PictureWithLabels],
    earlier: Examples[PictureWithLabels],
    classes: Classes,
    progress: Progress,
) -> RegionModel:
    """A model keeps exemplars of what it has learned, so nothing need be replayed."""
    return fit(start, new, classes, FitOptions(), progress)


def score(
    model: RegionModel, picture: PictureWithLabels, classes: Classes, options: PredictOptions
) -> Measures:
    """Count the labelled pixels that are given the class of the same name."""
    rgb, labels = picture
    truth = labels.class_ids(classes)
    known = truth >= 0
    same = np.equal.outer(np.array(classes), np.array(model.classes))
    right = same[truth[known], model.predict(rgb).ids[known]]
    return Measures({"pixels": Tally(int(right.sum()), right.size)}, main="pixels")


def opinions(model: RegionModel, picture: PictureWithLabels) -> Iterator[Opinion]:
    """Give each object the commonest class of its pixels, the less surely the more they differ."""
    rgb, labels = picture
    labelling = model.predict(rgb)
    merged = np.array([model.classes.index(name) for name in model.classes])
    for each in labels.objects:
        if mask := each.shape.mask(labels.frame):
            ids = merged[labelling.ids[mask.bounds.within(labels.frame)]]
            commonest = np.bincount(ids[mask.pixels]).argmax()
            agreeing = Mask.of(mask.pixels & (ids == commonest), *mask.bounds[:2])
            share = np.mean(ids[mask.pixels] == commonest)
            confidence = float(share * _confidence_in(labelling, agreeing))
            yield Opinion(each.id, model.classes[commonest], confidence)


def rename(model: RegionModel, names: Mapping[str, str]) -> RegionModel:
    return replace(model, classes=tuple(names[name] for name in model.classes))


def suggestible(model: RegionModel) -> Classes:
    learned = (model.classes[label] for label in np.unique(model.exemplars.labels))
    return [name for name in dict.fromkeys(learned) if name != BACKGROUND]


def suits(model: RegionModel, examples: Examples[PictureWithLabels]) -> bool:
    known = set(suggestible(model))
    return any(each.class_name in known for one in examples for each in one.read()[1].objects)


ESTIMATOR = Estimator[RegionModel, Rgb, PictureWithLabels](
    load=RegionModel.from_bytes,
    rename=rename,
    predict=predict,
    choose=lambda regions, options: [each.copy() for each in regions],  # With ids of their own.
    fit=fit,
    update=update,
    score=score,
    review=lambda model, picture: Review(list(opinions(model, picture))),
    suits=suits,
    suggestible=suggestible,
    prepare=RegionModel.prepare,
)


def connected_regions(pixels: Bools) -> list[Mask]:
    """Split pixels into the parts that do not touch. All the specks make one region, the last."""
    if not (whole := Mask.of(pixels)) or whole.is_connected():
        return [whole] if whole else []
    _, parts, stats, _ = cv2.connectedComponentsWithStats(whole.pixels.view(np.uint8))
    regions, specks, (x, y) = [], whole.pixels.copy(), whole.bounds[:2]
    for part in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= SPECK * pixels.size) + 1:
        left, top, width, height = map(int, stats[part, :4])
        box = np.s_[top : top + height, left : left + width]
        own = parts[box] == part
        regions.append(Mask.of(own, x + left, y + top))
        specks[box] &= ~own
    return list(filter(None, (*regions, Mask.of(specks, x, y))))


def _confidence_in(labelling: Labelling, mask: Mask) -> float:
    """Average the confidence, which is known at a reduced size, over a mask's pixels."""
    (height, width), (fewer_rows, fewer_columns) = labelling.ids.shape, labelling.confidence.shape
    left, top, right, bottom = mask.bounds
    rows = np.arange(top, bottom) * fewer_rows // height
    columns = np.arange(left, right) * fewer_columns // width
    return float(labelling.confidence[:, columns][rows][mask.pixels].mean())
