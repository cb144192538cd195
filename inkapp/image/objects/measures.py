"""Precision, recall, F1 and average precision of detections, by COCO's rules.

The surest detection of a class takes the free true object that it overlaps most, if their IoU is
high enough. Failing that, one that lies in a crowd is neither right nor wrong.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry import Bounds, Mask
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import Detection, extents

IOUS = np.linspace(0.5, 0.95, 10)
"""The least overlaps at which objects are matched."""

RECALLS = np.linspace(0, 1, 101)
"""Where precision is sampled for its average."""

MOST_DETECTIONS = 100
"""Average precision counts only this many of a class in a picture, the surest."""


class Counts(NamedTuple):
    """The numbers of detections that are right, of all that count, and of true objects.

    A measure is NaN if there is nothing to take a share of.
    """

    right: int
    found: int
    true: int

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else math.nan

    @property
    def recall(self) -> float:
        return self.right / self.true if self.true else math.nan

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.true) if self.found + self.true else math.nan


@dataclass(frozen=True, eq=False)
class Matches:
    """How n detections of one class fared, in one picture or several.

    Attributes:
        ranks: The place of each by confidence in its own picture, from 0.
        right: (len(IOUS), n). Whether it matches a true object.
        wrong: Likewise. Whether it matches none, and lies in no crowd.
        true: The number of true objects.
    """

    confidences: Floats
    ranks: Ints
    right: Bools
    wrong: Bools
    true: int

    @classmethod
    def of(cls, confidences: Floats, ious: Floats, in_crowd: Floats) -> Self:
        """Match the detections of one picture.

        Args:
            confidences: (n,).
            ious: (n, m), with each true object.
            in_crowd: (n,). The largest share of each that lies in any one crowd.
        """
        order = np.argsort(-confidences, kind="stable")
        ious, levels = ious[order, ::-1], np.arange(len(IOUS))  # The last of equals wins.
        right = np.zeros((len(IOUS), len(order)), bool)
        is_free = np.ones((len(IOUS), ious.shape[1]), bool)
        for index in np.flatnonzero((ious >= IOUS[0]).any(axis=1)):
            left = ious[index] * is_free
            best = left.argmax(axis=1)
            right[:, index] = is_met = left[levels, best] >= IOUS
            is_free[is_met, best[is_met]] = False
        wrong = ~right & (in_crowd[order] < IOUS[:, None])
        return cls(confidences[order], np.arange(len(order)), right, wrong, ious.shape[1])

    @classmethod
    def pooled(cls, parts: Sequence["Matches"]) -> Self:
        return cls(
            np.concatenate([each.confidences for each in parts]),
            np.concatenate([each.ranks for each in parts]),
            np.hstack([each.right for each in parts]),
            np.hstack([each.wrong for each in parts]),
            sum(each.true for each in parts),
        )

    def counts(self, iou: float) -> Counts:
        right, wrong = (int(each[_level(iou)].sum()) for each in (self.right, self.wrong))
        return Counts(right, right + wrong, self.true)

    def average_precision(self, iou: float) -> float:
        """Average over `RECALLS` the best precision at that recall or above."""
        order = np.argsort(-self.confidences, kind="stable")
        order = order[self.ranks[order] < MOST_DETECTIONS]
        right, wrong = (each[_level(iou), order].cumsum() for each in (self.right, self.wrong))
        precisions = np.append(right / np.maximum(right + wrong, 1), 0)
        envelope = np.maximum.accumulate(precisions[::-1])[::-1]
        return float(envelope[np.searchsorted(right / self.true, RECALLS)].mean())


@dataclass(frozen=True)
class Evaluation:
    """The matches of each class, in one picture or several."""

    classes: Mapping[str, Matches]

    @classmethod
    def pooled(cls, parts: Iterable["Evaluation"]) -> Self:
        matches = defaultdict(list)
        for part in parts:
            for name, own in part.classes.items():
                matches[name].append(own)
        return cls({name: Matches.pooled(matches[name]) for name in sorted(matches)})

    def only(self, names: Iterable[str]) -> Self:
        return type(self)({name: self.classes[name] for name in names})

    def counts(self, iou: float = 0.5) -> Counts:
        """Count all the classes together, and every detection however many there are."""
        each_class = (each.counts(iou) for each in self.classes.values())
        return Counts(*map(sum, zip((0, 0, 0), *each_class, strict=True)))

    def average_precision(self, iou: float | None = None) -> float:
        """Take the mean over the classes that have true objects, and by default over `IOUS`."""
        precisions = [
            each.average_precision(least)
            for each in self.classes.values()
            if each.true
            for least in (IOUS if iou is None else [iou])
        ]
        return float(np.mean(precisions)) if precisions else math.nan


def match_boxes(
    found: Sequence[Detection],
    truth: Sequence[Detection],
    crowds: Sequence[Detection] = (),
    unknown: Floats | None = None,
) -> Evaluation:
    """Compare the boxes of one picture.

    `unknown` is the share of each detection that lies on unlabelled pixels. Those are as a crowd of
    every class.
    """
    ours, theirs, crowded = map(extents, (found, truth, crowds))
    inside = boxes.intersections(ours[:, None], crowded[None])
    shares = inside / np.maximum(boxes.areas(ours), np.finfo(float).tiny)[:, None]
    return _by_class(found, truth, crowds, boxes.ious(ours, theirs), shares, unknown)


def match_masks(
    frame: Bounds,
    found: Sequence[Detection],
    truth: Sequence[Detection],
    crowds: Sequence[Detection] = (),
    unknown: Floats | None = None,
) -> Evaluation:
    """Do as `match_boxes` does with the pixels that shapes cover in a frame."""
    ours, theirs, crowded = (
        [each.shape.mask(frame) for each in some] for some in (found, truth, crowds)
    )
    common, areas = _intersections(ours, theirs), _areas(ours)[:, None]
    ious = common / np.maximum(areas + _areas(theirs) - common, 1)
    return _by_class(found, truth, crowds, ious, shares_in(ours, crowded), unknown)


def shares_in(masks: Sequence[Mask], others: Sequence[Mask]) -> Floats:
    """Return the (n, m) share of each mask that lies in each of the others."""
    return _intersections(masks, others) / np.maximum(_areas(masks), 1)[:, None]


def _by_class(
    found: Sequence[Detection],
    truth: Sequence[Detection],
    crowds: Sequence[Detection],
    ious: Floats,
    in_crowds: Floats,
    unknown: Floats | None,
) -> Evaluation:
    confidences = np.array([each.confidence for each in found], float)
    excused = np.zeros(len(found)) if unknown is None else unknown

    def matches(name: str) -> Matches:
        ours, theirs, crowded = (
            np.array([each.class_name == name for each in some], bool)
            for some in (found, truth, crowds)
        )
        in_crowd = np.maximum(in_crowds[ours][:, crowded].max(axis=1, initial=0), excused[ours])
        return Matches.of(confidences[ours], ious[ours][:, theirs], in_crowd)

    names = sorted({each.class_name for each in (*found, *truth)})
    return Evaluation({name: matches(name) for name in names})


def _areas(masks: Sequence[Mask]) -> Floats:
    return np.array([np.count_nonzero(each.pixels) for each in masks], float)


def _intersections(first: Sequence[Mask], second: Sequence[Mask]) -> Floats:
    """Count the pixels in common. Only those of masks whose bounds meet are looked at."""
    ours, theirs = (
        np.array([each.bounds for each in some], float).reshape(-1, 4) for some in (first, second)
    )
    common = boxes.intersections(ours[:, None], theirs[None])
    for row, column in np.argwhere(common):
        area = first[row].bounds & second[column].bounds
        common[row, column] = np.count_nonzero(first[row].over(area) & second[column].over(area))
    return common


def _level(iou: float) -> int:
    (level,) = np.flatnonzero(np.isclose(IOUS, iou))
    return int(level)
