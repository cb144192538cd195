"""The pen, which adds strokes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from inkapp.arrays import Floats
from inkapp.gui.canvas.geometry import (
    meeting,
    on_screen,
)
from inkapp.gui.canvas.parts import Gesture, Sample, SizedTool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.brushes import PRESSURE
from inkapp.gui.ink.painting import paint_line
from inkapp.gui.theme import colours
from inkapp.ink.strokes import Channel, Stroke


@dataclass
class Pen(SizedTool):
    """The tool that draws. `size` is the width of all ink on the screen, and is not stored."""

    canvas: Canvas
    drawn: Callable[[Stroke], object]
    size: float = 2.0

    size_key = "Pen"
    size_range = (1.0, 6.0)

    def begin(self, sample: Sample) -> Gesture:
        return _Writing(self, sample)


class _Writing:
    """The pen's gesture, which becomes one stroke."""

    def __init__(self, pen: Pen, sample: Sample) -> None:
        self._pen = pen
        self._has_pressure = sample.pressure is not None
        self._samples: Floats = np.empty((0, 4))  # x, y, time, pressure
        self._last = sample.position
        self.move(sample)

    def move(self, sample: Sample) -> None:
        position, canvas = sample.position, self._pen.canvas
        values = (position.x(), position.y(), sample.milliseconds, sample.pressure or 0)
        self._samples = np.vstack([self._samples, values])
        step = QRectF(self._last, position).normalized()
        canvas.refresh(canvas.view.padded(step, self._pen.size + 2))
        self._last = position

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        """Paint only the runs that cross `area`, so that a long stroke lags no more."""
        points = self._samples[:, :2]
        following = np.vstack([points[1:], points[-1:]])
        boxes = np.hstack([np.minimum(points, following), np.maximum(points, following)])
        steps = np.array(meeting(boxes, view.padded(area, self._pen.size + 1)))
        for run in np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1):
            if len(run):
                span = slice(run[0], run[-1] + 2)
                pressure = self._samples[span, 3] if self._has_pressure else None
                line = on_screen(points[span], view)
                paint_line(painter, line, QColor(colours().text), self._pen.size, pressure)

    def finish(self) -> None:
        channels = {"T": Channel(self._samples[:, 2].copy(), {"units": "ms"})}
        if self._has_pressure:
            channels[PRESSURE] = Channel(self._samples[:, 3].copy(), {"min": "0", "max": "1"})
        self._pen.drawn(Stroke(self._samples[:, :2].copy(), channels))
