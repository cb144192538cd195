"""The project's items in order, and those of them that pass the filter."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from inkapp.project.items import Item, Status

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class ItemList(QAbstractListModel):
    """An item that stops matching the filter stays listed, so rows never jump under the user."""

    counted = Signal()
    order_changed = Signal()

    def __init__(self, items: Iterable[Item], parent: QObject) -> None:
        super().__init__(parent)
        self._items = {item.id: item for item in items}
        self._rows = list(self._items)  # Ranks ascend, so bisection finds a row.
        self._ranks = {item: rank for rank, item in enumerate(self._rows)}
        self.by_doubt = False
        self.counts = Counter(item.status for item in self._items.values())

    def __getitem__(self, item: int) -> Item:
        return self._items[item]

    @property
    def work_remains(self) -> bool:
        return bool(self.counts[Status.NEW] or self.counts[Status.IN_PROGRESS])

    def at(self, row: int) -> Item:
        return self._items[self._rows[row]]

    def row_of(self, item: int) -> int | None:
        row = self._before(item)
        return row if self._rows[row : row + 1] == [item] else None

    def neighbour(self, item: int, *, forwards: bool) -> int | None:
        """Return the listed item after or before this one, which need not be listed itself."""
        row = self._after(item) if forwards else self._before(item) - 1
        return self._rows[row] if 0 <= row < len(self._rows) else None

    def next_to_review(self, item: int) -> int | None:
        """Return the first other listed item that needs review, going round from this one."""
        row = self._after(item)
        others = (other for other in chain(self._rows[row:], self._rows[:row]) if other != item)
        return next((other for other in others if self._items[other].needs_review), None)

    def filter(self, text: str, statuses: Collection[Status]) -> None:
        """List the items with one of these statuses, and this text in their name, note or tags."""
        text = text.strip().casefold()
        self.beginResetModel()
        self._rows = [
            item.id
            for item in self._items.values()
            if item.status in statuses
            and (not text or text in "\n".join((item.name, item.note, *item.tags)).casefold())
        ]
        self._rows.sort(key=self._ranks.__getitem__)
        self.endResetModel()

    def set_order(self, by_doubt: bool) -> None:
        """List the items as they were added, or the most doubtful of those to review first."""
        self.by_doubt = by_doubt
        self.sort_again()
        self.order_changed.emit()

    def sort_again(self) -> None:
        items = list(self._items.values())
        if self.by_doubt:
            items.sort(key=lambda item: (not item.needs_review, -(item.doubt or 0)))
        self.beginResetModel()
        self._ranks = {item.id: rank for rank, item in enumerate(items)}
        self._rows.sort(key=self._ranks.__getitem__)
        self.endResetModel()

    def put(self, item: Item) -> None:
        """Add a new item, or bring a known one up to date."""
        old, self._items[item.id] = self._items.get(item.id), item
        if old is None:
            self.beginInsertRows(_ROOT, len(self._rows), len(self._rows))
            self._ranks[item.id] = len(self._ranks)
            self._rows.append(item.id)
            self.endInsertRows()
        else:
            self.counts[old.status] -= 1
            self.touch(item.id)
        self.counts[item.status] += 1
        self.counted.emit()

    def touch(self, item: int) -> None:
        """Have the item's row painted again."""
        if (row := self.row_of(item)) is not None:
            self.dataChanged.emit(self.index(row), self.index(row))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        item = self.at(index.row())
        return f"{item.name}, {item.status}"

    def _before(self, item: int) -> int:
        return bisect_left(self._rows, self._ranks[item], key=self._ranks.__getitem__)

    def _after(self, item: int) -> int:
        return bisect_right(self._rows, self._ranks[item], key=self._ranks.__getitem__)
