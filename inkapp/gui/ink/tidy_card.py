"""The card of tidied ink: how probable each form of the selected segment is, and a choice."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QProgressBar, QPushButton, QToolButton, QWidget

from inkapp.gui.panels.widgets import STRETCH, Line, column, holder, label, row
from inkapp.ink.diagram.parts import Form, Segment

NAMES = {Form.LEVEL: "Level or upright", Form.SLANTED: "Slanted", Form.CURVED: "Curved"}
SHORTEST_BAR = 30


class TidyCard(QWidget):
    """The side panel's card for the selected segments of tidied symbols."""

    chosen = Signal(Form)

    def __init__(self) -> None:
        super().__init__()
        self.summary = Line("muted")
        self.buttons = {form: QToolButton() for form in Form}
        self.shares = {form: label(look="muted") for form in Form}
        self.restore = QPushButton("Back to the ink")
        self.restore.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._bars = {form: QProgressBar(textVisible=False) for form in Form}
        self._hint = label("Click a side again to choose its form.", "muted", wrap=True)
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("100%"))
        for index, (form, button) in enumerate(self.buttons.items()):
            button.setText(NAMES[form])
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._choose, form))
            self._bars[form].setAccessibleName(f"Probability of {NAMES[form].lower()}")
            self._bars[form].setMinimumWidth(SHORTEST_BAR)
            grid.addWidget(button, index, 0)
            grid.addWidget(self._bars[form], index, 1)
            grid.addWidget(self.shares[form], index, 2, Qt.AlignmentFlag.AlignRight)
        self._forms = holder(grid)
        heading = row(label("Tidy", "heading"), self.summary)
        self.setLayout(column(heading, self._forms, self._hint, row(self.restore, STRETCH)))
        self.hide()

    def show_segment(self, summary: str, segment: Segment | None) -> None:
        """Show the card, with a segment's forms if just one is selected."""
        self.summary.setText(summary)
        self._forms.setVisible(segment is not None)
        self._hint.setVisible(segment is None)
        if segment is not None:
            self.buttons[segment.form].setChecked(True)
            for form, share in segment.shares.items():
                self._bars[form].setValue(round(100 * share))
                self.shares[form].setText(f"{share:.0%}")
        self.show()

    def _choose(self, form: Form, _checked: bool = False) -> None:
        self.chosen.emit(form)
