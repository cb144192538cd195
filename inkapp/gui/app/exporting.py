"""Exporting from the window: the dialog, its forecast and the job.

The file formats are imported on the workers, so that a project opens without them.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inkapp.gui.app.jobs import Jobs
from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.panel import ItemsPanel
from inkapp.gui.panels.export import ExportDialog, Holdings
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.tasks.batch.running import Report

if TYPE_CHECKING:
    from inkapp.tasks.export.forecast import Rehearsal


class Exporting:
    """The Export command. Its own `worker` makes forecasts, and the export is one of the jobs."""

    def __init__(
        self,
        workspace: Workspace,
        items: ItemsPanel,
        jobs: Jobs,
        settings: Settings,
        parent: QWidget,
    ) -> None:
        self.worker = Worker("forecast", parent)
        self._workspace, self._project = workspace, workspace.project
        self._items, self._jobs, self._settings, self._parent = items, jobs, settings, parent

    @cached_property
    def dialog(self) -> ExportDialog:
        dialog = ExportDialog(self._parent, self._project.folder, self._settings)
        dialog.changing.connect(self.worker.cancel)
        dialog.changed.connect(self._forecast)
        dialog.finished.connect(lambda _: self.worker.cancel())
        dialog.accepted.connect(self._export)
        return dialog

    def handlers(self) -> Handlers:
        if self._jobs.worker.busy or (item := self._workspace.item) is None:
            return {}
        return {Command.EXPORT: partial(self._ask, item)}

    def _ask(self, item: int) -> None:
        selected, listed = self._items.selected(), self._items.listed()

        def survey(_: Progress) -> Holdings:
            project, tracings = self._project, self._project.tracings
            kinds, count = frozenset(e.kind for e in project.items()), len(tracings.entries())
            entry, sources = tracings.entry(item).id, tuple(project.source_fields(item))
            return Holdings(project.item(item), entry, kinds, count, selected, listed, sources)

        self._jobs.worker.submit(survey, self.dialog.ask)

    def _forecast(self) -> None:
        """The counts come first, since the losses take as long as encoding everything."""
        options, card = self.dialog.options(), self.dialog.forecast

        def count(progress: Progress) -> "Rehearsal":
            from inkapp.tasks.export.forecast import Rehearsal

            return Rehearsal(options, self._project, progress)

        def counted(rehearsal: "Rehearsal") -> None:
            card.tell(rehearsal.counts)
            self.worker.submit(rehearsal.run, card.tell, card.fail)

        self.worker.submit(count, counted, card.fail)

    def _export(self) -> None:
        options, notice = self.dialog.options(), self._jobs.notice

        def work(progress: Progress) -> Report:
            from inkapp.tasks.export.job import Export

            return Export(**vars(options)).of_project(self._project, progress)

        def done(report: Report) -> None:
            outcome = f"Exported {report.summary(f' to {options.folder}')}"
            if report.problems:
                self._jobs.report(outcome, report)
            else:
                notice.offer(outcome, "Show folder", partial(notice.reveal, options.folder))

        self._jobs.worker.submit(work, done)
