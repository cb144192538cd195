"""Reading the table that a detector's head puts out, and suppressing its duplicates.

| Head | The table's shape | For each object |
|---|---|---|
| YOLOv8, YOLO11 | numbers, anchors | centre, size, each class's score, extras |
| End to end, or with `nms=True` | objects, numbers | corners, score, class, extras |
| RT-DETR | objects, numbers | centre and size as shares, then score and class, or each score |

Rotated boxes always have a centre and a size. The extras are a mask's weights, an angle, or points.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.image.objects.boxes import about, centres, paired_ious, sides
from inkapp.image.objects.onnx import EXPORT_AGAIN
from inkapp.image.objects.onnx.metadata import Metadata, Task

MOST_OVERLAP, MOST_OBJECTS = 0.7, 300
"""These are ultralytics' defaults, so that a model finds here what it finds there."""

MISMATCH = f"The model's output is not what its metadata describes. {EXPORT_AGAIN}"

_MOST_RIVALS = 30_000
_TINY = 1e-7


@dataclass(frozen=True, eq=False)
class Rows:
    """What a head says of each candidate, in the pixels of the network's input.

    Attributes:
        boxes: (n, 4) corners. Those of a rotated box are from before it is turned.
        has_duplicates: Whether an object may have many rows.
    """

    boxes: Floats
    scores: Floats
    classes: Ints
    extras: Floats
    has_duplicates: bool

    @classmethod
    def read(cls, table: Floats, extras: int, metadata: Metadata) -> Self:
        """Tell the head by its table's shape, since older exports do not name it."""
        count = len(metadata.names)
        if table.ndim != 2:
            raise InkappError(MISMATCH)
        is_sparse = metadata.is_detr or metadata.is_end_to_end
        is_dense = not is_sparse and len(table) == 4 + count + extras
        table = table.T if is_dense else table
        if not is_dense and table.shape[1] == 6 + extras and _are_classes(table[:, 5], count):
            scores, classes = table[:, 4], table[:, 5].astype(int)
        elif (is_dense or metadata.is_detr) and table.shape[1] == 4 + count + extras:
            scores, classes = table[:, 4 : 4 + count].max(1), table[:, 4 : 4 + count].argmax(1)
        else:
            raise InkappError(MISMATCH)
        if (scores > 1.01).any():  # Quantised models overshoot a little.
            raise InkappError(MISMATCH)
        boxes, rest = table[:, :4], table[:, table.shape[1] - extras :]
        if metadata.is_detr:
            boxes = boxes * np.tile(metadata.size[::-1], 2)
        if is_dense or metadata.is_detr or metadata.task is Task.OBB:
            boxes = about(boxes[:, :2], boxes[:, 2:])
        is_finite = np.isfinite(boxes).all(1) & np.isfinite(rest).all(1)
        return cls(boxes, np.where(is_finite, scores.clip(max=1), 0), classes, rest, is_dense)

    def best(self, threshold: float, task: Task) -> list[int]:
        """List one row for each object that scores over a threshold, the surest first."""
        rows = np.flatnonzero(self.scores > threshold)
        rows = rows[np.argsort(-self.scores[rows], kind="stable")[:_MOST_RIVALS]]
        if not self.has_duplicates:
            return list(rows[:MOST_OBJECTS])
        if task is Task.OBB:
            return self._suppress(rows, partial(_probious, self.boxes, self.extras[:, 0]), False)
        return self._suppress(rows, partial(_ious, self.boxes), True)

    def _suppress(
        self, rows: Ints, overlaps: Callable[[int, Ints], Floats], is_greedy: bool
    ) -> list[int]:
        """Drop the rows that overlap a surer one of their class: if greedy, one that is kept."""
        kept: list[int] = []
        classes, is_left = self.classes[rows], np.ones(len(rows), bool)
        for place, row in enumerate(rows):
            if is_left[place]:
                kept.append(row)
            elif is_greedy:
                continue
            if len(kept) == MOST_OBJECTS:
                break
            rivals = place + np.flatnonzero(is_left[place:] & (classes[place:] == classes[place]))
            is_left[rivals] = ~(overlaps(row, rows[rivals]) > MOST_OVERLAP)
        return kept


def _are_classes(column: Floats, count: int) -> bool:
    return bool(np.isin(column, np.arange(count)).all())


def _ious(boxes: Floats, row: int, others: Ints) -> Floats:
    return paired_ious(boxes[row], boxes[others])


def _probious(boxes: Floats, angles: Floats, row: int, others: Ints) -> Floats:
    """Compare rotated boxes as Gaussians of the same moments: 1 minus their Hellinger distance.

    This is ProbIoU (Llerena et al., 2021). The Bhattacharyya coefficient of two Gaussians is
    exp(-d' S^-1 d / 8) (det S1 det S2)^(1/4) / sqrt(det S), with S the mean of their covariances.
    """
    rows = np.append(row, others)
    compared = boxes[rows].astype(float)
    along, across = (sides(compared) ** 2 / 12 + _TINY).T
    # A covariance is its mean variance, and a complex number for how it is stretched.
    mean, stretch = (along + across) / 2, (along - across) / 2 * np.exp(2j * angles[rows])
    places = centres(compared) @ [1, 1j]
    mean, stretch, gap = (mean + mean[0]) / 2, (stretch + stretch[0]) / 2, places - places[0]
    determinant, own = np.maximum(mean**2 - abs(stretch) ** 2, _TINY**2), along * across
    distance = (mean * abs(gap) ** 2 - (stretch * gap.conj() ** 2).real).clip(0) / determinant
    coefficient = np.exp(-distance / 8) * (own * own[0]) ** 0.25 / np.sqrt(determinant)
    return np.asarray(1 - np.sqrt((1 - coefficient[1:]).clip(0)))
