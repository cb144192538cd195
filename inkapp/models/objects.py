"""The kind of model that finds the separate objects of a picture. Importing this loads Numba."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import PictureLabels
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import (
    LEAST_THRESHOLD,
    THRESHOLD,
    Detection,
    Lazy,
    MarkedPicture,
    extents,
)
from inkapp.image.objects.detector import Detector
from inkapp.image.objects.train import fitting
from inkapp.models import detections, discrepancies
from inkapp.models.detections import detections_of, marked_picture, single_objects
from inkapp.models.estimator import (
    Classes,
    Estimator,
    Example,
    Examples,
    FitOptions,
    Opinion,
    Review,
)
from inkapp.progress import Progress, silent

SAME_OBJECT = 0.5
"""A detection with this IoU is the model's opinion of a labelled object."""

PictureWithLabels = tuple[Rgb, PictureLabels]


def fit(
    start: Detector | None,
    examples: Examples[PictureWithLabels],
    classes: Classes,
    options: FitOptions,
    progress: Progress,
) -> Detector:
    return fitting.fit(
        _lazily(examples), options.engine or "auto", progress, start, quick=options.is_quick
    )


def update(
    start: Detector | None,
    new: Examples[PictureWithLabels],
    earlier: Examples[PictureWithLabels],
    classes: Classes,
    progress: Progress,
) -> Detector:
    if start is None:
        return fitting.fit(_lazily(new), progress=progress, quick=True)
    replay = [Lazy(partial(_recalled, each), each.key, each.classes) for each in earlier]
    return fitting.update(start, _lazily(new), replay, progress)


def review(model: Detector, picture: PictureWithLabels) -> Review:
    rgb, labels = picture
    found = model.candidates(rgb, silent).chosen(LEAST_THRESHOLD)
    findings = discrepancies.of_objects(labels, list(map(detections.suggestion_of, found)))
    return Review(list(_opinions(labels, found)), list(findings))


def rename(model: Detector, names: Mapping[str, str]) -> Detector:
    classes = tuple(names[name] for name in model.classes)
    return replace(model, classes=classes, preset=model.preset.renamed(names))


def suits(model: Detector, examples: Examples[PictureWithLabels]) -> bool:
    """Pictures that show no object speak against no model."""
    names = {each.class_name for one in examples for each in one.read()[1].objects}
    return not names or not names.isdisjoint(model.classes)


ESTIMATOR = Estimator[Detector, Rgb, PictureWithLabels](
    load=Detector.from_bytes,
    rename=rename,
    predict=detections.predict,
    choose=detections.choose,
    threshold=THRESHOLD,
    preset=lambda model: model.preset,
    with_preset=lambda model, preset: replace(model, preset=preset),
    fit=fit,
    update=update,
    score=detections.score,
    review=review,
    suits=suits,
    suggestible=lambda model: tuple(dict.fromkeys(model.classes)),
    curve=lambda model: model.losses,
    prepare=Detector.prepare,
)


def _opinions(labels: PictureLabels, found: Sequence[Detection]) -> Iterator[Opinion]:
    """Give each object the class of the surest detection in its place, if there is one."""
    places = extents(found)
    for each in single_objects(labels):
        for own in detections_of([each], labels.frame):
            (ious,) = boxes.ious(extents([own]), places)
            rivals = (found[index] for index in np.flatnonzero(ious >= SAME_OBJECT).tolist())
            if best := max(rivals, key=lambda rival: rival.confidence, default=None):
                yield Opinion(each.id, best.class_name, float(best.confidence))


def _lazily(examples: Examples[PictureWithLabels]) -> list[Lazy]:
    return [Lazy(partial(_marked, each), each.key) for each in examples]


def _marked(example: Example[PictureWithLabels]) -> MarkedPicture:
    return marked_picture(*example.read())


def _recalled(example: Example[PictureWithLabels]) -> MarkedPicture:
    """An earlier picture that no longer reads teaches nothing, and does not stop an update."""
    try:
        return _marked(example)
    except InkappError:
        return MarkedPicture(np.zeros((1, 1, 3), np.uint8), (), is_complete=False)
