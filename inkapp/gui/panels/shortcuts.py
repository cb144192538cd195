"""The sheet of keys and gestures."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from inkapp.gui.commands.table import CONTROL, MENUS, Command
from inkapp.gui.panels.widgets import STRETCH, column, label, row

GESTURES = {
    "Set the class": "1-9, 0",
    "Select a symbol, stroke, fragment": "Click, click again",
    "Select with a lasso": "Drag around ink",
    "Add to or take from the selection": "Shift+click",
    "Reject a suggestion on a picture": f"{CONTROL}+click it",
    "Move the selection": "Drag it",
    "Nudge by ten pixels": "Shift+arrow",
    "Select with other tools": "Right or barrel button",
    "Exclude, when segmenting": "Right or barrel button",
    "Remove a vertex or a keypoint": "Shift+click it",
    "Place an occluded keypoint": "Right or barrel button",
    "Correct a link": "Drag it with the link tool",
    "Pan": "Space+drag, wheel",
    "Zoom": f"{CONTROL}+wheel",
}
"""What the shortcut sheet lists beside the commands."""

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
