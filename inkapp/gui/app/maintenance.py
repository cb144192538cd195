"""Looks after an open project in the background: its files, their labels, and its backup."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog

from inkapp.errors import InkappError
from inkapp.gui.app.project_view import ProjectView
from inkapp.gui.app.sidecars import SidecarSweep
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workers import Worker, explain
from inkapp.project.items import Item
from inkapp.project.store.faults import Damaged
from inkapp.tasks.projects.files import Mismatch, find_mismatch, relink
from inkapp.tasks.projects.opening import Changes, Opened, rescan

SETTLE_MS = 1000
"""The wait from showing the first item to the backup and the rescan."""

LEAST_BACKUP_MS = 30_000
REST_PER_BACKUP = 100
"""The wait for the next backup, as a multiple of the time that the last one took."""


class Maintenance(QObject):
    """The background upkeep of an open project.

    `damage_found` is sent if a backup finds the project's file damaged.
    """

    handlers_changed = Signal()
    damage_found = Signal()

    def __init__(self, view: ProjectView, opened: Opened, notice: Notice) -> None:
        super().__init__(view)
        self.worker, self.source_checks = Worker("maintenance", self), Worker("sources", self)
        self.sweep = SidecarSweep(view)
        self._view, self._workspace, self._notice = view, view.workspace, notice
        self._project = opened.project
        self._missing: Item | None = None
        self._is_source_checked = False
        self._said = ""
        self._moves = self._project.sources.moves
        self._backup_error = ""
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._take_turn)
        self._unscanned, self._checked = opened.changes is None, False

        workers = self.worker, self.source_checks, self.sweep.worker, view.items.worker
        for worker in (*workers, *view.statistics.workers):
            worker.failed.connect(notice.warn)
        self._workspace.item_opened.connect(self._leave_source)
        self._workspace.changed.connect(self._check_source)
        view.jobs.imported.connect(self._catch_up)
        self._workspace.changed.connect(self._begin)
        if opened.item is None:
            self._begin()
        if opened.changes is not None:
            self._report(opened.changes)

    def handlers(self) -> Handlers:
        return {Command.RELINK: partial(self._ask, self._missing)} if self._missing else {}

    def close(self) -> None:
        self._timer.stop()
        self.worker.close()
        self.source_checks.close()
        self.sweep.worker.close()

    def _begin(self) -> None:
        """All else waits for the first item."""
        workspace = self._workspace
        if workspace.page or workspace.problem or workspace.item is None:
            workspace.changed.disconnect(self._begin)
            if not self._view.items.is_whole:
                self._view.items.reload()
            if not self._unscanned:
                self.sweep.start()
            self._timer.start()

    def _take_turn(self) -> None:
        if not self._checked or self._project.backups.is_behind:
            self._checked = True
            self.worker.submit(lambda _: self._back_up(), self._backed_up)
        else:
            self._timer.start()
        if self._unscanned:
            self._unscanned = False
            self.worker.submit(partial(rescan, self._project), self._scanned)

    def _back_up(self) -> float | InkappError:
        start = time.monotonic()
        try:
            self._project.backups.make()
        except InkappError as error:
            return error
        return time.monotonic() - start

    def _backed_up(self, outcome: float | InkappError) -> None:
        if isinstance(outcome, Damaged):
            self.damage_found.emit()
        elif isinstance(outcome, InkappError):
            if str(outcome) != self._backup_error:
                self._backup_error = explain(outcome)
                self._notice.warn(f"No backup was made. {outcome}")
            self._timer.start(LEAST_BACKUP_MS)
        else:
            self._timer.start(max(LEAST_BACKUP_MS, int(1000 * outcome * REST_PER_BACKUP)))

    def _scanned(self, changes: Changes) -> None:
        if changes != Changes():
            self._catch_up()
            self._report(changes)
        self.sweep.start()

    def _catch_up(self) -> None:
        self._view.items.reload()
        if self._missing is not None:
            self._workspace.reopen()
        elif self._workspace.item is None and (first := self._project.tracings.first_to_review()):
            self._workspace.turn_to(first)

    def _report(self, changes: Changes) -> None:
        first = self._project.sources.first_item(changes.missing[0]) if changes.missing else None
        if first is not None:
            self._notice.offer(changes.summary, "Show", partial(self._workspace.turn_to, first))
        elif changes.summary:
            self._notice.tell(changes.summary)

    def _leave_source(self) -> None:
        if self._said == self._notice.message.text():
            self._notice.hide()
        self._missing, self._is_source_checked = None, False
        self.source_checks.cancel()

    def _check_source(self) -> None:
        """Wait for the item to load, since that brings in its labels."""
        workspace, item = self._workspace, self._workspace.item
        if item is None or self._is_source_checked or not (workspace.page or workspace.problem):
            return
        self._is_source_checked = True
        if self._moves != self._project.sources.moves:  # Loading it may have followed a swap.
            self._moves = self._project.sources.moves
            self._view.items.reload()
        if workspace.page and (problem := self._project.sidecars.problem(item)):
            self._said = f"This picture's labels cannot be read. {problem}"
            self._notice.warn(self._said)
        self.source_checks.submit(lambda _: self._compare(item), lambda found: self._warn(*found))

    def _compare(self, item: int) -> tuple[Item, Mismatch | None]:
        listed = self._project.item(item)
        try:
            return listed, find_mismatch(self._project, listed)
        except InkappError:  # The page says why its file cannot be read.
            return listed, None

    def _warn(self, item: Item, mismatch: Mismatch | None) -> None:
        if mismatch is None:
            return
        act: Callable[[], object]
        if mismatch.fingerprint is None:
            self._missing = item
            button, act = Command.RELINK.text, partial(self._ask, item)
            self.handlers_changed.emit()
        else:
            button = "Keep the labels"
            act = partial(self._project.sources.set_fingerprint, item.id, mismatch.fingerprint)
        self._said = mismatch.message
        self._notice.offer(mismatch.message, button, act)

    def _ask(self, item: Item) -> None:
        def chosen(path: Path) -> None:
            work = partial(relink, self._project, item, path)
            self.worker.submit(lambda _: work(), lambda _: self._catch_up())

        mode = QFileDialog.FileMode.ExistingFile
        ask_for_path(self._view, f"Find {item.path}", mode, chosen, self._project.folder)
