"""Keeps the models in step with the accepted items, in the background."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.items import Status
from inkapp.project.models import ROLES, ModelRole
from inkapp.tasks.learning import Learner


class Learning(QObject):
    """The loop that takes one step of learning after another, while `switch` is on.

    It only knows when to look. What there is to learn, each step works out from the store.
    """

    def __init__(self, workspace: Workspace, switch: QAction) -> None:
        super().__init__(workspace)
        self.worker = Worker("learn", self)
        self._project, self._switch = workspace.project, switch
        self._is_due = False
        self._seen_accepted: dict[int, bool] = {}
        self.worker.busy_changed.connect(self._step_if_due)
        workspace.item_updated.connect(self._notice)

    def catch_up(self) -> None:
        """Look for something to learn, as soon as the step in hand is done."""
        self._is_due = True
        self._step_if_due()

    def close(self) -> None:
        self._is_due = False
        self.worker.close()

    def _notice(self, changed: int) -> None:
        item = self._project.item(changed)
        model = self._project.models.current(ROLES[item.kind][0])
        was_accepted = self._seen_accepted.get(item.id, bool(model and item.id in model.learned))
        is_accepted = self._seen_accepted[item.id] = item.status is Status.ACCEPTED
        if is_accepted != was_accepted:
            if was_accepted:
                self.worker.cancel()  # The step in hand builds on what was just taken back.
            self.catch_up()

    def _step_if_due(self) -> None:
        if self._is_due and self._switch.isChecked() and not self.worker.busy:
            self._is_due = False
            self.worker.submit(self._step, self._stepped)

    def _step(self, progress: Progress) -> bool:
        return any(Learner(self._project, role).learn(progress) for role in ModelRole)

    def _stepped(self, has_moved: bool) -> None:
        if has_moved:
            self.catch_up()
