"""What a detector saw in one picture, from which objects are chosen at any threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.geometry import Bounds, Box, Shape
from inkapp.geometry.conversion import converted
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes, selection
from inkapp.image.objects.detection import THRESHOLD, Detection, extents
from inkapp.image.objects.heads import OUTLINE
from inkapp.image.objects.masks import Guess, cut_masks
from inkapp.image.objects.scanning import Scan
from inkapp.learning.probabilities import calibrated

FAINTEST = 0.12
"""Boxes that score less have no vote."""

AGREEING = 0.5
"""A chosen box is averaged with its voters that have this IoU with it."""

TAKEN = 0.45
"""A box that is this much like a confirmed object is that object."""


class Choice(NamedTuple):
    """The boxes that were chosen: their rows in the scan, and their agreed extents and scores."""

    rows: Ints
    boxes: Floats
    scores: Floats
    labels: Ints


@dataclass(frozen=True, eq=False)
class Candidates:
    """The possible objects of a picture.

    Attributes:
        classes: Those of the detector. Any that share a name are one.
        geometries: The name of each class's kind of shape.
    """

    rgb: Rgb
    scan: Scan
    classes: Sequence[str]
    geometries: Sequence[str]
    calibration: Floats

    def chosen(
        self,
        threshold: float = THRESHOLD,
        fixed: Sequence[Detection] = (),
        geometries: Mapping[str, str] | None = None,
    ) -> list[Detection]:
        """Return the objects that reach a confidence, surest first, but for the `fixed` ones."""
        choice = self._choice(fixed)
        confidences = calibrated(choice.scores, self.calibration)
        kept = [n for n in np.argsort(-confidences, kind="stable") if confidences[n] >= threshold]
        names = {n: self.classes[choice.labels[n]] for n in kept}
        own = dict(zip(self.classes[::-1], self.geometries[::-1], strict=True))
        wanted = {**own, **(geometries or {})}
        outlined = [n for n in kept if wanted[names[n]] != Box.name]
        guesses = [self._guess(choice.rows[n]) for n in outlined]
        masks = dict(zip(outlined, cut_masks(self.rgb, guesses), strict=True))
        frame, taken = self._frame, [e.shape for e in fixed if e.shape.is_solid]
        found = []
        for n in kept:
            shape: Shape = Box(choice.boxes[n].round(1).reshape(2, 2))
            if n in masks:
                mask = masks[n].without(each.mask(masks[n].bounds) for each in taken)
                shape = converted(mask, wanted[names[n]], frame)
            if shape:
                found.append(
                    Detection(names[n], shape, _extent(shape, frame), float(confidences[n]))
                )
        return found

    def scored(self) -> list[Detection]:
        """Return the boxes of all that might be objects, with their scores as they stand."""
        choice = self._choice(())
        shapes = (Box(each.reshape(2, 2)) for each in choice.boxes)
        return [
            Detection(self.classes[label], shape, _extent(shape, self._frame), float(score))
            for shape, label, score in zip(shapes, choice.labels, choice.scores, strict=True)
        ]

    @property
    def _frame(self) -> Bounds:
        return Bounds(0, 0, self.rgb.shape[1], self.rgb.shape[0])

    def _choice(self, fixed: Sequence[Detection] = ()) -> Choice:
        """Choose among the boxes, whatever their confidence. Fixed objects take their own votes."""
        names = np.array(self.classes)
        chances = self.scan.classes @ np.equal.outer(names, names)
        labels = chances.argmax(axis=1)
        scores = self.scan.scores * np.sqrt(chances.max(axis=1))
        same_class = np.equal.outer(names[labels], np.array([e.class_name for e in fixed], str))
        alike = selection.likeness(self.scan.boxes, extents(fixed), same_class)
        is_open = (alike < TAKEN).all(axis=1) & (boxes.sides(self.scan.boxes) >= 1).all(axis=1)
        rows = np.flatnonzero(is_open & (scores > FAINTEST))
        found, scores, labels = self.scan.boxes[rows], scores[rows], labels[rows]
        votes = selection.select(found, scores, labels)
        voters = np.flatnonzero((votes >= 0) & (boxes.paired_ious(found, found[votes]) > AGREEING))
        chosen, groups = np.unique(votes[voters], return_inverse=True)
        weights, sums, best = scores[voters] ** 2, np.zeros((len(chosen), 4)), np.zeros(len(chosen))
        np.add.at(sums, groups, weights[:, None] * found[voters])
        np.maximum.at(best, groups, scores[voters])
        return Choice(
            rows[chosen], sums / np.bincount(groups, weights)[:, None], best, labels[chosen]
        )

    def _guess(self, row: int) -> Guess:
        box = self.scan.mask_boxes[row]
        logits = self.scan.masks[row].reshape(OUTLINE.points, -1).astype(np.float32)
        return Guess(boxes.about(boxes.centres(box), OUTLINE.reach * boxes.sides(box)), logits)


def _extent(shape: Shape, frame: Bounds) -> tuple[float, float, float, float]:
    corners = shape.exact_box(frame)
    left, top, right, bottom = (
        (shape.bounds.corners if corners is None else corners).ravel().tolist()
    )
    return left, top, right, bottom
