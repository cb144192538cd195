"""The card of a scan that is being cleaned: how its ink is shown, and how the samplers compare."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QRadioButton, QToolButton

from inkapp.arrays import Floats
from inkapp.gui.panels.plots import follow_theme, import_pyqtgraph, still_plot
from inkapp.gui.panels.widgets import column, label, row
from inkapp.gui.picture.proof_card import PLOT_HEIGHT
from inkapp.gui.theme import colours
from inkapp.gui.workers import Worker

TICKS = {-3: "1 ms", -2: "10 ms", -1: "0.1 s"}
LEGEND_ROOM = 0.7


class ScanView(StrEnum):
    """A way to show the ink of a scan."""

    MASK = "Mask"
    CONFIDENCE = "Confidence: orange is in doubt"
    PAGE = "Cleaned page"


class ScanCard(QFrame):
    """The card of a scan. `race` holds (n, 2) seconds and energy for each plotted sampler."""

    chosen = Signal()

    def __init__(self, trace: QToolButton) -> None:
        super().__init__()
        self.race: Mapping[str, Floats] = {}
        self.plot: Any = None
        self.choices = {showing: QRadioButton(showing.value) for showing in ScanView}
        self.choices[ScanView.MASK].setChecked(True)
        self.compare = QPushButton("Compare samplers")
        self.compare.setToolTip("Plot how fast two ways of working out the confidence settle")
        self.trace = trace
        self.state = label(look="muted", wrap=True)
        for button in (*self.choices.values(), self.compare):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for choice in self.choices.values():
            choice.clicked.connect(self.chosen)
        self._importer = Worker("plots", self)
        self._layout = column(*self.choices.values(), row(self.trace, self.compare), self.state)
        self.setLayout(self._layout)
        self.say("")
        self.hide()

    @property
    def showing(self) -> ScanView:
        return next(showing for showing, choice in self.choices.items() if choice.isChecked())

    def say(self, state: str) -> None:
        self.state.setText(state)
        self.state.setVisible(bool(state))

    def show_race(self, race: Mapping[str, Floats]) -> None:
        self.race = race
        if race and self.plot is None:
            self._importer.cancel()
            self._importer.submit(import_pyqtgraph, self._add_plot)
        self._draw()

    def shut(self) -> None:
        self._importer.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()
        super().changeEvent(event)

    def _add_plot(self, pyqtgraph: Any) -> None:
        self.plot = still_plot(pyqtgraph, "Energy of each sampler, over time")
        self.plot.setFixedHeight(PLOT_HEIGHT + 20)
        self.plot.addLegend(offset=(-1, 1), verSpacing=-6, labelTextSize="8pt")
        self.plot.getAxis("left").setTicks([[]])
        self._layout.insertWidget(self._layout.indexOf(self.state), self.plot)
        self._draw()

    def _draw(self) -> None:
        if self.plot is None:
            return
        self.plot.setVisible(bool(self.race))
        self.plot.clear()
        if self.race:
            self._plot_race()

    def _plot_race(self) -> None:
        """Time runs in powers of ten, since the samplers differ in their first few sweeps."""
        look = colours()
        follow_theme(self.plot)
        self.plot.addLegend().setLabelTextColor(look.text)
        self.plot.setLabel("left", "Energy", color=look.muted)
        self.plot.getAxis("bottom").setTicks([list(TICKS.items())])
        pens = ({"color": colour, "width": 2} for colour in (look.warning, look.accent))
        for (name, trace), pen in zip(self.race.items(), pens, strict=True):
            seconds, energies = trace[1:].T  # The start, at no time, has no place on this axis.
            self.plot.plot(np.log10(seconds), energies, name=name, pen=pen, antialias=True)
        times, (lowest, highest) = self.plot.getViewBox().childrenBounds()
        self.plot.setXRange(*times, padding=0.15)
        self.plot.setYRange(lowest, highest + LEGEND_ROOM * (highest - lowest))
