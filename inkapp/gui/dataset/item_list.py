"""The project's items in order, and those of them that pass the filter."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import compress, repeat
from operator import is_not

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from inkapp.gui.workers import Worker
from inkapp.project.items import TO_REVIEW, Item, Kind, Status
from inkapp.project.project import Project
from inkapp.project.search.filters import EVERYTHING, Filter
from inkapp.project.search.listing import WAITING, Listing

Index = QModelIndex | QPersistentModelIndex
MOST_KEPT = 2000
_ROOT = QModelIndex()

_Found = tuple[Listing | None, NDArray[np.int64] | None]
"""A new listing if one was due, and the ids that pass the filter if there is one."""


class ItemList(QAbstractListModel):
    """The Qt model of the project's items, filtered and sorted.

    An item that stops matching the filter stays listed, so rows never jump under the user.

    An item is read in full only when it is asked for. Elsewhere it is its place in the listing.
    The rows are entries, and a tracing stands for that of its picture.

    Attributes:
        wanted: The filter, which the gallery shares. The rows follow when a worker has searched.
    """

    counted = Signal()
    order_changed = Signal()
    filter_changed = Signal()

    def __init__(self, project: Project, listing: Listing, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker("list", self)
        self.by_doubt = False
        self._project = project
        self.wanted = EVERYTHING
        self._is_stale = False
        self._kept: dict[int, Item] = {}
        self._entries: dict[int, Item] = {}
        self._newer: set[int] = set()  # What was put since the listing began to be read.
        self._adopt((listing, None))

    def item(self, item: int) -> Item:
        """It is no `__getitem__`, or PySide 6.8.0 would take the model for a sequence."""
        if item not in self._kept:
            self._keep(self._project.item(item))
        return self._kept[item]

    @property
    def counts(self) -> Counter[Status]:
        return self._listing.counts

    @property
    def is_whole(self) -> bool:
        return self._listing.is_whole

    @property
    def work_remains(self) -> bool:
        return any(self.counts[status] for status in TO_REVIEW) or not self.is_whole

    def at(self, row: int) -> Item:
        return self.entry(self._id_at(row))

    def entry(self, item: int) -> Item:
        own = self.item(item)
        if own.kind is Kind.INK and not own.traced_from:
            return own
        if item not in self._entries:
            self._entries[item] = self._project.tracings.entry(item)
        return self._entries[item]

    def ids(self, rows: Iterable[int]) -> list[int]:
        return [*map(self._listing.ids.__getitem__, map(self._rows.__getitem__, rows))]

    def spans_of(self, items: Collection[int]) -> list[list[int]]:
        """Give the first row, and the one after the last, of each run of these items."""
        is_among = np.isin(np.array(self._listing.ids)[np.array(self._rows)], [*items])
        edges = np.flatnonzero(np.diff(is_among, prepend=False, append=False))
        return [each.tolist() for each in edges.reshape(-1, 2)]

    def row_of(self, item: int) -> int | None:
        row = self._before(item)
        is_there = row < len(self._rows) and self._rows[row] == self._place(item)
        return row if is_there else None

    def neighbour(self, item: int, *, forwards: bool) -> int | None:
        """Return the listed item after or before this one, which need not be listed itself."""
        row = self._after(item) if forwards else self._before(item) - 1
        return self._id_at(row) if 0 <= row < len(self._rows) else None

    def first_kept(self) -> int | None:
        """Return the first item that is not removed, whatever the filter."""
        return next(compress(self._listing.ids, self._listing.statuses), None)

    def next_to_review(self, item: int) -> int | None:
        """Return another listed item to review: the most doubtful, or the next round from this."""
        earlier = self._waiting.find(True, 0, self._before(item))
        later = self._waiting.find(True, self._after(item))
        rows = (earlier, later) if self.by_doubt else (later, earlier)
        return next((self._id_at(row) for row in rows if row >= 0), None)

    def filter(self, wanted: Filter) -> None:
        self.wanted = wanted
        self._search()
        self.filter_changed.emit()

    def set_order(self, by_doubt: bool) -> None:
        """List the items as they were added, or the most doubtful of those to review first."""
        self.by_doubt = by_doubt
        self.sort_again()
        self.order_changed.emit()

    def sort_again(self) -> None:
        self._rank_all()
        self._arrange(np.array(self._rows))

    def reload(self) -> None:
        """Catch up, in the background, with items that were added or changed in bulk."""
        self._is_stale = True
        self._newer.clear()
        self._search()

    def put(self, item: Item) -> None:
        """Add a new item, or bring a known one up to date."""
        self._keep(item)
        self._entries.clear()
        if item.traced_from:
            self._kept.pop(item.traced_from, None)
        item = self.entry(item.id)
        is_new = item.id not in self._listing.places
        self._listing.put(item)
        self._newer.add(item.id)
        if is_new:
            self.beginInsertRows(_ROOT, len(self._rows), len(self._rows))
            self._rows.append(len(self._ranks))
            self._ranks.append(len(self._ranks))
            self._waiting.append(False)
            self.endInsertRows()
        if (row := self.row_of(item.id)) is not None:
            self._waiting[row] = item.needs_review
            self.dataChanged.emit(self.index(row), self.index(row))
        self.counted.emit()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        item = self.at(index.row())
        return f"{item.name}, {'in conflict' if item.conflicts else item.status}"

    def _search(self) -> None:
        project, wanted, is_stale = self._project, self.wanted, self._is_stale

        def search(_: object) -> _Found:
            listing = project.listing() if is_stale else None
            return listing, None if wanted == EVERYTHING else project.search.items(wanted)

        self.worker.cancel()
        self.worker.submit(search, self._adopt)

    def _adopt(self, found: _Found) -> None:
        listing, passing = found
        if listing is not None:
            self._is_stale = False
            self._kept.clear()
            self._entries.clear()
            last = listing.ids[-1] if listing.ids else 0
            for item in sorted(self._newer):
                if item in listing.places or item > last:
                    listing.put(self.entry(item))
        self._arrange(self._matching(listing or self._listing, passing), listing)
        self.counted.emit()

    @staticmethod
    def _matching(listing: Listing, passing: NDArray[np.int64] | None) -> NDArray[np.intp]:
        if passing is not None:
            return np.flatnonzero(np.isin(listing.ids, passing))
        is_kept = bytes(map(is_not, listing.statuses, repeat(None)))
        return np.flatnonzero(np.frombuffer(is_kept, bool))

    def _rank_all(self) -> None:
        ranks = np.arange(len(self._listing.ids), dtype=np.int64)
        if self.by_doubt:
            ranks[np.argsort(-np.array(self._listing.urgencies), kind="stable")] = ranks.copy()
        self._ranks = array("q", ranks.tobytes())

    def _arrange(self, places: NDArray[np.intp], listing: Listing | None = None) -> None:
        """Make these places the rows, in a new listing if there is one."""
        self.beginResetModel()
        if listing is not None:
            self._listing = listing
            self._rank_all()
        rows = places[np.argsort(np.array(self._ranks)[places])]
        urgencies = np.array(self._listing.urgencies)
        # The place of each row. Their ranks ascend, so bisection finds a row.
        self._rows = array("q", rows.astype(np.int64).tobytes())
        self._waiting = bytearray((urgencies[rows] >= WAITING).tobytes())
        self.endResetModel()

    def _keep(self, item: Item) -> None:
        if len(self._kept) >= MOST_KEPT:
            self._kept.clear()
            self._entries.clear()
        self._kept[item.id] = item

    def _id_at(self, row: int) -> int:
        return self._listing.ids[self._rows[row]]

    def _place(self, item: int) -> int | None:
        places = self._listing.places
        return places[item] if item in places else places.get(self.entry(item).id)

    def _rank(self, item: int) -> int:
        place = self._place(item)
        return -1 if place is None else self._ranks[place]

    def _before(self, item: int) -> int:
        return bisect_left(self._rows, self._rank(item), key=self._ranks.__getitem__)

    def _after(self, item: int) -> int:
        return bisect_right(self._rows, self._rank(item), key=self._ranks.__getitem__)
