"""A user's own detector, which gives the objects that ultralytics gives with the same file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import (
    NO_PIXELS,
    Bounds,
    Box,
    Keypoints,
    Mask,
    Polygon,
    RotatedBox,
    Shape,
    Skeleton,
    Visibility,
)
from inkapp.geometry.bounds import extent_of
from inkapp.geometry.conversion import converted
from inkapp.image.labelled import Rgb
from inkapp.image.objects.boxes import paired_ious
from inkapp.image.objects.detection import Detection
from inkapp.image.objects.onnx import EXPORT_AGAIN
from inkapp.image.objects.onnx.heads import MISMATCH, MOST_OVERLAP, Rows
from inkapp.image.objects.onnx.letterbox import Letterbox
from inkapp.image.objects.onnx.metadata import Metadata, Task
from inkapp.image.objects.preset import NO_PRESET, Preset
from inkapp.image.onnx_network import Network
from inkapp.progress import Progress, silent

THRESHOLD = 0.25
"""The default of ultralytics, whose scores are not calibrated as those of our own detector are."""

_CONVERSIONS = {
    Task.DETECT: (RotatedBox.name,),
    Task.SEGMENT: (Box.name, RotatedBox.name, Polygon.name),
    Task.OBB: (Box.name, Polygon.name),
    Task.POSE: (),
}
"""What else each task's shapes may be suggested as. A box never poses as an outline."""

_LEAST_POINT_SCORE = 0.5
_PRESET = "inkapp_preset"


@dataclass(frozen=True, eq=False)
class OnnxDetector:
    """A detector from an ONNX file. It does not learn.

    Attributes:
        classes: A name for each of the network's. They may be replaced, and may repeat.
    """

    network: Network
    metadata: Metadata
    classes: tuple[str, ...]
    preset: Preset = NO_PRESET

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        network = Network(data, EXPORT_AGAIN)
        metadata = Metadata.read(network.metadata, network.shape)
        return cls(network, metadata, metadata.names, _preset_of(network))

    def to_bytes(self) -> bytes:
        """Return the file as it came, but for any new names of its classes, and its preset."""
        changes = {}
        if self.classes != self.metadata.names:
            changes["names"] = repr(dict(enumerate(self.classes)))
        if self.preset != _preset_of(self.network):
            changes[_PRESET] = self.preset.to_json()
        return self.network.with_metadata(changes) if changes else self.network.data

    @cached_property
    def skeletons(self) -> Mapping[str, Skeleton]:
        """By class, what its keypoints are, if the model finds poses."""
        joined: dict[str, Skeleton] = {}
        for name, own in zip(self.classes, self.metadata.skeletons, strict=False):
            joined[name] = joined.get(name, own) | own
        return joined

    def prepare(self, progress: Progress = silent) -> None:
        """Try it on one pixel, since only running it shows whether its output can be read."""
        self.candidates(np.zeros((1, 1, 3), np.uint8), progress)

    def candidates(self, rgb: Rgb, progress: Progress = silent) -> "Candidates":
        progress(0, "Finding objects")
        metadata, letterbox = self.metadata, Letterbox.of(rgb, self.metadata)
        table, *others = self.network.run(letterbox.planes(rgb, metadata.channels))
        has_masks = metadata.task is Task.SEGMENT
        prototypes = others[0] if has_masks and others else np.empty(0)
        if has_masks and not (prototypes.ndim == 3 and prototypes.size):
            raise InkappError(MISMATCH)
        extras = len(prototypes) + prod(metadata.keypoints) + (metadata.task is Task.OBB)
        return Candidates(self, letterbox, Rows.read(table, extras, metadata), prototypes)


@dataclass(frozen=True, eq=False)
class Candidates:
    """All that a detector put out for a picture, from which objects are quickly chosen.

    Attributes:
        prototypes: The (n, height, width) maps that each mask is a weighted sum of, if any.
    """

    detector: OnnxDetector
    letterbox: Letterbox
    rows: Rows
    prototypes: Floats

    def chosen(
        self,
        threshold: float = THRESHOLD,
        fixed: Sequence[Detection] = (),
        geometries: Mapping[str, str] | None = None,
    ) -> list[Detection]:
        """List the objects that score over a threshold and are in the picture, the surest first.

        Args:
            threshold: From 0 to 1.
            fixed: Objects that are known, whose duplicates are left out.
            geometries: By class, the `Shape.name` to give it in, if the model's can be converted.
        """
        best = self.rows.best(threshold, self.detector.metadata.task)
        found = (self._detection(row, geometries or {}) for row in best)
        return [each for each in found if each and not _repeats(each, fixed)]

    def _detection(self, row: int, geometries: Mapping[str, str]) -> Detection | None:
        corners, extras = self.rows.boxes[row].reshape(2, 2), self.rows.extras[row]
        task, letterbox = self.detector.metadata.task, self.letterbox
        number = self.rows.classes[row]
        name = self.detector.classes[number]
        shape: Shape
        if task is Task.OBB:
            start, end = letterbox.back(corners)
            shape = RotatedBox.about((start + end) / 2, end - start, float(extras[0]))
            extent = shape.exact_box(letterbox.frame)
        else:
            shape = Box(extent := letterbox.back_inside(corners))
        if (extent[1] <= extent[0]).any():
            return None
        if task is Task.POSE:
            shape = self._keypoints(extras, Box(extent), number)
        elif task is Task.SEGMENT and not (shape := self._mask(extras, extent)):
            return None
        if geometries.get(name) in _CONVERSIONS[task]:
            shape = converted(shape, geometries[name], letterbox.frame)
        return Detection(name, shape, extent_of(extent), float(self.rows.scores[row]))

    def _keypoints(self, values: Floats, box: Box, class_number: int) -> Keypoints:
        """A point's score is the chance that a person would have placed it."""
        detector, metadata = self.detector, self.detector.metadata
        points = values.reshape(metadata.keypoints)
        is_placed = (points[:, 2:] >= _LEAST_POINT_SCORE).all(axis=1, keepdims=True)
        places = self.letterbox.back_inside(points[:, :2])
        own = Keypoints.of(np.insert(places, 2, Visibility.VISIBLE, axis=1) * is_placed, box)
        joined = detector.skeletons[detector.classes[class_number]]
        return own.rearranged(joined.origins_in(metadata.skeletons[class_number]))

    def _mask(self, weights: Floats, extent: Floats) -> Mask:
        """Interpolate the prototypes' sum at the picture's own pixels, inside the box alone."""
        area, letterbox = Bounds(*np.ceil(extent).astype(int).ravel().tolist()), self.letterbox
        if area.is_empty:
            return NO_PIXELS
        logits = letterbox.sampled(np.tensordot(weights, self.prototypes, 1), area)
        return Mask.of(logits > 0, *area[:2])


def _repeats(found: Detection, fixed: Sequence[Detection]) -> bool:
    boxes = [each.box for each in fixed if each.class_name == found.class_name]
    return bool(boxes and paired_ious(np.array(found.box), np.array(boxes)).max() > MOST_OVERLAP)


def _preset_of(network: Network) -> Preset:
    try:
        return Preset.from_json(network.metadata.get(_PRESET, "{}"))
    except ValueError as error:
        raise InkappError(f"The model's {_PRESET} is damaged. {EXPORT_AGAIN}") from error
