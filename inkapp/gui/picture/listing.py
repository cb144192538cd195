"""The objects of a picture as rows of the side panel."""

from PySide6.QtCore import QMarginsF, QRectF
from PySide6.QtGui import QPainter

from inkapp.gui.canvas.badges import badge_of
from inkapp.gui.canvas.view import View
from inkapp.gui.editor import ObjectListing
from inkapp.gui.panels.entries import Entry, doubt_order, suggested_entry
from inkapp.gui.picture.layers import paint_levels
from inkapp.gui.picture.scene import PictureScene, rectangle
from inkapp.project.changes import common_ends
from inkapp.project.objects import PictureObject

LEAST_SIDE = 16
"""The portrait of a smaller object has this many pixels of the picture."""


def listed(scene: PictureScene) -> list[PictureObject]:
    """List the suggestions from the most doubtful, then the labels from the newest."""
    if scene.page is None:
        return []
    return [*sorted(scene.page.suggested, key=doubt_order), *scene.page.confirmed[::-1]]


class ObjectList:
    """A picture's objects as the panel lists them. Only those that change get new entries."""

    def __init__(self, scene: PictureScene) -> None:
        self._scene = scene
        self._badges = scene.badges
        self._objects: list[PictureObject] = []
        self._entries: list[Entry] = []

    def listing(self) -> ObjectListing:
        scene, objects, old = self._scene, listed(self._scene), self._entries
        head, tail = common_ends(self._objects if scene.badges is self._badges else (), objects)
        between = map(self._entry, objects[head : len(objects) - tail])
        entries = [*old[:head], *between, *old[len(old) - tail :]]
        self._badges, self._objects, self._entries = scene.badges, objects, entries
        rows = [row for row, each in enumerate(objects) if each.id in scene.selection]
        marked = rows[0] if len(rows) == 1 else None
        return ObjectListing(f"{len(entries):,}", entries, marked, self._paint)

    def _paint(self, painter: QPainter, box: QRectF, row: int) -> None:
        scene, area = self._scene, rectangle(self._objects[row].shape.bounds)
        area += QMarginsF(*[max(LEAST_SIDE - max(area.width(), area.height()), 0) / 2] * 4)
        view = View.fitting(area, box.size(), enlarge=True, margin=0).panned(box.topLeft())
        if scene.levels:
            painter.setClipRect(view.area_on_screen(area) & box)
            paint_levels(painter, view, area, scene.frame, scene.levels)

    def _entry(self, shown: PictureObject) -> Entry:
        badge = badge_of(self._scene.badges, shown)
        if not shown.is_confirmed:
            return suggested_entry(badge, shown)
        height, width = shown.shape.bounds.shape
        size = f"{width}\N{MULTIPLICATION SIGN}{height}"
        extent = size if shown.shape.dimension == 2 else shown.shape.name
        return Entry(badge, shown.class_name, shown.traits.protection or extent)
