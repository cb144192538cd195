"""Updates the model in the background as items are accepted."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind
from inkapp.tasks.learning import Learner


class Learning(QObject):
    """Runs one update at a time. Items that are accepted meanwhile share the next.

    While `switch` is off, accepted items wait for it to be turned on again.
    """

    def __init__(self, workspace: Workspace, switch: QAction) -> None:
        super().__init__(workspace)
        self.worker = Worker("learn", self)
        self._project, self._switch = workspace.project, switch
        self._waiting: dict[Kind, set[int]] = {}
        self.worker.busy_changed.connect(self.carry_on)

    def add(self, item: Item) -> None:
        self._waiting.setdefault(item.kind, set()).add(item.id)
        self.carry_on()

    def close(self) -> None:
        self._waiting.clear()
        self.worker.close()

    def carry_on(self) -> None:
        if self._waiting and self._switch.isChecked() and not self.worker.busy:
            self.worker.submit(partial(self._learn, *self._waiting.popitem()), lambda _: None)

    def _learn(self, kind: Kind, items: Collection[int], progress: Progress) -> None:
        Learner(self._project, kind).learn(items, progress)
