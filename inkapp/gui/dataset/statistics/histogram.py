"""The chart of the sizes of labels."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inkapp.gui.panels.plots import follow_theme, still_plot
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.theme import colours
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.census import SizeBin

MOST_TICKS = 6


class Histogram(QWidget):
    """A histogram on a logarithmic axis of sizes."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.bins: Sequence[SizeBin] = ()
        self.summary = Line("muted")
        self._title = title
        self._plot: Any = None
        self._bars: Any = None
        self._layout = column(row(label(title, "heading"), self.summary))
        self.setLayout(self._layout)

    def add_plot(self, pyqtgraph: Any) -> None:
        self._plot = still_plot(pyqtgraph, self._title)
        self._plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._bars = pyqtgraph.BarGraphItem(x0=[], x1=[], height=[])
        self._plot.addItem(self._bars)
        self._layout.addWidget(self._plot, stretch=1)
        self.show_bins(self.bins)

    def show_bins(self, bins: Sequence[SizeBin]) -> None:
        self.bins = bins
        if self._plot is None or not bins:
            return
        starts, ends = ([math.log2(each[end]) for each in bins] for end in (0, 1))
        heights, look = [each.labels for each in bins], colours()
        first, last, top = math.floor(starts[0]), math.ceil(ends[-1]), max(heights)
        powers = range(first, last + 1, math.ceil((last - first + 1) / MOST_TICKS))
        follow_theme(self._plot)
        self._plot.getAxis("left").setTicks([[(0, "0"), (top, f"{top:,}")]])
        self._plot.getAxis("bottom").setTicks([[(n, wording.size(2.0**n)) for n in powers]])
        self._plot.setXRange(first, last, padding=0.07)
        self._plot.setYRange(0, top, padding=0.1)
        self._bars.setOpts(x0=starts, x1=ends, height=heights, brush=look.accent, pen=look.panel)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.show_bins(self.bins)
        super().changeEvent(event)
