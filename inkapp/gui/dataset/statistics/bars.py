"""A chart of stacked bars as a list, so that it reads the same with three rows or a thousand."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.gui.dataset.item_list import Index
from inkapp.gui.dataset.statistics.rows import SpokenRows
from inkapp.gui.panels.rows import Table, paint_ground, paint_text
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours

ROW_HEIGHT, BAR_HEIGHT, GAP, SWATCH = 24, 12, 8, 9
MOST_FOR_NAMES = 0.45
"""The share of a row that its name may take."""


class Bar(NamedTuple):
    """A row of the chart. `parts` has the length of each of its series."""

    name: str
    parts: Mapping[str, int]
    figure: str

    @property
    def spoken(self) -> str:
        parts = [f"{count:,} {series}" for series, count in self.parts.items() if series and count]
        return f"{self.name}: {', '.join(parts) or self.figure}"


class BarChart(QWidget):
    """Named bars on one scale, under a heading and a legend. It is no taller than its rows need."""

    def __init__(self, title: str, *controls: QWidget, most_rows: int | None = None) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()
        self.series: Mapping[str, str] = {}
        self.longest = self.name_width = self.figure_width = 1
        self._most_rows = most_rows
        self._texts = SpokenRows(lambda place: self.bars[place].spoken, self)
        self._legend = _Legend(self)
        self.summary = Line("muted")
        self.table = Table(title, ROW_HEIGHT)
        self.table.setModel(self._texts)
        self.table.setItemDelegate(_BarRow(self))
        heading = row(label(title, "heading"), self.summary, *controls)
        layout = column(heading, self._legend, self.table, spacing=4)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetMaximumSize)
        self.setLayout(layout)

    def show_bars(self, bars: Sequence[Bar], series: Mapping[str, str]) -> None:
        """`series` has their colours in order."""
        if (bars, series) == (self.bars, self.series):
            return
        self.bars, self.series, width = bars, series, self.fontMetrics().horizontalAdvance
        self.longest = max((sum(each.parts.values()) for each in bars), default=0) or 1
        self.name_width = max((width(each.name) for each in bars), default=0) + 2
        self.figure_width = max(map(width, {each.figure for each in bars}), default=0) + 2
        self._texts.follow(len(bars))
        self._legend.setVisible(any(series))
        self._legend.update()
        if self._most_rows:
            self.table.setFixedHeight(ROW_HEIGHT * min(len(bars), self._most_rows))
        else:
            self.table.setMaximumHeight(ROW_HEIGHT * len(bars))


class _Legend(QWidget):
    """The colours and names of a chart's series."""

    def __init__(self, chart: BarChart) -> None:
        super().__init__(visible=False)
        self._chart = chart
        self.setFixedHeight(self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect()
        with QPainter(self) as painter:
            for name, colour in self._chart.series.items():
                top = (box.height() - SWATCH) // 2
                painter.fillRect(QRect(box.left(), top, SWATCH, SWATCH), QColor(colour))
                box.setLeft(box.left() + SWATCH + GAP // 2)
                paint_text(painter, box, name, colours().muted)
                box.setLeft(box.left() + self.fontMetrics().horizontalAdvance(name) + GAP + 2)


class _BarRow(QStyledItemDelegate):
    """The delegate that paints a bar between its name and its figure."""

    def __init__(self, chart: BarChart) -> None:
        super().__init__(chart)
        self._chart = chart

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        chart, look = self._chart, colours()
        bar, box = chart.bars[index.row()], option.rect.adjusted(GAP // 2, 0, -GAP // 2, 0)
        painter.save()
        if chart.table.selectionMode() is not Table.SelectionMode.NoSelection:
            paint_ground(painter, option)
        names = min(chart.name_width, int(MOST_FOR_NAMES * box.width()))
        paint_text(painter, box.adjusted(0, 0, names - box.width(), 0), bar.name, look.text)
        painter.setPen(QColor(look.muted))
        painter.drawText(
            box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, bar.figure
        )
        scale = max(0, box.width() - names - chart.figure_width - 2 * GAP) / chart.longest
        part = QRectF(
            box.left() + names + GAP, box.center().y() + 1 - BAR_HEIGHT / 2, 0, BAR_HEIGHT
        )
        for name, colour in chart.series.items():
            if count := bar.parts.get(name):
                part.setWidth(max(1, count * scale))
                painter.fillRect(part, QColor(colour))
                part.moveLeft(part.right())
        painter.restore()
