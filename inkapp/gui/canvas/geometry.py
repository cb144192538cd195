"""Points as arrays and as Qt's types, for the layers and tools of any kind of item."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from inkapp.arrays import Floats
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


def meeting(boxes: Floats, area: QRectF) -> list[int]:
    """List the rows of (n, 4) left, top, right, bottom that meet an area."""
    left, top, right, bottom = boxes.T
    meets = (left <= area.right()) & (right >= area.left())
    meets &= (top <= area.bottom()) & (bottom >= area.top())
    rows: list[int] = np.flatnonzero(meets).tolist()
    return rows


def round_pen(colour: QColor, width: float) -> QPen:
    style, cap, join = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(colour, width, style, cap, join)


def on_screen(points: Floats, view: View) -> Floats:
    return points * view.scale + (view.x, view.y)


def paint_track(painter: QPainter, points: Floats, colour: QColor, width: float) -> None:
    """Paint (n, 2) screen points as a line of even width, or a dot."""
    painter.setPen(round_pen(colour, width))
    if points[0, 0] == points[-1, 0] and (points == points[0]).all():  # The first test is quicker.
        painter.drawPoint(QPointF(*points[0]))
    else:
        painter.drawPolyline(polygon(points))
