"""The one drag that a canvas has at a time, whichever device makes it."""

from enum import Enum, auto

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QInputEvent

from inkapp.gui.canvas.parts import Grip, Sample
from inkapp.gui.canvas.widget import Canvas


class Device(Enum):
    """What points at the canvas."""

    MOUSE = auto()
    PEN = auto()
    FINGER = auto()


class CanvasDrag:
    """A pan, or a tool's gesture. It has an `owner` until it ends, even if its tool gives up."""

    def __init__(self, canvas: Canvas) -> None:
        self.owner: Device | None = None
        self.is_space_held = False
        self._canvas = canvas
        self._pan_from: QPointF | None = None

    def sample(self, event: QInputEvent, place: QPointF, pressure: float | None = None) -> Sample:
        position = self._canvas.view.to_page(place)
        return Sample(position, pressure, event.timestamp(), event.modifiers())

    def begin(self, owner: Device, grip: Grip | None, sample: Sample) -> None:
        """With no grip, or with Space held, it pans."""
        self._canvas.setFocus()
        self.owner = owner
        if grip is None or self.is_space_held:
            self._pan_from = sample.position
        elif grip is Grip.TIP and sample.modifiers & Qt.KeyboardModifier.ControlModifier:
            self._canvas.begin_gesture(Grip.CONTROL, sample)
        else:
            self._canvas.begin_gesture(grip, sample)

    def move(self, sample: Sample) -> None:
        if self._pan_from is not None:
            self._canvas.pan((sample.position - self._pan_from) * self._canvas.view.scale)
        elif self._canvas.gesture is not None:
            self._canvas.gesture.move(sample)

    def end(self) -> None:
        self.owner = self._pan_from = None
        self._canvas.end_gesture()

    def abandon(self) -> None:
        self._canvas.abandon_gesture()
        self.end()
