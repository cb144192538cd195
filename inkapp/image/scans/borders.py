"""What passes for ink along a page's border: its edge, punch holes and a spiral.

One hole looks like a blot or a filled node. Only the row tells, and that is too long for the
network to see.
"""

import cv2
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels, averaged, enlarged, shape_within
from inkapp.image.scans.outline import inside

HOLE = 0.012, 0.04
"""The least and greatest width of a punch hole. All lengths are shares of the page's."""

HOLE_INSET, SPIRAL_INSET = 0.11, 0.06
"""How far from the edge they may lie."""

HOLES_SPAN, SPIRAL_SPAN = 0.2, 0.5
"""The least length of a row."""

LOOPS = 10
"""A spiral has at least this many."""

UNEVEN = 0.12
"""From one loop to the next, its pitch changes by a smaller share. Bold letters are less even."""

SPOT_REACH, EDGE_REACH = 0.02, 0.012
"""Ink that lies wholly this near to a spot or to the desk is a rim, a wire or a shadow."""

_PREVIEW_PIXELS = 300_000
_DARK = 64
_OVER_LINES = np.ones((4, 4), np.uint8)


def border_marks(dark: Pixels, ink: Bools, outline: Floats) -> Bools:
    """Return the (h, w) ink that belongs to the page's border, given its `darkness`."""
    shape = shape_within(dark.shape, _PREVIEW_PIXELS)
    corners = (outline * shape[::-1] / dark.shape[::-1]).astype(np.float32)
    length = np.ptp(corners, axis=0).max()
    spots = _binding(averaged(dark, shape), corners, length)
    away = _distance(~spots) > SPOT_REACH * length
    away &= _distance(inside(corners, shape)) > EDGE_REACH * length
    marks = np.zeros_like(ink)
    if away.all():
        return marks
    count, numbered = cv2.connectedComponents(ink.view(np.uint8))
    parts = np.asarray(numbered, np.int32)
    leaving = np.bincount(parts[ink & enlarged(away, ink.shape)], minlength=count) > 0
    marks[ink] = ~leaving[parts[ink]]
    return marks


def _distance(mask: Bools) -> Floats:
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3), np.float32)


def _binding(dark: Pixels, corners: Floats, length: float) -> Bools:
    """Return the pixels of solid spots that form rows along an edge, and are rare elsewhere."""
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, _OVER_LINES) > _DARK
    if solid.all():
        return ~solid
    _, spots, boxes, centres = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    widths, areas = boxes[:, 2:4].max(axis=1) / length, boxes[:, 4] / length**2
    insets = np.array([cv2.pointPolygonTest(corners, each, True) for each in centres]) / length
    small = widths < HOLE[1]
    nearest = np.ravel(KDTree(centres).query(centres, [2])[0]) / length
    alone = nearest > 2 * widths  # unlike a bold o
    discs = small & alone & (widths > HOLE[0]) & (areas > 0.6 * widths**2)
    found = np.zeros_like(small)
    for kind, inset, least, span in (
        (discs, HOLE_INSET, 2, HOLES_SPAN),
        (small, SPIRAL_INSET, LOOPS, SPIRAL_SPAN),
    ):
        near = kind & (insets < inset)
        if 2 * near.sum() > kind.sum():
            found[near] |= _in_rows(centres[near] / length, areas[near], least, span)
    return np.asarray(found[spots])


def _in_rows(places: Floats, areas: Floats, least: int, span: float) -> Bools:
    """Tell which spots are in line with enough others of their size, at an even pitch."""
    found = np.zeros(len(places), bool)
    for along, across in places.T, places.T[::-1]:
        for spot, area in enumerate(areas):
            row = np.abs(across - across[spot]) < 0.005 + 0.06 * np.abs(along - along[spot])
            row &= (areas < 2 * area) & (area < 2 * areas)
            gaps = np.diff(np.sort(along[row]))
            if row.sum() >= least and gaps.sum() > span and _is_even(gaps):
                found |= row
    return found


def _is_even(gaps: Floats) -> bool:
    """A few holes may have any spacing."""
    return len(gaps) < LOOPS - 1 or bool(
        np.median(np.abs(np.diff(gaps))) < UNEVEN * np.median(gaps)
    )
