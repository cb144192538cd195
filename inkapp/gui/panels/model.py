"""Which model is in use, and the progress of a long job."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.widgets import Line, column, holder, label, row
from inkapp.gui.workers import Worker

STEPS = 1000


class ModelPanel(QWidget):
    """The side panel's card for the model.

    While `worker` is busy, its progress and a way to cancel stand in place of the buttons.
    """

    def __init__(self, actions: Actions, worker: Worker) -> None:
        super().__init__()
        self.summary = Line("muted")
        self.cancel = QPushButton("Cancel")
        self._doing = Line("muted")
        self._bar = QProgressBar(maximum=STEPS, textVisible=False)
        self._bar.setAccessibleName("Progress")
        buttons = map(actions.wide_button, (Command.RETRAIN, Command.EXPORT))
        self._pages = QStackedWidget()
        self._pages.addWidget(holder(row(*buttons)))
        progress = row(column(self._doing, self._bar, spacing=3), self.cancel, spacing=10)
        self._pages.addWidget(holder(progress))
        heading = row(label("Model", "heading"), self.summary, actions.button(Command.SHOW_MODEL))
        self.setLayout(column(heading, self._pages))

        self.cancel.clicked.connect(worker.cancel)
        self.cancel.clicked.connect(lambda: self._doing.setText("Cancelling"))
        worker.progressed.connect(self._advance)
        worker.busy_changed.connect(self._switch)

    def _advance(self, share: float, doing: str) -> None:
        self._bar.setValue(round(share * STEPS))
        self._doing.setText(doing)

    def _switch(self, busy: bool) -> None:
        self._advance(0, "Starting")
        self._pages.setCurrentIndex(int(busy))
