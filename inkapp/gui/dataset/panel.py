"""The list of items, with its filter."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import ITEM_MENU, Command
from inkapp.gui.dataset import thumbnails
from inkapp.gui.dataset.filter_bar import FilterBar
from inkapp.gui.dataset.item_list import Index, ItemList
from inkapp.gui.dataset.thumbnails import Thumbnails
from inkapp.gui.panels.entries import is_imported_prediction, sureness
from inkapp.gui.panels.rows import Table, paint_ground, paint_name, paint_text
from inkapp.gui.panels.widgets import Line, choice, column, label, row
from inkapp.gui.theme import colours, glyph
from inkapp.gui.workspace import Workspace
from inkapp.project.items import Status
from inkapp.project.search.filters import EVERYTHING

IN_ORDER, BY_DOUBT = "In order", "By doubt"
PADDING = 6


class ItemsPanel(QWidget):
    """The left-hand column: the list of items under its search, filter and order."""

    def __init__(
        self, workspace: Workspace, items: ItemList, pictures: Thumbnails, actions: Actions
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._items = items
        self._is_order_settled = self._has_left = False
        self._inspected: int | None = None
        self.tally = Line("muted")
        self._selection: list[int] = []
        self.order = choice("Order of the items", (IN_ORDER, BY_DOUBT))
        self.filter = FilterBar(workspace.project, self.order)
        self.passing = Line("muted")
        self._menu = QMenu(self)
        actions.fill(self._menu, ITEM_MENU)
        self.table = Table("Items", thumbnails.SIZE.height() + 2 * PADDING)
        self.table.setModel(items)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.table.setItemDelegate(_ItemRow(items, pictures, self))
        heading = row(label("Items", "heading"), self.tally, actions.button(Command.NEW_PAGE))
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._column = column(heading, self.filter, self.table, self.passing, margin=10)
        self.setLayout(self._column)

        self.filter.changed.connect(items.filter)
        self.table.customContextMenuRequested.connect(self._offer_menu)
        self.table.selectionModel().selectionChanged.connect(self._count_rows)
        pictures.ready.connect(self.table.viewport().update)
        self.order.currentTextChanged.connect(self._sort)
        items.modelAboutToBeReset.connect(self._remember_selection)
        items.modelReset.connect(self._follow_rows)
        items.modelReset.connect(pictures.forget_failures)
        self.table.chosen.connect(self._choose)
        workspace.item_opened.connect(self._mark_current)
        workspace.changed.connect(self._sort_predictions)
        items.counted.connect(self._count)
        workspace.labels_read.connect(self._count)
        self._count()
        self._count_rows()

    def add_footer(self, footer: QWidget) -> None:
        self._column.addWidget(footer)

    def selected(self) -> frozenset[int]:
        return frozenset(self.selected_in_order())

    def selected_in_order(self) -> list[int]:
        return self._items.ids(sorted(self.table.selected_rows()))

    def listed(self) -> frozenset[int]:
        return frozenset(self._items.ids(range(self._items.rowCount())))

    def _offer_menu(self, place: QPoint) -> None:
        """The menu is about what shows, so an item is opened unless it is one of a selection."""
        if (index := self.table.indexAt(place)).isValid():
            if self.table.selected_rows() == [index.row()]:
                self._choose(index.row())
            self._menu.popup(self.table.viewport().mapToGlobal(place))

    def _remember_selection(self) -> None:
        rows = self.table.selected_rows()
        self._selection = self._items.ids(rows) if len(rows) > 1 else []

    def _follow_rows(self) -> None:
        """A selection of several outlasts a new arrangement. A removed item is let go of."""
        self._mark_current()
        if self._selection and (spans := self._items.spans_of(self._selection)):
            selection, index = QItemSelection(), self._items.index
            for start, stop in spans:
                selection.select(index(start), index(stop - 1))
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.table.selectionModel().select(selection, flag)
        self._count_rows()
        if not self._items.wanted.removed:
            self._leave_removed()

    def _leave_removed(self) -> None:
        item = self._workspace.item
        if item is None:
            if self._items.rowCount() and self._has_left:
                self._workspace.turn_to(self._items.at(0).id)
        elif self._items.item(item).removed:
            others = (self._items.neighbour(item, forwards=way) for way in (True, False))
            if other := next(filter(None, others), None) or self._items.first_kept():
                self._workspace.turn_to(other)
            else:
                self._has_left = True
                self._workspace.leave()

    def _count_rows(self) -> None:
        spans = self.table.selectionModel().selection().toList()
        selected, listed = sum(each.height() for each in spans), self._items.rowCount()
        parts = [f"{listed:,} found"] if self._items.wanted != EVERYTHING else []
        self.passing.setText(" · ".join(parts + [f"{selected:,} selected"] * (selected > 1)))
        self.passing.setVisible(bool(self.passing.text()))

    def _sort(self, order: str) -> None:
        self._is_order_settled = True
        self._items.set_order(by_doubt=order == BY_DOUBT)

    def _sort_predictions(self) -> None:
        """Sort by doubt on first meeting a model's output, unless the user has chosen an order."""
        page = self._workspace.page
        if page and page.item != self._inspected and not self._is_order_settled:
            self._inspected = page.item
            if any(map(is_imported_prediction, page.objects)):
                self.order.setCurrentText(BY_DOUBT)

    def _choose(self, chosen: int) -> None:
        self._workspace.turn_to(self._items.at(chosen).id)
        self._mark_current()

    def _mark_current(self) -> None:
        item = self._workspace.item
        self.table.mark(None if item is None else self._items.row_of(item))

    def _count(self) -> None:
        counts = self._items.counts
        tally = f"{counts[Status.ACCEPTED]:,} of {counts.total():,} accepted"
        if disputed := len(self._workspace.project.conflicts.items()):
            tally = f"{disputed:,} of {counts.total():,} in conflict"
        is_final = self._items.is_whole and not self._workspace.is_reading_labels
        self.tally.setText(tally if is_final else "Reading labels…")


