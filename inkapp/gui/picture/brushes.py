"""The tools that follow the pen: scribbles, the brush and the eraser."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QCursor, QPainter, QPen, QPixmap

from inkapp.arrays import Floats
from inkapp.geometry import Scribble
from inkapp.gui.canvas.geometry import (
    array,
    bounds,
    on_screen,
    paint_track,
)
from inkapp.gui.canvas.parts import Gesture, Sample, SizedTool, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.painting import LIGHT, SHADOW
from inkapp.gui.picture.scene import BACKGROUND, PictureScene
from inkapp.gui.picture.tools import has_shift
from inkapp.gui.theme import faded


@dataclass
class _RoundTool(SizedTool):
    """A tool with a round tip. `size` is its radius on the screen, which its cursor shows."""

    canvas: Canvas
    scene: PictureScene
    edits: PictureEdits

    size_range = (1.0, 60.0)

    def shown_cursor(self) -> QCursor:
        ratio, middle = self.canvas.devicePixelRatioF(), ceil(self.size) + 3
        ring = QPixmap(ceil(2 * middle * ratio), ceil(2 * middle * ratio))
        ring.setDevicePixelRatio(ratio)
        ring.fill(QColor(0, 0, 0, 0))
        with QPainter(ring) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for pen in (QPen(SHADOW, 3), QPen(LIGHT, 1)):
                painter.setPen(pen)
                painter.drawEllipse(QPointF(middle, middle), self.size, self.size)
        return QCursor(ring, middle, middle)


@dataclass
class ScribbleTool(_RoundTool):
    """The pen, which hints at what is surely the class, or with its other button, background."""

    size: float = 3.0
    includes: bool = True

    size_key = "Scribbler"

    def begin(self, sample: Sample) -> Gesture:
        colour = QColor(self.edits.scribble_colour if self.includes else BACKGROUND)
        return _Track(self, sample, colour, lambda track: self.edits.hint(track, self.includes))

    def alternate(self) -> Tool:
        return replace(self, includes=False)


@dataclass
class BrushTool(_RoundTool):
    """The tool that paints masks by hand. With Shift, a stroke is always a new one."""

    size: float = 10.0

    size_key = "Brush"

    def begin(self, sample: Sample) -> Gesture:
        paint = partial(self.edits.paint, is_new=has_shift(sample))
        return _Track(self, sample, faded(self.edits.colour, 0.6), paint)


@dataclass
class EraserTool(_RoundTool):
    """The tool that removes the hints that it touches, or if none, takes pixels from masks."""

    size: float = 10.0

    size_key = "Rubber"

    def begin(self, sample: Sample) -> Gesture:
        return _Track(self, sample, faded(LIGHT, 0.6), self.edits.erase)


class _Track:
    """The gesture of a round tool, which ends as a `Scribble`."""

    def __init__(
        self, tool: _RoundTool, sample: Sample, colour: QColor, done: Callable[[Scribble], None]
    ) -> None:
        self._canvas, self._colour, self._done = tool.canvas, colour, done
        self._radius = tool.size / tool.canvas.view.scale
        self._points: Floats = np.empty((0, 2))
        self.move(sample)

    def move(self, sample: Sample) -> None:
        self._points = np.vstack([self._points, array(sample.position)])
        view = self._canvas.view
        self._canvas.refresh(view.padded(bounds(self._points[-2:]), self._radius * view.scale + 2))

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        width = 2 * self._radius * view.scale
        paint_track(painter, on_screen(self._points, view), self._colour, width)

    def finish(self) -> None:
        self._done(Scribble(self._points, self._radius))
