"""The pixels of objects whose boxes are known, from the masks of a few like them."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Mask
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.masks import Guess, cut_masks
from inkapp.image.resizing import lab

_SIDE, _RIM = 32, 4
"""A box is resampled to a square of this side, with a rim of its surroundings."""

_MOST_EXAMPLES = 12
_RIDGE = 1e-3
_SHARPNESS = 4
"""Turns a vote, which is about 1 inside and -1 outside, into log odds."""

_U, _V = np.meshgrid(*[(np.arange(-_RIM, _SIDE + _RIM) + 0.5) * 2 / _SIDE - 1] * 2)
_RADIUS = np.hypot(_U, _V)
_INNER = np.s_[_RIM:-_RIM, _RIM:-_RIM]


class Outliner:
    """A linear classifier of the pixels in a box, by their place and by how they stand out.

    Args:
        examples: The masks to learn from. With none, objects are taken to be roundish.
    """

    def __init__(self, rgb: Rgb, examples: Sequence[Mask]) -> None:
        self._rgb = rgb
        self._weights: Floats | None = None
        if examples := examples[-_MOST_EXAMPLES:]:
            cues = np.vstack([self._cues(each.bounds.corners.ravel()) for each in examples])
            truth = np.concatenate([_square(each).ravel() for each in examples])
            moments = cues.T @ cues + _RIDGE * len(cues) * np.eye(cues.shape[1])
            self._weights = np.linalg.solve(moments, cues.T @ (2 * truth - 1))

    def masks(self, found: Floats) -> list[Mask]:
        """Return the object in each box, which may be empty. Neighbours compete for pixels."""
        return cut_masks(self._rgb, [Guess(box, _SHARPNESS * self._votes(box)) for box in found])

    def _votes(self, box: Floats) -> Floats:
        if self._weights is None:
            return np.asarray(1 - _RADIUS[_INNER] ** 2)
        return np.reshape(self._cues(box) @ self._weights, (_SIDE, _SIDE))

    def _cues(self, box: Floats) -> Floats:
        """Return a row for each pixel of the square. Contrast is relative to the box's own."""
        steps = boxes.sides(box) / _SIDE
        warp = np.column_stack([np.diag(steps), box[:2] + (0.5 - _RIM) * steps - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(self._rgb, warp, _U.shape, None, flags, cv2.BORDER_REPLICATE)
        colours = lab(crop)
        own, around = (np.median(colours[part], axis=0) for part in (_RADIUS < 0.5, _RADIUS > 1.2))
        near, far = (np.linalg.norm(colours[_INNER] - each, axis=2) for each in (own, around))
        likeness = (far - near) / (far + near + 1)
        salience = np.tanh(far / (far.mean() + 1))
        u, v, radius = _U[_INNER], _V[_INNER], _RADIUS[_INNER]
        slant = 10 * u * v * np.mean(u * v * salience)
        places = [np.ones_like(u), radius, radius**2, np.abs(u * v), np.tanh(6 * (radius - 1))]
        looks = [likeness, np.tanh(3 * likeness), salience, salience**2, salience * radius, slant]
        return np.stack([*places, *looks], axis=2).reshape(_SIDE**2, -1)


def _square(mask: Mask) -> Floats:
    return np.asarray(cv2.resize(mask.pixels.astype(np.float32), (_SIDE, _SIDE)), np.float32)
