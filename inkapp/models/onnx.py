"""The kind of model that users bring: a detector in an ONNX file, which does not learn."""

import re
from collections.abc import Mapping
from dataclasses import replace

from inkapp.formats.annotations.reading import class_name_of
from inkapp.formats.exchange import PictureLabels
from inkapp.image.labelled import Rgb
from inkapp.image.objects.onnx.detector import THRESHOLD, OnnxDetector
from inkapp.models import detections
from inkapp.models.estimator import Estimator
from inkapp.project.class_list import ClassList

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def load(data: bytes) -> OnnxDetector:
    """Its classes are spelled as those of a dataset are, so that they meet."""
    model = OnnxDetector.from_bytes(data)
    names = (class_name_of(_UNPRINTABLE.sub(" ", name)) for name in model.classes)
    return replace(model, classes=tuple(names))


def rename(model: OnnxDetector, names: Mapping[str, str]) -> OnnxDetector:
    classes = tuple(names[name] for name in model.classes)
    return replace(model, classes=classes, preset=model.preset.renamed(names))


def suggestible(model: OnnxDetector) -> ClassList:
    return ClassList(dict.fromkeys(model.classes), skeletons=model.skeletons)


ESTIMATOR = Estimator[OnnxDetector, Rgb, tuple[Rgb, PictureLabels]](
    load=load,
    rename=rename,
    predict=detections.predict,
    choose=detections.choose,
    threshold=THRESHOLD,
    preset=lambda model: model.preset,
    with_preset=lambda model, preset: replace(model, preset=preset),
    score=detections.score,
    suggestible=suggestible,
    prepare=OnnxDetector.prepare,
)
