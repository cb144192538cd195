"""The card that reports an outcome or an error, and interrupts nothing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from inkapp.extras import offered_in
from inkapp.gui.panels.widgets import IconButton, label, restyle, row

NEWS_MS = 8000
MARGIN, MOST_WIDTH = 6, 900


class Notice(QFrame):
    """A card for messages, which floats over the window so that nothing moves to make room.

    News goes away by itself, and an error stays until it is dismissed. A message that offers an
    extra gets a button that copies its command.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("notice")
        self._window = self._over = window
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._close = IconButton("close", "Dismiss", "small")
        self._close.clicked.connect(self.hide)
        self._timer = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._timer.timeout.connect(self.hide)
        self.remedy = QPushButton()
        self.remedy.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.remedy.clicked.connect(self.hide)
        self.remedy.clicked.connect(lambda: self._act())
        self._act: Callable[[], object] = self.hide
        layout = row(self.message, self.remedy, self._close, spacing=10)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 6, 8, 6)
        self.setLayout(layout)
        self.hide()

    def lie_over(self, part: QWidget) -> None:
        """Keep to the foot of a part of the window."""
        self._over.removeEventFilter(self)
        self._over = part
        part.installEventFilter(self)
        self._place()

    def tell(self, message: str) -> None:
        self._timer.start()
        self._show(message, "")

    def warn(self, message: str) -> None:
        """Show an error, or with no message, take the last one away."""
        self._timer.stop()
        self._show(message, "error")

    def offer(self, message: str, button: str, act: Callable[[], object], look: str = "") -> None:
        """Show a message with a button that acts on it, until either is dismissed."""
        self._show(message, look)
        self._add_remedy(button, act)

    def reveal(self, path: Path) -> None:
        """Have the system open a file or folder, or else say where it is."""
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.warn(f"No program here opens {path}. Copy this path to reach it.")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._place()
        return False

    def _show(self, message: str, look: str) -> None:
        if extra := offered_in(message):
            message = message.replace(f" {extra.command}", f"\n{extra.command}")
        restyle(self.message, message, look)
        self.remedy.hide()
        self.setVisible(bool(message))
        self.raise_()
        self._place()
        if extra:
            copy = partial(QGuiApplication.clipboard().setText, extra.command)
            self._add_remedy("Copy the command", copy)

    def _add_remedy(self, button: str, act: Callable[[], object]) -> None:
        self._timer.stop()
        self._act = act
        self.remedy.setText(button)
        self.remedy.show()
        self._place()

    def _place(self) -> None:
        """A label that wraps asks for less width than one line takes, so that is measured here."""
        line = self.message.fontMetrics().size(0, self.message.text()).width() + MARGIN
        rest = self.sizeHint().width() - self.message.sizeHint().width()
        width = min(line + rest, MOST_WIDTH, self._over.width() - 2 * MARGIN)
        self.resize(width, self.heightForWidth(width))
        corner = QPoint((self._over.width() - width) // 2, self._over.height() - self.height())
        self.move(self._over.mapTo(self._window, corner) - QPoint(0, MARGIN))
