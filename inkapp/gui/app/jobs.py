"""The worker for long jobs, importing and exporting among them, and how outcomes are reported.

The file formats are imported on the worker, so that a project opens without them.
"""

import logging
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.export import ExportDialog, Holdings
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.items import Status
from inkapp.tasks.batch.running import Report
from inkapp.tasks.export.splits import Split

_log = logging.getLogger(__name__)


class Jobs(QObject):
    """The long jobs, which run one at a time while labelling goes on.

    `imported` follows any attempt to import.
    """

    imported = Signal()

    def __init__(
        self, workspace: Workspace, notice: Notice, settings: Settings, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._project, self._parent = workspace.project, parent
        self._workspace, self._settings = workspace, settings
        self._is_importing = False
        self.notice = notice
        self.worker = Worker("jobs", parent)
        self.worker.failed.connect(notice.warn)
        # Even a job that was cancelled at its very end may have stored a model.
        self.worker.busy_changed.connect(lambda _: workspace.reload())
        self.worker.busy_changed.connect(self._after_import)

    @cached_property
    def export_dialog(self) -> ExportDialog:
        return ExportDialog(self._parent, self._project.folder, self._settings, self._export)

    def handlers(self) -> Handlers:
        if self.worker.busy:
            return {}
        modes, ask = QFileDialog.FileMode, partial(ask_for_path, self._parent, "Import")
        handlers: Handlers = {
            Command.IMPORT: partial(ask, modes.Directory, self._import),
            Command.IMPORT_FILE: partial(ask, modes.ExistingFile, self._import),
        }
        if (item := self._workspace.item) is not None:
            handlers[Command.EXPORT] = partial(self._ask_to_export, item)
        return handlers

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

        self._is_importing = True
        self.worker.submit(work, lambda done: self.report(f"Imported {done.summary()}", done))

    def _after_import(self, busy: bool) -> None:
        if self._is_importing and not busy:
            self._is_importing = False
            self.imported.emit()

    def _ask_to_export(self, item: int) -> None:
        def survey(_: Progress) -> Holdings:
            items = self._project.items()
            accepted = sum(each.status is Status.ACCEPTED for each in items)
            kinds = frozenset(each.kind for each in items)
            return Holdings(self._project.item(item), kinds, accepted)

        self.worker.submit(survey, self.export_dialog.ask)

    def _export(self, name: str, folder: Path, split: Split | None, unreviewed: bool) -> None:
        def work(progress: Progress) -> Report:
            from inkapp.tasks.export.job import Export

            return Export(name, folder, split, unreviewed).of_project(self._project, progress)

        def done(report: Report) -> None:
            outcome = f"Exported {report.summary(f' to {folder}')}"
            if report.problems:
                self.report(outcome, report)
            else:
                self.notice.offer(outcome, "Show folder", partial(self.notice.reveal, folder))

        self.worker.submit(work, done)
