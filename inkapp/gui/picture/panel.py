"""The side panel of a picture: how it is shown, how it is segmented, and by which engine."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QProgressBar,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from inkapp.extras import Extra
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.panels.widgets import Line, column, holder, label, row
from inkapp.gui.picture.proof_card import ProofCard
from inkapp.gui.picture.scan_card import ScanCard
from inkapp.image.objects.detection import LEAST_THRESHOLD, THRESHOLD

STEPS = 1000
_BUTTONS = {Command.TRACE: "Trace", Command.CLEAN_SCAN: "Clean scan"}
_THRESHOLD_TIP = (
    "How sure inkapp must be to suggest an object. "
    "{MORE_OBJECTS} suggests more, and {FEWER_OBJECTS} fewer"
)


class Slider(QSlider):
    """A slider whose `share` runs from 0 to 1."""

    def __init__(self, name: str, share: float, meaning: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, STEPS)
        self.setSingleStep(STEPS // 50)
        self.setPageStep(STEPS // 10)
        self.setAccessibleName(name)
        self.setToolTip(meaning)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_share(share)

    @property
    def share(self) -> float:
        return self.value() / STEPS

    def set_share(self, share: float) -> None:
        self.setValue(round(share * STEPS))


class PicturePanel(QWidget):
    """The side panel's card of sliders, long commands and their progress.

    `offered` sends the offer of an extra.
    """

    offered = Signal(str)

    def __init__(self, actions: Actions, opacity: float) -> None:
        super().__init__()
        self.opacity = Slider("Opacity", opacity, "How strongly objects are filled with colour")
        self.smoothness = Slider(
            "Smoothness", 0.5, "Higher gives simpler outlines, lower finer ones"
        )
        self.threshold = Slider("Threshold", THRESHOLD, with_keys(_THRESHOLD_TIP))
        self.threshold.setRange(
            round(LEAST_THRESHOLD * STEPS), round((1 - LEAST_THRESHOLD) * STEPS)
        )
        self.threshold_value = label(look="muted")
        self.threshold_value.setMinimumWidth(self.fontMetrics().horizontalAdvance("00%"))
        self._threshold_row = holder(row(self.threshold, self.threshold_value))
        self.black = Slider("Black level", 0, "The value that is shown as black")
        self.white = Slider("White level", 1, "The value that is shown as white")
        self.engine = Line("muted")
        self.note = label(look="muted", wrap=True)
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.proof = ProofCard()
        self.scan = ScanCard(_job_button(actions, Command.TRACE))
        self.job = QProgressBar(maximum=STEPS, textVisible=False)
        self.job.hide()
        self.job.setAccessibleName("Progress")
        self._bar = QProgressBar(maximum=STEPS, textVisible=False)
        self._bar.setAccessibleName("Progress of the neural engine")
        self._sliders = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        self._sliders.addRow(label(self.threshold.accessibleName()), self._threshold_row)
        for slider in (self.opacity, self.smoothness, self.black, self.white):
            self._sliders.addRow(label(slider.accessibleName()), slider)
        self.neural = QPushButton("Get sharper masks…")
        self.neural.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.neural.clicked.connect(lambda: self.offered.emit(Extra.NEURAL.offer))
        self.tracing = holder(row(*(_job_button(actions, each) for each in _BUTTONS)))
        self._usual = holder(column(self.tracing, self.neural, self.note, self._bar, spacing=8))
        heading = row(label("Picture", "heading"), self.engine)
        parts = (self._sliders, self._usual, self.proof, self.scan, self.job)
        self.setLayout(column(heading, *parts, spacing=8))
        self.offer_contrast(False)
        self.show_threshold(None)

    def show_threshold(self, threshold: float | None) -> None:
        self._sliders.setRowVisible(self._threshold_row, threshold is not None)
        if threshold is not None:
            self.threshold.set_share(threshold)
            self.threshold_value.setText(f"{threshold:.0%}")

    def offer_smoothness(self, offered: bool) -> None:
        self._sliders.setRowVisible(self.smoothness, offered)

    def offer_tracing(self, offered: bool) -> None:
        self.tracing.setVisible(offered)

    def offer_contrast(self, offered: bool) -> None:
        """Show the levels, at their ends, or hide them."""
        for slider, share in ((self.black, 0), (self.white, 1)):
            slider.set_share(share)
            self._sliders.setRowVisible(slider, offered)

    def show_engine(self, name: str, note: str, share: float | None) -> None:
        self.engine.setText(name)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self._bar.setVisible(share is not None)
        self._bar.setValue(round((share or 0) * STEPS))

    def show_proof(self, shown: bool) -> None:
        self.proof.setVisible(shown)
        self._make_room()

    def show_scan(self, shown: bool) -> None:
        self.scan.setVisible(shown)
        self.engine.setVisible(not shown)
        self._make_room()

    def _make_room(self) -> None:
        """A card takes the place of the buttons, so that the list of objects keeps its room."""
        self._usual.setVisible(self.proof.isHidden() and self.scan.isHidden())


def _job_button(actions: Actions, command: Command) -> QToolButton:
    actions[command].setIconText(_BUTTONS[command])
    return actions.wide_button(command, "primary" if command is Command.TRACE else "plain")
