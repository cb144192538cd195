"""The sheet of keys and gestures."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from inkapp.gui.commands.table import GESTURES, MENUS, Command
from inkapp.gui.panels.widgets import STRETCH, column, label, row

COLUMNS = (
    ("Review", "Edit", "File"),
    ("Tools", "Help"),
    ("Object", "Classes", "Items", "Model", "Team"),
    ("Pen and mouse", "View", "Dataset"),
)


def key_groups() -> dict[str, Mapping[str, str]]:
    """Return the key of every command that has one, by menu and then by name, and the gestures."""
    groups: dict[str, Mapping[str, str]] = {
        menu.replace("&", ""): {
            command.title: command.key_name
            for section in sections
            for command in section
            if command.keys
        }
        for menu, sections in MENUS.items()
    }
    return groups | {"Pen and mouse": GESTURES}


class ShortcutSheet(QDialog):
    """The sheet that lists every key and gesture."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(Command.SHORTCUTS.title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        groups = key_groups()
        columns = (
            column(*(_group(title, groups[title]) for title in titles), STRETCH, spacing=12)
            for titles in COLUMNS
        )
        self.setLayout(row(*columns, margin=16, spacing=24))


def _group(title: str, keys: Mapping[str, str]) -> QLayout:
    rows = (row(label(name), STRETCH, label(key, "key"), spacing=20) for name, key in keys.items())
    return column(label(title, "heading"), *rows, spacing=2)
