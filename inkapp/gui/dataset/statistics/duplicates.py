"""The list of items that are copies of each other."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.gui.dataset import thumbnails
from inkapp.gui.dataset.item_list import Index
from inkapp.gui.dataset.thumbnails import Thumbnails
from inkapp.gui.panels.rows import Table, paint_ground, paint_text
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.groups import Duplicates, Member

PADDING = 5


class DuplicateList(QWidget):
    """A row for each item that has copies, group by group. `visited` sends a chosen one."""

    visited = Signal(int)

    def __init__(self, pictures: Thumbnails) -> None:
        super().__init__()
        self.rows: list[tuple[Duplicates, Member]] = []
        self.summary = Line("muted")
        self._texts = QStringListModel(self)  # What a screen reader reads.
        self.table = Table("Duplicates", thumbnails.SIZE.height() + 2 * PADDING)
        self.table.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.table.setModel(self._texts)
        self.table.setItemDelegate(_MemberRow(self, pictures))
        self.setLayout(column(row(label("Duplicates", "heading"), self.summary), self.table))
        self.table.clicked.connect(lambda index: self.visit(index.row()))
        pictures.ready.connect(lambda _: self.table.viewport().update())

    def show_groups(self, groups: Sequence[Duplicates]) -> None:
        self.summary.setText(wording.duplicates_summary(groups))
        if (rows := [(group, each) for group in groups for each in group.members]) != self.rows:
            self.rows = rows
            self._texts.setStringList([f"{each.name}, {wording.likeness(g)}" for g, each in rows])

    def visit(self, place: int) -> None:
        self.visited.emit(self.rows[place][1].item)


class _MemberRow(QStyledItemDelegate):
    """The delegate that paints an item of a group, with a line over the first."""

    def __init__(self, listed: DuplicateList, pictures: Thumbnails) -> None:
        super().__init__(listed)
        self._listed, self._pictures = listed, pictures

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (group, member), look = self._listed.rows[index.row()], colours()
        assert member.item is not None
        painter.save()
        if member is group.members[0]:
            painter.setPen(QColor(look.faint))
            painter.drawLine(option.rect.topLeft(), option.rect.topRight())
        paint_ground(painter, option)
        inner = option.rect.adjusted(PADDING, PADDING, -PADDING, -PADDING)
        thumbnails.paint_thumbnail(painter, inner.topLeft(), self._pictures.get(member.item))
        line = inner.adjusted(thumbnails.SIZE.width() + 9, 3, 0, -inner.height() // 2)
        paint_text(painter, line, member.name, look.text, Qt.TextElideMode.ElideMiddle)
        detail = " · ".join(filter(None, [wording.likeness(group), member.subset]))
        colour = look.warning if group.leaks else look.muted
        paint_text(painter, line.translated(0, line.height()), detail, colour)
        painter.restore()
