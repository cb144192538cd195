"""Panels side by side, at the widths at which the user last left them."""

from PySide6.QtWidgets import QSplitter, QWidget

from inkapp.gui.panels.widgets import column, holder
from inkapp.gui.settings import Settings

ITEMS_WIDTH, STAGE_WIDTH, SIDE_WIDTH = 240, 860, 250


class Panes:
    """`below` stops short of the side panel, which needs the window's full height."""

    def __init__(
        self, settings: Settings, items: QWidget, stage: QWidget, below: QWidget, side: QWidget
    ) -> None:
        self._settings = settings
        self._splitters: dict[str, QSplitter] = {}
        work = self._split("items", {items: ITEMS_WIDTH, stage: STAGE_WIDTH})
        main = holder(column(work, below, spacing=0))
        self.whole = self._split("side", {main: ITEMS_WIDTH + STAGE_WIDTH, side: SIDE_WIDTH})

    def save(self) -> None:
        for name, splitter in self._splitters.items():
            self._settings.save_layout(name, splitter.saveState())

    def _split(self, name: str, widths: dict[QWidget, int]) -> QSplitter:
        """The widest panel takes any spare room."""
        splitter = self._splitters[name] = QSplitter(handleWidth=1, childrenCollapsible=False)
        for index, (panel, width) in enumerate(widths.items()):
            splitter.addWidget(panel)
            splitter.setStretchFactor(index, width == max(widths.values()))
        splitter.setSizes(list(widths.values()))
        splitter.restoreState(self._settings.layout(name))
        return splitter
