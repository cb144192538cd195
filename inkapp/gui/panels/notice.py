"""The strip that reports an outcome or an error, and interrupts nothing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton

from inkapp.gui.panels.widgets import label, restyle, row
from inkapp.gui.theme import icon

NEWS_MS = 8000


class Notice(QFrame):
    """A strip for messages. News goes away by itself, and an error stays until it is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._close = QToolButton()
        self._close.setToolTip("Dismiss")
        self._close.setAccessibleName("Dismiss")
        self._close.clicked.connect(self.hide)
        self._timer = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._timer.timeout.connect(self.hide)
        self.remedy = QPushButton()
        self.remedy.clicked.connect(self.hide)
        self.remedy.clicked.connect(lambda: self._act())
        self._act: Callable[[], object] = self.hide
        layout = row(self.message, self.remedy, self._close)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 4, 8, 4)
        self.setLayout(layout)
        self.hide()

    def tell(self, message: str) -> None:
        self._show(message, "")
        self._timer.start()

    def warn(self, message: str) -> None:
        """Show an error, or with no message, take the last one away."""
        self._show(message, "error")
        self._timer.stop()

    def offer(self, message: str, button: str, act: Callable[[], object], look: str = "") -> None:
        """Show a message with a button that acts on it, until either is dismissed."""
        self._show(message, look)
        self._timer.stop()
        self._act = act
        self.remedy.setText(button)
        self.remedy.show()

    def reveal(self, path: Path) -> None:
        """Have the system open a file or folder, or else say where it is."""
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.warn(f"No program here opens {path}. Copy this path to reach it.")

    def _show(self, message: str, look: str) -> None:
        restyle(self.message, message, look)
        self.remedy.hide()
        self._close.setIcon(icon("close"))
        self.setVisible(bool(message))
