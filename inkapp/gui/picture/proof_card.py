"""The card that follows an exact solve: how much is proved, over time, and what that means."""

import time
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from inkapp.gui.panels.plots import follow_theme, import_pyqtgraph, still_plot
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours, faded
from inkapp.gui.workers import Worker
from inkapp.tasks.batch.running import counted

PLOT_HEIGHT = 110
PLOT_AFTER_SECONDS = 1
"""A quicker solve has no course that is worth a plot."""

PURPLE = "Pixels are purple until proved."
BEST = "The engine can do no better with these hints. If the mask is wrong, add one."


class ProofCard(QFrame):
    """The card of an exact solve. `history` holds each report's seconds and percentage proved."""

    def __init__(self) -> None:
        super().__init__()
        self.history: list[tuple[float, float]] = []
        self.heading = Line("heading")
        self.stop = QPushButton()
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._began = 0.0
        self._curve: Any = None
        self._plot: Any = None
        self._importer = Worker("plots", self)
        self.meaning = label(look="muted", wrap=True)
        self._layout = column(row(self.heading, self.stop), self.meaning)
        self.setLayout(self._layout)
        self.hide()

    def begin(self) -> None:
        self.history, self._began = [], time.monotonic()
        self.stop.setText("Stop")
        self.advance(0)
        self.meaning.setText(PURPLE)
        self.show()

    def advance(self, share: float) -> None:
        self.history.append((time.monotonic() - self._began, 100 * share))
        self.heading.setText(f"{int(1000 * share) / 10:g}% proved")
        if self._is_long and self._plot is None and not self._importer.busy:
            self._importer.submit(import_pyqtgraph, self._add_plot)
        self._draw()

    def end(self, optimal: bool, changed: int) -> None:
        """`changed` counts the pixels in which the masks differ from the quick answer."""
        outcome = f"That changed {counted(changed, 'pixel')}." if changed else "Nothing changed."
        self.meaning.setText(f"{outcome} {BEST if optimal else PURPLE}")
        if optimal:
            self.advance(1)
        self.heading.setText("Proved optimal" if optimal else f"Out of time: {self.heading.text()}")
        self.stop.setText("Close")

    def shut(self) -> None:
        self._importer.close()

    @property
    def _is_long(self) -> bool:
        return any(
            seconds > PLOT_AFTER_SECONDS and 0 < share < 100 for seconds, share in self.history
        )

    def _add_plot(self, pyqtgraph: Any) -> None:
        if self._plot is None:
            self._plot = still_plot(pyqtgraph, "Share of pixels proved, over time")
            self._plot.setFixedHeight(PLOT_HEIGHT)
            self._plot.setYRange(0, 100, padding=0.1)
            self._plot.getAxis("left").setTicks([[(each, f"{each}%") for each in (0, 50, 100)]])
            self._curve = self._plot.plot(antialias=True, fillLevel=0)
            self._layout.insertWidget(1, self._plot)
        self._draw()

    def _draw(self) -> None:
        if self._plot is None:
            return
        self._plot.setVisible(self._is_long)
        look, (seconds, shares) = colours(), zip(*self.history, strict=True)
        follow_theme(self._plot)
        self._plot.getAxis("bottom").setTicks([[(0, "0"), (seconds[-1], f"{seconds[-1]:.1f} s")]])
        self._plot.setXRange(0, seconds[-1] or 1, padding=0.12)
        pen = {"color": look.accent, "width": 2}
        steps = np.repeat(seconds, 2)[1:], np.repeat(shares, 2)[:-1]
        self._curve.setData(*steps, pen=pen, fillBrush=faded(look.accent, 0.15))
