"""Simplifying the traced rims of a mask, by Douglas and Peucker's method."""

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry.masks import Mask

TOLERANCE = 1.0
"""The farthest that a simplified outline strays from the exact one, in pixels."""
LEAST_IOU = 0.95
"""The least overlap of a simplified outline with its mask."""
NARROW = 3
"""Parts, gaps and holes that are narrower than this many pixels are kept exactly."""

_SIZE_SHARE = 1 / 16
"""A part or a hole strays by no more than this share of the root of its area."""


def near_narrows(mask: Mask) -> Bools:
    """Tell which pixels of a mask's bounds are too near something narrow to be moved.

    Every curve has nubs of a pixel or two. They lie beside something wide, so they do not count.
    """
    square = np.ones((NARROW, NARROW), np.uint8)
    inside = np.pad(mask.pixels, NARROW).view(np.uint8)
    narrow = np.zeros_like(inside)
    for side in (inside, 1 - inside):
        narrow |= side > cv2.dilate(cv2.morphologyEx(side, cv2.MORPH_OPEN, square), square)
    return np.asarray(cv2.dilate(narrow, square, iterations=2)[NARROW:-NARROW, NARROW:-NARROW] > 0)


def simplified(loop: Floats, pinned: Bools, tolerance: float) -> Floats:
    """Return a few of a closed loop's points, so that all others are near the sides between them.

    Args:
        loop: (n, 2) points, of which the first is kept and no two in a row are the same.
        pinned: For each point, whether the result must pass through it.
        tolerance: How near, which is less for a small loop.
    """
    tolerance = min(tolerance, _SIZE_SHARE * cv2.contourArea(loop.astype(np.float32)) ** 0.5)
    points = np.vstack([loop, loop[:1]])
    kept = np.append(pinned, True)
    kept[0] = True
    stops = np.flatnonzero(kept)
    spans = [(stops[n], stops[n + 1]) for n in np.flatnonzero(np.diff(stops) > 1)]
    while spans:
        start, stop = spans.pop()
        gaps = _gaps(points[start : stop + 1])
        if gaps.max() > tolerance:
            kept[middle := start + gaps.argmax()] = True
            spans += [span for span in ((start, middle), (middle, stop)) if span[1] - span[0] > 1]
    return _corners(loop[kept[:-1]])


def _gaps(run: Floats) -> Floats:
    """Measure how far each of some points is from the segment between the first and the last."""
    offsets, chord = run - run[0], run[-1] - run[0]
    shares = (offsets @ chord / (chord @ chord or 1)).clip(0, 1)
    return np.asarray(np.hypot(*(offsets - shares[:, None] * chord).T).round(9))


def _corners(loop: Floats) -> Floats:
    """Drop the points at which a loop goes straight on."""
    before, after = loop - np.roll(loop, 1, axis=0), np.roll(loop, -1, axis=0) - loop
    turns = before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]
    return np.asarray(loop[turns | ((before * after).sum(axis=1) < 0)])
