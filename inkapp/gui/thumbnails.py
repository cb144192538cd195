"""Small pictures of items, made on a worker as their rows come into view."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage

from inkapp.gui.workers import Worker

PAUSE_MS = 1000
SIZE = QSize(60, 46)
MOST_KEPT = 500
MOST_WAITING = 40
"""Older requests are dropped, as their rows have been scrolled past."""


class Thumbnails(QObject):
    """`draw` makes an item's picture, on the worker. One that fails leaves a null picture."""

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
