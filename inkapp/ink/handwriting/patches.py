"""The pixels to read a drawing's texts from: those of its photograph, or else rendered ones."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.image.words.patches import MOST_PIXELS, Patch
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Drawing, Piece, Stroke, as_traced
from inkapp.threads import in_threads

LETTER_PIXELS, PEN_PIXELS = 55, 2
"""The size of a typical stroke when pen ink is rendered, and the width of the pen."""

REACH = 0.15
"""Traced ink lies within this of its stroke, as a share of a typical stroke's size."""

LEAST_INKED = 0.6
"""Strokes are those of the photograph if this share of their length lies on its ink."""

STRAY_SHARE = 0.5
"""A stroke with more of its points in a text's box is left there, as it may well be a letter."""


def text_patches(
    strokes: Sequence[Stroke], texts: Sequence[Sequence[Piece]], photograph: Rgb | None = None
) -> list[Patch]:
    """Give a patch for the ink of each text. Traced strokes are in their `photograph`'s pixels."""
    strokes = as_traced(strokes)
    inks = [[piece.points(strokes) for piece in pieces] for pieces in texts]
    if photograph is None or not inks:
        return [_rendered(ink) for ink in inks]
    boxes = np.array([[each.points.min(axis=0), each.points.max(axis=0)] for each in strokes])

    def patch_of(index: int) -> Patch:
        points = np.vstack(inks[index])
        around = np.ptp(points, axis=0).min()
        low, high = points.min(axis=0) - around, points.max(axis=0) + around
        is_near = ((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)
        is_near[[piece.stroke for piece in texts[index]]] = False
        near = [strokes[each].points for each in np.flatnonzero(is_near).tolist()]
        return _photographed(photograph, inks[index], near) or _rendered(inks[index])

    return in_threads(patch_of, range(len(texts)))


def _photographed(photograph: Rgb, ink: Sequence[Floats], near: Sequence[Floats]) -> Patch | None:
    """Mask the strokes that are `near`. Give None if the ink was pasted or drawn later."""
    points, reach = np.vstack(ink), max(REACH * _typical_size(ink), 2)
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    patch, matrix = Patch.cut(photograph, (low + high) / 2, high - low)
    others = [each for each in near if ((each > low) & (each < high)).all(1).mean() < STRAY_SHARE]
    foreign = _covered(others, patch, matrix, reach) & ~_covered(ink, patch, matrix, reach / 2)
    patch = replace(patch, foreign=foreign)
    inked = cv2.dilate(patch.ink.view(np.uint8), np.ones((3, 3), np.uint8))
    return patch if inked[_covered(ink, patch, matrix, 0)].mean() >= LEAST_INKED else None


def _rendered(ink: Sequence[Floats]) -> Patch:
    extent = np.ptp(np.vstack(ink), axis=0)
    zoom = LETTER_PIXELS / (_typical_size(ink) or 1)
    zoom = min(zoom, np.sqrt(MOST_PIXELS / (extent.prod() or 1)), 4000 / (extent.max() or 1))
    side = round(extent.max() * zoom) + 4 * PEN_PIXELS
    rgb = render(Drawing(tuple(map(Stroke, ink))), side, PEN_PIXELS).rgb
    margin, (height, width) = LETTER_PIXELS // 2, rgb.shape[:2]
    padded = np.pad(rgb, [(margin, margin), (margin, margin), (0, 0)], constant_values=255)
    return Patch(padded, Bounds(margin, margin, margin + width, margin + height))


def _typical_size(ink: Sequence[Floats]) -> float:
    """Joined-up words are long, so the shorter side counts most. Dots and bars count little."""
    sides = np.sort([np.ptp(points, axis=0) for points in ink], axis=1)
    return float(np.quantile(np.minimum(sides[:, 1], 2 * sides[:, 0] + sides[:, 1] / 4), 0.7))


def _covered(lines: Sequence[Floats], patch: Patch, matrix: Floats, reach: float) -> Bools:
    canvas = np.zeros(patch.rgb.shape[:2], np.uint8)
    moved = [np.floor(each @ matrix[:, :2].T + matrix[:, 2]).astype(np.int32) for each in lines]
    cv2.polylines(canvas, moved, False, 1, max(round(2 * reach * matrix[0, 0]), 1))
    return canvas > 0
