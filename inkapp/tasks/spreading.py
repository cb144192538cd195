"""How far scribbles spread over a labelling that they correct."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools
from inkapp.image.resizing import Pixels

SEEDS_ACROSS = 48
ALIKE = 30
"""Colours that are closer than this, in RGB, are taken for one surface."""

MOST_SAMPLES = 128
FLOOD = 0.6
"""An answer that surrounds this share of the seeds has ignored them, as the neural engine may."""

Scribbles = NDArray[np.int8]


def spread(
    ids: Pixels, scribbles: Scribbles, rgb: Pixels, segment: Callable[[Scribbles], Pixels]
) -> Pixels:
    """Return `ids` with each scribbled class grown into the regions that are contradicted.

    Each is segmented as one object, against the other scribbles and a lattice of seeds from `ids`.
    Asking about all classes at once would move boundaries that the user has not questioned.
    """
    marked, step = scribbles >= 0, max(max(ids.shape) // SEEDS_ACROSS, 1)
    wrong = marked & (scribbles != ids)
    zone = _regions_under(ids, wrong)
    seeds = _seeds(ids, zone, rgb, rgb[wrong], step) & ~marked
    revised = ids.copy()
    for label in np.unique(scribbles[wrong]):
        own, rivals = scribbles == label, seeds & (ids != label)
        question = np.full(ids.shape, -1, np.int8)
        question[rivals | marked], question[own] = 0, 1
        won = _without_dots(segment(question) > 0, step**2 / 2)
        if won[rivals].sum() > FLOOD * rivals.sum():
            won &= cv2.dilate(rivals.view(np.uint8), np.ones((2 * step + 1,) * 2, np.uint8)) == 0
        revised[won & zone] = label
    revised[marked] = scribbles[marked]
    return revised


def _regions_under(ids: Pixels, wrong: Bools) -> Bools:
    zone = np.zeros(ids.shape, bool)
    for label in np.unique(ids[wrong]):
        inside = ids == label
        _, parts = cv2.connectedComponents(inside.view(np.uint8))
        zone |= np.isin(parts, np.unique(parts[wrong & inside]))
    return zone


def _seeds(ids: Pixels, zone: Bools, rgb: Pixels, corrected: Pixels, step: int) -> Bools:
    """Leave out boundaries, and whatever in `zone` looks like the colours being corrected."""
    lattice = np.s_[step // 2 :: step, step // 2 :: step]
    coarse, square = np.ascontiguousarray(ids[lattice]), np.ones((3, 3), np.uint8)
    samples = corrected[:: len(corrected) // MOST_SAMPLES + 1].astype(float)
    gaps = np.linalg.norm(rgb[lattice][:, :, None] - samples, axis=-1)
    doubted = zone[lattice] & (gaps < ALIKE).any(axis=-1)
    seeds = np.zeros(ids.shape, bool)
    seeds[lattice] = (cv2.erode(coarse, square) == cv2.dilate(coarse, square)) & ~doubted
    return seeds


def _without_dots(won: Bools, least_area: float) -> Bools:
    """Fill small holes. Seeds are hard marks, so each that is overrun leaves one."""
    _, holes, stats, _ = cv2.connectedComponentsWithStats((~won).view(np.uint8), connectivity=4)
    return np.asarray(won | (stats[:, cv2.CC_STAT_AREA] < least_area)[np.asarray(holes, np.int32)])
