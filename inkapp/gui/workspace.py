"""The open project and the item in hand. Every edit goes to the store through here."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from inkapp.errors import InkappError
from inkapp.gui.canvas.badges import in_key_order
from inkapp.gui.prefetch import Loaded, Prefetcher, load
from inkapp.gui.workers import Worker
from inkapp.project.page import AnyPage, InkPage, SomePage
from inkapp.project.project import Project
from inkapp.project.store.history import Step
from inkapp.tasks.projects.loading import LoadedPicture, PictureCache

RETRY_MS = 2000
UNSTORED = "The last edit is not stored yet. Wait for it to be, or undo it."


class Workspace(QObject):
    """Holds the current page, and tells the widgets when it changes.

    An edit that the store turns down stays on the page, and is tried again until it is stored or
    undone. Meanwhile the page may be edited further, but not left.

    Attributes:
        page: None while there is no item, while it loads, and if it cannot be read.
        picture: The pixels that go with the page, if it is a picture's.
        underlay: The picture that the page was traced from, if any and if it can be read.
        problem: Why the item cannot be read, if so.
        store_error: Why the latest edit is not stored, if so.
        remarked: Sends a line for the user, such as why a command did nothing.
    """

    item_opened = Signal()
    changed = Signal()
    item_updated = Signal(int)
    remarked = Signal(str)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.item: int | None = None
        self.page: AnyPage | None = None
        self.picture: LoadedPicture | None = None
        self.underlay: LoadedPicture | None = None
        self.pictures = PictureCache(project)
        self.classes = in_key_order(project.classes())
        self.problem = ""
        self.store_error = ""
        self._label = ""
        self._read = partial(load, project, self.pictures)
        self.prefetcher = Prefetcher(self._read, self)
        self._loader = Worker("load", self)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._store)

    def open(self, item: int) -> None:
        """Turn to an item: at once if it was prefetched, or else when a worker has read it."""
        if item == self.item or not self.is_stored():
            return
        if self.page is not None:
            self.prefetcher.keep(Loaded(self.page, self.picture or self.underlay))
        self.item, self.page, self.picture, self.problem = item, None, None, ""
        self.underlay = None
        self._loader.cancel()
        self.item_opened.emit()
        self.changed.emit()
        if ready := self.prefetcher.take(item):
            self._loaded(ready)
        else:
            self._loader.submit(lambda _: self._read(item), self._loaded, self._failed)

    def page_of(self, kind: type[SomePage]) -> SomePage | None:
        """Return the page in hand, if it is of this kind."""
        return self.page if isinstance(self.page, kind) else None

    def edit(
        self, kind: type[SomePage], label: str, change: Callable[[SomePage], SomePage]
    ) -> bool:
        """Change the page as one step to undo, and tell whether the change applied."""
        if (page := self.page_of(kind)) is None:
            return False
        try:
            self.page, self._label = change(page), label
        except InkappError as error:
            self.remarked.emit(str(error))
            return False
        self._store()
        return True

    def perform(self, operation: Callable[[Project], object]) -> bool:
        """Change the project other than by editing the page, and tell whether that worked."""
        if not self.is_stored():
            return False
        try:
            operation(self.project)
        except InkappError as error:
            self.remarked.emit(str(error))
            return False
        self.reload()
        return True

    def undo(self) -> None:
        if self.store_error:
            self._retry.stop()
            self.store_error = ""
            self.reload()
        else:
            self.perform(lambda project: self._visit(project.undo()))

    def redo(self) -> None:
        self.perform(lambda project: self._visit(project.redo()))

    def reload(self) -> None:
        """Catch up with the store, which a worker may have written to."""
        if not self.store_error:
            self._show(self.page and self.project.refreshed(self.page))

    def adopt(self, page: InkPage) -> None:
        """Catch up from a snapshot that a worker has read, which spares reading it here."""
        if self.page and not self.store_error and self.page.item == page.item:
            is_current = self.page.revision == page.revision
            self._show(self.project.refreshed(page if is_current else self.page))

    def is_stored(self) -> bool:
        """Tell whether all work is stored, and if it is not, tell the user too."""
        if self.store_error:
            self.remarked.emit(UNSTORED)
        return not self.store_error

    def close(self) -> None:
        self._retry.stop()
        self._loader.close()
        self.prefetcher.worker.close()

    def _store(self) -> None:
        assert self.page is not None
        try:
            stored = self.project.save(self._label, self.page)
        except InkappError as error:
            self.store_error = str(error)
            self._retry.start()
            self.changed.emit()
        else:
            self._retry.stop()
            self.store_error = ""
            self._show(stored)

    def _visit(self, step: Step | None) -> None:
        """Go to where a step was undone or redone, so that the user sees what changed."""
        if step is not None and step.item is not None:
            self.open(step.item)
            if picture := self.project.item(step.item).traced_from:
                self.item_updated.emit(picture)

    def _loaded(self, loaded: Loaded) -> None:
        page, pixels = loaded
        self.picture, self.underlay = (
            (None, pixels) if isinstance(page, InkPage) else (pixels, None)
        )
        # A class edit, an undo or a suggestion may have come since the snapshot was taken.
        self._show(self.project.refreshed(page))

    def _failed(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _show(self, page: AnyPage | None) -> None:
        self.page = page
        self.classes = in_key_order(page.classes if page else self.project.classes())
        if self.item is not None:
            self.item_updated.emit(self.item)
        self.changed.emit()
