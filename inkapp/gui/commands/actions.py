"""The Qt action of each command, and the menus and buttons that show them."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from inkapp.gui.commands.table import (
    ON_CANVAS,
    SETTLING,
    SWITCHES,
    TOGGLES,
    TOOLS,
    Command,
    Sections,
)
from inkapp.gui.theme import icon

Handlers = dict[Command, Callable[[], object]]

_MOVING_ON = (Command.ACCEPT, Command.ACCEPT_PARTIAL, Command.SKIP, *SETTLING)
"""A held key would decide on what the user has yet to see."""


class Actions(QObject):
    """The Qt action of every command. One that has no handler at present is disabled."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._handlers: Handlers = {}
        self._tools = QActionGroup(self)
        self._actions = {command: self._make(command) for command in Command}
        window.addActions(list(self._actions.values()))
        self.recolour()

    def __getitem__(self, command: Command) -> QAction:
        return self._actions[command]

    def bind(self, handlers: Handlers) -> None:
        """Replace all the handlers."""
        self._handlers = handlers
        for command, action in self._actions.items():
            action.setEnabled(command in handlers)

    def put_away(self, commands: Collection[Command]) -> None:
        """Take these commands out of the menus and toolbars, and bring all others back."""
        for command, action in self._actions.items():
            action.setVisible(command not in commands)

    def recolour(self) -> None:
        """Draw the icons in the current theme's colours."""
        for command, action in self._actions.items():
            if command.icon:
                action.setIcon(icon(command.icon))

    def fill(self, bar: QMenu | QToolBar, sections: Sections) -> None:
        for index, section in enumerate(sections):
            if index:
                bar.addSeparator()
            bar.addActions([self[command] for command in section])

    def button(self, command: Command, look: str = "") -> QToolButton:
        """Make a bare icon button, or with a `look` from the style sheet, one with its name too."""
        button = QToolButton()
        button.setDefaultAction(self[command])
        button.setAccessibleName(command.title)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if look:
            button.setObjectName(look)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def wide_button(self, command: Command, look: str = "plain") -> QToolButton:
        """Make a button of text alone, which shares the width of a card with its neighbours."""
        button = self.button(command, look)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        return button

    def _make(self, command: Command) -> QAction:
        action = QAction(command.text, self)
        action.setShortcuts(command.keys)
        action.setToolTip(command.tooltip)
        # Otherwise macOS guesses from the text which entries to move to the application's menu.
        roles = QAction.MenuRole
        action.setMenuRole(roles.QuitRole if command is Command.QUIT else roles.NoRole)
        action.setCheckable(command in (*TOOLS, *TOGGLES, *SWITCHES, Command.DATASET))
        action.setChecked(command is Command.CROSSHAIRS)
        action.setIconVisibleInMenu(False)
        action.setAutoRepeat(command not in _MOVING_ON)
        action.triggered.connect(lambda: self._handlers[command]())
        if command in ON_CANVAS:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if command in TOOLS:
            self._tools.addAction(action)
        return action
