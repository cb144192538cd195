"""The status line: what to do next, where the pointer is, and whether the work is stored."""

import math

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QFrame

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.panels.widgets import Line, label, restyle, row

REMARK_MS = 5000


class StatusLine(QFrame):
    """The line at the foot of the window.

    Undo and redo are told apart from the advice, which changes again as the engine catches up.
    """

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.setObjectName("status")
        self._canvas = canvas
        self.message = Line()
        self.message.setAccessibleName("What to do next")
        self.step = label(look="step")
        self.step.hide()
        self.place = label(look="muted")
        self.place.setAccessibleName("Position of the pointer")
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.place.setFixedSize(self.fontMetrics().size(0, "00000, 0000"))
        self.stored = label()
        self.stored.setToolTip("Each edit is stored as you make it")
        self._advice = ""
        self._remark = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._remark.timeout.connect(self._show_advice)
        self._step = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._step.timeout.connect(self.step.hide)
        layout = row(self.message, self.step, self.place, self.stored, spacing=12)
        layout.setContentsMargins(12, 5, 12, 5)
        self.setLayout(layout)
        canvas.hovered.connect(self._show_place)
        canvas.left.connect(self.place.clear)

    def advise(self, advice: str) -> None:
        if advice != self._advice:
            self._advice = advice
            self._show_advice()

    def remark(self, remark: str, look: str = "warning") -> None:
        """Say why a command did nothing, for a moment or until the advice changes."""
        restyle(self.message, remark, look)
        self._remark.start()

    def announce(self, news: str) -> None:
        """Say what a command did, for as long."""
        self.remark(news, "news")

    def show_step(self, step: str) -> None:
        """Say what was undone or redone, or with nothing, that this is old news."""
        self.step.setText(step)
        self.step.setVisible(bool(step))
        self._step.start()

    def show_stored(self, stored: bool) -> None:
        if stored:
            restyle(self.stored, "Stored", "muted")
        else:
            restyle(self.stored, "Not stored, trying again", "error")

    def _show_advice(self) -> None:
        self._remark.stop()
        restyle(self.message, self._advice, "")

    def _show_place(self, place: QPointF) -> None:
        """Round down, as pixels are numbered, to about the size of a pixel of the screen."""
        digits = max(math.floor(math.log10(self._canvas.view.scale)), 0)
        x, y = (math.floor(each * 10**digits) / 10**digits for each in (place.x(), place.y()))
        self.place.setText(f"{x:.{digits}f}, {y:.{digits}f}")
