"""From an outline to its pixels and back. Vertices are (n, 2), and whole ones are pixel corners."""

from collections.abc import Callable

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.masks import Mask, iou
from inkapp.geometry.simplification import LEAST_IOU, TOLERANCE, near_narrows, simplified

_CROSSINGS_AT_ONCE = 2**20
_BRIDGE_CANDIDATES = 4096


def fill(outline: Floats, area: Bounds) -> Bools:
    """Return the pixels of an area whose centres are inside, by the even-odd rule.

    `cv2.fillPoly` would add a rim.
    """
    height, width = area.shape
    starts = outline - area[:2] - 0.5
    ends = np.roll(starts, 1, axis=0)
    # With every edge pointing down, the two sides of a bridge round alike and so cancel.
    rising = starts[:, 1:] > ends[:, 1:]
    (x0, y0), (x1, y1) = np.where(rising, ends, starts).T, np.where(rising, starts, ends).T
    first, stop = np.ceil([y0, y1]).clip(0, height).astype(np.intp)
    counts = stop - first
    crossings = np.zeros((height, width + 1), np.uint8)
    for batch in np.array_split(np.arange(len(counts)), counts.sum() // _CROSSINGS_AT_ONCE + 1):
        edge = batch.repeat(counts[batch])
        rows = np.arange(len(edge)) + (stop[batch] - counts[batch].cumsum()).repeat(counts[batch])
        columns = np.ceil(x0[edge] + (rows - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge])
        np.bitwise_xor.at(crossings, (rows, columns.clip(0, width).astype(np.intp)), np.uint8(1))
    return np.logical_xor.accumulate(crossings.view(bool), axis=1)[:, :width]


def outline_of(mask: Mask) -> Floats:
    """Return one outline that fills to exactly the mask, which must have a pixel.

    Holes and separate parts are reached by bridges of no width.
    """
    return bridged(_loops(mask))


def simple_outlines_of(mask: Mask) -> list[Floats]:
    """Return a simplified outline of each part of a mask, or if it has holes, one for all."""
    loops = _simplified(mask, _on_corners)
    return [bridged(loops)] if _have_holes(loops) else loops


def inner_outline_of(mask: Mask) -> Floats:
    """Return one simplified outline, whose vertices are a quarter of a pixel inside the mask.

    A program that drops fractions and paints the outline too then adds no rim.
    """
    return bridged(_simplified(mask, lambda rim: (rim + 0.5) / 2))


def _simplified(mask: Mask, placed: Callable[[Ints], Floats]) -> list[Floats]:
    """Simplify each rim, less and less until they fill to nearly the mask.

    `placed` turns the pixels of a rim into vertices.
    """
    narrows, exact = near_narrows(mask), []
    for rim in _rims(mask, cv2.CHAIN_APPROX_NONE):
        loop, (x, y) = placed(rim) + mask.bounds[:2], rim.T // 2
        exact.append((loop[moves := _moves(loop)], narrows[y, x][moves]))
    for share in (1, 0.75, 0.5, 0):
        loops = [simplified(loop, pinned, share * TOLERANCE) for loop, pinned in exact]
        if iou(mask, Mask.of(fill(bridged(loops), mask.bounds), *mask.bounds[:2])) >= LEAST_IOU:
            break
    return loops


def bridged(loops: list[Floats]) -> Floats:
    """Join loops into one outline, by bridges of no width between their nearest vertices."""
    vertices = np.concatenate(loops)
    stops = np.cumsum([len(loop) for loop in loops]).tolist()
    copies_of, following = list(range(len(vertices))), list(range(1, len(vertices) + 1))
    for start, stop in zip([0, *stops], stops, strict=False):
        following[stop - 1] = start
        if start:
            there = _nearest(vertices, max(start - _BRIDGE_CANDIDATES, 0), start, start)
            here = _nearest(vertices, start, stop, there)
            # Each end of the bridge leads to a copy of the other, which goes on in its place.
            copies_of += [here, there]
            following += [following[here], following[there]]
            following[there], following[here] = len(following) - 2, len(following) - 1
    order = [0]
    while following[order[-1]]:
        order.append(following[order[-1]])
    outline: Floats = vertices[np.take(copies_of, order)]
    return outline


def rings_of(mask: Mask) -> list[Floats] | None:
    """Return the outline of each part of a mask, or None if it has a hole."""
    loops = _loops(mask)
    return None if _have_holes(loops) else loops


def _have_holes(loops: list[Floats]) -> bool:
    """A hole is traced the other way round."""
    return len({cv2.contourArea(loop.astype(np.int32), oriented=True) > 0 for loop in loops}) > 1


def _rims(mask: Mask, chain: int) -> list[Ints]:
    """Trace each part and hole, from the top down, through the rim pixels at twice the size."""
    doubled = cv2.resize(mask.pixels.view(np.uint8), None, None, 2, 2, cv2.INTER_NEAREST)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, chain)
    return [contour[:, 0].astype(np.intp) for contour in reversed(contours)]


def _loops(mask: Mask) -> list[Floats]:
    """Trace the rim of each part and hole exactly, from the top down."""
    corners = (_on_corners(rim) + mask.bounds[:2] for rim in _rims(mask, cv2.CHAIN_APPROX_SIMPLE))
    return [loop[_moves(loop)] for loop in corners]


def _on_corners(rim: Ints) -> Floats:
    """At twice the size, each rim pixel lies beside one corner."""
    return ((rim + 1) // 2).astype(float)


def _moves(loop: Floats) -> Bools:
    """Tell which vertices differ from the one before."""
    return np.asarray((loop != np.roll(loop, 1, axis=0)).any(axis=1))


def _nearest(vertices: Floats, start: int, stop: int, target: int) -> int:
    x, y = (vertices[start:stop] - vertices[target]).T
    return start + int((x * x + y * y).argmin())
