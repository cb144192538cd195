"""Keeps the models in step with the accepted items, in the background."""

import logging

from PySide6.QtCore import QObject, QTimer, Signal

from inkapp.errors import FirstWarnings
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.models import ROLES, ModelRole
from inkapp.project.settings import Switch
from inkapp.tasks.learning import Learner

FIXING_PAUSE_MS = 3000
"""How long accepted labels must be left alone before a model unlearns, as fixes come in runs."""

_ENGINES = logging.getLogger("inkapp.image")


class Learning(QObject):
    """The loop that takes one step of learning after another, unless the project has paused it.

    It only knows when to look. What there is to learn, each step works out from the store, on the
    worker. An edit costs the loop one row's lookup, however large the project.

    Attributes:
        labels_changed: Sent when an item is accepted, fixed or taken back, even while paused.
        warned: Sends what an engine had to do without, such as weights that it could not download.
    """

    labels_changed = Signal()
    warned = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.worker = Worker("learn", self)
        self._project = workspace.project
        self._learners = {role: Learner(self._project, role) for role in ModelRole}
        self._editions: dict[int, int | None] = {}
        self._geometries = _chosen_geometries(workspace)
        self._is_due = False
        self._pause = QTimer(self, singleShot=True, interval=FIXING_PAUSE_MS)
        self._pause.timeout.connect(self.catch_up)
        self._warnings = FirstWarnings(self.warned.emit)
        _ENGINES.addHandler(self._warnings)
        self.worker.busy_changed.connect(self._step_if_due)
        workspace.item_updated.connect(self._notice)
        workspace.changed.connect(lambda: self._notice_classes(workspace))

    @property
    def is_on(self) -> bool:
        return self._project.settings.is_on(Switch.LEARNING)

    @property
    def is_behind(self) -> bool:
        """Whether a step is under way, or waits for the user to pause."""
        return (self.worker.busy or self._pause.isActive()) and self.is_on

    def catch_up(self) -> None:
        """Look for something to learn, as soon as the step in hand is done."""
        self._pause.stop()
        self._is_due = True
        self._step_if_due()

    def start_over(self) -> None:
        """Drop the step in hand and look again, once the model or the switch has been changed."""
        self.worker.cancel()
        self.catch_up()

    def close(self) -> None:
        self._pause.stop()
        self._is_due = False
        _ENGINES.removeHandler(self._warnings)
        self.worker.close()

    def _notice(self, item: int) -> None:
        before, now = self._editions.get(item), self._project.records.edition(item)
        if now == before:
            return
        self._editions[item] = now
        if self.is_on and before is None:
            self.catch_up()
        elif self.is_on:
            self.worker.cancel()  # The step in hand may build on what was just taken back.
            self._pause.start()
        self.labels_changed.emit()

    def _notice_classes(self, workspace: Workspace) -> None:
        """A class that becomes a region, or stops being one, is another model's to learn."""
        before, self._geometries = self._geometries, _chosen_geometries(workspace)
        if before != self._geometries:
            self.start_over()

    def _step_if_due(self) -> None:
        if self._is_due and not (self.worker.busy or self._pause.isActive()):
            self._is_due = False
            self.worker.submit(self._step, self._stepped)

    def _step(self, progress: Progress) -> tuple[dict[int, int | None], bool]:
        """Return the editions that the step went by, and whether any model has moved."""
        editions: dict[int, int | None] = {}
        has_moved = False
        for kind, roles in ROLES.items():
            stored = {each.item: each.edition for each in self._project.records.accepted(kind)}
            editions.update(stored)
            for learner in map(self._learners.__getitem__, roles if self.is_on else ()):
                has_moved |= learner.follow(learner.syllabus().editions(stored), progress)
        return editions, has_moved

    def _stepped(self, outcome: tuple[dict[int, int | None], bool]) -> None:
        self._editions, has_moved = outcome
        self._is_due |= has_moved


def _chosen_geometries(workspace: Workspace) -> dict[int, str]:
    return {each.id: each.geometry for each in workspace.classes if each.geometry}
