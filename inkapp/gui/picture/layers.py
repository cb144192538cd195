"""The layers of a picture, bottom up: pixels, overlays, objects, proof, hints and handles."""

from dataclasses import dataclass
from math import log2

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Bounds, Shape
from inkapp.geometry.drawing import Area, Dot
from inkapp.gui.canvas.badge_layer import CLEARANCE, MOST, Need, Wearer
from inkapp.gui.canvas.geometry import (
    box_sides,
    on_screen,
    paint_track,
    segments,
)
from inkapp.gui.canvas.shades import shaded
from inkapp.gui.canvas.view import View
from inkapp.gui.picture import painting
from inkapp.gui.picture.painting import ShapeLook
from inkapp.gui.picture.scene import WAITING, PictureScene, ShownObject
from inkapp.gui.theme import faded
from inkapp.tasks.projects.loading import Levels

# Lengths are in screen pixels.
SMALLEST_BADGED = 30
RAISED = 2
REACH = 12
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
    crowded: bool

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        for each in self.scene.shown_within(view.padded(area, painting.DOT + 2)):
            colour = shaded(each.badge.colour, self.scene.shade(each))
            look = ShapeLook(
                colour, self.opacity, not each.confirmed, each.selected, each.edges, self.crowded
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
class ObjectBadges:
    """The source of a picture's badges, for the objects that would not vanish beside one."""

    scene: PictureScene
    is_picture = True

    def wearers(self, view: View, sight: QRectF) -> list[Wearer[Shape]]:
        scene = self.scene
        large = scene.largest(sight, SMALLEST_BADGED / view.scale, MOST)
        needy = [each for each in scene.shown_within(sight) if each.selected or each.badge.flagged]
        return [
            Wearer(each.shape, each.badge.named(), _need(each), each.shape.bounds)
            for each in dict.fromkeys([*needy[:MOST], *large])
            if each.shape.always_badged or _need(each) is not Need.PLAIN
        ]

    def spots(self, key: Shape, view: View, half: Floats) -> Floats:
        return spots_around(np.array(key.bounds), key.apex, view, half)

    def obstacles(self, view: View, area: QRectF) -> Floats:
        return segments([*box_sides(self.scene.boxes_within(area))])


def _need(shown: ShownObject) -> Need:
    return Need.SELECTED if shown.selected else Need.CHANGED if shown.badge.flagged else Need.PLAIN


def spots_around(box: Floats, apex: Floats, view: View, half: Floats) -> Floats:
    """Return places for a badge: on a shape's top, under it, or if it is roomy, just within it."""
    (left, top, right, bottom), (x, y) = box, apex
    across, down = half + np.array([-CLEARANCE, RAISED]) / view.scale
    is_corner = x < left + 1  # A box's badge starts at a corner.
    columns = (x + across, max(right - across, x + across)) if is_corner else (x,)
    is_roomy = right - left > 3 * across and bottom - top > 8 * down
    rows = (y - down, bottom + down, y + down)[: 3 if is_roomy else 2]
    return np.array([(column, row) for row in rows for column in columns])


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
