"""The layers of a drawing, from the bottom: halos, selection, ink and graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from inkapp.gui.canvas.geometry import round_pen
from inkapp.gui.canvas.shades import hatching, shaded
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.brushes import HAIRLINE, has_hue, is_highlighter, shown_width
from inkapp.gui.ink.painting import own_colour, paint_halo, paint_piece
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.theme import DARK, LIGHT, colours, faded, legible, luma, mixed
from inkapp.ink.diagram.parts import Role
from inkapp.ink.strokes import Piece, Stroke

LABEL_STRENGTH, SUGGESTED_STRENGTH, DOUBTFUL_STRENGTH = 0.34, 0.12, 0.45
"""The opacity of the halo of a label, of a suggestion, and of the stripes of a doubtful one."""
USUAL_CONTRAST = 0.45
"""Those are for a colour whose luma is this far from the paper's."""
WRITING_HALO = 0.6
"""The share of a halo's width and opacity that a text gets, as its strokes lie close."""
DEPTH, WRITING_DEPTH = 0.2, 0.5
"""The share of the text's colour in a symbol's ink, which sets it off from its halo."""
PAPER_STRENGTH = 0.2

# Lengths are in screen pixels.
HALO, SELECTION_HALO = 8, 10
"""How much wider than its ink each band is."""
FULL_HALO, SMALLEST_HALOED = 36, 16
"""A halo narrows around a symbol that is smaller than the first. Below the second there is none."""
SMALLEST_HALOED_IF_DENSE = 60
DENSE, SPARSE = 28, 64
"""A crowded page is dense below the first grain, and its ink is a hairline below the second."""
TINY = 9
"""Below this grain, a pen would fill in the letters of any page."""
REACH = SELECTION_HALO + 12
"""No layer paints farther than this from the ink's middle line, even under the widest pen."""


@dataclass(frozen=True)
class Weight:
    """How heavily a page is painted: as with the `pen`, or in hairlines, which are quick and fine.

    `grain` is as `StrokeIndex` gives it.
    """

    pen: float
    grain: float = inf
    crowded: bool = False

    def is_dense(self, view: View) -> bool:
        return self.crowded and self.grain * view.scale < DENSE

    def width(self, view: View, size: float = inf) -> float:
        """Return the width of a stroke of this size on the page, by default a large one."""
        if self.crowded:
            is_fine = self.grain * view.scale < SPARSE
        else:
            is_fine = self.grain * view.scale < TINY and size * view.scale < 2 * TINY
        return HAIRLINE if is_fine else self.pen


@dataclass
class HaloLayer:
    """A band along each symbol's ink, in a shade of its class.

    It is strong for a label, faint for a suggestion and hatched for a doubtful one. Halos would
    blot out a dense page, so there only large symbols have them.
    """

    scene: InkScene
    weight: Weight

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        scene, width = self.scene, self.weight.width(view)
        near = view.padded(area, width + HALO)
        least = SMALLEST_HALOED_IF_DENSE if self.weight.is_dense(view) else SMALLEST_HALOED
        symbols = scene.symbols.largest(near, least / view.scale, len(scene.symbols.shown))
        showing = set(scene.index.within(near) if symbols else ())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, width > HAIRLINE)
        for symbol in symbols:
            if symbol.look.hidden or scene.is_redrawn(symbol.look):
                continue
            share = WRITING_HALO if symbol.look.role is Role.TEXT else 1
            margin = HALO * min(symbol.size * view.scale / FULL_HALO, share)
            brush = self._brush(symbol, share)
            for piece in (piece for piece in symbol.ink if piece.stroke in showing):
                stroke = scene.strokes[piece.stroke]
                paint_halo(painter, view, stroke, piece, brush, width, margin)
                if is_highlighter(stroke.brush):  # The halo would show through it.
                    paint_halo(painter, view, stroke, piece, QBrush(colours().paper), width, 0)

    def _brush(self, symbol: ShownSymbol, share: float) -> QBrush:
        look = symbol.look
        colour = shaded(legible(look.badge.colour).name(), self.scene.symbols.shade(symbol))
        contrast = abs(luma(QColor(colour)) - luma(QColor(colours().paper)))
        # A pale colour needs more opacity, or its labels would look suggested.
        even = USUAL_CONTRAST / max(contrast, USUAL_CONTRAST / 2)
        if look.doubtful:
            return hatching(faded(colour, even * share * DOUBTFUL_STRENGTH).rgba())
        strength = share * LABEL_STRENGTH if look.confirmed else SUGGESTED_STRENGTH
        return QBrush(faded(colour, even * strength))


