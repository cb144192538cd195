"""The layers of one version of an item. What is in dispute stands out, and the rest recedes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Bounds
from inkapp.gui.canvas.badge_layer import MOST, Need, Wearer
from inkapp.gui.canvas.badges import Badge
from inkapp.gui.canvas.geometry import bounds, largest, meeting, segments
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.geometry import StrokeIndex
from inkapp.gui.ink.painting import paint_band
from inkapp.gui.picture.layers import paint_levels, spots_around
from inkapp.gui.picture.painting import ShapeLook, paint_shape
from inkapp.gui.theme import colours, faded, legible
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.classes import NAMED_COLOURS
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.tasks.projects.loading import LoadedPicture

# Lengths are in screen pixels.
INK_WIDTH, HALO = 1.6, 9

FILL, RECEDED = 0.35, 0.6
"""The opacity of the inside of what is in dispute, and of the outline of the rest."""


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
    """The ink and the objects of one side, in the `class_colours` that are known by name.

    It is also the source of that side's badges.
    """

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

    def wearers(self, view: View, sight: QRectF) -> list[Wearer[int]]:
        """Only what is in dispute has a badge. Its key is its place among those."""
        shown, first = self.rendition, len(self.rendition.agreed)
        wearers = []
        for row in largest(shown.boxes[first:], sight, 0, MOST):
            each, box = shown.disputed[row], shown.boxes[first + row].tolist()
            badge = Badge("", self._colour(each), name=each.class_name or "no class").named()
            wearers.append(Wearer(row, badge, Need.CHANGED, box))
        return wearers

    def spots(self, key: int, view: View, half: Floats) -> Floats:
        shown = self.rendition
        box = shown.boxes[len(shown.agreed) + key]
        return spots_around(box, np.array([box[[0, 2]].mean(), box[1]]), view, half)

    def obstacles(self, view: View, area: QRectF) -> Floats:
        shown = self.rendition
        return segments([shown.strokes[index].points for index in shown.ink.within(area)])

    @property
    def is_picture(self) -> bool:
        return not self.rendition.strokes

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
