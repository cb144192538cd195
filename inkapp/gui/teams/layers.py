"""The layers of one version of an item. What is in dispute stands out, and the rest recedes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Bounds
from inkapp.gui.canvas.badges import Badge
from inkapp.gui.canvas.geometry import bounds, meeting
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.geometry import StrokeIndex
from inkapp.gui.ink.painting import paint_band
from inkapp.gui.picture.layers import paint_levels
from inkapp.gui.picture.painting import ShapeLook, paint_shape
from inkapp.gui.theme import colours, faded, legible
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.classes import NAMED_COLOURS
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.tasks.projects.loading import LoadedPicture

# Lengths are in screen pixels.
INK_WIDTH, HALO = 1.6, 9
BADGE_HEIGHT, BADGE_LIFT = 16, QPointF(0, -13)

FILL, RECEDED = 0.35, 0.6
"""The opacity of the inside of what is in dispute, and of the outline of the rest."""
MOST_BADGES = 30
"""More would hide what they name."""


@dataclass(frozen=True)
class Rendition:
    """What one side shows of an item. The pieces of its symbols index `strokes`."""

    strokes: Sequence[Stroke]
    agreed: Sequence[Object]
    disputed: Sequence[Object]

    @cached_property
    def ink(self) -> StrokeIndex:
        return StrokeIndex(self.strokes)

    @cached_property
    def boxes(self) -> Floats:
        """The (n, 4) extents of the agreed objects, and then of the disputed ones."""
        objects = (*self.agreed, *self.disputed)
        return np.reshape([self._extent(each) for each in objects], (-1, 4))

    @property
    def focus(self) -> QRectF | None:
        """The area of all that is in dispute."""
        corners = self.boxes[len(self.agreed) :].reshape(-1, 2)
        return bounds(corners) if len(corners) else None

    def within(self, area: QRectF) -> list[tuple[Object, bool]]:
        """List the objects that meet an area, and whether each is in dispute."""
        objects = (*self.agreed, *self.disputed)
        return [(objects[row], row >= len(self.agreed)) for row in meeting(self.boxes, area)]

    def apex(self, each: Object) -> QPointF:
        if isinstance(each, PictureObject):
            return QPointF(*each.shape.apex)
        left, top, right, _ = self._extent(each)
        return QPointF((left + right) / 2, top)

    def _extent(self, each: Object) -> Sequence[float]:
        if isinstance(each, PictureObject):
            return each.shape.bounds
        assert isinstance(each, InkObject)
        points = np.vstack([piece.points(self.strokes) for piece in each.pieces])
        return [*points.min(axis=0), *points.max(axis=0)]


@dataclass
class PictureLayer:
    """The picture under both versions."""

    picture: LoadedPicture

    @property
    def frame(self) -> Bounds:
        return Bounds(0, 0, *self.picture.levels[0].shape[1::-1])

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        paint_levels(painter, view, area, self.frame, self.picture.levels)


@dataclass
class VersionLayer:
    """The ink and the objects of one side, in the `class_colours` that are known by name."""

    rendition: Rendition
    class_colours: Mapping[str, str]

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        shown = self.rendition
        near = shown.within(view.padded(area, HALO))
        for index in shown.ink.within(view.padded(area, INK_WIDTH)):
            whole = Piece(index, 0, len(shown.strokes[index].points))
            paint_band(painter, view, shown.strokes, [whole], QColor(colours().muted), INK_WIDTH)
        for each, is_disputed in near:
            self._paint_object(painter, view, area, each, is_disputed)
        for each, place in self._badged(painter, view):
            Badge(_name(each), self._colour(each)).paint(painter, place, BADGE_HEIGHT)

    def _badged(self, painter: QPainter, view: View) -> Iterator[tuple[Object, QPointF]]:
        """Place the badges that are in sight, leaving out any that would cover another."""
        shown, taken = self.rendition, list[QRectF]()
        in_sight = shown.within(view.area_on_page(QRectF(painter.window())))
        disputed = [each for each, is_disputed in in_sight if is_disputed]
        for each in disputed if len(disputed) <= MOST_BADGES else ():
            width = painter.fontMetrics().horizontalAdvance(_name(each)) + BADGE_HEIGHT
            room = QRectF(0, 0, width, BADGE_HEIGHT * 1.5)
            room.moveCenter(view.to_screen(shown.apex(each)) + BADGE_LIFT)
            room.moveLeft(max(0, min(room.left(), painter.window().width() - width)))
            if not any(map(room.intersects, taken)):
                taken.append(room)
                yield each, room.center()

    def _paint_object(
        self, painter: QPainter, view: View, area: QRectF, each: Object, is_disputed: bool
    ) -> None:
        if isinstance(each, PictureObject):
            outline = self._colour(each) if is_disputed else NAMED_COLOURS["white"]
            look = ShapeLook(outline, FILL * is_disputed, is_disputed and not each.is_confirmed)
            painter.setOpacity(1 if is_disputed else RECEDED)
            paint_shape(painter, view, area, each.shape, look)
            painter.setOpacity(1)
        elif isinstance(each, InkObject) and is_disputed:
            colour, strokes = legible(self._colour(each)), self.rendition.strokes
            paint_band(painter, view, strokes, each.pieces, faded(colour, FILL), HALO)
            paint_band(painter, view, strokes, each.pieces, colour, INK_WIDTH)

    def _colour(self, each: Object) -> str:
        return self.class_colours.get(each.class_name, NAMED_COLOURS["grey"])


def _name(each: Object) -> str:
    return each.class_name or "no class"
