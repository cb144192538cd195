"""Telling what is left of an object from the crumbs that cutting a mask out of it leaves."""

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry import Mask, union

THIN = 0.3
"""Pixels are thin beside a mask if they are under this share as deep."""

SCRAP = 0.25
"""Thin pixels are crumbs if they are under this share of what they were."""


def area(mask: Mask) -> int:
    return int(np.count_nonzero(mask.pixels))


def share_in(mask: Mask, other: Mask) -> float:
    """Return the share of a mask's pixels that another holds."""
    return 1 - area(mask.without([other])) / max(area(mask), 1)


def deepest(mask: Mask) -> tuple[int, int]:
    """Return the x and y of a pixel that is furthest from the outline."""
    depths = _depths(mask)
    places = np.argwhere(depths == depths.max())
    y, x = places[len(places) // 2].tolist()
    return mask.bounds.left + x, mask.bounds.top + y


def is_thin(mask: Mask, beside: Mask) -> bool:
    return _depth(mask) < THIN * _depth(beside)


def is_crumbs(rest: Mask, whole: Mask) -> bool:
    """Tell whether what is left of a mask is too little to be anything."""
    return area(rest) < SCRAP * area(whole) and is_thin(rest, whole)


def swept(rest: Mask, cut: Mask) -> Mask:
    """Remove the fringe that runs along a mask that was cut out, and the thin parts beside it.

    Thin pixels further off stay with their part, as they may be another object's legs.
    """
    if is_thin(rest, cut):
        return rest.without(_touching(rest, cut))
    radius = THIN * _depth(cut)
    body = _distances(_depths(rest) < radius) <= radius + 1.5
    near = _near(cut, rest, radius)
    kept = Mask.of(rest.pixels & (body | ~near), *rest.bounds[:2])
    fringe = union(cut, rest.without([kept])) if area(kept) < area(rest) else cut
    return kept.without(part for part in _touching(kept, fringe) if is_thin(part, cut))


def main_parts(mask: Mask, marks: list[Mask]) -> Mask:
    """Drop the specks of a mask, unless a mark lies on them."""
    if not mask or mask.is_connected():
        return mask
    parts = list(mask.parts())
    least = max(map(area, parts)) / 50
    return union(*(each for each in parts if area(each) >= least or any(map(each.meets, marks))))


def _touching(mask: Mask, other: Mask) -> list[Mask]:
    around = other.grown(1)
    return [part for part in mask.parts() if part.meets(around)] if mask else []


def _near(mask: Mask, other: Mask, reach: float) -> Bools:
    """Tell which pixels of the other's bounds are within reach of a mask."""
    both = mask.bounds | other.bounds
    return np.asarray(_distances(~mask.over(both))[other.bounds.within(both)] <= reach)


def _depth(mask: Mask) -> float:
    return float(_depths(mask).max(initial=0))


def _depths(mask: Mask) -> Floats:
    return _distances(np.pad(mask.pixels, 1))[1:-1, 1:-1]


def _distances(pixels: Bools) -> Floats:
    """Return how far each pixel is from one that is false."""
    return np.asarray(cv2.distanceTransform(pixels.view(np.uint8), cv2.DIST_L2, 5))
