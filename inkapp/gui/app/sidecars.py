"""Reads the labels of pictures and ink in the background, so that the counts are right."""

from functools import partial

from PySide6.QtCore import QObject

from inkapp.gui.app.project_view import ProjectView
from inkapp.gui.workers import Worker
from inkapp.tasks.batch.running import Report
from inkapp.tasks.projects.sweep import sweep


class SidecarSweep(QObject):
    """A pass over all the items. One that is opened meanwhile gets its labels as it loads."""

    def __init__(self, view: ProjectView) -> None:
        super().__init__(view)
        self.worker = Worker("sidecars", self)
        self._view, self._reader = view, view.workspace.pictures.sidecars
        self._has_changed = False
        self.worker.progressed.connect(self._follow)

    def start(self) -> None:
        self.worker.submit(partial(sweep, self._view.workspace.project, self._reader), self._finish)

    def _follow(self) -> None:
        view, changed = self._view, self._reader.changed
        while changed:
            self._has_changed, item = True, changed.popleft()
            view.items.put(view.workspace.project.item(item))
            if item == view.workspace.item:
                view.suggestions.catch_up()

    def _finish(self, report: Report) -> None:
        view = self._view
        self._follow()
        view.workspace.is_reading_labels = False
        view.workspace.labels_read.emit()
        if self._has_changed:
            view.items.reload()
            view.suggestions.catch_up()
            view.learning.catch_up()
            view.dashboard.read_again()
        lines = ("Some labels cannot be read.",) * bool(report.problems) + report.notes
        if lines:
            view.jobs.report(" ".join(lines), report)
