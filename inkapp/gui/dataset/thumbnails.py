"""Small pictures of items, made on a worker as their rows come into view."""

from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache, partial
from operator import ne
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from inkapp.formats.pictures import read_thumbnail
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.brushes import HAIRLINE, has_hue, is_highlighter, shown_width
from inkapp.gui.ink.painting import paint_line
from inkapp.gui.picture.painting import ShapeLook, paint_shape
from inkapp.gui.prefetch import load_drawing
from inkapp.gui.theme import colours, faded, glyph, mixed
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Brush
from inkapp.project.classes import ObjectClass
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Kind
from inkapp.project.objects import SomeObject
from inkapp.project.page import Page
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.tasks.projects.identity import file_state

PAUSE_MS = 1000
SIZE = QSize(60, 46)
MOST_KEPT = 500
MOST_WAITING = 40
"""Older requests are dropped, as their rows have been scrolled past."""


class Thumbnails(QObject):
    """A cache of the items' small pictures.

    `draw` makes an item's picture, on the worker. One that fails leaves a null picture.
    `ready` is sent when the rows in view should ask for theirs again.
    """

    ready = Signal()

    def __init__(self, draw: Callable[[int], QImage], parent: QObject) -> None:
        super().__init__(parent)
        self._outdated: set[int] = set()
        self._due: set[int] = set()
        self._classes: tuple[ObjectClass, ...] = ()
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._renew_outdated)
        self._draw = draw
        self._pictures: OrderedDict[int, QImage] = OrderedDict()
        self._waiting: list[int] = []
        self._drawing: int | None = None
        self._worker = Worker("thumbnails", self)

    def follow(self, workspace: Workspace) -> None:
        """Keep up with edits of items, and of how classes look."""

        def compare_classes() -> None:
            if (classes := workspace.classes) is not self._classes:
                looks = (
                    [(c.id, c.colour, c.hidden) for c in each] for each in (classes, self._classes)
                )
                if ne(*looks):
                    self.outdate_all()
                self._classes = classes

        workspace.item_updated.connect(self.outdate)
        workspace.many_updated.connect(self.outdate_all)
        workspace.labels_read.connect(self.outdate_all)
        workspace.changed.connect(compare_classes)

    def get(self, item: int) -> QImage | None:
        """Return the item's picture, or ask for it and return None."""
        if item in self._pictures:
            self._pictures.move_to_end(item)
        if item != self._drawing and (item in self._due or item not in self._pictures):
            self._renew(item)
        return self._pictures.get(item)

    def outdate(self, item: int) -> None:
        """Draw an item again, once its edits pause: that takes a whole page to draw."""
        if item in self._pictures or item == self._drawing:
            self._outdated.add(item)
            self._pause.start()

    def outdate_all(self) -> None:
        for item in [*self._pictures, *filter(None, [self._drawing])]:
            self.outdate(item)

    def _renew_outdated(self) -> None:
        """Only those that are asked for are drawn again."""
        self._due |= self._outdated
        self._outdated.clear()
        self.ready.emit()

    def _renew(self, item: int) -> None:
        """Draw the item's picture next. The old one serves until then."""
        self._waiting = [*(other for other in self._waiting[-MOST_WAITING:] if other != item), item]
        self._draw_next()

    def forget_failures(self) -> None:
        """Have those that failed tried again, as their files may be back."""
        for item in [item for item, picture in self._pictures.items() if picture.isNull()]:
            del self._pictures[item]

    def close(self) -> None:
        self._pause.stop()
        self._waiting.clear()
        self._worker.close()

    def _draw_next(self) -> None:
        if self._drawing is None and self._waiting:
            item = self._drawing = self._waiting.pop()
            self._due.discard(item)
            keep = partial(self._keep, item)
            self._worker.submit(lambda _: self._draw(item), keep, lambda _: keep(QImage()))

    def _keep(self, item: int, picture: QImage) -> None:
        self._pictures[item], self._drawing = picture, None
        if len(self._pictures) > MOST_KEPT:
            self._pictures.popitem(last=False)
        self.ready.emit()
        self._draw_next()


