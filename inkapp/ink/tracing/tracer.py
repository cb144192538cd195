"""Turning ink pixels into strokes."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Bools, Floats
from inkapp.inference.graphs import components
from inkapp.ink.graph.features import corners, pooled_max, pooled_min
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import INKINESS, Channel, Stroke
from inkapp.ink.tracing.skeleton import Skeleton, follow_lines

SPECK, PINHOLE = 0.4, 0.25
"""Smaller spots of ink, and of paper within ink, are noise. In squared pen widths."""

FILLED, HOLLOW = 1.35, 0.65
"""Ink that is deeper somewhere is a filled shape, kept to the second depth. In pen widths."""

_STOUT = 5
"""A filled shape is at most this many times as long as it is deep. Else it is a thick line."""

LARGE = 3.0
"""A larger line may run from one symbol into the next. In typical stroke sizes."""

CORNER = np.radians(40)
"""A large line is broken where it turns by more, within `CORNER_REACH` to either side."""

CORNER_REACH = 0.6

WORD_GAP = 1.5, 0.7
"""Strokes whose middles are this near, across and down, are ordered as one run of writing."""


def trace_mask(ink: Bools, chances: Floats | None = None) -> tuple[Stroke, ...]:
    """Trace an (h, w) mask into strokes in its pixels, whose centres are at halves.

    Strokes come roughly in reading order, and run rightwards or downwards. Their `INKINESS` is
    from the pixels' `chances` of being ink.
    """
    if not ink.any():
        return ()
    pen_width = _pen_width(ink)
    ink = ~_without_spots(~ink, PINHOLE * pen_width**2, connectivity=4)
    ink = _without_spots(ink, SPECK * pen_width**2, connectivity=8)
    if not ink.any():
        return ()
    lines = follow_lines(Skeleton.of(_hollowed(ink, pen_width)), pen_width)
    strokes = _break_at_corners([Stroke(_smoothed(line, pen_width)) for line in lines])
    forwards = map(_forwards, _in_reading_order(strokes))
    return tuple(_with_inkiness(stroke, chances) for stroke in forwards)


def _with_inkiness(stroke: Stroke, chances: Floats | None) -> Stroke:
    x, y = stroke.points.T.astype(np.int64)
    values = np.ones(len(x)) if chances is None else chances[y, x].astype(float).round(2)
    return Stroke(stroke.points, {INKINESS: Channel(values)})


def _pen_width(ink: Bools) -> float:
    """Take the median depth of the ink's ridges, which a few blots do not move."""
    depth = _depth(ink)
    ridges = (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8))) & ink
    return float(2 * np.median(depth[ridges]))


def _depth(ink: Bools) -> Floats:
    """Measure from each pixel to the paper, which also lies all round the picture."""
    framed = np.pad(ink, 1).astype(np.uint8)
    return np.asarray(cv2.distanceTransform(framed, cv2.DIST_L2, 3), np.float32)[1:-1, 1:-1]


def _without_spots(pixels: Bools, least_area: float, connectivity: int) -> Bools:
    _, parts = cv2.connectedComponents(pixels.view(np.uint8), connectivity=connectivity)
    labels = np.asarray(parts, np.int32)
    large = np.bincount(labels.ravel()) >= least_area
    return np.asarray(pixels & large[labels])


def _hollowed(ink: Bools, pen_width: float) -> Bools:
    """Leave the outlines of filled shapes, which would thin to a line or a dot."""
    depth = _depth(ink)
    is_inner = depth > HOLLOW * pen_width
    count, parts, stats, _ = cv2.connectedComponentsWithStats(is_inner.view(np.uint8))
    deepest = pooled_max(depth[is_inner], np.asarray(parts, np.int32)[is_inner], count, 0)
    lengths = np.asarray(stats)[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1)
    is_filled = (deepest > FILLED * pen_width) & (lengths < _STOUT * deepest)
    return np.asarray(ink & ~is_filled[parts])


def _smoothed(line: Floats, pen_width: float) -> Floats:
    """Average away the pixels' steps, and keep about two points a pen width. The ends stay."""
    reach = min(round(0.7 * pen_width), len(line) - 1)
    if len(line) < 3:
        return line
    window = np.hanning(2 * reach + 3)[1:-1]
    before, after = 2 * line[0] - line[reach:0:-1], 2 * line[-1] - line[-2 : -reach - 2 : -1]
    padded = np.vstack([before, line, after])
    smooth = np.column_stack([np.convolve(x, window / window.sum(), "valid") for x in padded.T])
    return np.vstack([line[:1], smooth[1 : -1 : max(1, reach // 2)], line[-1:]])


def _break_at_corners(strokes: Sequence[Stroke]) -> list[Stroke]:
    """The recogniser can always join strokes, but cuts them only if it has learned to."""
    ink = Polylines.of(strokes)
    at = corners(ink)
    stroke = ink.stroke_at(at)
    start, stop = ink.travelled[ink.first[stroke]], ink.travelled[ink.first[stroke + 1] - 1]
    here = ink.travelled[at]
    arrival, departure = (
        np.diff(ink.resample(*span)[:, [0, -1]], axis=1)[:, 0] @ (1, 1j)
        for span in (
            (np.maximum(start, here - CORNER_REACH), here),
            (here, np.minimum(stop, here + CORNER_REACH)),
        )
    )
    sharp = np.abs(np.angle(departure * arrival.conj())) > CORNER
    pieces = ink.pieces(np.union1d(ink.first[:-1], at[sharp & (ink.sizes[stroke] > LARGE)]))
    return [Stroke(strokes[index].points[start : stop + 1]) for index, start, stop in pieces]


def _in_reading_order(strokes: Sequence[Stroke]) -> list[Stroke]:
    """Order runs of writing from the top, and the strokes of each from the left."""
    ink = Polylines.of(strokes)
    spans = (ink.points[start:stop] for start, stop in pairwise(ink.first))
    middles = np.array([points.mean(axis=0) for points in spans])
    near = KDTree(middles / WORD_GAP).query_pairs(1, output_type="ndarray")
    run = components(len(strokes), near)
    tops = pooled_min(middles[:, 1], run, len(strokes), np.inf)
    return [strokes[index] for index in np.lexsort((middles[:, 0], run, tops[run]))]


def _forwards(stroke: Stroke) -> Stroke:
    backwards = (stroke.points[-1] - stroke.points[0]).sum() < 0
    return Stroke(stroke.points[::-1].copy()) if backwards else stroke
