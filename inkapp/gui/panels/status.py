"""The status line: what to do next, and whether the work is stored."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from inkapp.gui.panels.widgets import Line, label, restyle, row

REMARK_MS = 5000


class StatusLine(QFrame):
    """The line at the foot of the window."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("status")
        self.message = Line()
        self.message.setAccessibleName("What to do next")
        self.stored = label()
        self._advice = ""
        self._remark = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._remark.timeout.connect(self._show_advice)
        layout = row(self.message, self.stored, spacing=16)
        layout.setContentsMargins(12, 5, 12, 5)
        self.setLayout(layout)

    def advise(self, advice: str) -> None:
        if advice != self._advice:
            self._advice = advice
            self._show_advice()

    def remark(self, remark: str) -> None:
        """Answer a command, for a moment or until the advice changes."""
        restyle(self.message, remark, "warning")
        self._remark.start()

    def show_stored(self, stored: bool) -> None:
        if stored:
            restyle(self.stored, "All work is stored", "muted")
        else:
            restyle(self.stored, "Not stored, trying again", "error")

    def _show_advice(self) -> None:
        self._remark.stop()
        restyle(self.message, self._advice, "")
