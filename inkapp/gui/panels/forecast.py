"""The card in the export dialog that says what will be written, and what will not."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel

from inkapp.gui.panels.widgets import label, restyle

if TYPE_CHECKING:
    from inkapp.tasks.export.forecast import Forecast

MOST_LOSSES = 5
LINES = 5
"""The card always has room for this many, so that the buttons seldom move."""

_MARGIN, _SPACING = 12, 5
_WORKING = "Working it out…"


class ForecastCard(QFrame):
    """Three rows: what goes, what stays behind, and what the format cannot hold."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("forecast")
        self.going, self.notes, self.staying, self.losses = (label(wrap=True) for _ in range(4))
        grid = QGridLayout(self)
        grid.setContentsMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN)
        grid.setHorizontalSpacing(_MARGIN)
        grid.setVerticalSpacing(_SPACING)
        rows = {"To export": self.going, "": self.notes}
        rows |= {"Left behind": self.staying, "Format loses": self.losses}
        for number, (title, value) in enumerate(rows.items()):
            if title:
                grid.addWidget(label(title, "muted"), number, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(value, number, 1)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(rows), 1)
        self.setMinimumHeight(LINES * (self.fontMetrics().height() + _SPACING) + _MARGIN)

    def wait(self) -> None:
        self._say(_WORKING, "muted")

    def fail(self, problem: str) -> None:
        self._say(problem, "error")

    def tell(self, forecast: "Forecast") -> None:
        if forecast.count:
            restyle(self.going, forecast.going, "heading")
        else:
            restyle(self.going, "Nothing. Accept an item first.", "warning")
        restyle(self.notes, " ".join(forecast.notes), "muted")
        self.notes.setVisible(bool(forecast.notes))
        _list(self.staying, ", ".join(forecast.staying), "")
        if (losses := forecast.losses) is None:
            restyle(self.losses, _WORKING, "muted")
        else:
            shown = [each[:1].upper() + each[1:] for each in losses[:MOST_LOSSES]]
            more = [f"And {len(losses) - MOST_LOSSES} more"] * (len(losses) > MOST_LOSSES)
            _list(self.losses, "\n".join(shown + more), "warning")

    def _say(self, text: str, look: str) -> None:
        restyle(self.going, text, look)
        self.notes.hide()
        for each in self.staying, self.losses:
            each.clear()


def _list(target: QLabel, text: str, look: str) -> None:
    restyle(target, text or "Nothing", look if text else "")
