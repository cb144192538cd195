"""Finding what is most in doubt: among the items, and among the objects of the one in hand.

Going to an object of any item.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject

from inkapp.errors import InkappError
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.editor import Editor
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.items import Item
from inkapp.project.models import ModelRole
from inkapp.project.settings import Switch
from inkapp.tasks.suggesting import resources_of, suggest_ahead

BATCH = 20
SORT_SECONDS = 1.0
"""The least time from one sorting of the list to the next, while items are being rated."""


class Rater(QObject):
    """The background job that gives each item to review a suggestion.

    It runs while the list is sorted by doubt, or the gallery asks. `remaining` counts its queue.
    """

    def __init__(self, workspace: Workspace, items: ItemList) -> None:
        super().__init__(workspace)
        self.worker = Worker("rate", self)
        self._workspace, self._project, self._items = workspace, workspace.project, items
        self._resources = resources_of(self._project, workspace.pictures)
        self._models: list[int | None] | None = None
        self._sorted_at = 0.0
        self._is_asked = False
        self.remaining = 0
        workspace.changed.connect(self._follow)
        items.order_changed.connect(self._follow)

    def ask(self, is_asked: bool) -> None:
        self._is_asked = is_asked
        self._follow()

    def _follow(self) -> None:
        current = self._project.models.current_id
        models = None
        if self._items.by_doubt or self._is_asked:
            is_on = self._project.settings.is_on(Switch.SUGGESTING)
            models = [current(role) for role in ModelRole if is_on]
        if models != self._models:
            self._models, self.remaining = models, 0
            self.worker.cancel()
            if models is not None:
                self.worker.submit(lambda _: deque(self._project.records.unrated()), self._queue)

    def _queue(self, waiting: deque[int]) -> None:
        def rated(items: Sequence[Item]) -> None:
            for item in items:
                self._workspace.item_updated.emit(item.id)
            is_due = not waiting or time.monotonic() > self._sorted_at + SORT_SECONDS
            if is_due and self._items.by_doubt:
                self._items.sort_again()
                self._sorted_at = time.monotonic()
            self._queue(waiting)

        self.remaining = len(waiting)
        if waiting:
            taken = [waiting.popleft() for _ in range(min(BATCH, len(waiting)))]
            batch = [self._items.item(item) for item in taken if item != self._workspace.item]
            self.worker.submit(partial(self._rate, batch), rated)

    def _rate(self, items: Sequence[Item], progress: Progress) -> Sequence[Item]:
        for item in items:
            progress(0, "Rating")
            with suppress(InkappError):  # The user hears why on opening the item.
                suggest_ahead(self._resources, item.id, progress, seen=self._workspace.seen)
        return items


class DoubtTour:
    """A walk through the page's suggestions from the least sure. Any change starts it over."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._version: object = None
        self._visited = 0

    def handlers(self, editor: Editor) -> Handlers:
        page = self._workspace.page
        if page is None or not page.suggested:
            return {}
        version = page.item, page.revision, page.solved, page.outdated, page.models
        return {Command.MOST_DOUBTFUL: partial(self._advance, editor, version)}

    def _advance(self, editor: Editor, version: object) -> None:
        self._visited = self._visited + 1 if version == self._version else 0
        self._version = version
        if rows := editor.doubts():
            editor.go_to(rows[self._visited % len(rows)])


class ObjectFinder:
    """A way to an object of any item.

    `show` is given the id of the object that is sought, once its item has loaded.
    """

    def __init__(self, workspace: Workspace, show: Callable[[int], object]) -> None:
        self._workspace, self._show = workspace, show
        self._sought: tuple[int, int] | None = None

    def find(self, item: int, object_id: int | None) -> None:
        self._sought = None if object_id is None else (item, object_id)
        self._workspace.open(item)
        self.arrive()

    def arrive(self) -> None:
        if self._sought and self._workspace.page:
            (item, object_id), self._sought = self._sought, None
            if item == self._workspace.item:
                self._show(object_id)
