"""Says what to do next, why the canvas is empty, and whether the work is stored."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLabel

from inkapp.gui.commands.table import with_keys
from inkapp.gui.dataset.views import DatasetView
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.status import StatusLine
from inkapp.gui.workspace import Workspace
from inkapp.project.page import Page
from inkapp.tasks.batch.running import counted


def queue_advice(count: int, doing: str) -> str:
    """Say that input waits, and what for."""
    waiting = f"{doing or 'Waiting for an answer…'} {counted(count, 'action')} queued. "
    return waiting + with_keys("{UNDO} takes the last back.")


class Guide:
    """The author of the status line's advice, and of the `caption` over an empty canvas."""

    def __init__(
        self,
        workspace: Workspace,
        status: StatusLine,
        caption: QLabel,
        notice: Notice,
        advice: Callable[[Page[Any]], str],
    ) -> None:
        self._workspace, self._advice = workspace, advice
        self._status, self._caption, self._notice = status, caption, notice
        self._store_error = ""
        workspace.remarked.connect(status.remark)
        workspace.announced.connect(status.announce)
        workspace.stepped.connect(status.show_step)

    def refresh(self, view: DatasetView | None) -> None:
        """`view` is what is shown in the canvas's place, if anything."""
        workspace, caption = self._workspace, self._workspace.problem
        if view is not None:
            self._status.advise(view.advice())
        elif workspace.page is not None:
            self._status.advise(self._advice(workspace.page))
        elif workspace.item is None:
            caption = "There are no pictures or drawings in this folder."
            self._status.advise(with_keys("{NEW_PAGE} starts a blank page, and {IMPORT} imports."))
        elif workspace.problem:
            self._status.advise(with_keys("This item cannot be read. {SKIP} skips it."))
        elif workspace.project.item(workspace.item).traced_from:
            self._status.advise("Tracing…")
        self._caption.setText(caption)
        self._caption.setVisible(bool(caption))
        self._status.show_stored(not workspace.store_error)
        if workspace.store_error != self._store_error:
            self._store_error = workspace.store_error
            self._notice.warn(self._store_error)
