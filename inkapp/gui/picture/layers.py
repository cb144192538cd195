"""The layers of a picture, bottom up: pixels, overlays, objects, proof, hints, badges, handles."""

from dataclasses import dataclass
from math import log2

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Bounds, Shape
from inkapp.geometry.drawing import Area, Dot
from inkapp.gui.canvas.geometry import (
    on_screen,
    paint_track,
)
from inkapp.gui.canvas.view import View
from inkapp.gui.picture import painting
from inkapp.gui.picture.painting import ShapeLook
from inkapp.gui.picture.scene import WAITING, PictureScene
from inkapp.gui.theme import faded
from inkapp.tasks.projects.loading import Levels

# Lengths are in screen pixels.
BADGE_HEIGHT = 14
BADGE_LIFT = QPointF(0, -12)
SMALLEST_BADGED = 40
REACH = 21
"""No layer paints farther than this from a shape."""
SHORTEST_SPLIT = 28
"""A shorter side has no room for a handle in its middle."""
CRISP = 3
"""From this magnification on, pixels are shown as squares."""
VEIL = faded("#7a1fa2", 0.6)


@dataclass
class PixelLayer:
    """The picture itself."""

    scene: PictureScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        paint_levels(painter, view, area, self.scene.frame, self.scene.levels)


@dataclass
class OverlayLayer:
    """The overlays of a scan. Ink is thin and dark, so its tint is stronger than `opacity`."""

    scene: PictureScene
    opacity: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for overlay in self.scene.overlays:
            painter.setOpacity(1 if overlay.opaque else self.opacity**0.25)
            paint_levels(painter, view, area, self.scene.frame, overlay.levels, overlay.colours)


@dataclass
class ObjectLayer:
    """The labels and the suggestions, filled at `opacity`."""

    scene: PictureScene
    opacity: float

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for each in self.scene.shown_within(view.padded(area, painting.DOT + 2)):
            look = ShapeLook(
                each.badge.colour, self.opacity, not each.confirmed, each.selected, each.edges
            )
            painting.paint_shape(painter, view, area, each.shape, look)


@dataclass
class ProofLayer:
    """A veil over the pixels whose labels are not proved optimal."""

    scene: PictureScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self.scene.proved is not None:
            unproved = (self.scene.proved < 0).view(np.uint8)
            if patch := painting.sample(painter, view, area, unproved, self.scene.frame):
                patch.paint(painter, [0, VEIL.rgba()])


@dataclass
class HintLayer:
    """The scribbles, clicks and boxes that are hints, and in grey the gestures that are queued."""

    scene: PictureScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        def paint(shape: Shape, colour: str, includes: bool) -> None:
            match shape.drawing():
                case [Dot(centre)]:
                    painting.paint_click(painter, on_screen(centre, view), colour, includes)
                case [Area(corners, hollow=True)]:
                    painting.paint_brackets(painter, on_screen(corners, view), colour)
                case _:
                    look = ShapeLook(colour, 0, suggested=True)
                    painting.paint_shape(painter, view, area, shape, look)

        for hint in self.scene.hints:
            paint(hint.shape, self.scene.colour(hint.class_name), hint.class_name is not None)
        for preview in self.scene.previews:
            paint(preview.shape, WAITING, preview.includes)


@dataclass
class BadgeLayer:
    """The badges of the objects that are large enough not to vanish under them."""

    scene: PictureScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        around = view.padded(area, REACH)
        for each in self.scene.shown_within(around):
            is_large = max(each.shape.bounds.shape) * view.scale >= SMALLEST_BADGED
            if each.badge.flagged or (is_large and (each.selected or each.shape.always_badged)):
                top = QPointF(*each.shape.apex)
                if around.contains(top):
                    each.badge.paint(painter, view.to_screen(top) + BADGE_LIFT, BADGE_HEIGHT)


@dataclass
class HandleLayer:
    """The handles of the selected shape, and the figure that is being drawn."""

    scene: PictureScene

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        shape = handled_shape(self.scene)
        for guide in shape.guides() if shape else ():
            painting.paint_primitive(painter, view, area, guide, ShapeLook("#ffffff", 0))
        if shape is not None and shape.shows_handles:
            handles = np.vstack([shape.handles, *side_places(shape, view).values()])
            painting.paint_handles(painter, on_screen(handles, view))
            middles = np.reshape(list(split_places(shape, view).values()), (-1, 2))
            painting.paint_handles(painter, on_screen(middles, view), painting.HANDLE - 1.2)
        if len(self.scene.draft):
            draft = on_screen(self.scene.draft, view)
            paint_track(painter, draft, painting.SHADOW, 3.5)
            paint_track(painter, draft, painting.LIGHT, 1.5)
            painting.paint_handles(painter, draft)
            painting.paint_handles(painter, draft[:1], painting.HANDLE + 2)


def handled_shape(scene: PictureScene) -> Shape | None:
    """Return the shape whose handles can be dragged: the only one selected, if it is editable."""
    match [each for each in scene.shown if each.selected]:
        case [only] if only.editable and len(only.shape.handles):
            return only.shape
    return None


def split_places(shape: Shape, view: View) -> dict[int, Floats]:
    """Return the places that have room on the screen for a new handle, by its index."""
    return shape.splits(SHORTEST_SPLIT / view.scale)


def side_places(shape: Shape, view: View) -> dict[int, Floats]:
    """Return the middles of the sides that have room on the screen for a handle, by number."""
    return shape.sides(SHORTEST_SPLIT / view.scale)


def paint_levels(
    painter: QPainter,
    view: View,
    area: QRectF,
    frame: Bounds,
    levels: Levels,
    colours: list[int] | None = None,
) -> None:
    """Paint from the smallest copy that has the detail for the screen."""
    scale = view.scale * painter.device().devicePixelRatioF()
    level = levels[min(max(int(-log2(scale)), 0), len(levels) - 1)]
    if patch := painting.sample(painter, view, area, level, frame, smooth=scale < CRISP):
        patch.paint(painter, colours)
