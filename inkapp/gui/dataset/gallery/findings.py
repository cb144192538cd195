"""The findings of a check as a list in the gallery, and the two ways to settle one."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QObject

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.gallery.judging import Judging
from inkapp.gui.dataset.gallery.sheet import Sheet
from inkapp.gui.dataset.views import DatasetViews, NotedObject
from inkapp.gui.workers import Worker
from inkapp.project.checks.findings import Fault
from inkapp.project.checks.store import OpenFinding
from inkapp.project.project import Project
from inkapp.tasks.batch.running import counted

TITLE = "Possible mistakes, the worst first"
SETTLED = "Settled"
ADVICE = (
    "{TAKE_OPINION} takes the model's opinion, {KEEP_LABEL} keeps the label, and {OPEN_OBJECT} "
    "opens it in place."
)


class Findings(QObject):
    """The gallery's list of findings. One that is settled keeps its place, so that none moves."""

    def __init__(
        self, project: Project, sheet: Sheet, judging: Judging, views: DatasetViews
    ) -> None:
        super().__init__(judging)
        self.worker = Worker("findings", self)
        self._project, self._sheet, self._judging, self._views = project, sheet, judging, views
        self._listed: Sequence[OpenFinding] = ()
        self._open: set[int] = set()
        self._writes = -1

    def __len__(self) -> int:
        """Count those that are still open."""
        return len(self._open)

    @property
    def are_shown(self) -> bool:
        return self._sheet.contents.title == TITLE

    def handlers(self) -> Handlers:
        if not (self.are_shown and self._open):
            return {}
        return {
            Command.TAKE_OPINION: partial(self._settle, take=True),
            Command.KEEP_LABEL: partial(self._settle, take=False),
        }

    def show(self) -> None:
        """Read the open findings, and then bring the gallery forward with them."""

        def done(found: Sequence[OpenFinding]) -> None:
            self._listed, self._open = found, {each.id for each in found}
            self._views.show_objects(TITLE, self._noted())

        self.worker.cancel()
        self._writes = self._project.writes
        self.worker.submit(self._project.checks.open, done)

    def catch_up(self) -> None:
        """Any edit may settle a finding, and undo may open it again."""

        def done(found: Sequence[OpenFinding]) -> None:
            if self._writes == self._project.writes:
                self._mark({each.id for each in found} & {each.id for each in self._listed})

        if self.are_shown and self._writes != self._project.writes and not self.worker.busy:
            self._writes = self._project.writes
            self.worker.submit(self._project.checks.open, done)

    def _settle(self, *, take: bool) -> None:
        """Only what the user has been shown is settled. The cursor goes on to the next."""
        grid, checks = self._sheet.grid, self._project.checks
        places = grid.selected.nonzero()[0].tolist() or [grid.current]
        seen = (self._listed[place] for place in places if self._sheet.was_drawn[place])
        ids = {each.id for each in seen} & self._open
        verb = "Took the model's opinion of" if take else "Dismissed"

        def done(items: Collection[int]) -> None:
            self._mark(self._open - ids)
            self._judging.note_step(list(items), start)
            self._judging.reported.emit(f"{verb} {counted(len(ids), 'finding')}.")

        start, settle = grid.screenful.start, checks.take_opinions if take else checks.keep_labels
        if ids and not self._judging.submit(lambda _: settle(ids), done):
            return
        if grid.selected.any():
            grid.select_all(False)
        elif self._sheet.was_drawn[grid.current]:
            grid.step_on()

    def _mark(self, still_open: set[int]) -> None:
        if self.are_shown and still_open != self._open:
            self._open = still_open
            self._sheet.annotate(self._noted())

    def _noted(self) -> list[NotedObject]:
        return [_noted(each, is_open=each.id in self._open) for each in self._listed]


def _noted(found: OpenFinding, *, is_open: bool) -> NotedObject:
    finding = found.finding
    noted = NotedObject(found.item, finding.subject.id, SETTLED)
    if not is_open:
        return noted
    if finding.fault is Fault.MISSING:
        return noted._replace(note=finding.reason, stand_in=finding.subject)
    rivals = () if finding.fault is Fault.CLASS else finding.opinion or finding.labels[1:]
    return noted._replace(note=finding.reason, rivals=rivals)
