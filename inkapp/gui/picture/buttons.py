"""The buttons that lead from a scan to a drawing, with tooltips that say what comes of them."""

from PySide6.QtWidgets import QSizePolicy, QToolButton

from inkapp.gui.actions import Actions
from inkapp.gui.commands import Command

_WORDS = {
    Command.CLEAN_SCAN: ("Clean scan", "Separate the ink of a page or a board from its background"),
    Command.TRACE: ("Trace", "Turn the ink into pen strokes, to label or fit shapes to"),
}


def job_button(actions: Actions, command: Command) -> QToolButton:
    name, meaning = _WORDS[command]
    actions[command].setIconText(name)
    actions[command].setToolTip(f"{meaning} ({command.key_name})")
    button = actions.button(command, "plain")
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return button
