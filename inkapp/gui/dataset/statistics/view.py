"""The statistics tab: its charts, and when they are worked out."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.statistics.charts import Charts
from inkapp.gui.dataset.statistics.duplicates import DuplicateList
from inkapp.gui.dataset.thumbnails import Thumbnails
from inkapp.gui.dataset.views import DatasetView, DatasetViews
from inkapp.gui.panels.plots import import_pyqtgraph
from inkapp.gui.panels.widgets import STRETCH, Line, column, row
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.project import Project
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.groups import Duplicates
from inkapp.tasks.statistics.projects import Statistics, project_statistics

LOOK_MS = 300
"""How often the tab looks for changes to the project, while it is shown."""

REST_PER_RUN, LONGEST_REST = 5, 20
"""The wait before a job runs again: a multiple of the time that it took, and seconds at most."""

READING = "Reading labels…"

T = TypeVar("T")


class StatisticsView(DatasetView):
    """The dataset in figures. They are worked out on workers, and only while it is shown.

    `class_chosen` sends the name of a class whose objects the user wants to see.
    """

    class_chosen = Signal(str)

    def __init__(self, workspace: Workspace, views: DatasetViews, pictures: Thumbnails) -> None:
        super().__init__()
        self._workspace, project = workspace, workspace.project
        self.headline, self.charts, self.duplicates = (
            Line("heading"),
            Charts(),
            DuplicateList(pictures),
        )
        self._counting = _Follower("statistics", project, self._count, self._show, self)
        self._comparing = _Follower(
            "duplicates", project, self._compare, self.duplicates.show_groups, self
        )
        self._importer = Worker("plots", self)
        self._has_plots = False
        self._timer = QTimer(self, interval=LOOK_MS)
        self.headline.setText("Counting…")

        left = column(self.charts.classes, self.duplicates, STRETCH, spacing=16)
        left.setStretch(0, 3)
        left.setStretch(1, 2)
        halves = row(left, self.charts.others, spacing=24)
        halves.setStretch(0, 6)
        halves.setStretch(1, 5)
        layout = column(self.headline, halves, margin=14, spacing=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.charts.classes.table)

        self._timer.timeout.connect(self._catch_up)
        workspace.labels_read.connect(self._counting.outdate)
        self._comparing.worker.progressed.connect(self._show_progress)
        self.charts.classes.table.clicked.connect(lambda index: self._choose(index.row()))
        self.duplicates.visited.connect(views.visit)

    @property
    def workers(self) -> tuple[Worker, ...]:
        return self._counting.worker, self._comparing.worker, self._importer

    def handlers(self) -> Handlers:
        return {Command.ACCEPT: self._open}

    def advice(self) -> str:
        return with_keys(
            "Click a class to see its objects, or a duplicate to open it. {DATASET} goes back."
        )

    def shut(self) -> None:
        self._timer.stop()
        for worker in self.workers:
            worker.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self._catch_up(is_urgent=True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.charts.refresh()

    def _catch_up(self, is_urgent: bool = False) -> None:
        """The figures come first. Duplicates wait for the labels, which tell the subsets."""
        self._counting.catch_up(is_urgent)
        if self.charts.statistics and not self._workspace.is_reading_labels:
            self._comparing.catch_up(is_urgent)

    def _count(self, _: Progress) -> tuple[bool, Statistics]:
        return not self._workspace.is_reading_labels, project_statistics(self._workspace.project)

    def _compare(self, progress: Progress) -> Sequence[Duplicates]:
        from inkapp.tasks.statistics.duplicates import project_duplicates

        return project_duplicates(self._workspace.project, progress)

    def _show(self, counted: tuple[bool, Statistics]) -> None:
        is_final, statistics = counted
        headline = wording.headline(statistics.census)
        self.headline.setText(headline if is_final else f"{READING} So far: {headline}")
        self.charts.show_statistics(statistics)
        if not self._has_plots:
            self._has_plots = True
            self._importer.submit(import_pyqtgraph, self.charts.add_plots)

    def _show_progress(self, share: float, _: str) -> None:
        self.duplicates.summary.setText(f"looking… {share:.0%}")

    def _choose(self, place: int) -> None:
        self.class_chosen.emit(self.charts.classes.bars[place].name)

    def _open(self) -> None:
        """Follow the marked row of the list that has the keys."""
        table, follow = self.charts.classes.table, self._choose
        if self.duplicates.table.hasFocus():
            table, follow = self.duplicates.table, self.duplicates.visit
        if table.currentIndex().isValid():
            follow(table.currentIndex().row())


class _Follower(Generic[T]):
    """A job that is run again when the project has changed, with rests in between."""

    def __init__(
        self,
        name: str,
        project: Project,
        work: Callable[[Progress], T],
        show: Callable[[T], object],
        parent: QObject,
    ) -> None:
        self.worker = Worker(name, parent)
        self._project, self._work, self._show = project, work, show
        self._writes: int | None = None
        self._rested_at = 0.0

    def outdate(self) -> None:
        self._writes, self._rested_at = None, 0

    def catch_up(self, is_urgent: bool) -> None:
        is_rested = is_urgent or time.monotonic() > self._rested_at
        if self._writes != self._project.writes and is_rested and not self.worker.busy:
            self._writes = self._project.writes
            self.worker.submit(self._work, partial(self._finish, time.monotonic()))

    def _finish(self, start: float, result: T) -> None:
        now = time.monotonic()
        self._rested_at = now + min(REST_PER_RUN * (now - start), LONGEST_REST)
        self._show(result)
