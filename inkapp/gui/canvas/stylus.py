"""Reads a pen by its state, since its presses and releases do not come in pairs.

A platform reports only which buttons are down. Qt calls a report a press if they make a larger
number than before, and names the lowest one that changed.

| Platform | Tip down | Tip down, barrel held | Hovering, barrel held |
|---|---|---|---|
| Windows | Left | Right | Nothing |
| X11, Wayland | Left | Left, and Middle or Right | Middle or Right, with no pressure |
"""

from time import monotonic

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QPointingDevice, QTabletEvent

from inkapp.gui.canvas.drag import CanvasDrag, Device
from inkapp.gui.canvas.parts import Grip

NEAR_SECONDS = 0.5
"""The pen counts as near the screen for this long after it was last seen."""

_TIP, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


class Stylus:
    """The pen. Its drag lasts while it touches, and keeps the grip that it had on landing."""

    def __init__(self, drag: CanvasDrag) -> None:
        self._drag = drag
        self._seen = -NEAR_SECONDS  # By our own clock: devices need not share one.
        self._end = QPointingDevice.PointerType.Pen
        self._buttons = _NONE
        self._place = QPointF()
        self._was_touching = False

    @property
    def is_near(self) -> bool:
        return self._drag.owner is Device.PEN or monotonic() - self._seen < NEAR_SECONDS

    @property
    def is_pressed(self) -> bool:
        """Whether its tip or its barrel is."""
        return self.is_near and self._buttons != _NONE

    def follow(self, event: QTabletEvent) -> None:
        drag, buttons, has_pressure = self._drag, event.buttons(), event.pressure() > 0
        is_press = event.type() == QEvent.Type.TabletPress
        touches = _TIP in buttons or (buttons != _NONE and has_pressure)
        missed_lift = event.pointerType() != self._end or (is_press and buttons == self._buttons)
        if drag.owner is Device.PEN and (missed_lift or not touches):
            drag.end()
        # With the barrel held already, only the pressure may tell that the tip has landed.
        lands = touches and (is_press or (self._buttons != _NONE and not self._was_touching))
        # Windows gives a hovering pen the mouse's buttons, so those alone displace nothing.
        if drag.owner is Device.MOUSE and touches and has_pressure:
            drag.abandon()
            lands = True
        sample = drag.sample(event, event.position(), event.pressure())
        if drag.owner is None and lands:
            drag.begin(Device.PEN, _grip(event), sample)
        elif drag.owner is Device.PEN and (
            buttons == self._buttons or event.position() != self._place
        ):
            drag.move(sample)
        self._seen, self._end, self._place = monotonic(), event.pointerType(), event.position()
        self._buttons, self._was_touching = buttons, touches


def _grip(event: QTabletEvent) -> Grip:
    if event.pointerType() == QPointingDevice.PointerType.Eraser:
        return Grip.ERASER
    return Grip.TIP if event.buttons() == _TIP else Grip.BARREL
