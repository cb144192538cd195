"""The open project and the item in hand. Every edit goes to the store through here."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from inkapp.errors import InkappError
from inkapp.gui.input_queue import InputQueue
from inkapp.gui.prefetch import Loaded, Prefetcher, load
from inkapp.gui.workers import Worker
from inkapp.project.items import Kind
from inkapp.project.page import Page, SomePage
from inkapp.project.project import Project
from inkapp.project.store.history import Step
from inkapp.tasks.projects.loading import LoadedPicture, PictureCache

RETRY_MS = 2000
MOST_ANNOUNCED = 100
"""Past so many changed items, reading the whole list on a worker is easier on the window."""
MOST_ACCEPTED_AT_ONCE = 300
"""Confirming more suggestions than this is left to a worker."""

QUEUED = "Queued input"
MERGING = "A merge is running. Wait for it, or cancel it."
STORING = "A large edit is being stored. Try again in a moment."
UNSTORED = "The last edit is not stored yet. Wait for it to be, or undo it."


class _Edit(NamedTuple):
    """An edit that is not in the store, and the page that it made."""

    label: str
    page: Page[Any]
    run: object


class Workspace(QObject):
    """The current page, with the signals that tell the widgets when it changes.

    Input that has to wait, and all that follows, does so in an `InputQueue`.

    An edit that the store turns down stays on the page, and is tried again until it is stored or
    undone. Meanwhile the page may be edited further, but not left.

    Attributes:
        page: None while there is no item, while it loads, and if it cannot be read.
        picture: The pixels that go with the page, if it is a picture's.
        underlay: The picture that the page was traced from, if any and if it can be read.
        seen: The items that have been shown.
        problem: Why the item cannot be read, if so.
        is_merging: While it is, edits are refused, as they would wait and then be out of date.
        store_error: Why the latest edit is not stored, if so.
        is_reading_labels: Whether files may still hold labels that the project lacks. Until
            `labels_read` is sent, no count of the dataset is final.
        remarked: Sends a line for the user on why a command did nothing.
        announced: Sends a line on what a command did.
        stepped: Sends a few words on what was undone or redone, and none at the next edit.
        many_updated: Sent in place of `item_updated`, when any of the items may have changed.
        queued: Sent when input begins to wait for the page's suggestion.
    """

    item_opened = Signal()
    changed = Signal()
    item_updated = Signal(int)
    remarked = Signal(str)
    announced = Signal(str)
    stepped = Signal(str)
    queued = Signal()
    labels_read = Signal()
    many_updated = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.item: int | None = None
        self.page: Page[Any] | None = None
        self.picture: LoadedPicture | None = None
        self.underlay: LoadedPicture | None = None
        self.pictures = PictureCache(project)
        self.classes = project.classes()
        self.seen: set[int] = set()
        self.problem = ""
        self.is_merging = False
        self.store_error = ""
        self.is_reading_labels = True
        self._queue = InputQueue(self)
        self._queue.changed.connect(self.changed)
        self._queue.grew.connect(self.queued)
        self._queue.refused.connect(self.remarked)
        self._queue.arrived.connect(self.open)
        self._stored: Page[Any] | None = None
        self._unstored: list[_Edit] = []
        self._undone: list[_Edit] = []
        self._run: tuple[object, int, int] | None = None  # With the item and revision it left.
        self._read = partial(load, project, self.pictures)
        self.prefetcher = Prefetcher(self._read, self)
        self._loader = Worker("load", self)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._store)

    @property
    def is_waiting(self) -> bool:
        """Whether any input is queued, or a worker is storing some."""
        return self._queue.is_waiting

    @property
    def previews(self) -> list[object]:
        """One for each queued input, in order. It is None where there is nothing to show."""
        return self._queue.previews

    @property
    def next_undo(self) -> str:
        """The label of what undo would take back, or nothing."""
        return QUEUED if self._queue.can_take_back else self._next_step()

    def _next_step(self) -> str:
        step = self._unstored[-1] if self._unstored else self.project.next_undo()
        return step.label if step else ""

    @property
    def next_redo(self) -> str:
        step = self._undone[-1] if self._undone else self.project.next_redo()
        return step.label if step else ""

    def turn_to(self, entry: int) -> None:
        """Open a row of the list on the side that suits, unless it is in hand."""
        if self.item is None or self.project.tracings.other_side(self.item) != entry:
            self.open(self.side_to_open(entry))

    def side_to_open(self, entry: int) -> int:
        """On starting, the item that was last worked on tells whether the user is tracing."""
        tracings, step = self.project.tracings, None if self.item else self.project.next_undo()
        if not self.is_merging:
            with suppress(InkappError):  # The store may have no room for a new tracing.
                return tracings.side_to_open(entry, step.item if step else self.item)
        return tracings.front(entry)

    def open(self, item: int) -> None:
        """Turn to an item: at once if it was prefetched, or else when a worker has read it."""
        if self.is_waiting:
            self._queue.destination = item  # All that waits is about the page that shows.
            return
        if item == self.item or not self.is_stored():
            return
        if self.page is not None:
            self.prefetcher.keep(Loaded(self.page, self.picture or self.underlay))
        self.item, self.page, self.picture, self.problem = item, None, None, ""
        self.underlay, self._undone = None, []
        self._loader.cancel()
        self.item_opened.emit()
        self.changed.emit()
        if ready := self.prefetcher.take(item):
            self._loaded(ready)
        else:
            self._loader.submit(lambda _: self._read(item), self._loaded, self._failed)

    def leave(self) -> None:
        """Have no item in hand, as when the last one is removed."""
        if not self.is_waiting and self.is_stored():
            self._loader.cancel()
            self.item, self.picture, self.underlay, self.problem = None, None, None, ""
            self.item_opened.emit()
            self._show(None)

    def reopen(self) -> None:
        """Read the item in hand afresh, as when its missing file is back."""
        if self.item is not None and not self.is_waiting and self.is_stored():
            item, self.item = self.item, None
            self.open(item)

    def page_of(self, kind: type[SomePage]) -> SomePage | None:
        """Return the page in hand, if it is of this kind."""
        return self.page if isinstance(self.page, kind) else None

    def attempt(self, act: Callable[[], object], preview: object = None) -> None:
        """Act on the user's input: now, or when the suggestion that it needs has come.

        If it raises `InkappError`, the user is told.
        """
        if self.is_merging:
            self.remarked.emit(MERGING)
        else:
            self._queue.add(act, preview)

    def drop_queue(self) -> None:
        self._queue.clear()

    def edit(
        self,
        kind: type[SomePage],
        label: str,
        change: Callable[[SomePage], SomePage],
        then: Callable[[], object] | None = None,
        preview: object = None,
        run: object = None,
    ) -> None:
        """Change the page as one step to undo, and `then` go on if the change applied.

        Edits with an equal `run` are one step, as long as nothing comes between them.
        """

        def act() -> None:
            if (page := self.page_of(kind)) is not None:
                self._unstored.append(_Edit(label, change(page), run))
                self._undone.clear()
                self.stepped.emit("")
                self._store()
                if then:
                    then()

        self.attempt(act, preview)

    def perform(
        self, operation: Callable[[Project], object], then: Callable[[], object] | None = None
    ) -> None:
        """Change the project other than by editing the page, and `then` go on if that worked."""

        def act() -> None:
            self._perform(operation)
            if then:
                then()

        self.attempt(act)

    def accept(
        self,
        check: Callable[[Page[Any]], object],
        then: Callable[[], object],
        as_partial: bool | None,
    ) -> None:
        """Accept the page unless `check` raises, and `then` go on."""

        def done(accepted: Page[Any]) -> None:
            self._follow(accepted)
            then()

        def act() -> None:
            if (page := self.page) is not None:
                self.require_stored()
                check(page)
                work = partial(self.project.accept, page, partial=as_partial)
                self._queue.store(work, done, is_slow=len(page.suggested) > MOST_ACCEPTED_AT_ONCE)

        self.attempt(act)

    def perform_at_once(self, operation: Callable[[Project], object]) -> bool:
        """Do what no queued input bears on, ahead of that, and tell whether it worked."""
        try:
            self._perform(operation)
        except InkappError as error:
            self.remarked.emit(str(error))
            return False
        return True

    def undo(self) -> None:
        def act() -> None:
            told = f"Undone: {self._next_step()}"
            if self._unstored:
                self._undone.append(self._unstored.pop())
                self._store()
                self.stepped.emit(told)
            else:
                self._replay(told, forwards=False)

        if self._queue.can_take_back:
            self._queue.take_back()
            self.stepped.emit(f"Undone: {QUEUED}")
        else:
            self.attempt(act)

    def redo(self) -> None:
        def act() -> None:
            told = self.next_redo and f"Redone: {self.next_redo}"
            if self._undone:
                self._unstored.append(self._undone.pop())
                self._store()
                self.stepped.emit(told)
            else:
                self._replay(told, forwards=True)

        self.attempt(act)

    def reload(self, newer: Page[Any] | None = None) -> None:
        """Catch up with the store. A snapshot that a worker has read spares reading it here."""
        if self.store_error or self._queue.is_storing:
            return
        page = self.page
        if page and newer and (newer.item, newer.revision) == (page.item, page.revision):
            page = newer
        self._show(page and self.project.refreshed(page))
        self._queue.resume()

    def follow_edit(self, items: Collection[int] | None) -> None:
        """Catch up with an edit that a worker has stored, of these items or else of any."""
        if items is None or len(items) > MOST_ANNOUNCED:
            self.many_updated.emit()
        else:
            for item in items:
                self.item_updated.emit(item)
        self._undone.clear()
        self.reload()

    def require_stored(self) -> None:
        if self.is_merging:
            raise InkappError(MERGING)
        if self._queue.is_storing:
            raise InkappError(STORING)
        if self.store_error:
            raise InkappError(UNSTORED)

    def is_stored(self) -> bool:
        """Tell whether all work is stored, and if it is not, tell the user too."""
        if self.store_error:
            self.remarked.emit(UNSTORED)
        return not self.store_error

    def close(self) -> None:
        self._retry.stop()
        self._loader.close()
        self._queue.worker.close()
        self.prefetcher.worker.close()

    def _perform(self, operation: Callable[[Project], object]) -> None:
        self.require_stored()
        operation(self.project)
        self._follow()

    def _follow(self, newer: Page[Any] | None = None) -> None:
        """Catch up with a step. The snapshot that it made spares reading that back."""
        if newer and self.page and newer.item == self.page.item:
            self.page = newer
        self._undone.clear()
        self.reload()

    def _replay(self, told: str, *, forwards: bool) -> None:
        self.require_stored()
        project, page = self.project, self.page

        def work() -> tuple[Step | None, Page[Any] | None]:
            return project.redo() if forwards else project.undo(), page and project.refreshed(page)

        def done(outcome: tuple[Step | None, Page[Any] | None]) -> None:
            self._visit(outcome[0])
            self._follow(outcome[1])
            self.stepped.emit(told)

        self._queue.store(work, done, is_slow=project.is_slow_to_replay(forwards=forwards))

    def _store(self) -> None:
        """Store the waiting edits in turn, each as a step of its own."""
        assert self._stored is not None
        self._retry.stop()
        self.store_error = ""
        while self._unstored:
            label, page, run = self._unstored[0]
            joins = run is not None and self._run == (run, page.item, self._stored.revision)
            try:
                self._stored = self.project.save(label, page.on_top_of(self._stored), joins=joins)
            except InkappError as error:
                self.store_error, self.page = str(error), self._unstored[-1].page
                self._retry.start()
                self.changed.emit()
                return
            del self._unstored[0]
            self._run = run, page.item, self._stored.revision
        self._show(self._stored)

    def _visit(self, step: Step | None) -> None:
        """Go to where a step was undone or redone, so that the user sees what changed."""
        if step is not None and step.item is not None:
            other = self.project.tracings.other_side(step.item)
            if step.work or self.project.item(step.item).traced_from:
                self.open(step.item)
            elif other is None or other != self.item:
                self.open(self.project.tracings.front(step.item))
            if other:
                self.item_updated.emit(other)
        elif step is not None:
            self.many_updated.emit()

    def _loaded(self, loaded: Loaded) -> None:
        page, pixels = loaded
        self.picture, self.underlay = (None, pixels) if page.kind is Kind.INK else (pixels, None)
        self.seen.add(page.item)
        # A class edit, an undo or a suggestion may have come since the snapshot was taken.
        self._show(self.project.refreshed(page))

    def _failed(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _show(self, page: Page[Any] | None) -> None:
        self.page = self._stored = page
        self.classes = page.classes if page else self.project.classes()
        if self.item is not None:
            self.item_updated.emit(self.item)
        self.changed.emit()
