"""The eraser, which removes each stroke that it touches."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from inkapp.gui.canvas.parts import Gesture, Sample, SizedTool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.painting import paint_halo
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.theme import colours, faded
from inkapp.ink.strokes import Piece
from inkapp.project.pieces import Pieces

VEIL_WIDTH = 10


@dataclass
class Eraser(SizedTool):
    """The tool that erases whole strokes. `size` is its radius on the screen."""

    canvas: Canvas
    scene: InkScene
    erased: Callable[[Pieces], object]
    size: float = 8.0

    size_key = "Eraser"
    size_range = (3.0, 60.0)

    def begin(self, sample: Sample) -> Gesture:
        return _Rubbing(self, sample)


class _Rubbing:
    """The eraser's gesture, which veils each stroke that it touches."""

    def __init__(self, eraser: Eraser, sample: Sample) -> None:
        self._eraser = eraser
        self._touched: set[Piece] = set()
        self._last = sample.position
        self.move(sample)

    def move(self, sample: Sample) -> None:
        canvas, scene, size = self._eraser.canvas, self._eraser.scene, self._eraser.size
        hits = scene.index.along(self._last, sample.position, size / canvas.view.scale)
        if new := {scene.whole(hit.stroke) for hit in hits} - self._touched:
            self._touched |= new
            canvas.refresh(canvas.view.padded(scene.bounds(tuple(new)), VEIL_WIDTH))
        step = QRectF(self._last, sample.position).normalized()
        canvas.refresh(canvas.view.padded(step, size + 2))
        self._last = sample.position

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        scene, size = self._eraser.scene, self._eraser.size
        showing = set(scene.index.within(view.padded(area, VEIL_WIDTH)))
        veil = faded(colours().paper, 0.8)
        for piece in (piece for piece in self._touched if piece.stroke in showing):
            paint_halo(painter, view, scene.strokes[piece.stroke], piece, veil, 2, VEIL_WIDTH - 2)
        painter.setPen(QPen(QColor(colours().muted), 1))
        painter.drawEllipse(view.to_screen(self._last), size, size)

    def finish(self) -> None:
        if self._touched:
            self._eraser.erased(tuple(self._touched))
