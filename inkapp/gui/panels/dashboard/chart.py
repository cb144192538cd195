"""A titled line chart of one series."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from inkapp.gui.panels.plots import follow_theme, still_plot
from inkapp.gui.panels.widgets import Line, column, label
from inkapp.gui.theme import colours, faded

MOST_DOTS = 40
MOST_POINTS = 300
"""A longer series is drawn as the means of its runs."""


class Chart(QWidget):
    """A line chart that counts `unit`s from 1. With no values it says `otherwise`."""

    def __init__(self, title: str, unit: str, otherwise: str) -> None:
        super().__init__()
        self.values: Sequence[float] = ()
        self.plot: Any = None
        self._curve: Any = None
        self._unit = unit
        self._empty = label(otherwise, "muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.title = Line("heading")
        self.title.setText(title)
        self._layout = column(self.title, self._empty)
        self._layout.setStretch(1, 1)
        self.setLayout(self._layout)

    def add_plot(self, pyqtgraph: Any) -> None:
        self.plot = still_plot(pyqtgraph, self.title.text())
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._curve = self.plot.plot(antialias=True, fillLevel=0, symbolSize=6, symbolPen=None)
        self._layout.addWidget(self.plot, stretch=1)
        self.show_values(self.values)

    def show_values(self, values: Sequence[float]) -> None:
        self.values = values
        if self.plot is None:
            return
        self._empty.setVisible(not values)
        self.plot.setVisible(bool(values))
        if values:
            accent, count = colours().accent, len(values)
            starts = np.arange(0, count, math.ceil(count / MOST_POINTS))
            means = np.add.reduceat(values, starts) / np.diff(starts, append=count)
            top = means.max() or 1
            ends = {1: "1", count: f"{self._unit} {count:,}"}
            follow_theme(self.plot)
            self.plot.getAxis("left").setTicks([[(0, "0"), (top, f"{top:.3g}")]])
            self.plot.getAxis("bottom").setTicks([list(ends.items())])
            self.plot.setXRange(1 - 0.06 * count, 1.2 * count, padding=0)
            self.plot.setYRange(0, top, padding=0.1)
            self._curve.setData(
                starts + 1,
                means,
                pen={"color": accent, "width": 2},
                fillBrush=faded(accent, 0.15),
                symbol="o" if count <= MOST_DOTS else None,
                symbolBrush=accent,
            )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.show_values(self.values)
        super().changeEvent(event)


def corrections_chart() -> Chart:
    return Chart("Corrections per item", "item", "Accept an item to see its count.")
