"""The list of items that are copies of each other."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.gui.dataset import thumbnails
from inkapp.gui.dataset.item_list import Index
from inkapp.gui.dataset.statistics.rows import SpokenRows
from inkapp.gui.dataset.thumbnails import Thumbnails
from inkapp.gui.panels.rows import Table, paint_ground, paint_name, paint_text
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.groups import Duplicates, Member

PADDING = 5
_POLICIES = QSizePolicy.Policy


class DuplicateList(QWidget):
    """A row for each item that has copies, group by group. `visited` sends a chosen one."""

    visited = Signal(int)

    def __init__(self, pictures: Thumbnails) -> None:
        super().__init__()
        self._groups: Sequence[Duplicates] = ()
        self._starts = [0]
        self.summary = Line("muted")
        self._texts = SpokenRows(self._speak, self)
        self.table = Table("Duplicates", thumbnails.SIZE.height() + 2 * PADDING)
        self.table.setModel(self._texts)
        self.table.setItemDelegate(_MemberRow(self, pictures))
        self.setLayout(column(row(label("Duplicates", "heading"), self.summary), self.table))
        self.table.clicked.connect(lambda index: self.visit(index.row()))
        pictures.ready.connect(self.table.viewport().update)
        self.show_groups(())
        self.summary.setText("looking…")

    def show_groups(self, groups: Sequence[Duplicates]) -> None:
        self.summary.setText(wording.duplicates_summary(groups))
        self._groups = groups
        self._starts = [0, *accumulate(len(each.members) for each in groups)]
        self._texts.follow(self._starts[-1])
        self.table.setVisible(bool(groups))
        self.setSizePolicy(_POLICIES.Preferred, _POLICIES.Preferred if groups else _POLICIES.Fixed)

    def at(self, place: int) -> tuple[Duplicates, Member]:
        number = bisect_right(self._starts, place) - 1
        return self._groups[number], self._groups[number].members[place - self._starts[number]]

    def _speak(self, place: int) -> str:
        group, member = self.at(place)
        return f"{member.name}: {_detail(group, member)}"

    def visit(self, place: int) -> None:
        self.visited.emit(self.at(place)[1].item)


class _MemberRow(QStyledItemDelegate):
    """The delegate that paints an item of a group, with a line over the first."""

    def __init__(self, listed: DuplicateList, pictures: Thumbnails) -> None:
        super().__init__(listed)
        self._listed, self._pictures = listed, pictures

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (group, member), look = self._listed.at(index.row()), colours()
        assert member.item is not None
        painter.save()
        if member is group.members[0]:
            painter.setPen(QColor(look.faint))
            painter.drawLine(option.rect.topLeft(), option.rect.topRight())
        paint_ground(painter, option)
        inner = option.rect.adjusted(PADDING, PADDING, -PADDING, -PADDING)
        thumbnails.paint_thumbnail(painter, inner.topLeft(), self._pictures.get(member.item))
        line = inner.adjusted(thumbnails.SIZE.width() + 9, 3, 0, -inner.height() // 2)
        paint_name(painter, line, member.name, (each.name for each in group.members))
        colour = look.warning if group.leaks else look.muted
        paint_text(painter, line.translated(0, line.height()), _detail(group, member), colour)
        painter.restore()


def _detail(group: Duplicates, member: Member) -> str:
    return " · ".join(filter(None, [wording.likeness(group), member.subset]))
