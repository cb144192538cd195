"""What the window shows while no project is open."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.widgets import STRETCH, Rows, column, holder, label, row
from inkapp.gui.theme import colours, glyph

OFFERS = (Command.OPEN_SAMPLE, Command.NEW_PAGE, Command.OPEN_FOLDER, Command.OPEN_FILE)


class Welcome(QWidget):
    """The screen that shows while no project is open."""

    chosen = Signal(Path)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._paths = QStringListModel(self)
        self._heading = label("Recent", "heading")
        self.recent = Rows("Recent folders")
        self.recent.setModel(self._paths)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.clicked.connect(self._choose)
        self.recent.activated.connect(self._choose)

        logo = label()
        logo.setPixmap(glyph("app", colours().accent))
        logo.setScaledContents(True)
        logo.setFixedSize(56, 56)
        offers = QGridLayout()
        offers.setSpacing(10)
        for index, command in enumerate(OFFERS):
            button = actions.button(command, "card")
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            offers.addWidget(button, *divmod(index, 2))
        pitch = "Open drawings or pictures. inkapp labels them, and you correct what is wrong."
        page = holder(
            column(
                row(logo, label("inkapp", "title"), STRETCH, spacing=14),
                label(pitch, "muted", wrap=True),
                offers,
                column(self._heading, self.recent),
                spacing=20,
            )
        )
        page.setFixedWidth(520)
        self.setLayout(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH))

    def show_recent(self, paths: Sequence[str]) -> None:
        self._paths.setStringList(paths)
        self._heading.setVisible(bool(paths))
        self.recent.setFixedHeight(self.recent.sizeHintForRow(0) * len(paths))

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(Path(index.data()))
