"""The select tool: a click, a lasso, or a drag of what is selected."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inkapp.arrays import Floats
from inkapp.gui.canvas.geometry import (
    array,
    bounds,
    on_screen,
    polygon,
)
from inkapp.gui.canvas.parts import REACH, WOBBLE, Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.geometry import inside
from inkapp.gui.ink.painting import paint_band
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.theme import colours, faded
from inkapp.project.pieces import InkSet, Pieces, ink_of

ON_INK = 2
"""Within this many pixels of a stroke, a click is meant for it even if a badge lies there."""

ENCLOSED = 0.6
"""The share of a fragment's points that a lasso must hold to take it."""


@dataclass
class Selector(Tool):
    """The select tool. `moved` takes how far the selection was dragged, in the page's units.

    `badged` finds the symbol whose badge shows at a point.
    """

    canvas: Canvas
    scene: InkScene
    moved: Callable[[QPointF], object]
    badged: Callable[[QPointF], ShownSymbol | None]

    cursor = Qt.CursorShape.ArrowCursor

    def begin(self, sample: Sample) -> Gesture:
        return _Press(self, sample)


class _Press:
    """A click, until it strays. Then it drags the selection if it began on it, or is a lasso."""

    def __init__(self, tool: Selector, sample: Sample) -> None:
        self._tool = tool
        self._start = sample.position
        self._extends = bool(sample.modifiers & Qt.KeyboardModifier.ShiftModifier)
        hits = tool.scene.index.near(sample.position, REACH / tool.canvas.view.scale)
        self._hit = hits[0] if hits else None
        self._drag: Gesture | None = None

    def move(self, sample: Sample) -> None:
        if self._drag is None:
            if (
                QLineF(self._start, sample.position).length() * self._tool.canvas.view.scale
                < WOBBLE
            ):
                return
            if self._is_on_selection() and not self._extends:
                self._drag = _Move(self._tool, self._start)
            else:
                self._drag = _Lasso(self._tool, self._start, self._extends)
        self._drag.move(sample)
        self._tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self._drag is not None:
            self._drag.paint(painter, view, area)

    def finish(self) -> None:
        if self._drag is not None:
            self._drag.finish()
        elif levels := self._levels():
            self._click(levels)
        elif not self._extends:
            self._tool.scene.select(())

    def _levels(self) -> list[Pieces]:
        """A click is on ink, or else on a badge, near ink, or inside a shape, in that order."""
        tool, hit = self._tool, self._hit
        is_on_ink = hit and hit.distance * tool.canvas.view.scale <= ON_INK
        symbol = None if is_on_ink else tool.badged(self._start)
        if hit and not symbol:
            return tool.scene.levels(hit)
        symbol = symbol or tool.scene.surrounding(self._start)
        return [symbol.ink] if symbol else []

    def _click(self, levels: list[Pieces]) -> None:
        scene = self._tool.scene
        if not self._extends:
            level = levels.index(scene.selection) + 1 if scene.selection in levels else 0
            scene.select(levels[level % len(levels)])
        elif InkSet(levels[-1]).inside(scene.selection):
            scene.select(InkSet(levels[0]).outside(scene.selection))
        else:
            scene.select((*scene.selection, *levels[0]))

    def _is_on_selection(self) -> bool:
        """A tidied node is filled, so it can be held anywhere inside."""
        scene, hit = self._tool.scene, self._hit
        if hit and any(piece.overlap(hit.point) for piece in scene.selection):
            return True
        node = scene.surrounding(self._start)
        return bool(node and node.ink == scene.selection and scene.is_redrawn(node.look))


class _Lasso:
    """A loop that selects the fragments within it, and the pieces that cuts have made of them.

    It takes paper only if it holds nothing else, or adds to a selection.
    """

    def __init__(self, tool: Selector, start: QPointF, extends: bool) -> None:
        self._scene = tool.scene
        self._kept = tool.scene.selection if extends else ()
        self._loop: Floats = array(start)[None]

    def move(self, sample: Sample) -> None:
        self._loop = np.vstack([self._loop, array(sample.position)])

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        painter.setPen(QPen(QColor(colours().accent), 1, Qt.PenStyle.DashLine))
        painter.setBrush(faded(colours().accent, 0.08))
        painter.drawPolygon(polygon(on_screen(self._loop, view)))

    def finish(self) -> None:
        scene = self._scene
        caught = [
            part
            for stroke in scene.index.within(bounds(self._loop))
            for part in scene.parts(stroke)
            if inside(part.points(scene.strokes), self._loop).mean() >= ENCLOSED
        ]
        paper = ink_of(each for each in scene.symbols_holding(tuple(caught)) if each.is_paper)
        drawn = () if self._kept else paper.outside(caught)
        scene.select((*self._kept, *(drawn or caught)))


class _Move:
    """A drag of the selection."""

    def __init__(self, tool: Selector, start: QPointF) -> None:
        self._tool = tool
        self._start = start
        self._shift = QPointF()

    def move(self, sample: Sample) -> None:
        self._shift = sample.position - self._start

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        scene, shifted = self._tool.scene, view.panned(self._shift * view.scale)
        paint_band(painter, shifted, scene.strokes, scene.selection, QColor(colours().accent), 2)

    def finish(self) -> None:
        self._tool.moved(self._shift)
