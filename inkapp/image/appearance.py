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


def classic_features(lab: Pixels, regions: Regions) -> Floats:
    """Describe colour, texture and place, then the look of similar neighbours and of the whole."""
    colours = regions.means(lab)
    own = np.column_stack([_colour(colours), regions.means(_texture(lab))])
    places = regions.means(np.indices(lab.shape[:2]).transpose(1, 2, 0) + 0.5) / lab.shape[:2]
    apart, unlike = _squared_distances(places), _squared_distances(own)

    def around(reach: float, tolerance: float) -> Floats:
        weights = np.exp(-apart / reach**2 - unlike / tolerance**2) * regions.sizes
        return np.asarray(weights @ own / weights.sum(axis=1, keepdims=True))

    parts = (
        (own, OWN),
        (around(0.2, 2.5), ALIKE),
        (around(0.12, np.inf), NEAR),
        (around(np.inf, np.inf), WHOLE),
        (np.column_stack([places[:, 0], np.abs(places[:, 1] - 0.5)]), PLACE),
    )
    return np.column_stack([part * weight for part, weight in parts])


OWN, ALIKE, NEAR, WHOLE, PLACE = 0.1, 0.15, 0.1, 0.1, 0.8


def neural_features(patches: Pixels, regions: Regions) -> Floats:
    """Average a network's (rows, columns, width) patch features over each region."""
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
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True) / np.sqrt(2))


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


def _squared_distances(rows: Floats) -> Floats:
    lengths = (rows**2).sum(axis=1)
    return np.asarray(lengths[:, None] + lengths - 2 * rows @ rows.T)
