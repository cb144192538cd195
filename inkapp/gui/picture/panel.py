"""The side panel of a picture: how it is shown, how it is segmented, and by which engine."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QProgressBar, QSlider, QWidget

from inkapp.gui.actions import Actions
from inkapp.gui.commands import PICTURE_JOBS
from inkapp.gui.panels.widgets import STRETCH, column, holder, label, row
from inkapp.gui.picture.proof import ProofCard

STEPS = 1000


class Dial(QSlider):
    """A slider whose `share` runs from 0 to 1."""

    def __init__(self, name: str, share: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, STEPS)
        self.setSingleStep(STEPS // 50)
        self.setPageStep(STEPS // 10)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_share(share)

    @property
    def share(self) -> float:
        return self.value() / STEPS

    def set_share(self, share: float) -> None:
        self.setValue(round(share * STEPS))


class PicturePanel(QWidget):
    def __init__(self, actions: Actions, opacity: float) -> None:
        super().__init__()
        self.opacity = Dial("Opacity", opacity)
        self.smoothness = Dial("Smoothness", 0.5)
        self.black, self.white = Dial("Black level", 0), Dial("White level", 1)
        self.engine = label(look="muted", wrap=True)
        self.engine.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.proof = ProofCard()
        self._bar = QProgressBar(maximum=STEPS, textVisible=False)
        self._bar.setAccessibleName("Progress of the neural engine")
        self._dials = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        for dial in (self.opacity, self.smoothness, self.black, self.white):
            self._dials.addRow(label(dial.accessibleName()), dial)
        buttons = row(*(actions.button(each, "plain") for each in PICTURE_JOBS), STRETCH)
        self._usual = holder(column(buttons, self.engine, self._bar, spacing=8))
        self.setLayout(
            column(label("Picture", "heading"), self._dials, self._usual, self.proof, spacing=8)
        )
        self.offer_contrast(False)

    def offer_contrast(self, offered: bool) -> None:
        """Show the levels, at their ends, or hide them."""
        for dial, share in ((self.black, 0), (self.white, 1)):
            dial.set_share(share)
            self._dials.setRowVisible(dial, offered)

    def show_engine(self, state: str, share: float | None) -> None:
        self.engine.setText(state)
        self._bar.setVisible(share is not None)
        self._bar.setValue(round((share or 0) * STEPS))

    def show_proof(self, shown: bool) -> None:
        """The proof takes the place of the buttons, so that the list of objects keeps its room."""
        self._usual.setVisible(not shown)
        self.proof.setVisible(shown)
