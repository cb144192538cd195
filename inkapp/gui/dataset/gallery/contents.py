"""Which objects the gallery shows, and in what order."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Ints
from inkapp.gui.dataset.views import NotedObject
from inkapp.gui.workers import Worker
from inkapp.progress import Progress
from inkapp.project.project import Project
from inkapp.project.search.filters import Filter, Order

REST_PER_SEARCH = 5
"""The wait before searching again unasked, as a multiple of the time that the last search took."""

_MIXER = 0x5851F42D4C957F2D
"""Any large odd number, to make one key of an item and an id."""


class Sort(StrEnum):
    """An order of the gallery, as it is offered."""

    DOUBT = "Most doubtful first"
    CLASS = "By class, then doubt"
    UNLIKENESS = "Most unlike its class first"
    SMALLEST = "Smallest first"
    LARGEST = "Largest first"
    STORED = "In the items' order"


_ORDERS = {
    Sort.DOUBT: Order.DOUBT,
    Sort.CLASS: Order.DOUBT,
    Sort.SMALLEST: Order.SMALLEST,
    Sort.LARGEST: Order.LARGEST,
}


@dataclass(frozen=True, eq=False)
class Listed:
    """Objects in order, by their items and their ids. Only a list that was `sent` has notes."""

    items: Ints = field(default_factory=lambda: np.zeros(0, int))
    ids: Ints = field(default_factory=lambda: np.zeros(0, int))
    sent: Sequence[NotedObject] = ()

    @classmethod
    def of(cls, sent: Sequence[NotedObject]) -> "Listed":
        items, ids = np.array([each[:2] for each in sent], np.int64).reshape(-1, 2).T
        return cls(items, ids, sent)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, place: int) -> NotedObject:
        return self.sent[place] if self.sent else NotedObject(*self.key(place))

    def key(self, place: int) -> tuple[int, int]:
        return int(self.items[place]), int(self.ids[place])

    def followed_by(self, kept: int, others: "Listed") -> "Listed":
        """Return the first few of these, and then those of the others that are not among them."""
        items, ids = self.items[:kept], self.ids[:kept]
        is_new = ~np.isin(others.items * _MIXER ^ others.ids, items * _MIXER ^ ids)
        return Listed(np.append(items, others.items[is_new]), np.append(ids, others.ids[is_new]))


class Contents(QObject):
    """The gallery's list of objects, which a worker finds.

    While the project changes, what the user has reached stays as it is, and only the rest follows.

    Attributes:
        title: That of the list that another view has sent, while that is shown.
        is_pending: Whether the list that was asked for is still to come.
        replaced: Sent for a new list.
        extended: Sends how many objects have stayed, when the others were found again.
    """

    replaced = Signal()
    extended = Signal(int)

    def __init__(self, project: Project, reached: Callable[[], int], parent: QObject) -> None:
        """`reached` counts the objects, from the first, that must not move."""
        super().__init__(parent)
        self.worker = Worker("gallery", self)
        self.listed = Listed()
        self.title = ""
        self.is_pending = False
        self._project, self._reached = project, reached
        self._search: Callable[[Progress], Listed] | None = None
        self._writes, self._rested_at = project.writes, 0.0

    def search(self, wanted: Filter, sort: Sort) -> None:
        self._search = partial(_find, self._project, wanted, sort)
        self._replace(Listed(), is_pending=True)
        self._submit(self._search, self._replace)

    def take(self, title: str, objects: Sequence[NotedObject]) -> None:
        self._search = None
        self._replace(Listed.of(objects), title)

    def catch_up(self) -> None:
        """Search again if anything was stored since, and the worker has had its rest."""
        is_due = self._writes != self._project.writes and time.monotonic() > self._rested_at
        if (search := self._search) and is_due and not self.worker.busy:
            listed, kept = self.listed, min(self._reached(), len(self.listed))
            self._submit(
                lambda progress: listed.followed_by(kept, search(progress)),
                partial(self._extend, kept),
            )

    def _submit(self, work: Callable[[Progress], Listed], use: Callable[[Listed], None]) -> None:
        def done(listed: Listed) -> None:
            self._rested_at = time.monotonic() + REST_PER_SEARCH * (time.monotonic() - start)
            use(listed)

        def failed(problem: str) -> None:
            if self.is_pending:
                self._replace(Listed())
            self.worker.failed.emit(problem)

        start, self._writes = time.monotonic(), self._project.writes
        self.worker.submit(work, done, failed)

    def _replace(self, listed: Listed, title: str = "", *, is_pending: bool = False) -> None:
        self.worker.cancel()
        self.listed, self.title, self.is_pending = listed, title, is_pending
        self.replaced.emit()

    def _extend(self, kept: int, listed: Listed) -> None:
        if min(self._reached(), len(self.listed)) > kept:  # The user has gone on meanwhile.
            self._writes = -1
        else:
            self.listed = listed
            self.extended.emit(kept)


def _find(project: Project, wanted: Filter, sort: Sort, progress: Progress) -> Listed:
    found = project.search.objects(wanted, _ORDERS.get(sort, Order.STORED))
    if sort is Sort.CLASS:
        ranks = {each.name: rank for rank, each in enumerate(project.classes())}
        by_id = [
            ranks.get(found.names.get(key, ""), len(ranks) + key)
            for key in range(max(found.names) + 1)
        ]
        found = found[np.take(by_id, found.records["class"]).argsort(kind="stable")]
    elif sort is Sort.UNLIKENESS:
        from inkapp.tasks.unlikeness import unlikeness

        scores = unlikeness(project, found.items.astype(np.int64), found.ids, progress)
        found = found[np.argsort(-scores, kind="stable")]
    return Listed(found.items.astype(np.int64), found.ids.copy())
