"""The worker for long jobs, exporting among them, and how their outcomes are reported."""

import logging
from functools import partial

from PySide6.QtWidgets import QWidget

from inkapp.gui.actions import Handlers
from inkapp.gui.commands import Command
from inkapp.gui.panels.export import ExportDialog
from inkapp.gui.panels.notice import Notice
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.tasks.batch import Report
from inkapp.tasks.exporting import Export

_log = logging.getLogger(__name__)


class Jobs:
    """Runs one job at a time, while labelling goes on."""

    def __init__(self, workspace: Workspace, notice: Notice, parent: QWidget) -> None:
        self._project = workspace.project
        self.notice = notice
        self.export_dialog = ExportDialog(parent, self._project.folder, self._export)
        self.worker = Worker("jobs", parent)
        self.worker.failed.connect(notice.warn)
        # Even a job that was cancelled at its very end may have stored a model.
        self.worker.busy_changed.connect(workspace.reload)

    def handlers(self) -> Handlers:
        if self.worker.busy:
            return {}
        return {Command.EXPORT: self.export_dialog.open}

    def _export(self, export: Export) -> None:
        self.worker.submit(
            partial(export.of_project, self._project),
            lambda report: self.report(
                f"Exported {report.summary(f' to {export.folder}')}", report
            ),
        )

    def report(self, outcome: str, report: Report) -> None:
        for problem in report.problems:
            _log.error("%s", problem)
        if report.problems:
            self.notice.warn(
                f"{outcome} Help > Show log lists what failed, first: {report.problems[0]}"
            )
        else:
            self.notice.tell(outcome)
