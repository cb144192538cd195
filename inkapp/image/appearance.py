"""What each region of a picture looks like, and what lies around it, as one row of numbers.

Rows are scaled so that the plain distance between two says how unlike the regions are, with about
1 between unrelated ones. Stored models address the columns by position.
"""

import cv2
import numpy as np
from scipy.sparse import csr_array

from inkapp.arrays import Floats
from inkapp.image.regions import Regions
from inkapp.image.resizing import Pixels

_SCALES = (0.7, 1.4, 2.8)
"""Of the texture filters, in pixels."""

_OWN, _ALIKE, _NEAR, _WHOLE, _PLACE = 0.15, 0.15, 0.1, 0.1, 0.6
_PATCHES, _BESIDE_PATCHES = 0.7, 0.1
"""The weights of the groups of columns."""


def classic_features(lab: Pixels, regions: Regions) -> Floats:
    """Describe colour, texture and place, then the look of similar neighbours and of the whole."""
    own = _own_look(lab, regions)
    places = regions.means(np.indices(lab.shape[:2]).transpose(1, 2, 0) + 0.5) / lab.shape[:2]
    apart, unlike = squared_distances(places, places), squared_distances(own, own)

    def around(reach: float, tolerance: float) -> Floats:
        weights = np.exp(-apart / reach**2 - unlike / tolerance**2) * regions.sizes
        return np.asarray(weights @ own / weights.sum(axis=1, keepdims=True))

    parts = (
        (own, _OWN),
        (around(0.2, 2.5), _ALIKE),
        (around(0.12, np.inf), _NEAR),
        (around(np.inf, np.inf), _WHOLE),
        (np.column_stack([places[:, 0], np.abs(places[:, 1] - 0.5)]), _PLACE),
    )
    return np.column_stack([part * weight for part, weight in parts])


def neural_features(patches: Pixels, lab: Pixels, regions: Regions) -> Floats:
    """Average a network's (rows, columns, width) patch features over each region.

    Patches straddle borders, so the region's own colour and texture follow.
    """
    rows, columns, width = patches.shape
    ys, xs = (
        np.arange(size) * cells // size
        for size, cells in zip(regions.index.shape, (rows, columns), strict=True)
    )
    patch = (ys[:, None] * columns + xs).ravel()
    overlaps = csr_array(
        (np.ones(patch.size, np.float32), (regions.index.ravel(), patch)),
        shape=(len(regions), rows * columns),
    )
    sums = overlaps @ patches.reshape(-1, width)
    directions = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return np.column_stack([directions * _PATCHES, _own_look(lab, regions) * _BESIDE_PATCHES])


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Compare each row of `first` with each of `second`."""
    squared = first @ (-2 * second.T)
    squared += (first**2).sum(axis=1)[:, None]
    squared += (second**2).sum(axis=1)
    return np.asarray(squared)


def _own_look(lab: Pixels, regions: Regions) -> Floats:
    return np.column_stack([_colour(regions.means(lab)), regions.means(_texture(lab))])


def _colour(lab: Floats) -> Floats:
    """Stretch pale colours apart: a vivid one varies more with the light."""
    return np.column_stack([lab[:, 0] / 20, np.arcsinh(lab[:, 1:] / 6) * 1.2])


def _texture(lab: Pixels) -> Pixels:
    """Return the strength, direction and straightness of detail at each scale."""
    light = np.ascontiguousarray(lab[..., 0])
    maps = []
    for scale in _SCALES:
        blurred = cv2.GaussianBlur(light, (0, 0), scale)
        dx, dy = (cv2.Sobel(blurred, -1, order, 1 - order) * scale for order in (1, 0))
        energy, upright, slanted = (
            cv2.GaussianBlur(each, (0, 0), 2 * scale)
            for each in (dx * dx + dy * dy + 4, dx * dx - dy * dy, 2 * dx * dy)
        )
        maps += [
            np.log(np.abs(light - blurred) + 0.2),
            np.log(energy) / 3,
            1.5 * upright / energy,
            3 * np.hypot(upright, slanted) / energy,
        ]
    chroma = lab[..., 1:] - cv2.GaussianBlur(lab, (0, 0), _SCALES[-1])[..., 1:]
    return np.dstack([*maps, np.log(np.abs(chroma) + 0.3)])
