"""A drawing in miniature."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from inkapp.gui.ink.painting import paint_line
from inkapp.ink.strokes import Stroke

GREY = "#7d8694"
"""Reads on light and on dark paper, so a change of theme needs no new pictures."""
MARGIN = 0.08


def thumbnail(strokes: Sequence[Stroke], size: QSize) -> QImage:
    """Paint the strokes on a clear ground. Any thread may call this."""
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    if not strokes:
        return image
    points = np.concatenate([stroke.points for stroke in strokes])
    frame = np.array([size.width(), size.height()])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = (1 - 2 * MARGIN) / ((np.ptp(points, axis=0) / frame).max() or 1)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for stroke in strokes:
            paint_line(painter, (stroke.points - centre) * scale + frame / 2, QColor(GREY), 1)
    return image
