"""The tool that cuts a stroke, so that its two sides can serve different symbols."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from inkapp.gui.canvas.geometry import (
    round_pen,
)
from inkapp.gui.canvas.parts import Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.geometry import Hit
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.theme import colours

REACH = 10
"""How near, in pixels, the knife must pass to a stroke, and to a corner to snap to it."""


@dataclass
class Knife(Tool):
    """The tool that cuts where it comes nearest to ink. `cut` takes a stroke and a point."""

    canvas: Canvas
    scene: InkScene
    cut: Callable[[int, int], object]

    def begin(self, sample: Sample) -> Gesture:
        return _Slash(self, sample)


class _Slash:
    """The knife's gesture: a click, or a straight line across a stroke."""

    def __init__(self, knife: Knife, sample: Sample) -> None:
        self._knife = knife
        self._reach = REACH / knife.canvas.view.scale
        self._start = sample.position
        self.move(sample)

    def move(self, sample: Sample) -> None:
        self._end = sample.position
        hits = self._knife.scene.index.along(self._start, self._end, self._reach)
        self._hit = self._snapped(min(hits)) if hits else None
        self._knife.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        painter.setPen(round_pen(QColor(colours().danger), 1.5))
        painter.drawLine(QLineF(view.to_screen(self._start), view.to_screen(self._end)))
        if self._hit is not None:
            point = self._knife.scene.strokes[self._hit.stroke].points[self._hit.vertex]
            painter.drawEllipse(view.to_screen(QPointF(*point)), 5, 5)

    def finish(self) -> None:
        if self._hit is not None:
            self._knife.cut(self._hit.stroke, self._hit.vertex)

    def _snapped(self, hit: Hit) -> Hit:
        points = self._knife.scene.strokes[hit.stroke].points
        corners = [fragment.start for fragment in self._knife.scene.fragments(hit.stroke)[1:]]
        distances = np.hypot(*(points[corners] - points[hit.vertex]).T)
        if corners and distances.min() <= self._reach:
            return hit._replace(vertex=corners[distances.argmin()])
        return hit
