"""The pixels of objects whose boxes are roughly known, from the masks of a few like them."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from inkapp.arrays import Floats
from inkapp.geometry import Mask
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.masks import Guess, cut_masks
from inkapp.image.resizing import Pixels, lab

_SIDE, _REACH = 32, 1.35
"""A box is enlarged this many times, and resampled to a square of this side."""

_MOST_EXAMPLES, _TRIES, _JITTER = 8, 6, 0.06
"""Each example is seen through several boxes, about as wrong as those that are found."""

_RIDGE = 1e-3
_SHARPNESS = 6
"""Turns a vote, which is about 1 inside and -1 outside, into log odds."""

_U, _V = np.meshgrid(*[_REACH * ((np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1)] * 2)
_RADIUS = np.hypot(_U, _V)
_IS_OUTSIDE = np.maximum(np.abs(_U), np.abs(_V)) > 1.1


class Outliner:
    """A linear classifier of the pixels around a box, by their place and by how they stand out.

    Args:
        examples: The masks to learn from. With none, objects are taken to be roundish.
    """

    def __init__(self, rgb: Rgb, examples: Sequence[Mask]) -> None:
        self._rgb, examples = rgb, examples[-_MOST_EXAMPLES:]
        self._has_holes = any(_hole_share(each) > 0.05 for each in examples)
        self._weights = self._fitted(examples) if examples else None

    def masks(self, found: Floats) -> list[Mask]:
        """Return the object at each box, which may be empty. Neighbours compete for pixels."""
        guesses = [Guess(area, _SHARPNESS * self._votes(area)) for area in _enlarged(found)]
        masks = cut_masks(self._rgb, guesses)
        return masks if self._has_holes else [each and _filled(each) for each in masks]

    def _fitted(self, examples: Sequence[Mask]) -> Floats:
        rng, rows, truth = np.random.default_rng(0), [], []
        for mask in examples:
            box = mask.bounds.corners.ravel()
            errors = rng.normal(0, _JITTER, (_TRIES, 4)) * np.tile(boxes.sides(box), 2)
            for area in _enlarged(box + errors):
                rows.append(self._cues(area))
                own = area - np.tile(box[:2], 2) + 1
                truth.append(_square(np.pad(mask.pixels, 1).astype(np.float32), own).ravel())
        cues = np.vstack(rows)
        moments = cues.T @ cues + _RIDGE * len(cues) * np.eye(cues.shape[1])
        return np.linalg.solve(moments, cues.T @ (2 * np.concatenate(truth) - 1))

    def _votes(self, area: Floats) -> Floats:
        if self._weights is None:
            return np.asarray((1 - _RADIUS) / 2)
        return np.reshape(self._cues(area) @ self._weights, (_SIDE, _SIDE))

    def _cues(self, area: Floats) -> Floats:
        """Return a row for each pixel of the square. Contrast is relative to the square's own."""
        colours = lab(_square(self._rgb, area))
        own, around = (np.median(colours[part], axis=0) for part in (_RADIUS < 0.5, _IS_OUTSIDE))
        near, far = (np.linalg.norm(colours - each, axis=2) for each in (own, around))
        likeness = np.tanh(2 * (far - near) / (far + near + 1))
        salience = np.tanh(far / (far[_RADIUS < 1].mean() + 0.5))
        slant = 10 * _U * _V * np.mean(_U * _V * salience * ~_IS_OUTSIDE)
        within = 1 / (1 + _RADIUS**8)
        places = [np.ones_like(_U), _RADIUS, np.abs(_U * _V), _IS_OUTSIDE, within]
        looks = [each * within**0.5 for each in (1, likeness, salience, salience**2, slant)]
        return np.stack([*places, *looks], axis=2).reshape(_SIDE**2, -1)


def _enlarged(found: Floats) -> Floats:
    return boxes.about(boxes.centres(found), _REACH * boxes.sides(found))


def _square(pixels: Pixels, area: Floats) -> Pixels:
    steps = boxes.sides(area) / _SIDE
    warp = np.column_stack([np.diag(steps), area[:2] + steps / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, warp, _U.shape, None, flags, cv2.BORDER_REPLICATE)


def _filled(mask: Mask) -> Mask:
    return Mask(mask.bounds, binary_fill_holes(mask.pixels))


def _hole_share(mask: Mask) -> float:
    return float(1 - mask.pixels.sum() / _filled(mask).pixels.sum())
