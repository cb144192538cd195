"""Reads the labels of pictures and ink in the background, so that the counts are right."""

from functools import partial

from PySide6.QtCore import QObject

from inkapp.gui.app.project_view import ProjectView
from inkapp.gui.workers import Worker
from inkapp.progress import Progress
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Report
from inkapp.tasks.projects.loading import bring_labelled


class SidecarSweep(QObject):
    """A pass over all the items. One that is opened meanwhile gets its labels as it loads."""

    def __init__(self, view: ProjectView) -> None:
        super().__init__(view)
        self.worker = Worker("sidecars", self)
        self._view, self._reader = view, view.workspace.pictures.sidecars
        self._has_changed = False
        self.worker.progressed.connect(self._follow)

    def start(self) -> None:
        self.worker.submit(partial(self._sweep, self._view.workspace.project), self._finish)

    def _sweep(self, project: Project, progress: Progress) -> Report:
        for item in bring_labelled(project, progress):
            self._reader.changed.append(item)
        return self._reader.bring_all(progress)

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
        if self._has_changed:
            if view.items.by_doubt:
                view.items.sort_again()
            view.suggestions.catch_up()
            view.learning.catch_up()
            view.dashboard.read_again()
        lines = ("Some labels cannot be read.",) * bool(report.problems) + report.notes
        if lines:
            view.jobs.report(" ".join(lines), report)
