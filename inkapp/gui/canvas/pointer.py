"""Turns pen, mouse, wheel and touchpad events into gestures, pans and zooms."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import (
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QSinglePointEvent,
    QTabletEvent,
    QWheelEvent,
)

from inkapp.gui.canvas.parts import Grip, Sample
from inkapp.gui.canvas.widget import Canvas

ZOOM_STEP = 1.25
WHEEL_NOTCH = 120
PALM_MS = 500
"""A touch this soon after the pen was last seen, hovering or down, is the writing hand."""

_PRESSES = (QEvent.Type.TabletPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
_RELEASES = (QEvent.Type.TabletRelease, QEvent.Type.MouseButtonRelease)


class Pointer(QObject):
    """A canvas's event filter. The device and button that begin a drag own it until release.

    That keeps out the mouse events which some platforms send beside the pen's, a palm that lands
    in mid-stroke, and a barrel button pressed while the tip is down.
    """

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._owner: tuple[bool, Qt.MouseButton] | None = None  # is it the pen; which button
        self._pan_from: QPointF | None = None
        self._space_held = False
        self._pen_seen: int | None = None
        canvas.setTabletTracking(True)
        canvas.setMouseTracking(True)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        match event:
            case QTabletEvent():
                self._pen_seen = event.timestamp()
                self._point(event, event.pressure())
            case QMouseEvent():
                if not self._is_stray(event):
                    self._point(event, None)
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
                    self._release()
                elif event.type() == QEvent.Type.Leave:
                    self._canvas.hover(None)
                return False
        event.accept()  # An ignored pen event would come again as a mouse event.
        return True

    def _is_stray(self, event: QMouseEvent) -> bool:
        """Tell whether a mouse event is really the palm, or an echo of the pen."""
        if event.deviceType() == QInputDevice.DeviceType.TouchScreen and event.type() in _PRESSES:
            return self._pen_seen is not None and event.timestamp() - self._pen_seen < PALM_MS
        return event.deviceType() == QInputDevice.DeviceType.Stylus

    def _point(self, event: QSinglePointEvent, pressure: float | None) -> None:
        is_pen = pressure is not None
        position = self._canvas.view.to_page(event.position())
        sample = Sample(position, pressure, event.timestamp(), event.modifiers())
        self._canvas.hover(event.position())
        if self._owner is None:
            if event.type() in _PRESSES:
                self._press(event, sample)
                self._owner = (is_pen, event.button())
        elif self._owner[0] != is_pen:
            if is_pen and event.type() in _PRESSES:  # The palm landed first: the pen takes over.
                self._canvas.abandon_gesture()
                self._release()
                self._point(event, pressure)
        elif event.type() in _RELEASES:
            if event.button() == self._owner[1]:
                self._release()
        elif event.type() not in _PRESSES:
            self._drag(event, sample)

    def _press(self, event: QSinglePointEvent, sample: Sample) -> None:
        self._canvas.setFocus()
        if self._space_held or event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = event.position()
        elif event.pointerType() == QPointingDevice.PointerType.Eraser:
            self._canvas.begin_gesture(Grip.ERASER, sample)
        elif event.button() == Qt.MouseButton.RightButton:
            self._canvas.begin_gesture(Grip.BARREL, sample)
        elif event.button() == Qt.MouseButton.LeftButton:
            has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            self._canvas.begin_gesture(Grip.CONTROL if has_control else Grip.TIP, sample)

    def _drag(self, event: QSinglePointEvent, sample: Sample) -> None:
        if self._pan_from is not None:
            self._canvas.pan(event.position() - self._pan_from)
            self._pan_from = event.position()
        elif self._canvas.gesture is not None:
            self._canvas.gesture.move(sample)

    def _release(self) -> None:
        self._owner = self._pan_from = None
        self._canvas.end_gesture()

    def _wheel(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._canvas.zoom(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())
        else:
            self._canvas.pan(QPointF(event.angleDelta()) / 2)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        if held:
            self._canvas.setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            self._canvas.restore_cursor()
