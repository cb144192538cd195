"""Filled shapes: ink so much wider than the page's strokes that the network takes it for shadow.

A shadow is paler or has a soft edge, and it comes in from beyond the page, as the desk does.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scans.borders import HOLE, HOLE_INSET
from inkapp.image.scans.cues import darkness, flattened
from inkapp.image.scans.outline import inside
from inkapp.image.scans.tiling import Window

DARKEST_SHADOW = 0.55
"""A filled shape takes more of the light than this."""

AS_DARK = 0.8
"""It also has this share of the strength of the page's ink."""

SHARP = 0.6
"""This share of its contrast falls within `_RIM` pixels of its edge, nearly all the way round."""

MISSED = 0.1
"""A shape is left to the network if that has found all but this share of its core."""

_REACHES = 0.15, 0.7
"""As shares of the picture's side. The lesser tells a shape from a shadow that it lies in."""

_PREVIEW_PIXELS = 500_000
_RIM = 3
_OVER_LINES = np.ones((5, 5), np.uint8)
_TOUCHING = np.ones((3, 3), np.uint8)


def solid_ink(rgb: Pixels, ink: Bools, outline: Floats, strength: float) -> Bools:
    """Return the (h, w) filled shapes within a page's outline that its `ink` lacks."""
    shape = shape_within(rgb.shape, _PREVIEW_PIXELS)
    bare = cv2.morphologyEx(averaged(rgb, shape), cv2.MORPH_CLOSE, _OVER_LINES)
    corners = (outline * shape[::-1] / ink.shape[::-1]).astype(np.float32)
    page, inked = inside(corners, shape), averaged(ink * np.uint8(255), shape) > 0
    least, light = max(DARKEST_SHADOW, AS_DARK * strength / 255), ~darkness(bare)
    solid = np.zeros_like(ink)
    for window, spot in _dark_spots(bare):
        core, around = _grown(spot, 1 - _RIM), _grown(spot, _RIM + 1)
        if not core.any() or inked[window][core].mean() > 1 - MISSED:
            continue
        if not page[window][around].all() or _may_be_hole(window, spot, inked[window], corners):
            continue
        if (level := _edge_level(light[window], spot, least)) is not None:
            full = _scaled(window, shape, ink.shape)
            near = cv2.resize(around.view(np.uint8), ink[full].shape[::-1]) > 0
            solid[full] |= near & (~darkness(rgb[full]) < level)
    return solid


def _dark_spots(bare: Pixels) -> Iterator[tuple[Window, Bools]]:
    """Yield what is much darker than the paper around it, in a window that has room to spare."""
    (height, width), room = bare.shape[:2], 2 * _RIM
    for reach in _REACHES:
        dark = darkness(flattened(bare, round(reach * min(height, width))))
        is_dark = dark > 0.7 * 255 * DARKEST_SHADOW
        _, spots, boxes, _ = cv2.connectedComponentsWithStats(is_dark.view(np.uint8))
        for number, (x, y, across, down, _) in enumerate(boxes.tolist()[1:], start=1):
            if min(x, y, width - x - across, height - y - down) >= room:
                window = np.s_[y - room : y + down + room, x - room : x + across + room]
                yield window, np.asarray(spots[window] == number)


def _edge_level(light: Pixels, spot: Bools, least: float) -> float | None:
    """Return the light halfway across a spot's edge, unless it is too pale or that is soft."""
    fill = np.median(light[_grown(spot, 1 - _RIM)])
    paper = np.median(light[_grown(spot, _RIM + 1) & ~_grown(spot, _RIM)])
    steps = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, _TOUCHING, iterations=_RIM - 1)
    step = np.quantile(steps[spot & ~_grown(spot, -1)], 0.1)
    is_ink = fill < (1 - least) * paper and step > SHARP * (paper - fill)
    return float(fill + paper) / 2 if is_ink else None


def _may_be_hole(window: Window, spot: Bools, inked: Bools, corners: Floats) -> bool:
    """A small spot near the page's edge is a hole or a clip, unless a stroke leads from it."""
    rows, columns = window
    length = np.ptp(corners, axis=0).max()
    centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
    is_small = max(spot.shape) - 4 * _RIM < HOLE[1] * length
    is_near = cv2.pointPolygonTest(corners, centre, True) < HOLE_INSET * length
    return bool(is_small and is_near and not inked[~_grown(spot, 2 * _RIM - 1)].any())


def _grown(mask: Bools, pixels: int) -> Bools:
    """Negative `pixels` shrink it."""
    change = cv2.dilate if pixels > 0 else cv2.erode
    return np.asarray(change(mask.view(np.uint8), _TOUCHING, iterations=abs(pixels)) > 0)


def _scaled(window: Window, shape: tuple[int, ...], full: tuple[int, ...]) -> Window:
    rows, columns = (
        slice(each.start * new // old, each.stop * new // old)
        for each, old, new in zip(window, shape, full, strict=True)
    )
    return rows, columns
