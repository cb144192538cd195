"""The layers that only some drawings have: a photograph, points, curves, links, transcriptions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from inkapp.geometry import Bounds
from inkapp.gui.canvas.geometry import on_screen, polygon, round_pen
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.links import ShownLink, ShownLinks
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.picture.painting import sample
from inkapp.gui.theme import DARK, colours, legible
from inkapp.ink.diagram.parts import LinkKind
from inkapp.project.pieces import stroke_of
from inkapp.tasks.projects.loading import Levels

# Lengths are in screen pixels.
DOT = 4.5
HALO = 12
HANDLE = 4
ARROWHEAD = np.array([3, -5 + 4j, -5 - 4j])
LIGHT_VEIL, DARK_VEIL = 0.55, 0.72
"""How much of the paper's colour lies over a photograph, so that the ink stands out from it."""
CURVE_DASHES = (3, 3)
"""The lengths of a dash and a gap, in widths of the line."""


@dataclass
class PhotographLayer:
    """The veiled photograph under a tracing."""

    levels: Levels

    @property
    def frame(self) -> Bounds:
        return Bounds(0, 0, *self.levels[0].shape[1::-1])

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        needed = self.frame.right * view.scale * painter.device().devicePixelRatioF()
        level = next(
            (each for each in self.levels[::-1] if each.shape[1] >= needed), self.levels[0]
        )
        if patch := sample(painter, view, area, level, self.frame, smooth=True):
            painter.setOpacity(1 - (DARK_VEIL if colours() is DARK else LIGHT_VEIL))
            patch.paint(painter)


@dataclass
class DotLayer:
    """A scatter and its selection, painted with one call for each colour as there are many dots.

    Those in a symbol have their class's colour, if `coloured`, and outliers are grey.
    """

    scene: InkScene
    coloured: bool

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        scene, theme = self.scene, colours()
        showing = scene.index.within(view.padded(area, HALO))

        def paint_dots(strokes: Sequence[int], colour: QColor, size: float) -> None:
            if strokes:
                painter.setPen(round_pen(colour, size))
                painter.drawPoints(polygon(on_screen(scene.index.middles(strokes), view)))

        selected = {*map(stroke_of, scene.selection)}
        paint_dots([each for each in showing if each in selected], QColor(theme.selection), HALO)
        groups: defaultdict[tuple[ShownSymbol, ...], list[int]] = defaultdict(list)
        for stroke in showing:
            groups[scene.symbols.owners(stroke) if self.coloured else ()].append(stroke)
        loose = groups.pop((), [])
        for owners in sorted(groups, key=lambda owners: (owners[-1].rank, owners[-1].start)):
            look, strokes = owners[-1].look, groups[owners]
            paint_dots(
                strokes, QColor(theme.line) if look.hidden else legible(look.badge.colour), DOT
            )
        paint_dots(loose, QColor(theme.muted), DOT)


@dataclass
class CurveLayer:
    """The curves of fitted shapes: solid if confirmed, dashed if suggested."""

    scene: InkScene
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for look in self.scene.symbols.far_reaching():
            pen = round_pen(legible(look.badge.colour), self.width)
            if not look.confirmed:
                pen.setDashPattern(CURVE_DASHES)
            painter.setPen(pen)
            for outline in look.outlines:
                painter.drawPolyline(polygon(on_screen(outline, view)))


@dataclass
class CaptionLayer:
    """The transcriptions, each under its text, or in the middle of its node or connector."""

    scene: InkScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for look in self.scene.symbols.far_reaching():
            if look.caption and look.ink not in self.scene.redrawn:
                box = look.caption_box(view)
                if box.intersects(view.area_on_screen(view.padded(area, 1))):
                    look.caption.paint(painter, box)


@dataclass
class LinkLayer:
    """The links of connectors and texts."""

    links: ShownLinks

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for link in self.links.found:
            paint_link(painter, view, link)


def paint_link(painter: QPainter, view: View, link: ShownLink) -> None:
    """A fixed link is solid and a found one dashed. Its arrowhead points the connector's way."""
    theme = colours()
    colour = QColor(theme.text if link.other else theme.danger)
    handle, anchor = (view.to_screen(QPointF(*each)) for each in (link.handle, link.anchor))
    pen = QPen(colour, 1.8 if link.fixed else 1.1)
    if not link.fixed:
        pen.setDashPattern([3, 2.5])
    painter.setPen(pen)
    painter.drawLine(QLineF(handle, anchor))
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour if link.fixed else QColor(theme.paper))
    if link.other and link.kind is LinkKind.TARGET:
        tail, tip = (complex(each.x(), each.y()) for each in (handle, anchor))
        head = tip + ARROWHEAD * np.exp(1j * np.angle(tip - tail))
        painter.drawPolygon(polygon(np.column_stack([head.real, head.imag])))
    elif link.other:
        painter.drawEllipse(anchor, 1.2, 1.2)
    if link.kind is LinkKind.DESCRIBES:
        corner = QPointF(HANDLE - 1, HANDLE - 1)
        painter.drawRect(QRectF(handle - corner, handle + corner))
    else:
        painter.drawEllipse(handle, HANDLE, HANDLE)