def paint_thumbnail(painter: QPainter, corner: QPoint, picture: QImage | None) -> None:
    """Frame an item's picture, which may still be on its way, or null if it failed."""
    frame, look = QRect(corner, SIZE), colours()
    painter.setPen(QColor(look.line))
    painter.setBrush(QColor(look.paper))
    painter.drawRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    if picture is not None and picture.isNull():
        painter.drawPixmap(frame.adjusted(21, 14, -21, -14), glyph("close", look.danger))
    elif picture is not None:
        painter.drawImage(frame, picture)


GREY = "#7d8694"
"""Reads on light and on dark paper, so a change of theme needs no new pictures."""
MARGIN = 0.08
OPACITY = 0.45
MARKS = 0.5
"""The size of dots and dashes, as a share of that on the canvas."""
MOST_SHAPES, MOST_STROKES = 300, 2000
"""More would only be a blur."""


def item_thumbnail(project: Project, item: int) -> QImage:
    """Draw an item with its labels and suggestions, after reading its source if need be.

    Any thread may call this.
    """
    listed, size = project.item(item), SIZE * 2  # For dense displays.
    if listed.kind is Kind.IMAGE and listed.path:
        path = project.folder / listed.path
        image = _middle(path, listed.page, file_state(path), size.width(), size.height()).copy()
        _paint_objects(image, project.picture_page(item))
        return image
    return _drawing(load_drawing(project, item), size)


def _drawing(page: InkPage, size: QSize) -> QImage:
    """Paint the strokes on a clear ground, and each symbol in its class's colour.

    Ink with a colour of its own keeps that until it is labelled.
    """
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    if not page.strokes:
        return image
    points = np.concatenate([stroke.points for stroke in page.strokes])
    frame = np.array([size.width(), size.height()])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = (1 - 2 * MARGIN) / ((np.ptp(points, axis=0) / frame).max() or 1)
    chosen = range(0, len(page.strokes), len(page.strokes) // MOST_STROKES + 1)
    lines = {n: (page.strokes[n].points - centre) * scale + frame / 2 for n in chosen}
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index, line in lines.items():
            stroke = page.strokes[index]
            width = shown_width(stroke, scale, HAIRLINE)
            paint_line(painter, line, _on_any_paper(stroke.brush), width)
        for each, colour in _coloured(page):
            for index, start, stop in (piece for piece in each.pieces if piece.stroke in lines):
                brush, width = page.strokes[index].brush, 2 if each.is_confirmed else 1
                if each.is_confirmed or not (brush and has_hue(brush)):
                    paint_line(painter, lines[index][start : stop + 1], QColor(colour), width)
    return image


@lru_cache(256)
def _on_any_paper(brush: Brush | None) -> QColor:
    colour = QColor(brush.colour if brush and brush.colour and has_hue(brush) else GREY)
    return faded(colour, OPACITY) if is_highlighter(brush) else mixed(colour, QColor(GREY), 0.25)


@lru_cache(32)
def _middle(path: Path, page: int, _state: str | None, *size: int) -> QImage:
    """Fill `size` with the middle of the picture. It is kept, so that an edit decodes nothing."""
    wanted, rgb = QSize(*size), read_thumbnail(path, page, 2 * size[0])
    height, width = rgb.shape[:2]
    image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    middle = wanted.scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    left, top = (width - middle.width()) // 2, (height - middle.height()) // 2
    image = image.copy(left, top, middle.width(), middle.height())
    return image.scaled(wanted, mode=Qt.TransformationMode.SmoothTransformation)


def _paint_objects(image: QImage, page: PicturePage) -> None:
    if page.frame.is_empty:
        return
    height, width = page.frame.shape
    size = image.size() / MARKS
    scale = max(size.width() / width, size.height() / height)
    view = View(scale, (size.width() - scale * width) / 2, (size.height() - scale * height) / 2)
    area = view.area_on_page(QRectF(0, 0, size.width(), size.height()))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(MARKS, MARKS)
        for each, colour in _coloured(page)[:MOST_SHAPES]:
            look = ShapeLook(colour, OPACITY if each.is_confirmed else 0, not each.is_confirmed)
            paint_shape(painter, view, area, each.shape, look)


def _coloured(page: Page[SomeObject]) -> list[tuple[SomeObject, str]]:
    colours = {each.name: each.colour for each in page.classes}
    shown = (each for each in page.shown if not (each.traits.is_invisible or each.is_paper))
    return [(each, colours[each.class_name]) for each in shown if each.class_name in colours]