class _ItemRow(QStyledItemDelegate):
    """The delegate that paints an item's thumbnail, name and status."""

    def __init__(self, items: ItemList, pictures: Thumbnails, parent: QWidget) -> None:
        super().__init__(parent)
        self._items = items
        self._pictures = pictures

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, look = self._items.at(index.row()), colours()
        painter.save()
        paint_ground(painter, option)
        inner = option.rect.adjusted(PADDING, PADDING, -PADDING, -PADDING)
        frame = QRect(inner.topLeft(), thumbnails.SIZE)
        thumbnails.paint_thumbnail(painter, frame.topLeft(), self._pictures.get(item.id))

        line = inner.adjusted(frame.width() + 9, 3, 0, -inner.height() // 2)
        near = range(max(index.row() - 1, 0), min(index.row() + 2, self._items.rowCount()))
        paint_name(painter, line, item.name, (self._items.at(each).name for each in near))
        line.translate(0, line.height())
        colour = {Status.ACCEPTED: look.good, Status.FLAGGED: look.warning}.get(
            item.status, look.muted
        )
        icon = glyph(item.status.name.lower(), colour)
        if item.conflicts:
            colour, icon = look.danger, glyph("flagged", look.danger)
        painter.drawPixmap(QRect(line.left(), line.center().y() - 6, 14, 14), icon)
        note = item.note if item.status is Status.FLAGGED else ""
        if self._items.by_doubt and item.needs_review and item.doubt is not None:
            note = sureness(1 - item.doubt)
        if item.conflicts:
            note = "In conflict"
        words = [note or item.status.capitalize(), *["partial"] * item.partial]
        words += filter(None, [item.subset, *item.tags])
        description = item.note if item.status is Status.NEW else ""
        state = " · ".join(filter(None, [*words, description]))
        paint_text(painter, line.adjusted(18, 0, 0, 0), state, colour)
        painter.restore()
