"""The user's name: asked for once, under the list of items, and kept with their preferences."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import STRETCH, Field, IconButton, column, label, row
from inkapp.gui.workspace import Workspace
from inkapp.project.project import Project

LONGEST_NAME = 80


class AuthorQuestion(QFrame):
    """A field that waits for the user's name, while labelling goes on.

    A first name also signs what was labelled since the project was opened. `left` is sent when the
    field should give the keys back.
    """

    left = Signal()

    def __init__(self, workspace: Workspace, settings: Settings, prompt: Prompt) -> None:
        super().__init__()
        self._workspace, self._settings, self._prompt = workspace, settings, prompt
        self.field = Field(placeholderText="Your name", maxLength=LONGEST_NAME)
        self.field.setAccessibleName("Your name")
        self.field.setToolTip("It stays out of exports unless you ask for it")
        self.field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.decline = IconButton("close", "Leave my labels unsigned", "small")
        self.setObjectName("question")
        heading = row(label("Sign your labels?"), STRETCH, self.decline)
        self.setLayout(column(heading, self.field, margin=8))
        self.field.left.connect(self.left)
        self.field.editingFinished.connect(self._take_typed)
        self.decline.clicked.connect(lambda: self._take(""))
        workspace.project.author = settings.author() or ""
        if settings.author() is not None:
            self.hide()

    def handlers(self) -> Handlers:
        return {Command.SET_AUTHOR: self._ask}

    def _ask(self) -> None:
        self._prompt.ask("Your name, to sign labels", self._take, self._workspace.project.author)

    def _take_typed(self) -> None:
        if self.isVisible() and self.field.text().strip():
            self._take(self.field.text())

    def _take(self, name: str) -> None:
        project, is_first = self._workspace.project, self._settings.author() is None
        project.author = name[:LONGEST_NAME]
        self._settings.save_author(project.author)
        self.field.clear()
        self.left.emit()
        self.hide()
        if is_first and project.author:
            self._workspace.perform(Project.sign_earlier_work)
        signed = f"signed “{project.author}”" if project.author else "not signed"
        self._workspace.announced.emit(f"Your labels are {signed}. Edit > Your name changes that.")
