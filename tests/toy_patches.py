"""A kind of detector that has files of its own and cannot learn. It finds red and green patches."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from inkapp.geometry import Box, Mask
from inkapp.image.objects.detection import Detection
from inkapp.models import detections
from inkapp.models.estimator import Estimator
from inkapp.models.kinds import ModelKind
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole

KIND = ModelKind(
    "patches",
    ModelRole.OBJECTS,
    Kind.IMAGE,
    __name__,
    learns=False,
    detects=lambda data: data in (b"box", b"mask"),
)

looks = []
"""The shape of each picture that has been searched."""


def write_patches(path, *patches):
    """Each is a channel, the left of a square, and a confidence."""
    rgb = np.zeros((40, 100, 3), np.uint8)
    for channel, left, confidence in patches:
        rgb[10:20, left : left + 10, channel] = round(confidence * 250)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rgb).save(path)


class Patches(list):
    def chosen(self, threshold, fixed, geometries):
        taken = {each.box for each in fixed}
        return [each for each in self if each.confidence >= threshold and each.box not in taken]


@dataclass(frozen=True)
class PatchFinder:
    geometry: str
    classes: tuple = ("red", "green")

    def to_bytes(self):
        return self.geometry.encode()

    def candidates(self, rgb, progress):
        looks.append(rgb.shape)
        return Patches(
            Detection(
                name,
                part if self.geometry == "mask" else Box(part.bounds.corners),
                tuple(part.bounds),
                rgb[part.bounds.top, part.bounds.left, channel] / 250,
            )
            for channel, name in enumerate(self.classes)
            if (mask := Mask.of(rgb[..., channel] > 0))
            for part in mask.parts()
        )


ESTIMATOR = Estimator(
    load=lambda data: PatchFinder(data.decode()),
    rename=lambda model, names: model,
    predict=detections.predict,
    choose=detections.choose,
    threshold=0.5,
    score=detections.score,
)
