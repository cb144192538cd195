"""The clean diagram that exports write, as the canvas shows it over the tidied symbols."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTransform

from inkapp.arrays import Floats
from inkapp.gui.canvas.geometry import meeting, polygon, round_pen
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.links import links_depend_on
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import SymbolInk, strokes_of
from inkapp.gui.theme import colours, faded, legible, mixed
from inkapp.gui.workers import Worker
from inkapp.project.ink_page import InkPage

if TYPE_CHECKING:
    from inkapp.ink.diagram.layout import Label, Layout, Part

MARGIN = 2
"""The pixels by which the thinnest line reaches beyond its part."""
OVERHANG = 40
"""The same for arrowheads, and for text in a wider font, in the layout's units."""
TINT = 0.1
COVER = 0.88
"""How much a node hides of the ink under it."""
SUGGESTED = 0.8
"""The strength of a suggestion's colour."""


@dataclass(frozen=True)
class Tidied:
    """A page's layout, and the `parts` of it for each tidied symbol, by the symbol's ink.

    Once all the nodes are tidied, so are the texts that describe nothing.
    `texts` is the ink of the texts that their labels stand for. `boxes` holds each symbol's parts,
    on the page.
    """

    layout: "Layout"
    parts: Mapping[SymbolInk, Sequence["Part"]]
    texts: frozenset[SymbolInk]
    boxes: Floats


class ShownTidy(QObject):
    """The clean diagram of the page in hand, laid out on a worker, and the layer that paints it.

    Until an edit's layout is ready, the last one shows for the symbols whose ink is unchanged.
    """

    changed = Signal()

    def __init__(self, scene: InkScene) -> None:
        super().__init__(scene)
        self.worker = Worker("tidy", self)
        self.found: Tidied | None = None
        self._scene = scene
        self._page: InkPage | None = None

    def follow(self, page: InkPage | None) -> None:
        old, self._page = self._page, page
        if links_depend_on(page) == links_depend_on(old):
            return
        self.worker.cancel()
        if page is not None and any(each.segments for each in page.objects):
            self.worker.submit(lambda _: _lay_out(page), self._show)
        elif self.found:
            self._show(None)

    def _show(self, found: Tidied | None) -> None:
        self.found = found
        self._scene.redrawn = found.texts.union(found.parts) if found else frozenset()
        self.changed.emit()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self.found is None:
            return
        layout, paper = self.found.layout, QColor(colours().paper)
        margin, inks = MARGIN / view.scale, [*self.found.parts]
        near = meeting(self.found.boxes, area.adjusted(-margin, -margin, margin, margin))
        to_page = QTransform(*(layout.to_drawing / layout.to_drawing[2, 2]).T.ravel().tolist())
        to_screen = to_page * QTransform(view.scale, 0, 0, view.scale, view.x, view.y)
        painter.setTransform(to_screen, combine=True)
        width = max(1.5, 1.5 / to_screen.map(QLineF(0, 0, 1, 0)).length())
        for ink in map(inks.__getitem__, near):
            if (look := self._scene.symbols.look_at(ink)) and not look.hidden:
                colour = legible(look.badge.colour)
                line = colour if look.confirmed else mixed(paper, colour, SUGGESTED)
                fill = faded(mixed(paper, colour, TINT * look.confirmed), COVER)
                for part in self.found.parts[ink]:
                    _paint_part(painter, part, line, fill, width)
                    _paint_label(painter, part.label, width)


def _lay_out(page: InkPage) -> Tidied:
    from inkapp.ink.diagram.arranging import lay_out

    symbols = page.symbols
    layout, parts = lay_out(page.diagram_of(symbols)), defaultdict(list)
    is_all_tidied = all(symbols[part.symbol].segments for part in layout.nodes.values())
    for part in layout.parts():
        if symbols[part.symbol].segments or (is_all_tidied and part in layout.notes):
            parts[strokes_of(page, symbols[part.symbol])].append(part)
    texts = (symbols[text] for own in parts.values() for part in own for text in part.label.texts)
    boxes = np.reshape([_box(own, layout.to_drawing) for own in parts.values()], (-1, 4))
    return Tidied(layout, parts, frozenset(strokes_of(page, each) for each in texts), boxes)


def _box(parts: Sequence["Part"], to_drawing: Floats) -> Floats:
    points = np.vstack([part.extent() for part in parts])
    (left, top), (right, bottom) = points.min(axis=0) - OVERHANG, points.max(axis=0) + OVERHANG
    corners = np.array([[x, y, 1] for x in (left, right) for y in (top, bottom)]) @ to_drawing.T
    places = corners[:, :2] / corners[:, 2:]
    return np.concatenate([places.min(axis=0), places.max(axis=0)])


def _paint_part(
    painter: QPainter, part: "Part", colour: QColor, fill: QColor, width: float
) -> None:
    from inkapp.ink.diagram.layout import DASHES, Connector, Node

    pen = round_pen(colour, width)
    painter.setPen(pen)
    if isinstance(part, Node) and part.is_filled:
        painter.setBrush(colour if part.is_junction else fill)
        painter.drawPolygon(polygon(part.figure.border()))
    if isinstance(part, Connector):
        painter.setBrush(colour)
        for head in part.arrowheads():
            painter.drawPolygon(polygon(head))
        if part.is_dashed:
            pen.setDashPattern([each / 1.5 for each in DASHES])
            painter.setPen(pen)
    for line in part.lines():
        painter.drawPolyline(polygon(line))


def _paint_label(painter: QPainter, label: "Label", width: float) -> None:
    painter.setPen(round_pen(QColor(colours().text), 0.8 * width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for line in label.ink:
        painter.drawPolyline(polygon(line))
    font = QFont(["Helvetica", "Arial"])
    font.setPixelSize(label.block.font_size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    painter.save()
    painter.setFont(font)
    painter.translate(*label.centre)
    painter.rotate(-90 * label.is_turned)
    for row, down in label.baselines():
        painter.drawText(QPointF(-QFontMetricsF(font).horizontalAdvance(row) / 2, down), row)
    painter.restore()
