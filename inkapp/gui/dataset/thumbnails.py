"""Small pictures of items, made on a worker as their rows come into view."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from inkapp.formats.pictures import read_thumbnail
from inkapp.gui.ink.painting import paint_line
from inkapp.gui.theme import colours, glyph
from inkapp.gui.workers import Worker
from inkapp.ink.strokes import Stroke
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.tasks.projects.opening import load_page

PAUSE_MS = 1000
SIZE = QSize(60, 46)
MOST_KEPT = 500
MOST_WAITING = 40
"""Older requests are dropped, as their rows have been scrolled past."""


class Thumbnails(QObject):
    """A cache of the items' small pictures.

    `draw` makes an item's picture, on the worker. One that fails leaves a null picture.
    """

    ready = Signal(int)

    def __init__(self, draw: Callable[[int], QImage], parent: QObject) -> None:
        super().__init__(parent)
        self._outdated: set[int] = set()
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._renew_outdated)
        self._draw = draw
        self._pictures: OrderedDict[int, QImage] = OrderedDict()
        self._waiting: list[int] = []
        self._drawing: int | None = None
        self._worker = Worker("thumbnails", self)

    def get(self, item: int) -> QImage | None:
        """Return the item's picture, or ask for it and return None."""
        if item in self._pictures:
            self._pictures.move_to_end(item)
        elif item != self._drawing:
            self.renew(item)
        return self._pictures.get(item)

    def outdate(self, item: int) -> None:
        """Draw an item again, once its edits pause: that takes a whole page to draw."""
        self._outdated.add(item)
        self._pause.start()

    def _renew_outdated(self) -> None:
        while self._outdated:
            self.renew(self._outdated.pop())

    def renew(self, item: int) -> None:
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
            keep = partial(self._keep, item)
            self._worker.submit(lambda _: self._draw(item), keep, lambda _: keep(QImage()))

    def _keep(self, item: int, picture: QImage) -> None:
        self._pictures[item], self._drawing = picture, None
        if len(self._pictures) > MOST_KEPT:
            self._pictures.popitem(last=False)
        self.ready.emit(item)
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


def thumbnail(strokes: Sequence[Stroke], size: QSize) -> QImage:
    """Paint the strokes on a clear ground. Any thread may call this."""
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    if not strokes:
        return image
    points = np.concatenate([stroke.points for stroke in strokes])
    frame = np.array([size.width(), size.height()])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = (1 - 2 * MARGIN) / ((np.ptp(points, axis=0) / frame).max() or 1)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for stroke in strokes:
            paint_line(painter, (stroke.points - centre) * scale + frame / 2, QColor(GREY), 1)
    return image


def picture_thumbnail(path: Path, page: int, size: QSize) -> QImage:
    """Fill `size` with the middle of the picture. Any thread may call this."""
    rgb = read_thumbnail(path, page, 2 * size.width())
    height, width = rgb.shape[:2]
    image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    middle = size.scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    left, top = (width - middle.width()) // 2, (height - middle.height()) // 2
    image = image.copy(left, top, middle.width(), middle.height())
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


def item_thumbnail(project: Project, item: int) -> QImage:
    """Read the item's source if need be. Any thread may call this."""
    listed, size = project.item(item), SIZE * 2  # For dense displays.
    if listed.kind is Kind.IMAGE and listed.path:
        return picture_thumbnail(project.folder / listed.path, listed.page, size)
    return thumbnail(load_page(project, item).strokes, size)
