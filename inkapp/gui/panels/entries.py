"""The panels of classes and of objects: a heading over rows with a badge each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.gui.canvas.badges import Badge
from inkapp.gui.dataset.item_list import Index
from inkapp.gui.panels.rows import Table, paint_ground, paint_name, paint_text
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours
from inkapp.ink.recognise.recognition import DOUBTFUL
from inkapp.project.imports import IMPORT
from inkapp.project.ink_page import LOOKALIKE
from inkapp.project.objects import NO_CLASS, Object

ROW_HEIGHT = 26
PORTRAIT_SIZE = QSize(32, 22)

Portrait = Callable[[QPainter, QRectF, int], None]
"""Paints a small likeness of the object of a row, within a box."""


@dataclass(frozen=True)
class Entry:
    """A row of a list: a badge, a name, and a `detail` that stands out if it is `urgent`."""

    badge: Badge
    name: str
    detail: str = ""
    urgent: bool = False
    quote: str = ""
    is_active: bool = False

    @property
    def title(self) -> str:
        """What an object says tells it from its like better than its class does."""
        return f"“{self.quote}”" if self.quote else self.name

    @cached_property
    def spoken(self) -> str:
        return f"{self.title}, {self.detail}"


_shared = lru_cache(Entry)
"""The many suggestions of a large page have few different entries."""


def suggested_entry(badge: Badge, shown: Object) -> Entry:
    if shown.class_name == NO_CLASS:
        return Entry(badge, "No class", "only grouped")
    detail = "classed by you" if shown.is_classed_by_user else "suggested"
    if shown.proposer == LOOKALIKE:
        detail = "lookalike"
    elif shown.changed:
        detail = "changed"
    elif shown.confidence < 1:
        detail = sureness(shown.confidence)
    words = shown.traits.transcription.replace("\n", " ")
    return _shared(badge, shown.class_name, detail, is_doubtful(shown), words)


def sureness(confidence: float) -> str:
    """Round down, so that nothing short of certain reads 100%."""
    return f"{int(round(100 * confidence, 6))}% sure"


def is_doubtful(shown: Object) -> bool:
    """Tell whether a suggestion deserves a second look. One with no class claims nothing yet."""
    return shown.class_name != NO_CLASS and (shown.changed or shown.confidence < DOUBTFUL)


def is_plain_paper(shown: Object) -> bool:
    """Tell whether it is paper that needs no second look, and so is shown in no list."""
    return shown.is_paper and not is_doubtful(shown)


def is_imported_prediction(shown: Object) -> bool:
    """Tell whether it is a suggestion that came from a file, with a score."""
    return shown.proposer == IMPORT and shown.confidence < 1


def doubt_order(shown: Object) -> tuple[bool, float]:
    """Sort the suggestions that have changed first, then from the least sure."""
    return not shown.changed, shown.confidence


class EntriesPanel(QWidget):
    """A list of entries, under a heading with a summary and buttons."""

    def __init__(self, title: str, *buttons: QWidget) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.portrait: Portrait | None = None
        self.title = label(title, "heading")
        self.summary = Line("muted")
        self._texts = QStringListModel(self)  # What a screen reader reads.
        self.table = Table(title, ROW_HEIGHT)
        self.table.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.table.setModel(self._texts)
        self.table.setItemDelegate(_EntryRow(self))
        heading = row(self.title, self.summary, *buttons)
        self.setLayout(column(heading, self.table))

    @property
    def marked(self) -> int | None:
        """The highlighted row, if there is one."""
        index = self.table.currentIndex()
        return index.row() if index.isValid() else None

    def show_entries(self, entries: Sequence[Entry], portrait: Portrait | None = None) -> None:
        """Replace the rows. The highlight stays put, unless the number of rows changes."""
        old, self.entries, self.portrait = self.entries, entries, portrait
        if portrait:
            self.table.viewport().update()
        if entries is not old and entries != old:
            marked = self.marked if len(entries) == len(old) else None
            self._texts.setStringList(list(map(attrgetter("spoken"), entries)))
            self.table.updateGeometries()  # Or it could not yet scroll to the new rows.
            self.table.mark(marked)


class _EntryRow(QStyledItemDelegate):
    """The delegate that paints an entry."""

    def __init__(self, panel: EntriesPanel) -> None:
        super().__init__(panel)
        self._panel = panel

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entries, place, look = self._panel.entries, index.row(), colours()
        entry, name = entries[place], option.rect.adjusted(32, 0, -6, 0)
        painter.save()
        paint_ground(painter, option)
        entry.badge.paint(painter, QPointF(16.5, option.rect.center().y() + 0.5), 16)
        if portrait := self._panel.portrait:
            box = QRect(name.topLeft(), PORTRAIT_SIZE).translated(-2, 2)
            name.setLeft(box.right() + 7)
            painter.save()
            painter.setClipRect(box)
            portrait(painter, QRectF(box), place)
            painter.restore()
        detail = name.adjusted(name.width(), 0, 0, 0)
        detail.setLeft(detail.right() - painter.fontMetrics().horizontalAdvance(entry.detail) - 2)
        name.setRight(detail.left() - 6)
        paint_text(painter, detail, entry.detail, look.warning if entry.urgent else look.muted)
        if entry.is_active:
            _paint_active(painter, option.rect)
        neighbours = (each.title for each in entries[max(place - 1, 0) : place + 2])
        paint_name(painter, name, entry.title, neighbours)
        painter.restore()


def _paint_active(painter: QPainter, rect: QRect) -> None:
    """Ring a row, and embolden the text that follows."""
    painter.setPen(QColor(colours().accent))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 1.5, -0.5, -1.5), 6, 6)
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold)
    painter.setFont(font)
