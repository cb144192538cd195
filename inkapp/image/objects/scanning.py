"""Running the heads over a picture: anchors are scored, and the best are refined."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes, heads
from inkapp.image.objects.heads import PROPOSER, REFINER, HeadOnView
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.views import Backbone, View, Viewer
from inkapp.learning.networks.autodiff import Weights
from inkapp.learning.probabilities import log_softmax, sigmoid
from inkapp.progress import Progress
from inkapp.threads import in_threads

ANCHORS_A_SIDE = 4.5
"""How many anchors lie along one object."""

FAINTEST = 0.1
PEAK = 0.8
"""An anchor is refined if it scores this share of the best beside it."""

MOST_A_VIEW = 1 / 12
"""The share of the anchors that may be refined."""

PASSES = 2
PROPOSERS_SAY = 0.35
"""The weight of the proposer in the geometric mean of the two heads' scores."""


class Proposals(NamedTuple):
    """The promising anchors of a view, the boxes that they point to, and their scores."""

    anchors: Floats
    boxes: Floats
    scores: Floats


@dataclass(frozen=True, eq=False)
class Scan:
    """Scored boxes of a picture, several to an object.

    Attributes:
        classes: (n, classes) probabilities.
        masks: (n, points ** 2) logits, on the grid `heads.OUTLINE` over the `mask_boxes`.
    """

    boxes: Floats
    scores: Floats
    classes: Floats
    masks: Floats
    mask_boxes: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True)))

    @classmethod
    def empty(cls, classes: int) -> Self:
        shapes = (0, 4), (0,), (0, classes), (0, len(heads.ELLIPSE)), (0, 4)
        return cls(*(np.empty(shape) for shape in shapes))


def scan(
    rgb: Rgb,
    pyramid: Pyramid,
    backbone: Backbone,
    proposer: Weights,
    refiner: Weights,
    progress: Progress,
) -> Scan:
    """Look at every tile of every level."""
    frame, viewer = Bounds(0, 0, rgb.shape[1], rgb.shape[0]), Viewer(rgb, backbone)
    tiles = [(level, *tile) for level in pyramid.levels for tile in pyramid.tiles(frame, level)]

    def scan_tile(index: int) -> Scan | None:
        progress(index / len(tiles), "Looking for objects")
        level, part, area = tiles[index]
        view = viewer.view(area, pyramid.zoom_at(level), level)
        found = propose(proposer, view, pyramid.size)
        own = boxes.holds(part, boxes.centres(view.outward(found.anchors)))
        return _refined(refiner, view, found.boxes[own], found.scores[own]) if own.any() else None

    nothing = Scan.empty(refiner["out"][:, heads.CLASSES].shape[1])
    return Scan.joined([nothing, *filter(None, in_threads(scan_tile, range(len(tiles))))])


def propose(weights: Weights, view: View, size: float) -> Proposals:
    xs, ys = (
        np.linspace(1, side - 1, round(side * ANCHORS_A_SIDE / size) + 1) for side in view.frame[2:]
    )
    anchors = boxes.about(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2), np.array([size, size]))
    outputs = HeadOnView(PROPOSER, weights, view)(anchors)
    scores = sigmoid(outputs[:, heads.SCORE])
    best = cv2.dilate(scores.reshape(len(ys), len(xs)), np.ones((3, 3), np.uint8)).ravel()
    kept = np.flatnonzero((scores >= PEAK * best) & (scores > FAINTEST))
    kept = kept[np.argsort(-scores[kept])[: round(MOST_A_VIEW * len(anchors)) + 8]]
    found = boxes.clipped(heads.moved(anchors[kept], outputs[kept]), view.frame)
    return Proposals(anchors[kept], found, scores[kept])


def _refined(weights: Weights, view: View, at: Floats, first_scores: Floats) -> Scan:
    refiner = HeadOnView(REFINER, weights, view)
    for _ in range(PASSES):
        read = boxes.at_least(at, 4)
        outputs = refiner(read)
        at = boxes.clipped(heads.moved(read, outputs), view.frame)
    return Scan(
        view.outward(at),
        first_scores**PROPOSERS_SAY * sigmoid(outputs[:, heads.SCORE]) ** (1 - PROPOSERS_SAY),
        np.exp(log_softmax(outputs[:, heads.CLASSES])),
        outputs[:, heads.MASK] + heads.ELLIPSE,
        view.outward(read),
    )
