"""The worker for long jobs, importing among them, and how outcomes are reported.

The file formats are imported on the worker, so that a project opens without them.
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workers import T, Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.tasks.batch.running import Report

_log = logging.getLogger(__name__)


class Jobs(QObject):
    """The long jobs, which run one at a time while labelling goes on.

    `imported` follows any attempt to import or merge.
    """

    imported = Signal()

    def __init__(self, workspace: Workspace, notice: Notice, parent: QWidget) -> None:
        super().__init__(parent)
        self._project, self._parent = workspace.project, parent
        self._is_importing = False
        self.notice = notice
        self.worker = Worker("jobs", parent)
        self.worker.failed.connect(notice.warn)
        # Even a job that was cancelled at its very end may have stored a model.
        self.worker.busy_changed.connect(lambda _: workspace.reload())
        self.worker.busy_changed.connect(self._after_import)

    def handlers(self) -> Handlers:
        if self.worker.busy:
            return {}
        modes, ask = QFileDialog.FileMode, partial(ask_for_path, self._parent, "Import")
        return {
            Command.IMPORT: partial(ask, modes.Directory, self._import),
            Command.IMPORT_FILE: partial(ask, modes.ExistingFile, self._import),
        }

    def bring_in(self, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """Start a job that may add items and change the labels of any."""
        self._is_importing = True
        self.worker.submit(work, done)

    def report(self, outcome: str, report: Report) -> None:
        for problem in report.problems:
            _log.error("%s", problem)
        if report.problems:
            first = report.problems[0]
            self.notice.warn(f"{outcome} Help > Show log lists what failed, first: {first}")
        else:
            self.notice.tell(outcome)

    def _import(self, path: Path) -> None:
        def work(progress: Progress) -> Report:
            from inkapp.tasks.importing import import_into

            return import_into(self._project, [path], progress)

        self.bring_in(work, lambda done: self.report(f"Imported {done.summary()}", done))

    def _after_import(self, busy: bool) -> None:
        if self._is_importing and not busy:
            self._is_importing = False
            self.imported.emit()
