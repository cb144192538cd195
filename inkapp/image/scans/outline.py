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

SOME_INK, MUCH_INK = 0.01, 0.2
"""The share of all ink that puts a surface on the page, if it has the page's colour and if not."""

CROSSING = 3
"""So does a stroke that runs on to it from the page, for more pixels of the preview than this."""

ROUGH = 0.04
"""A surface with this much more grain than twice the page's is cloth or stone, not paper."""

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
    frame: Floats = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * size
    shape = shape_within(rgb.shape, _PREVIEW_PIXELS)
    if min(shape) < _LEAST_SIDE:
        return frame
    preview = averaged(rgb, shape)
    bare = cv2.morphologyEx(preview, cv2.MORPH_CLOSE, _OVER_INK)
    colours = np.log(bare + np.float32(24))
    steps = cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, _TOUCHING).max(axis=2)
    surfaces = np.asarray(cv2.connectedComponents((steps < EDGE).view(np.uint8), None, 4)[1], int)
    # The rim of a surface is left out, since an edge may have been taken for ink.
    cores = np.where(cv2.erode((surfaces > 0).view(np.uint8), _OVER_INK), surfaces, 0)
    grain = colours[..., 1] - np.log(preview[..., 1] + np.float32(24))
    inked = averaged(ink * np.uint8(255), shape)
    page = np.isin(surfaces, _written_on(cores, colours, grain, inked))
    if not page.any():
        return frame
    hull = cv2.convexHull(cv2.findNonZero(cv2.dilate(page.view(np.uint8), _TOUCHING)))
    return np.asarray(hull.reshape(-1, 2) * size / (np.array(shape[::-1]) - 1))


def _written_on(surfaces: Ints, colours: Floats, grain: Floats, ink: Pixels) -> Ints:
    """Return the numbers of the surfaces that are the page. Number 0 is the edges between them."""
    areas = np.bincount(surfaces.ravel())
    written = np.bincount(surfaces.ravel(), ink.ravel()) * (areas > SURFACE * surfaces.size)
    written[0] = 0
    if written.sum() <= MUCH_INK * ink.sum():
        return np.empty(0, int)
    main = surfaces == written.argmax()
    colour, roughest = colours[main].mean(axis=0), 2 * np.median(grain[main]) + ROUGH
    count, numbered = cv2.connectedComponents((ink > 0).view(np.uint8))
    strokes = np.asarray(numbered, np.int32)
    from_main = np.bincount(strokes[main], minlength=count) > np.bincount(strokes.ravel()) / 5
    crossed = np.bincount(surfaces[from_main[strokes] & (ink > 0)], minlength=len(areas))

    def is_paper(number: int) -> bool:
        own = surfaces == number
        tinted = np.ptp(colours[own].mean(axis=0) - colour) > SHADE
        enough = written[number] > (MUCH_INK if tinted else SOME_INK) * written.sum()
        return bool((enough or crossed[number] > CROSSING) and np.median(grain[own]) < roughest)

    candidates = np.flatnonzero(written + (crossed > CROSSING)).tolist()
    return np.array([number for number in candidates if number and is_paper(number)], np.int64)


def inside(outline: Floats, shape: tuple[int, ...]) -> Bools:
    """Return the (h, w) pixels within an outline."""
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint(outline).astype(np.int32), (1,))
    return mask.view(bool)
