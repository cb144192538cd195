"""Accepting the items whose suggestions have all been settled, since only those are exported."""

import time
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.gallery.contents import REST_PER_SEARCH
from inkapp.gui.dataset.gallery.judging import Judging
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workers import Worker
from inkapp.project.items import Kind, Status
from inkapp.project.objects import Origin, State
from inkapp.project.project import Project
from inkapp.project.search.filters import Filter

_ANSWERS = {
    "Partial: what is unmarked stays unknown": True,
    "Complete: what is unmarked is background": False,
}
_REVIEWED = Filter(
    statuses={Status.IN_PROGRESS},
    origins={Origin.MODEL, Origin.IMPORT},
    states={State.CONFIRMED, State.REJECTED},
)
"""An item that is half labelled by hand has no suggestion left either, but is not finished."""


class _Count(NamedTuple):
    """The finished items, and whether a picture is among them."""

    items: tuple[int, ...] = ()
    has_pictures: bool = False


class FinishedItems(QObject):
    """The items that wait only to be accepted, which a worker keeps count of."""

    changed = Signal()

    def __init__(self, project: Project, judging: Judging, prompt: Prompt) -> None:
        super().__init__(judging)
        self.worker = Worker("finished items", self)
        self._project, self._judging, self._prompt = project, judging, prompt
        self._count = _Count()
        self._writes, self._rested_at = -1, 0.0

    def __len__(self) -> int:
        return len(self._count.items)

    def handlers(self) -> Handlers:
        return {Command.ACCEPT_FINISHED: self._ask} if self._count.items else {}

    def catch_up(self) -> None:
        def done(count: _Count) -> None:
            self._rested_at = time.monotonic() + REST_PER_SEARCH * (time.monotonic() - start)
            self._count = count
            self.changed.emit()

        start = time.monotonic()
        if (
            self._writes != self._project.writes
            and start > self._rested_at
            and not self.worker.busy
        ):
            self._writes = self._project.writes
            self.worker.submit(partial(self._find, frozenset(self._judging.judged)), done)

    def _find(self, judged: frozenset[int], _: object) -> _Count:
        project = self._project
        begun = project.search.items(Filter(statuses=_REVIEWED.statuses)).tolist()
        reviewed = project.search.items(_REVIEWED).tolist() if begun else []
        items = project.bulk.finished(judged.intersection(begun).union(reviewed))
        return _Count(items, any(project.item(item).kind is Kind.IMAGE for item in items))

    def _ask(self) -> None:
        """Crops do not show what a model has missed, so only the user can rule that out."""
        items = self._count.items

        def answered(answer: str) -> None:
            if answer in _ANSWERS:
                self._judging.accept(items, partial_pictures=_ANSWERS[answer])

        if self._count.has_pictures:
            self._prompt.ask("Accept the pictures as", answered, choices=list(_ANSWERS))
        else:
            self._judging.accept(items, partial_pictures=False)
