"""What the window's plots share. pyqtgraph loads slowly, so a worker imports it on first use."""

from importlib import import_module
from typing import Any

from PySide6.QtCore import Qt

from inkapp.gui.theme import colours
from inkapp.progress import Progress


def import_pyqtgraph(_: Progress) -> Any:
    return import_module("pyqtgraph")


def still_plot(pyqtgraph: Any, name: str) -> Any:
    """Make a plot that takes neither the mouse nor the keys."""
    plot = pyqtgraph.PlotWidget(enableMenu=False)
    plot.setAccessibleName(name)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot


def follow_theme(plot: Any) -> None:
    look = colours()
    plot.setBackground(look.panel)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(look.faint)
        plot.getAxis(side).setTextPen(look.muted)
