"""Telling the leavings of an edit from parts that someone meant to keep."""

from collections.abc import Iterable

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.masks import Mask, union

_LARGEST_SPECK = 30
"""In pixels. An object that is 8 pixels across has more."""
_SPECK_SHARE = 1 / 50

_LEAST_MARGIN = 3
_MARGIN_SHARE = 0.15
"""A crumb lies within this share of the root of the area that was taken."""
_CRUMB_SHARE = 1 / 4
"""And it has less than this share of that area, or of the mask that it is left of."""
_THIN = 0.3
"""Pixels are thin beside a mask if they are under this share as deep."""


def is_speck(area: int, largest: int) -> bool:
    """Tell whether a part is too small to be an object, beside the largest one."""
    return area < min(_LARGEST_SPECK, _SPECK_SHARE * largest)


def without_crumbs(mask: Mask, others: Iterable[Mask]) -> Mask:
    """Take pixels from a mask, and with them any speck or sliver that this strands beside them.

    If that takes none, return this very mask.
    """
    if (rest := mask.without(others)) is mask or not rest:
        return rest
    taken = mask.without([rest])
    margin = max(_MARGIN_SHARE * taken.area**0.5, _LEAST_MARGIN)
    area = Bounds.around(taken.bounds.corners, margin + 2)
    away = _distances(~taken.over(area))
    count, parts = cv2.connectedComponents(rest.over(area).view(np.uint8))
    sizes, beside, far = (
        np.bincount(each, minlength=count)
        for each in (parts.ravel(), parts[away < 1.5], parts[away > margin])
    )
    is_crumb = (beside > 0) & (far == 0) & (sizes < _CRUMB_SHARE * taken.area)
    return rest.without([Mask.of(is_crumb[parts], *area[:2])])


def deepest(mask: Mask) -> tuple[int, int]:
    """Return the x and y of a pixel that is furthest from the outline."""
    depths = _depths(mask)
    places = np.argwhere(depths == depths.max())
    y, x = places[len(places) // 2].tolist()
    return mask.bounds.left + x, mask.bounds.top + y


def is_thin(mask: Mask, beside: Mask) -> bool:
    return _depth(mask) < _THIN * _depth(beside)


def is_crumbs(rest: Mask, whole: Mask) -> bool:
    """Tell whether what is left of a mask is too little to be anything."""
    return rest.area < _CRUMB_SHARE * whole.area and is_thin(rest, whole)


def swept(rest: Mask, cut: Mask) -> Mask:
    """Remove the fringe that runs along a mask that was cut out, and the thin parts beside it.

    Thin pixels further off stay with their part, as they may be another object's legs.
    """
    if is_thin(rest, cut):
        return rest.without(_touching(rest, cut))
    radius = _THIN * _depth(cut)
    body = _distances(_depths(rest) < radius) <= radius + 1.5
    near = _near(cut, rest, radius)
    kept = Mask.of(rest.pixels & (body | ~near), *rest.bounds[:2])
    fringe = union(cut, rest.without([kept])) if kept.area < rest.area else cut
    return kept.without(part for part in _touching(kept, fringe) if is_thin(part, cut))


def main_parts(mask: Mask, marks: list[Mask]) -> Mask:
    """Drop the specks of a mask, unless a mark lies on them."""
    if not mask or mask.is_connected():
        return mask
    parts = list(mask.parts())
    least = _SPECK_SHARE * max(each.area for each in parts)
    return union(*(each for each in parts if each.area >= least or any(map(each.meets, marks))))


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
