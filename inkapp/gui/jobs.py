"""The worker for long jobs, exporting among them, and how their outcomes are reported."""

import logging
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.gui.actions import Handlers
from inkapp.gui.commands import Command
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.widgets import ask_for_path, counted
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.tasks.batch import Report
from inkapp.tasks.exporting import export_project

_log = logging.getLogger(__name__)


class Jobs:
    """Runs one job at a time, while labelling goes on."""

    def __init__(self, workspace: Workspace, notice: Notice, parent: QWidget) -> None:
        self._project = workspace.project
        self.notice = notice
        self._parent = parent
        self.worker = Worker("jobs", parent)
        self.worker.failed.connect(notice.warn)
        # Even a job that was cancelled at its very end may have stored a model.
        self.worker.busy_changed.connect(workspace.reload)

    def handlers(self) -> Handlers:
        if self.worker.busy:
            return {}
        return {Command.EXPORT: self._ask_where}

    def _ask_where(self) -> None:
        mode, start = QFileDialog.FileMode.Directory, self._project.folder
        ask_for_path(self._parent, "Export accepted items to", mode, self._export, start)

    def _export(self, folder: Path) -> None:
        self.worker.submit(
            partial(export_project, self._project, folder),
            lambda report: self.report(
                f"Exported {counted(report.done, 'drawing')} to {folder}.", report
            ),
        )

    def report(self, outcome: str, report: Report) -> None:
        if report.left_out:
            outcome += f" Left out {report.left_out:,} not yet accepted."
        for problem in report.problems:
            _log.error("%s", problem)
        if report.problems:
            self.notice.warn(
                f"{outcome} {len(report.problems):,} failed, as Help > Show log lists. "
                f"The first: {report.problems[0]}"
            )
        else:
            self.notice.tell(outcome)
