"""Small widgets and layouts that several panels share."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inkapp.gui.theme import icon

STRETCH = None
"""Stands for empty space among the parts of a row or column."""

_LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)

Part = QWidget | QLayout | None


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Make a label that never takes its text for markup. `look` names a style sheet rule."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setObjectName(look)
    return result


def choice(name: str, choices: Iterable[str]) -> QComboBox:
    """Make a menu. A click on it leaves the keys alone."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.addItems(list(choices))
    return box


def ask_for_path(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    chosen: Callable[[Path], object],
    start: Path | None = None,
) -> None:
    """Show the system's file dialog, and return without waiting for the answer."""
    dialog = QFileDialog(parent, title, str(start or ""))
    dialog.setFileMode(mode)
    if mode is QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def ask_for_paths(
    parent: QWidget, title: str, pattern: str, chosen: Callable[[list[Path]], object]
) -> None:
    """Do as `ask_for_path` does, for one or more files that match a name filter."""
    dialog = QFileDialog(parent, title, filter=pattern)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: chosen(list(map(Path, names))))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def restyle(target: QLabel, text: str, look: str) -> None:
    """Change a label's text, and the style sheet rule that it follows."""
    target.setText(text)
    if target.objectName() != look:
        target.setObjectName(look)
        target.style().polish(target)


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(
                part, stretch=int(isinstance(part, Line) and isinstance(layout, QHBoxLayout))
            )
    return layout


class Line(QLabel):
    """One line of plain text that is cut short, rather than widen the window."""

    def __init__(self, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Field(QLineEdit):
    """A text box that keeps Enter and Esc, which elsewhere accept the item and deselect."""

    left = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LEAVING_KEYS:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in _LEAVING_KEYS
        ):
            event.accept()
            return True
        return super().event(event)


class Rows(QListView):
    """A list of equal rows, so that its length costs nothing. A click leaves the keys alone."""

    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(200, 200)


class IconButton(QToolButton):
    """A button that is no command's. A click on it leaves the keys alone."""

    def __init__(self, name: str, purpose: str, look: str = "") -> None:
        self._name = name
        super().__init__()
        self.setIcon(icon(name))
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self.setObjectName(look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.setIcon(icon(self._name))
        super().changeEvent(event)
