"""Points as arrays and as Qt's types, for the layers and tools of any kind of item."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from inkapp.arrays import Bools, Floats
from inkapp.gui.canvas.view import View


def polygon(points: Floats) -> QPolygonF:
    """Copy (n, 2) points into Qt's memory at once: a QPointF for each is 50 times slower."""
    result = QPolygonF()
    if not len(points):
        return result
    result.resize(len(points))
    memory: Any = VoidPtr(result.data(), points.size * 8, True)  # type: ignore[call-arg, arg-type]
    np.frombuffer(memory, np.float64)[:] = points.ravel()
    return result


def bounds(points: Floats) -> QRectF:
    return QRectF(QPointF(*points.min(axis=0)), QPointF(*points.max(axis=0)))


def array(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])


def meets(boxes: Floats, area: QRectF) -> Bools:
    """Tell which rows of (n, 4) left, top, right, bottom meet an area."""
    left, top, right, bottom = boxes.T
    near: Bools = (left <= area.right()) & (right >= area.left())
    near &= (top <= area.bottom()) & (bottom >= area.top())
    return near


def meeting(boxes: Floats, area: QRectF) -> list[int]:
    """List the rows that meet an area."""
    rows: list[int] = np.flatnonzero(meets(boxes, area)).tolist()
    return rows


def largest(boxes: Floats, area: QRectF, least: float, most: int) -> list[int]:
    """List the `most` largest rows that meet an area and have a side of at least `least`."""
    sizes = np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    found = np.flatnonzero(meets(boxes, area) & (sizes >= least))
    rows: list[int] = found[np.argsort(-sizes[found], kind="stable")[:most]].tolist()
    return rows


def crossings(segments: Floats, middles: Floats, half: Floats) -> Bools:
    """Tell which of (n, 2, 2) segments meet which of m boxes, as (n, m).

    `half` is the boxes' half width and height, for all or for each. They meet unless
    an axis of the box or the segment's normal separates them.
    """
    reach = (segments[:, 1] - segments[:, 0]) / 2
    (dx, dy), (x, y) = reach.T[:, :, None], (segments[:, 0] + reach).T[:, :, None]
    x, y = x - middles[:, 0], y - middles[:, 1]
    near: Bools = (abs(x) <= half[0] + abs(dx)) & (abs(y) <= half[1] + abs(dy))
    near &= abs(x * dy - y * dx) <= half[0] * abs(dy) + half[1] * abs(dx)
    return near


def simplified(points: Floats, tolerance: float) -> Floats:
    """Leave out the points that a polyline can do without, by Douglas and Peucker's method."""
    offsets = (points - points[0]).astype(np.float32)
    return np.asarray(cv2.approxPolyDP(offsets, tolerance, False)[:, 0] + points[0])


def segments(lines: Sequence[Floats]) -> Floats:
    """Return the (n, 2, 2) segments of some polylines. Each one's end is a segment too."""
    starts = np.concatenate([np.empty((0, 2)), *lines])
    ends, lasts = np.roll(starts, -1, axis=0), np.cumsum([*map(len, lines)], dtype=int) - 1
    ends[lasts] = starts[lasts]
    return np.stack([starts, ends], axis=1)


def box_sides(boxes: Floats) -> Floats:
    """Return a closed line around each of (n, 4) boxes, as (n, 5, 2)."""
    return boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]


def round_pen(colour: QColor | QBrush, width: float) -> QPen:
    style, cap, join = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(colour, width, style, cap, join)


def on_screen(points: Floats, view: View) -> Floats:
    return points * view.scale + (view.x, view.y)


def paint_track(painter: QPainter, points: Floats, colour: QColor | QBrush, width: float) -> None:
    """Paint (n, 2) screen points as a line of even width, or a dot."""
    painter.setPen(round_pen(colour, width))
    if points[0, 0] == points[-1, 0] and (points == points[0]).all():  # The first test is quicker.
        painter.drawPoint(QPointF(*points[0]))
    else:
        painter.drawPolyline(polygon(points))
