"""The maximally stable region around a pixel, which needs no guess at an object's size."""

import cv2
import numpy as np

from inkapp.image.resizing import Pixels

TOLERANCES = 1.5 * 1.25 ** np.arange(22)
"""How far each channel may be from the seed's, in the floods that are compared."""

LARGEST = 0.25
"""A flood over this share of the picture has run into the background."""

SPECK = 8
"""Pixels of growth that every flood is charged, so that a speck does not count as stable."""


def stable_region(rgb: Pixels, x: int, y: int) -> Pixels:
    """Return, as 0 and 1, the flood from a pixel whose area depends least on its tolerance."""
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 1)
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    floods = np.zeros((len(TOLERANCES), rgb.shape[0] + 2, rgb.shape[1] + 2), np.uint8)
    areas = np.array(
        [
            cv2.floodFill(smooth, flood, (x, y), (0,), (reach,) * 3, (reach,) * 3, flags)[0]
            for flood, reach in zip(floods, TOLERANCES, strict=True)
        ]
    )
    areas = areas[areas <= LARGEST * rgb[..., 0].size]
    region = np.zeros(rgb.shape[:2], np.uint8)
    if len(areas) > 2:
        growth = (areas[2:] + SPECK) / areas[:-2]
        flood = floods[growth.argmin() + 1, 1:-1, 1:-1].copy()
        outlines, _ = cv2.findContours(flood, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(region, outlines, -1, (1,), cv2.FILLED)
    region[y, x] = 1
    return region
