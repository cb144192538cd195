"""From coarse guesses at objects' shapes to their pixels, by one cut in which they compete."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.geometry import Bounds, Mask
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.resizing import averaged
from inkapp.image.segment.energy import contrast_weights
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.learning.probabilities import sigmoid

SMOOTHNESS = 3.0
COLOUR = 1.1
"""The weight of an object's own colours against its surroundings', beside that of its shape."""

LARGEST = 96
"""The picture is shrunk until the median object is no larger than this, in pixels."""

MOST_PIXELS = 2_000_000

_UNIT = 64
_BARRED = 100 * _UNIT


class Guess(NamedTuple):
    """The logits of an object's mask, on a grid that fills a box."""

    box: Floats
    logits: Floats


def cut_masks(rgb: Rgb, guesses: Sequence[Guess]) -> list[Mask]:
    """Return a mask for each guess, which may be empty. No two overlap."""
    if not guesses:
        return []
    extents, full = np.array([each.box for each in guesses]), Bounds(0, 0, *rgb.shape[1::-1])
    zoom = min(
        1,
        LARGEST / float(np.median(boxes.sizes(extents))),
        sqrt(MOST_PIXELS / boxes.areas(extents).sum()),
    )
    small = averaged(rgb, (max(round(zoom * full.bottom), 1), max(round(zoom * full.right), 1)))
    frame = Bounds(0, 0, *small.shape[1::-1])
    extents = extents * np.tile(np.divide(frame[2:], full[2:]), 2)
    windows = [Bounds.around(each.reshape(2, 2)) & frame for each in extents]
    gains = [
        _gain(small, window, extent, guess.logits)
        for window, extent, guess in zip(windows, extents, guesses, strict=True)
    ]
    won = _cut(small, windows, gains)
    return [_enlarged(each, frame, full) for each in won]


def _gain(rgb: Rgb, window: Bounds, extent: Floats, logits: Floats) -> Floats:
    """Return the log odds that each pixel of a window is the object's."""
    step = boxes.sides(extent) / logits.shape[::-1]
    matrix = np.column_stack([np.diag(step), extent[:2] + step / 2 - window[:2] - 0.5])
    shape = cv2.warpAffine(logits, matrix, window.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    colours = rgb[window.top : window.bottom, window.left : window.right].reshape(-1, 3)
    inside = sigmoid(np.asarray(shape, np.float32).ravel())
    odds = _log_density(colours, inside) - _log_density(colours, 1 - inside)
    return np.asarray(shape + COLOUR * odds.clip(-4, 4).reshape(window.shape))


def _log_density(colours: Rgb, weights: Floats) -> Floats:
    """Fit a Gaussian to weighted colours, and evaluate it at them."""
    weights = (weights + 1e-6) / (weights + 1e-6).sum()
    centred = colours - weights @ colours
    covariance = (centred.T * weights) @ centred + np.eye(3)
    distances = np.einsum("ij,ij->i", centred @ np.linalg.inv(covariance), centred)
    return np.asarray(-0.5 * (distances + np.log(np.linalg.det(covariance))))


def _cut(rgb: Rgb, windows: Sequence[Bounds], gains: Sequence[Floats]) -> list[Mask]:
    """Solve each cluster of windows by itself, as the pixels between them are background."""
    covered = np.zeros(rgb.shape[:2], np.uint8)
    frame, masks = Bounds(0, 0, *rgb.shape[1::-1]), {}
    for window in windows:
        covered[window.within(frame)] = 1
    _, clusters, stats, _ = cv2.connectedComponentsWithStats(covered, connectivity=4)
    homes = np.array([clusters[window.top, window.left] for window in windows])
    for home in np.unique(homes):
        left, top, width, height = map(int, stats[home, :4])
        area, members = (
            Bounds(left, top, left + width, top + height),
            np.flatnonzero(homes == home).tolist(),
        )
        labels = _shared_labels(np.array([windows[n] for n in members], float))
        unary = np.full((*area.shape, labels.max() + 1), _BARRED, np.int32)
        unary[..., 0] = 0
        for member, label in zip(members, labels, strict=True):
            unary[*windows[member].within(area), label] = -_UNIT * gains[member].clip(-20, 20)
        contrasts = contrast_weights(rgb[area.within(frame)])
        weights = [(_UNIT * SMOOTHNESS * each).astype(np.int32) for each in contrasts]
        solved = minimise(Problem.on_grid(unary, weights, diagonal=True)).labels
        for member, label in zip(members, labels, strict=True):
            window = windows[member]
            masks[member] = Mask.of(solved[window.within(area)] == label, *window[:2])
    return [_largest_part(masks[index]) for index in range(len(windows))]


def _shared_labels(windows: Floats) -> Ints:
    """Colour greedily from 1, so that the cut needs few labels however many objects there are."""
    labels = np.zeros(len(windows), int)
    for index, window in enumerate(windows):
        taken = set(labels[boxes.intersections(window + np.array([-1, -1, 1, 1]), windows) > 0])
        labels[index] = next(label for label in range(1, len(taken) + 2) if label not in taken)
    return labels


def _largest_part(mask: Mask) -> Mask:
    if not mask or mask.is_connected():
        return mask
    return max(mask.parts(), key=lambda part: int(part.pixels.sum()))


def _enlarged(mask: Mask, frame: Bounds, full: Bounds) -> Mask:
    if not mask or frame == full:
        return mask
    zoom, around = np.divide(full[2:], frame[2:]), Bounds.around(mask.bounds.corners, 1) & frame
    area = Bounds(*(around.corners * zoom).round().astype(int).ravel().tolist())
    smooth = cv2.resize(mask.over(around) * np.uint8(255), area.shape[::-1])
    return Mask.of(np.asarray(smooth) > 127, *area[:2])
