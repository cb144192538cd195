"""What every kind of detector shares: its view of labels, choosing among candidates, and scoring.

Importing this loads no engine.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.annotations.writing import box_in, without_keypoints
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.geometry import NO_PIXELS, Bounds, Box, Mask, paint, union
from inkapp.image.labelled import Rgb
from inkapp.image.objects.detection import LEAST_THRESHOLD, Detection, MarkedPicture
from inkapp.image.objects.measures import match_boxes, match_masks, shares_in
from inkapp.models.estimator import Classes, PredictOptions
from inkapp.models.measures import Measures, ObjectMatches, Tally
from inkapp.progress import Progress, silent
from inkapp.project.class_geometry import OBJECT_GEOMETRIES
from inkapp.project.objects import Origin, PictureObject, State


class Candidates(Protocol):
    """All that a detector might suggest for one picture."""

    def chosen(
        self, threshold: float, fixed: Sequence[Detection], geometries: Mapping[str, str]
    ) -> Sequence[Detection]: ...


class AnyDetector(Protocol):
    """A model that finds separate objects."""

    def candidates(self, rgb: Rgb, progress: Progress) -> Candidates: ...


class Prediction(NamedTuple):
    """The candidates of a picture, and its bounds."""

    candidates: Candidates
    frame: Bounds


def predict(model: AnyDetector, rgb: Rgb, progress: Progress = silent) -> Prediction:
    height, width = rgb.shape[:2]
    return Prediction(model.candidates(rgb, progress), Bounds(0, 0, width, height))


def choose(prediction: Prediction, options: PredictOptions) -> list[PictureObject]:
    """Without a threshold, suggest every candidate that has no better rival."""
    threshold = LEAST_THRESHOLD if options.threshold is None else options.threshold
    fixed = detections_of(options.fixed, prediction.frame)
    shapes = {name: each for name, each in options.geometries.items() if each in OBJECT_GEOMETRIES}
    regions = options.geometries.keys() - shapes
    chosen = prediction.candidates.chosen(threshold, fixed, shapes)
    return [suggestion_of(each) for each in chosen if each.class_name not in regions]


def score(
    model: AnyDetector,
    picture: tuple[Rgb, PictureLabels],
    classes: Classes,
    options: PredictOptions,
) -> Measures:
    rgb, labels = picture
    return measure(labels, choose(predict(model, rgb), options))


def single_objects(labels: PictureLabels) -> list[PictureObject]:
    """Leave out crowds, and the patches that a partial picture marks as background."""
    return [o for o in labels.objects if not (o.traits.is_crowd or o.class_name == BACKGROUND)]


def marked_picture(rgb: Rgb, labels: PictureLabels) -> MarkedPicture:
    """Give a picture as detectors learn from it. Its crowds and its void are unknown."""
    frame = labels.frame
    return MarkedPicture(
        rgb,
        detections_of(single_objects(labels), frame),
        detections_of(labels.rejected, frame),
        unknown_pixels(labels),
        labels.is_complete,
    )


def unknown_pixels(labels: PictureLabels) -> Mask:
    crowds = (each.shape for each in labels.objects if each.traits.is_crowd)
    unknown = [mask for shape in (labels.void, *crowds) if (mask := shape.mask(labels.frame))]
    return union(*unknown) if unknown else NO_PIXELS


def suggestion_of(found: Detection) -> PictureObject:
    return PictureObject(
        found.class_name,
        found.shape,
        origin=Origin.MODEL,
        confidence=float(found.confidence),
        state=State.SUGGESTED,
    )


def detections_of(objects: Iterable[PictureObject], frame: Bounds) -> list[Detection]:
    """Give each object its outline and the box that an export would. A mere place has neither."""
    shapes = ((each, without_keypoints(each.shape)) for each in objects)
    return [
        Detection(each.class_name, shape, box, each.confidence)
        for each, shape in shapes
        if shape.dimension and (box := box_in(shape, frame))
    ]


def measure(labels: PictureLabels, predicted: Sequence[PictureObject]) -> Measures:
    """Compare a detector's suggestions with the objects of one picture.

    Returns:
        precision, recall, f1: Of boxes, at an IoU of 0.5.
    """
    frame = labels.frame
    found, truth = detections_of(predicted, frame), detections_of(single_objects(labels), frame)
    crowds = detections_of((each for each in labels.objects if each.traits.is_crowd), frame)
    unknown = _shares_unknown(found, labels)
    boxes = match_boxes(found, truth, crowds, unknown)
    boxed = frozenset(each.class_name for each in (*found, *truth) if isinstance(each.shape, Box))
    is_outlined = np.array([each.class_name not in boxed for each in found], bool)
    found, truth = ([o for o in some if o.class_name not in boxed] for some in (found, truth))
    masks = match_masks(frame, found, truth, crowds, unknown[is_outlined])
    right, suggested, true = boxes.counts()
    tallies = {
        "precision": Tally(right, suggested),
        "recall": Tally(right, true),
        "f1": Tally(2 * right, suggested + true),
    }
    return Measures(tallies, "f1", ObjectMatches(boxes, masks, boxed))


def _shares_unknown(found: Sequence[Detection], labels: PictureLabels) -> Floats:
    """Return how much of each lies where the labels say nothing."""
    frame = labels.frame
    unknown = labels.void.mask(frame)
    if not labels.is_complete:
        marked = paint((mask for _, mask in labels.covering()), frame)
        unknown = Mask.of(~marked | unknown.over(frame))
    if not unknown:
        return np.zeros(len(found))
    return shares_in([each.shape.mask(frame) for each in found], [unknown])[:, 0]
