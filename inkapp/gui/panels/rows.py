"""A list whose rows paint themselves, and what such rows have in common."""

import re
from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyleOptionViewItem, QTableView

from inkapp.gui.theme import colours

_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,9}$")
_PART_OF_WORD = re.compile(r"[^\W_]{1,5}$")


class Table(QTableView):
    """A table of one column, since a QListView visits every row each time that it lays out.

    `chosen` gives the row that the user clicked or stepped to, unless that selected several. A
    click leaves the keys alone.
    """

    chosen = Signal(int)

    def __init__(self, name: str, row_height: int) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(row_height)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.verticalHeader().hide()
        self.clicked.connect(self._choose)

    def mark(self, row: int | None) -> None:
        """Highlight a row, or none, and scroll to it."""
        index = QModelIndex() if row is None else self.model().index(row, 0)
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return [row for span in spans for row in range(span.top(), span.bottom() + 1)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._choose(self.currentIndex())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A highlighted row that was in view stays so."""
        marked = self.currentIndex()
        was_shown = 0 <= self.visualRect(marked).center().y() < event.oldSize().height()
        super().resizeEvent(event)
        if marked.isValid() and was_shown:
            self.scrollTo(marked)

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    def _choose(self, index: QModelIndex) -> None:
        if self.selectionMode() is self.SelectionMode.SingleSelection or self.selected_rows() == [
            index.row()
        ]:
            self.chosen.emit(index.row())


def paint_ground(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """Ready the painter for a row, and highlight the row if it is marked or pointed at."""
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    marked = option.state & QStyle.StateFlag.State_Selected
    if marked or option.state & QStyle.StateFlag.State_MouseOver:
        focused = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(QColor(colours().accent if focused else Qt.GlobalColor.transparent))
        painter.setBrush(QColor(colours().tint if marked else colours().hover))
        painter.drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6)


def paint_text(painter: QPainter, box: QRect, text: str, colour: str) -> None:
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def paint_name(painter: QPainter, box: QRect, name: str, neighbours: Iterable[str]) -> None:
    shown = shortened(name, neighbours, painter.fontMetrics(), box.width())
    paint_text(painter, box, shown, colours().text)


def shortened(name: str, neighbours: Iterable[str], metrics: QFontMetrics, width: int) -> str:
    """Fit a name to a width, and keep the place where it parts from the neighbour most like it.

    A suffix that they all have goes first, and then what comes before that place.
    """
    advance, modes = metrics.horizontalAdvance, Qt.TextElideMode
    if advance(name) <= width:
        return name
    others = [each for each in neighbours if each != name]
    if (suffix := _SUFFIX.search(name)) and all(each.endswith(suffix[0]) for each in others):
        name = name[: suffix.start()]
    shared = max((sum(takewhile(bool, map(eq, name, each))) for each in others), default=0)
    head = _PART_OF_WORD.sub("", name[:shared])
    room = max(width - advance(head), 2 * width // 3)
    tail = metrics.elidedText(name[len(head) :], modes.ElideRight, room)
    mode = modes.ElideLeft if "/" in head else modes.ElideMiddle
    return metrics.elidedText(head, mode, width - advance(tail) - 1) + tail
