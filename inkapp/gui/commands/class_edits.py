"""Ordering, hiding and deleting classes, their keys, ids and attributes, and another project's."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from inkapp.gui.app.jobs import Jobs
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.panels.attributes import AttributesDialog
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.classes import ObjectClass
from inkapp.project.items import Kind
from inkapp.tasks.batch.running import counted
from inkapp.tasks.projects.sweep import sweep


class ClassEditCommands:
    """The commands that keep the classes in order. `mark` highlights a row of their list."""

    def __init__(
        self, workspace: Workspace, jobs: Jobs, prompt: Prompt, mark: Callable[[int], object]
    ) -> None:
        self._workspace, self._jobs, self._prompt, self._mark = workspace, jobs, prompt, mark
        self._edits = workspace.project.class_edits

    def handlers(self, row: int | None, kind: Kind) -> Handlers:
        """`row` is that of the class to change, if there is one."""
        is_free = not self._jobs.worker.busy
        handlers: Handlers = {Command.TAKE_CLASSES: self._ask_for_project} if is_free else {}
        if row is None:
            return handlers
        marked = self._workspace.classes[row]
        handlers |= {
            Command.SET_KEY: partial(self._set_key, marked, kind),
            Command.SET_ID: partial(self._set_id, marked),
            Command.HIDE_CLASS: partial(
                self._apply, self._edits.set_hidden, marked, not marked.hidden
            ),
            Command.DEFINE_ATTRIBUTES: partial(self._define_attributes, marked),
        }
        if is_free:
            handlers[Command.DELETE_CLASS] = partial(self._delete, marked, kind)
        for command, place in {Command.CLASS_UP: row - 1, Command.CLASS_DOWN: row + 1}.items():
            if 0 <= place < len(self._workspace.classes):
                handlers[command] = partial(self.move, row, place, kind)
        return handlers

    def move(self, row: int, place: int, kind: Kind) -> None:
        moved = self._workspace.classes[row].id
        self._workspace.perform(
            lambda _: self._edits.move(moved, place, kind), partial(self._mark, place)
        )

    def _apply(self, edit: Callable[..., object], marked: ObjectClass, *values: object) -> None:
        self._workspace.perform(lambda _: edit(marked.id, *values))

    def _set_key(self, marked: ObjectClass, kind: Kind) -> None:
        self._prompt.ask(
            f"Key of “{marked.name}”: a digit, or nothing to free it",
            lambda key: self._apply(self._edits.set_key, marked, key or None, kind),
            marked.key or "",
        )

    def _set_id(self, marked: ObjectClass) -> None:
        def set_id(text: str) -> None:
            self._apply(self._edits.set_id, marked, int(text[:9]) if text.isdecimal() else 0)

        question = f"Id of “{marked.name}” in exports, counting from 1"
        self._prompt.ask(question, set_id, str(marked.fixed_id or ""))

    def _define_attributes(self, marked: ObjectClass) -> None:
        save = partial(self._apply, self._edits.set_attributes, marked)
        AttributesDialog(self._prompt.window(), marked, save).open()

    def _delete(self, marked: ObjectClass, kind: Kind) -> None:
        """Files that are still unread would bring the class back, so they are read first."""
        workspace = self._workspace

        def work(progress: Progress) -> int:
            if workspace.is_reading_labels:
                sweep(workspace.project, workspace.pictures.sidecars, progress)
            return self._edits.delete(marked.id, kind)

        def done(count: int) -> None:
            workspace.follow_edit(None)
            said = f"Deleted “{marked.name}” and its {counted(count, 'label')}. "
            if any(each.id == marked.id for each in workspace.project.classes_for(kind)):
                said += "It stays in the list while the model suggests it. "
            self._jobs.notice.tell(said + with_keys("{UNDO} brings it all back."))

        def start() -> None:
            workspace.require_stored()
            self._jobs.worker.submit(work, done)

        workspace.attempt(start)

    def _ask_for_project(self) -> None:
        title, mode = "Take the classes of a project", QFileDialog.FileMode.Directory
        ask_for_path(self._prompt.window(), title, mode, self._take)

    def _take(self, folder: Path) -> None:
        def work(_: Progress) -> int:
            from inkapp.tasks.importing import classes_of

            return self._edits.adopt(classes_of(folder))

        def done(count: int) -> None:
            self._jobs.notice.tell(f"Added {counted(count, 'class')} from {folder.name}.")

        self._jobs.worker.submit(work, done)
