"""Where a page ends and the desk begins."""

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.resizing import Pixels, averaged, shape_within

EDGE = 0.1
"""Where the logarithm of a colour steps by more, one surface ends and another begins."""

SURFACE = 0.01
"""A surface that covers less of the picture is clutter, such as a key or the grain of wood."""

SHADE = 0.3
"""Paper in shadow differs from lit paper by no more, in the log ratio of two colours."""

SOME_INK, MUCH_INK = 0.002, 0.2
"""The share of all ink that puts a surface on the page, if it has the page's colour and if not."""

CROSSING = 3
"""So does a stroke that runs on to it from the page, for more pixels of the preview than this."""

_PREVIEW_PIXELS = 160_000
_LEAST_SIDE = 64
_OVER_INK = np.ones((7, 7), np.uint8)
_TOUCHING = np.ones((3, 3), np.uint8)


def page_outline(rgb: Pixels, ink: Bools) -> Floats:
    """Return the (n, 2) corners of a convex polygon around the page, or those of the picture.

    `ink` may have any size. The page is the smooth surfaces that are written on, so a shadow,
    which divides the paper, does not end it.
    """
    size = np.array(rgb.shape[1::-1])
    frame = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * size
    shape = shape_within(rgb.shape, _PREVIEW_PIXELS)
    if min(shape) < _LEAST_SIDE:
        return frame
    bare = cv2.morphologyEx(averaged(rgb, shape), cv2.MORPH_CLOSE, _OVER_INK)
    colours = np.log(bare + np.float32(24))
    steps = cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, _TOUCHING).max(axis=2)
    numbered = cv2.connectedComponents((steps < EDGE).view(np.uint8), connectivity=4)[1]
    surfaces = np.asarray(numbered, np.int32)
    page = _written_on(surfaces, colours, averaged(ink * np.uint8(255), shape))[surfaces]
    if not page.any():
        return frame
    hull = cv2.convexHull(cv2.findNonZero(cv2.dilate(page.view(np.uint8), _TOUCHING)))
    return np.asarray(hull.reshape(-1, 2) * size / (np.array(shape[::-1]) - 1))


def _written_on(surfaces: Ints, colours: Floats, ink: Pixels) -> Bools:
    """Tell which surfaces are the page. Number 0 is the edges between them."""
    areas = np.bincount(surfaces.ravel())
    large = areas > SURFACE * surfaces.size
    large[0] = False
    written = np.bincount(surfaces.ravel(), ink.ravel()) * large
    if written.sum() <= MUCH_INK * ink.sum():
        return np.zeros_like(large)
    main = written.argmax()
    sums = np.column_stack([np.bincount(surfaces.ravel(), c.ravel()) for c in cv2.split(colours)])
    means = sums / areas.clip(1)[:, None]
    alike = np.ptp(means - means[main], axis=1) < SHADE
    page = written > np.where(alike, SOME_INK, MUCH_INK) * written.sum()
    count, strokes = cv2.connectedComponents((ink > 0).view(np.uint8))
    on_main = np.bincount(strokes[surfaces == main], minlength=count)
    reached = ((on_main > np.bincount(strokes.ravel()) / 5)[strokes]) & (ink > 0)
    page |= np.bincount(surfaces[reached], minlength=len(areas)) > CROSSING
    page[0] = False
    return np.asarray(page)


def inside(outline: Floats, shape: tuple[int, ...]) -> Bools:
    """Return the (h, w) pixels within an outline."""
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint(outline).astype(np.int32), (1,))
    return mask.view(bool)
