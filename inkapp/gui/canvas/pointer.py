"""Turns pen, mouse, touch, wheel and touchpad events into gestures, pans and zooms."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import (
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QSinglePointEvent,
    QTabletEvent,
    QTouchEvent,
    QWheelEvent,
)

from inkapp.gui.canvas.drag import CanvasDrag, Device
from inkapp.gui.canvas.parts import Grip
from inkapp.gui.canvas.stylus import Stylus
from inkapp.gui.canvas.touch import Fingers
from inkapp.gui.canvas.widget import Canvas

ZOOM_STEP = 1.25
WHEEL_NOTCH = 120

_PRESSES = (QEvent.Type.TabletPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
_MOUSE_GRIPS = {
    Qt.MouseButton.LeftButton: Grip.TIP,
    Qt.MouseButton.RightButton: Grip.BARREL,
    Qt.MouseButton.MiddleButton: None,
}
_ECHOING = (QInputDevice.DeviceType.Stylus, QInputDevice.DeviceType.TouchScreen)
"""Some platforms send mouse events for these too, beside their own."""


class Pointer(QObject):
    """A canvas's event filter. The device that begins a drag owns it, unless the pen lands.

    A touch while the pen is near is the writing hand.
    """

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._drag = CanvasDrag(canvas)
        self._stylus = Stylus(self._drag)
        self._fingers = Fingers(canvas, self._drag)
        self._mouse_button = Qt.MouseButton.NoButton
        canvas.setTabletTracking(True)
        canvas.setMouseTracking(True)
        canvas.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        match event:
            case QTabletEvent() if event.pointerType() == QPointingDevice.PointerType.Cursor:
                self._mouse(event)  # A tablet's puck.
            case QTabletEvent():
                self._canvas.hover(event.position())
                self._fingers.ignore()
                self._stylus.follow(event)
            case QMouseEvent():
                if event.deviceType() not in _ECHOING:
                    self._mouse(event)
            case QTouchEvent() if event.deviceType() == QInputDevice.DeviceType.TouchScreen:
                self._fingers.follow(event, is_palm=self._stylus.is_near)
            case QWheelEvent():
                self._wheel(event)
            case QNativeGestureEvent() if (
                event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
            ):
                self._canvas.zoom(1 + event.value(), event.position())
            case QKeyEvent() if event.key() == Qt.Key.Key_Space:
                if not event.isAutoRepeat():
                    self._hold_space(event.type() != QEvent.Type.KeyRelease)
            case _:
                if event.type() == QEvent.Type.FocusOut:  # The releases will go elsewhere.
                    self._hold_space(False)
                    self._drag.end()
                    self._fingers.ignore()
                elif event.type() == QEvent.Type.Leave:
                    self._canvas.hover(None)
                return False
        event.accept()  # An ignored pen or touch event would come again as a mouse event.
        return True

    def _mouse(self, event: QSinglePointEvent) -> None:
        """A drag lasts while its button is down. A second press of that means a lost release."""
        drag, button, is_press = self._drag, event.button(), event.type() in _PRESSES
        self._canvas.hover(event.position())
        if drag.owner is Device.MOUSE:
            if self._mouse_button not in event.buttons() or button == self._mouse_button:
                drag.end()
            elif button == Qt.MouseButton.NoButton:
                drag.move(drag.sample(event, event.position()))
        is_free = drag.owner is None and not self._stylus.is_pressed
        if is_press and is_free and button in _MOUSE_GRIPS:
            self._mouse_button = button
            drag.begin(Device.MOUSE, _MOUSE_GRIPS[button], drag.sample(event, event.position()))

    def _wheel(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._canvas.zoom(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())
        else:
            self._canvas.pan(QPointF(event.angleDelta()) / 2)

    def _hold_space(self, held: bool) -> None:
        self._drag.is_space_held = held
        if held:
            self._canvas.setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            self._canvas.restore_cursor()
