"""Telling the leavings of an edit from parts that someone meant to keep."""

from collections.abc import Iterable

import cv2
import numpy as np

from inkapp.geometry.bounds import Bounds
from inkapp.geometry.masks import Mask

LARGEST_SPECK = 30
"""In pixels. An object that is 8 pixels across has more."""
SPECK_SHARE = 1 / 50

_LEAST_MARGIN = 3
_MARGIN_SHARE = 0.15
"""A crumb lies within this share of the root of the area that was taken."""
_CRUMB_SHARE = 1 / 4
"""And it has less than this share of that area."""


def is_speck(area: int, largest: int) -> bool:
    """Tell whether a part is too small to be an object, beside the largest one."""
    return area < min(LARGEST_SPECK, SPECK_SHARE * largest)


def without_crumbs(mask: Mask, others: Iterable[Mask]) -> Mask:
    """Take pixels from a mask, and with them any speck or sliver that this strands beside them.

    If that takes none, return this very mask.
    """
    if (rest := mask.without(others)) is mask or not rest:
        return rest
    taken = mask.without([rest])
    margin = max(_MARGIN_SHARE * taken.area**0.5, _LEAST_MARGIN)
    area = Bounds.around(taken.bounds.corners, margin + 2)
    away = cv2.distanceTransform((~taken.over(area)).view(np.uint8), cv2.DIST_L2, 5)
    count, parts = cv2.connectedComponents(rest.over(area).view(np.uint8))
    sizes, beside, far = (
        np.bincount(each, minlength=count)
        for each in (parts.ravel(), parts[away < 1.5], parts[away > margin])
    )
    is_crumb = (beside > 0) & (far == 0) & (sizes < _CRUMB_SHARE * taken.area)
    return rest.without([Mask.of(is_crumb[parts], *area[:2])])
