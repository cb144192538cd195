"""A grid of equal tiles, which costs what shows of it however many there are."""

from collections.abc import Callable, Collection

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from inkapp.gui.theme import colours, faded

PADDING = 5
"""The room around each tile, in which the selection and the cursor are drawn."""

MARGIN = 5
_NOTCH = 120
"""Qt's angle for one notch of a wheel."""


class Grid(QAbstractScrollArea):
    """Tiles in rows, with a cursor and a selection. Qt's own views would lay out every tile.

    It scrolls by whole rows. The rows that show whole are the *screenful*, and any below is veiled.

    Attributes:
        selected: A flag for each tile.
        set_aside: The tiles that are framed as having been passed over.
        moved: Sent when the screenful changes.
        opened: Sends the tile that was double-clicked.
    """

    moved = Signal()
    selection_changed = Signal()
    opened = Signal(int)

    def __init__(
        self, size: QSize, image: Callable[[int], QImage | None], tip: Callable[[int], str]
    ) -> None:
        """`image` is called as a tile is painted, and `tip` as it is pointed at."""
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Objects of the dataset")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.selected = np.zeros(0, bool)
        self.set_aside: set[int] = set()
        self.current = 0
        self._size, self._image, self._tip = size, image, tip
        self._columns = self._rows = 1
        self._anchor = self._turned = 0
        self._drag: bool | None = None

    @property
    def count(self) -> int:
        return len(self.selected)

    @property
    def capacity(self) -> int:
        """The tiles of a full screenful."""
        return self._columns * self._rows

    @property
    def screenful(self) -> range:
        first = self.verticalScrollBar().value() * self._columns
        return range(first, min(first + self.capacity, self.count))

    def reset(self, count: int) -> None:
        self.selected, self.set_aside = np.zeros(count, bool), set()
        self.current = self._anchor = 0
        self._lay_out(0)
        self.selection_changed.emit()

    def replace_tail(self, kept: int, count: int) -> None:
        """Take other tiles in place of all but the first few, which stay as they are."""
        self.selected = np.concatenate([self.selected[:kept], np.zeros(count - kept, bool)])
        self._lay_out(self.screenful.start)

    def resize_tiles(self, size: QSize) -> None:
        self._size = size
        self._lay_out(self.screenful.start)

    def scroll_to(self, first: int) -> None:
        """Bring a tile's row to the top, and the cursor to that tile."""
        self.verticalScrollBar().setValue(first // self._columns)
        self._point_at(first)

    def step_on(self) -> None:
        self._point_at(self.current + 1)

    def select_all(self, selected: bool = True) -> None:
        self._select(slice(None), selected)

    def repaint_tiles(self, indices: Collection[int]) -> None:
        for index in indices:
            self.viewport().update(self.cell(index))

    def cell(self, index: int) -> QRect:
        """Return the place of a tile with its padding. Spare width is shared among the columns."""
        row, column = divmod(index - self.screenful.start, self._columns)
        pitch = max((self.viewport().width() - 2 * MARGIN) // self._columns, self._cell.width())
        left = MARGIN + column * pitch + (pitch - self._cell.width()) // 2
        return QRect(QPoint(left, MARGIN + row * self._cell.height()), self._cell)

    @property
    def in_view(self) -> range:
        """The screenful, and the veiled row below it."""
        return range(self.screenful.start, min(self.screenful.stop + self._columns, self.count))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, area, screenful = colours(), event.region(), self.screenful
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(look.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in self.in_view:
                if area.intersects(cell := self.cell(index)):
                    self._paint_tile(painter, index, cell)
                    if index not in screenful:
                        painter.fillRect(cell, faded(look.paper, 0.75))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out(self.screenful.start)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The cursor keeps its place on the screen, so that no key acts out of sight."""
        self.current = max(min(self.current - dy * self._columns, self.count - 1), 0)
        self.viewport().update()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turned += event.angleDelta().y()
        rows = int(self._turned / _NOTCH)
        self._turned -= rows * _NOTCH
        self._scroll_by(-rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -self._columns,
            Qt.Key.Key_Down: self._columns,
            Qt.Key.Key_Home: -self.count,
            Qt.Key.Key_End: self.count,
        }
        pages: dict[int, int] = {Qt.Key.Key_PageUp: -self._rows, Qt.Key.Key_PageDown: self._rows}
        key, before = event.key(), self.current
        if not self.count or key not in (*steps, *pages, Qt.Key.Key_Space):
            event.ignore()
            return
        if key in pages:
            self._scroll_by(pages[key])
        elif key in steps:
            self._point_at(self.current + steps[key])
        else:
            self._select(self._span(before), not self.selected[before])
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._select(self._span(before), True)
        self._anchor = self.current

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click turns a tile's selection on or off, as marking a few is the usual task."""
        index = self._tile_at(event.position().toPoint())
        if index is None or event.button() != Qt.MouseButton.LeftButton:
            return
        extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._drag = extends or not self.selected[index]
        self._point_at(index)
        self._select(self._span(self._anchor if extends else index), self._drag)
        self._anchor = index

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._tile_at(event.position().toPoint())
        if self._drag is not None and index is not None:
            self._point_at(index)
            self._select(self._span(index), self._drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first of the two clicks is taken back."""
        if self._tile_at(event.position().toPoint()) == self.current:
            self._select(self._span(self.current), not self.selected[self.current])
            self.opened.emit(self.current)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            index = self._tile_at(event.pos())
            QToolTip.showText(event.globalPos(), "" if index is None else self._tip(index), self)
            return True
        return super().viewportEvent(event)

    @property
    def _cell(self) -> QSize:
        return self._size + QSize(2 * PADDING, 2 * PADDING)

    def _paint_tile(self, painter: QPainter, index: int, cell: QRect) -> None:
        look, corner = colours(), cell.topLeft() + QPoint(PADDING, PADDING)
        crop = QRect(corner, QSize(self._size.width(), self._size.width()))
        is_selected, is_aside = self.selected[index], index in self.set_aside
        if is_selected or is_aside or index == self.current:
            ground = QColor(look.selection) if is_selected else faded(look.warning, 0.25 * is_aside)
            painter.setBrush(ground)
            painter.setPen(QPen(faded(look.accent, index == self.current), 2))
            painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 6, 6)
        if (image := self._image(index)) is None:
            painter.fillRect(crop, QColor(look.panel))
        else:
            painter.drawImage(corner, image)
        if is_selected:
            painter.fillRect(crop, faded(look.accent, 0.15))

    def _lay_out(self, first: int) -> None:
        """The last row can reach the top, so that a screenful never repeats the one before."""
        room = self.viewport().size() - QSize(2 * MARGIN, MARGIN)
        self._columns = max(room.width() // self._cell.width(), 1)
        self._rows = max(room.height() // self._cell.height(), 1)
        bar, current = self.verticalScrollBar(), self.current
        bar.setPageStep(self._rows)
        bar.setRange(0, max(self.count - 1, 0) // self._columns)
        bar.setValue(first // self._columns)
        self.current = max(min(current, self.screenful.stop - 1), self.screenful.start)
        self.viewport().update()
        self.moved.emit()

    def _scroll_by(self, rows: int) -> None:
        bar = self.verticalScrollBar()
        if rows < 0 or self.screenful.stop < self.count:
            bar.setValue(bar.value() + rows)

    def _point_at(self, index: int) -> None:
        index = max(min(index, self.count - 1), 0)
        bar, row, before = self.verticalScrollBar(), index // self._columns, self.current
        bar.setValue(min(max(bar.value(), row - self._rows + 1), row))
        self.current = index
        self.repaint_tiles([before, index])

    def _span(self, other: int) -> slice:
        """Return the tiles from the cursor to another."""
        return slice(min(other, self.current), max(other, self.current) + 1)

    def _select(self, tiles: slice, selected: bool) -> None:
        self.selected[tiles] = selected
        self.viewport().update()
        self.selection_changed.emit()

    def _tile_at(self, place: QPoint) -> int | None:
        return next((index for index in self.screenful if self.cell(index).contains(place)), None)