@dataclass
class SelectionLayer:
    """A band under the selected ink. Unless that is hairlines, an edge tells it from a halo."""

    scene: InkScene
    weight: Weight

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        width = self.weight.width(view)
        showing = set(self.scene.index.within(view.padded(area, width + SELECTION_HALO)))
        pieces = [piece for piece in self.scene.selection if piece.stroke in showing]
        edge = [(colours().accent, SELECTION_HALO + 2)] if width > HAIRLINE else []
        for colour, margin in (*edge, (colours().selection, SELECTION_HALO)):
            for piece in pieces:
                stroke = self.scene.strokes[piece.stroke]
                paint_halo(painter, view, stroke, piece, QColor(colour), width, margin)


@dataclass
class InkLayer:
    """The strokes, each in its own colour or else that of text.

    If `coloured`, a symbol's ink has its class's colour where that hides none of its own. A hidden
    symbol leaves only a faint trace, and so do paper and ink that has curves in its place.
    """

    scene: InkScene
    weight: Weight
    coloured: bool

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        theme = colours()
        found = _in_layers(self.scene, view.padded(area, self.weight.width(view) + 2))
        for index, size in zip(found, self.scene.index.sizes(found).tolist(), strict=True):
            width = self.weight.width(view, size)
            stroke = self.scene.strokes[index]
            keeps_colour = stroke.brush is not None and (
                has_hue(stroke.brush) or shown_width(stroke, view.scale, width) > HAIRLINE
            )
            for piece, look in self.scene.runs(index):
                if look and look.is_paper and not look.doubtful:
                    colour = faded(theme.muted, PAPER_STRENGTH)
                elif not (look and self.coloured):
                    colour = own_colour(stroke, theme)
                elif look.hidden or self.scene.is_redrawn(look):
                    colour = QColor(theme.faint if look.curves and not look.hidden else theme.line)
                elif keeps_colour:
                    colour = own_colour(stroke, theme)
                else:
                    colour = _ink_colour(look.badge.colour, look.role is Role.TEXT, theme is DARK)
                paint_piece(painter, view, stroke, piece, colour, width)


@cache
def _ink_colour(name: str, is_writing: bool, is_dark: bool) -> QColor:
    look = DARK if is_dark else LIGHT
    return mixed(legible(name, look), QColor(look.text), WRITING_DEPTH if is_writing else DEPTH)


def _in_layers(scene: InkScene, area: QRectF) -> list[int]:
    """List the strokes in an area in drawing order, except that highlighters lie under the rest."""
    strokes, found = scene.strokes, scene.index.within(area)
    if scene.index.has_brushes:
        found.sort(key=lambda index: not is_highlighter(strokes[index].brush))
    return found


@dataclass
class StrokeLayer:
    """Some strokes that are in no symbol."""

    strokes: Sequence[Stroke]
    weight: Weight

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for stroke in self.strokes:
            width = self.weight.width(view, np.ptp(stroke.points, axis=0).max())
            whole = Piece(0, 0, len(stroke.points))
            paint_piece(painter, view, stroke, whole, own_colour(stroke, colours()), width)


@dataclass
class GraphLayer:
    """The recogniser's graph.

    A ring starts each fragment. Edges are bold where their ends are probably in one symbol.
    """

    scene: InkScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        theme, graph = colours(), self.scene.graph
        painter.setPen(QPen(QColor(theme.text), 1))
        painter.setBrush(QColor(theme.paper))
        for index in self.scene.index.within(view.padded(area, 4)):
            for fragment in self.scene.fragments(index):
                painter.drawEllipse(self._place(view, fragment, 0), 2, 2)
        if graph is None:
            return
        places = [self._place(view, node, 0.5) for node in graph.nodes]
        for (first, second), joined in zip(graph.edges, graph.joined, strict=True):
            painter.setPen(QPen(faded(theme.text, 0.15 + 0.55 * joined), 0.7 + 0.6 * joined))
            painter.drawLine(places[first], places[second])
        painter.setPen(round_pen(QColor(theme.text), 4.5))
        painter.drawPoints(places)

    def _place(self, view: View, piece: Piece, share: float) -> QPointF:
        points = piece.points(self.scene.strokes)
        return view.to_screen(QPointF(*points[int(share * len(points))]))
