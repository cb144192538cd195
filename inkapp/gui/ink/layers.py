"""The layers of a drawing, from the bottom up: outlines, selection, ink, graph and badges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from inkapp.gui.canvas.badges import Badge
from inkapp.gui.canvas.geometry import (
    on_screen,
    polygon,
    round_pen,
)
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.painting import paint_band, paint_piece
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import DIRECTIONS, UP_LEFT, ShownSymbol
from inkapp.gui.theme import colours, faded, legible
from inkapp.ink.strokes import Piece, Stroke

# Lengths are in screen pixels.
OUTLINE_GAP = 6
HALO = 8
BADGE_GAP = 11
BADGE_HEIGHT = 14
SMALLEST_BADGED = 18
"""A smaller symbol would vanish under its badge, so it has one only if it is doubtful."""
REACH = BADGE_GAP + 2 * BADGE_HEIGHT
"""No layer paints farther than this from the ink."""


@dataclass
class OutlineLayer:
    """The outlines of symbols: solid and tinted if confirmed, and dashed if suggested.

    A symbol with curves has those instead.
    """

    scene: InkScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for look in self.scene.looks_within(view.padded(area, OUTLINE_GAP + 2)):
            if look.curves:
                continue
            colour = legible(look.badge.colour)
            pen = QPen(faded(colour, 0.45 if look.confirmed else 0.7), 1)
            painter.setBrush(faded(colour, 0.1) if look.confirmed else Qt.BrushStyle.NoBrush)
            if look.doubtful:
                pen = QPen(colour, 1.6)
            if not look.confirmed:
                pen.setDashPattern([3, 3])
            painter.setPen(pen)
            painter.drawPolygon(polygon(on_screen(look.hull, view) + OUTLINE_GAP * DIRECTIONS))


@dataclass
class SelectionLayer:
    """A band under the selected ink."""

    scene: InkScene
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        showing = set(self.scene.index.within(view.padded(area, self.width + HALO)))
        pieces = (piece for piece in self.scene.selection if piece.stroke in showing)
        colour = QColor(colours().selection)
        paint_band(painter, view, self.scene.strokes, pieces, colour, self.width + HALO)


@dataclass
class InkLayer:
    """The strokes: in their class's colour if `coloured` and in a symbol, or else in that of text.

    A hidden symbol leaves only a faint trace, and so does ink that has curves in its place.
    """

    scene: InkScene
    width: float
    coloured: bool

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        plain, class_colour = QColor(colours().text), cache(legible)
        for index in self.scene.index.within(view.padded(area, self.width + 1)):
            for piece, look in self.scene.runs(index):
                colour = class_colour(look.badge.colour) if look and self.coloured else plain
                if look and look.hidden and self.coloured:
                    colour = QColor(colours().line)
                elif look and look.curves and self.coloured:
                    colour = QColor(colours().faint)
                paint_piece(painter, view, self.scene.strokes[index], piece, colour, self.width)


@dataclass
class StrokeLayer:
    """Some strokes that are in no symbol."""

    strokes: Sequence[Stroke]
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for stroke in self.strokes:
            whole = Piece(0, 0, len(stroke.points))
            paint_piece(painter, view, stroke, whole, QColor(colours().text), self.width)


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


_PlacedBadge = tuple[ShownSymbol, Badge, QPointF, int]


@dataclass
class BadgeLayer:
    """The badges of symbols. A doubtful symbol's is a question, above the rest."""

    scene: InkScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for _, badge, place, height in self._placed(view, area):
            badge.paint(painter, place, height)

    def symbol_at(self, view: View, font: QFont, point: QPointF) -> ShownSymbol | None:
        """Find the symbol whose badge is uppermost at a point of the page."""
        for symbol, badge, place, height in reversed([*self._placed(view, QRectF(point, point))]):
            if badge.box(font, place, height).contains(view.to_screen(point)):
                return symbol
        return None

    def _placed(self, view: View, area: QRectF) -> Iterator[_PlacedBadge]:
        """Yield the badges near an area, from the bottom up, with their centres and heights."""
        symbols = self.scene.symbols.within(view.padded(area, REACH))
        near = view.area_on_screen(view.padded(area, BADGE_HEIGHT + 4))
        for symbol in sorted(symbols, key=lambda each: each.look.doubtful):
            look = symbol.look
            left, top, right, bottom = look.box
            width, height = right - left, bottom - top
            if height > 1.5 * width:  # The ends of an upright line lie in what it connects.
                place = view.to_screen(QPointF(left, top + height / 2)) - QPointF(BADGE_GAP, 0)
            else:
                corner = view.to_screen(QPointF(*look.hull[UP_LEFT]))
                place = corner + QPointF(*DIRECTIONS[UP_LEFT]) * BADGE_GAP
            if look.hidden or not near.contains(place):
                continue
            if look.doubtful:
                question = Badge(f"{look.badge.text}?", colours().text, flagged=look.badge.flagged)
                yield symbol, question, place, BADGE_HEIGHT + 2
            elif max(width, height) * view.scale >= SMALLEST_BADGED:
                yield symbol, look.badge, place, BADGE_HEIGHT
