"""The layers of a drawing, from the bottom: outlines, halos, selection, ink, graph and badges."""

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
from inkapp.gui.ink.brushes import HAIRLINE, has_hue, is_highlighter, mixed, shown_width
from inkapp.gui.ink.painting import own_colour, paint_halo, paint_piece
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import DIRECTIONS, UP_LEFT, ShownSymbol
from inkapp.gui.theme import colours, faded, legible
from inkapp.ink.strokes import Piece, Stroke

HALO_STRENGTH = 0.34
PAPER_STRENGTH = 0.2

# Lengths are in screen pixels.
OUTLINE_GAP = 6
HALO = 8
CLASS_HALO = 6
BADGE_GAP = 11
BADGE_HEIGHT = 14
SMALLEST_BADGED = 18
"""A smaller symbol would vanish under its badge, so it has one only if it is doubtful."""
REACH = BADGE_GAP + 2 * BADGE_HEIGHT
"""No layer paints farther than this from the ink."""


@dataclass
class OutlineLayer:
    """The outlines of symbols: solid and tinted if confirmed, and dashed if suggested.

    A symbol that is fitted or tidied has its clean lines instead.
    """

    scene: InkScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for look in self.scene.looks_within(view.padded(area, OUTLINE_GAP + 2)):
            if self.scene.is_redrawn(look):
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
class HaloLayer:
    """A band of its class's colour under ink that keeps a colour of its own."""

    scene: InkScene
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if not self.scene.index.has_brushes:
            return
        strokes, paper = self.scene.strokes, QColor(colours().paper)
        tint = cache(lambda colour: mixed(paper, legible(colour), HALO_STRENGTH))
        for index in _in_layers(self.scene, view.padded(area, self.width + HALO)):
            stroke = strokes[index]
            if not stroke.brush or shown_width(stroke, view.scale, self.width) <= HAIRLINE:
                continue
            for piece, look in self.scene.runs(index):
                if look and not (look.hidden or self.scene.is_redrawn(look)):
                    colour = tint(look.badge.colour)
                    paint_halo(painter, view, stroke, piece, colour, self.width, CLASS_HALO)
                    if is_highlighter(stroke.brush):  # The halo would show through it.
                        paint_halo(painter, view, stroke, piece, paper, self.width, 0)


@dataclass
class SelectionLayer:
    """A band under the selected ink."""

    scene: InkScene
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        showing = set(self.scene.index.within(view.padded(area, self.width + HALO)))
        colour = QColor(colours().selection)
        for piece in (piece for piece in self.scene.selection if piece.stroke in showing):
            stroke = self.scene.strokes[piece.stroke]
            paint_halo(painter, view, stroke, piece, colour, self.width, HALO)


@dataclass
class InkLayer:
    """The strokes, each in its own colour or else that of text.

    If `coloured`, a symbol's ink has its class's colour where that hides none of its own. A hidden
    symbol leaves only a faint trace, and so do paper and ink that has curves in its place.
    """

    scene: InkScene
    width: float
    coloured: bool

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        theme, class_colour = colours(), cache(legible)
        for index in _in_layers(self.scene, view.padded(area, self.width + 2)):
            stroke = self.scene.strokes[index]
            keeps_colour = stroke.brush is not None and (
                has_hue(stroke.brush) or shown_width(stroke, view.scale, self.width) > HAIRLINE
            )
            for piece, look in self.scene.runs(index):
                if look and look.is_paper:
                    colour = faded(theme.muted, PAPER_STRENGTH)
                elif not (look and self.coloured):
                    colour = own_colour(stroke, theme)
                elif look.hidden or self.scene.is_redrawn(look):
                    colour = QColor(theme.faint if look.curves and not look.hidden else theme.line)
                elif keeps_colour:
                    colour = own_colour(stroke, theme)
                else:
                    colour = class_colour(look.badge.colour)
                paint_piece(painter, view, stroke, piece, colour, self.width)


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
    width: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for stroke in self.strokes:
            whole = Piece(0, 0, len(stroke.points))
            paint_piece(painter, view, stroke, whole, own_colour(stroke, colours()), self.width)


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
            elif look.ink in self.scene.redrawn:
                continue  # It would lie across the clean diagram, whose colours tell the class.
            elif max(width, height) * view.scale >= SMALLEST_BADGED:
                yield symbol, look.badge, place, BADGE_HEIGHT
