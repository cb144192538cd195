"""What each head should say of a box, and the gradient of its loss."""

from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.objects import boxes, heads
from inkapp.image.objects.heads import CLASSES, MASK, SCORE, SIDES
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.train.lessons import OUTLINE_SIDE, Lesson
from inkapp.learning.probabilities import log_softmax, sigmoid

REACH = 0.7
"""An object is to be proposed at the levels within this many octaves of its size."""

CORE, RIM = 0.14, 0.38
"""An anchor's score falls from 1 to 0 between these distances from a centre, in object sides."""

POOR, GOOD = 0.4, 0.68
"""A box's score rises from 0 to 1 between these IoUs."""

SIDES_WEIGHT, CLASS_WEIGHT, MASK_WEIGHT = 0.5, 0.5, 3.0
_HUBER = 0.2


class Targets(NamedTuple):
    """The wanted outputs of a head for some boxes, and how much each counts."""

    values: Floats
    weights: Floats


def own_objects(lesson: Lesson, pyramid: Pyramid) -> Bools:
    """Tell which objects are to be found at a lesson's level. The outer ones take all beyond."""
    octaves, level = _octaves(lesson.objects, pyramid), lesson.view.level
    is_large_enough = (octaves > -REACH) | (level <= pyramid.finest)
    return is_large_enough & ((octaves < REACH) | (level >= pyramid.coarsest)) & ~lesson.is_cut_off


def spans(objects: Floats, pyramid: Pyramid) -> Floats:
    """Return the sides by which anchors are near or far. A thin object still gets some anchors."""
    return np.asarray(np.maximum(boxes.sides(objects), 0.7 * pyramid.size))


def for_proposer(lesson: Lesson, at: Floats, pyramid: Pyramid) -> Targets:
    values, weights = np.zeros((2, len(at), SIDES.stop), np.float32)
    weights[:, SCORE] = ~lesson.is_unknown(boxes.centres(at))
    if not len(objects := lesson.objects):
        return Targets(values, weights)
    own = own_objects(lesson, pyramid)
    gaps = (boxes.centres(at)[:, None] - boxes.centres(objects)) / spans(objects, pyramid)
    distances = np.hypot(gaps[..., 0], gaps[..., 1])
    nearest = (distances + CORE * ~own).argmin(axis=1)
    distance, own = distances[np.arange(len(at)), nearest], own[nearest]
    is_alike = abs(_octaves(objects, pyramid))[nearest] < 1
    values[:, SCORE] = ((RIM - distance) / (RIM - CORE)).clip(0, 1) * own
    weights[:, SCORE] *= own | (distance > RIM) | ~(is_alike | lesson.is_cut_off[nearest])
    values[:, SIDES] = heads.moves(at, objects[nearest])
    weights[(distance < 0.8 * RIM) & (own | is_alike), SIDES] = SIDES_WEIGHT / 2
    return Targets(values, weights)


def for_refiner(lesson: Lesson, at: Floats, classes: int) -> Targets:
    values, weights = np.zeros((2, len(at), MASK.stop + classes), np.float32)
    weights[:, SCORE] = ~lesson.is_unknown(boxes.centres(at))
    if not len(objects := lesson.objects):
        return Targets(values, weights)
    overlaps = boxes.ious(boxes.clipped(at, lesson.view.frame), objects)
    nearest, overlap = overlaps.argmax(axis=1), overlaps.max(axis=1)
    is_cut_off = lesson.is_cut_off[nearest]
    is_near = (overlap > 0.4) & ~is_cut_off
    values[:, SCORE] = ((overlap - POOR) / (GOOD - POOR)).clip(0, 1)
    weights[is_cut_off & (overlap > 0.3), SCORE] = 0
    values[:, SIDES], weights[is_near, SIDES] = heads.moves(at, objects[nearest]), SIDES_WEIGHT
    values[np.arange(len(at)), CLASSES.start + lesson.labels[nearest]] = 1
    weights[is_near, CLASSES] = CLASS_WEIGHT
    if len(rows := np.flatnonzero((overlap > 0.55) & lesson.outlined[nearest])):
        values[rows, MASK] = _outlines(lesson, at[rows], nearest[rows])
        weights[rows, MASK] = MASK_WEIGHT / len(heads.ELLIPSE)
    return Targets(values, weights)


def gradient(outputs: Floats, targets: Targets) -> Floats:
    """Differentiate Huber's loss on the sides, and the cross-entropy on all else."""
    guesses = sigmoid(outputs)
    if outputs.shape[1] > SIDES.stop:
        guesses[:, MASK] = sigmoid(outputs[:, MASK] + heads.ELLIPSE)
        guesses[:, CLASSES] = np.exp(log_softmax(outputs[:, CLASSES]))
    slopes = guesses - targets.values
    slopes[:, SIDES] = ((outputs[:, SIDES] - targets.values[:, SIDES]) / _HUBER).clip(-1, 1)
    return slopes * targets.weights


def _octaves(objects: Floats, pyramid: Pyramid) -> Floats:
    return np.asarray(np.log2(np.maximum(boxes.sizes(objects), 1) / pyramid.size))


def _outlines(lesson: Lesson, at: Floats, objects: Ints) -> Floats:
    """Read the objects' outlines on the mask grids of the boxes."""
    own = lesson.objects[objects]
    places = boxes.sides(at)[..., None] * heads.OUTLINE.grid + (at - own)[:, :2, None]
    cells = np.floor(OUTLINE_SIDE * places / boxes.sides(own)[..., None]).astype(int)
    inside, cells = (cells >= 0) & (cells < OUTLINE_SIDE), cells.clip(0, OUTLINE_SIDE - 1)
    covered = lesson.outlines[objects[:, None, None], cells[:, 1, :, None], cells[:, None, 0]]
    shares = covered * (inside[:, 1, :, None] & inside[:, None, 0]) / 255
    return np.asarray(shares).reshape(len(at), -1)
