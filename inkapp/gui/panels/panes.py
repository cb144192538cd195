"""Panels side by side, at the widths at which the user last left them."""

from PySide6.QtWidgets import QSplitter, QWidget

from inkapp.gui.app.settings import Settings
from inkapp.gui.panels.widgets import column, holder

ITEMS_WIDTH, STAGE_WIDTH, SIDE_WIDTH = 240, 770, 270


class Panes:
    """The splitters between the panels.

    It is placed while empty and filled last: Qt styles a widget anew for each new ancestor.
    """

    def __init__(self, settings: Settings, parent: QWidget) -> None:
        self._settings = settings
        self.whole = QSplitter(parent, handleWidth=1, childrenCollapsible=False)
        self._work = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._splitters = {"items": self._work, "side": self.whole}

    def fill(self, items: QWidget, stage: QWidget, below: QWidget, side: QWidget) -> None:
        """`below` stops short of the side panel, which needs the window's full height."""
        main = column(self._work, spacing=0)
        self._split("side", {holder(main): ITEMS_WIDTH + STAGE_WIDTH, side: SIDE_WIDTH})
        self._split("items", {items: ITEMS_WIDTH, stage: STAGE_WIDTH})
        main.addWidget(below)

    def save(self) -> None:
        for name, splitter in self._splitters.items():
            self._settings.save_layout(name, splitter.saveState())

    def _split(self, name: str, widths: dict[QWidget, int]) -> None:
        """The widest panel takes any spare room."""
        splitter = self._splitters[name]
        for index, (panel, width) in enumerate(widths.items()):
            splitter.addWidget(panel)
            splitter.setStretchFactor(index, width == max(widths.values()))
        splitter.setSizes(list(widths.values()))
        splitter.restoreState(self._settings.layout(name))
