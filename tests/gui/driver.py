"""Works the real window as a user does, with synthesised pen, mouse and key events."""

from functools import cache
from itertools import count, pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QKeySequence, QMouseEvent, QPointingDevice, QTabletEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from inkapp.project.project import Project

PATIENCE_MS = 180_000
"""Long enough for the engine's first compilation on a busy machine."""

LEFT, RIGHT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
_KINDS = {
    "mouse": (QInputDevice.DeviceType.Mouse, QPointingDevice.PointerType.Generic),
    "touch": (QInputDevice.DeviceType.TouchScreen, QPointingDevice.PointerType.Finger),
    "pen": (QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen),
    "eraser": (QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Eraser),
}
_EVENTS = {
    "press": (QEvent.Type.MouseButtonPress, QEvent.Type.TabletPress),
    "move": (QEvent.Type.MouseMove, QEvent.Type.TabletMove),
    "release": (QEvent.Type.MouseButtonRelease, QEvent.Type.TabletRelease),
}


@cache
def _device(name):
    """Events only point at their device, so it has to stay alive."""
    number = 100 + list(_KINDS).index(name)
    return QPointingDevice(name, number, *_KINDS[name], QInputDevice.Capability.Position, 1, 3)


def line(*corners):
    """Return points along a path, ten to a side."""
    sides = [np.linspace(start, end, 10, endpoint=False) for start, end in pairwise(corners)]
    return np.vstack([*sides, corners[-1]])


def box(left, top, right, bottom):
    return line((left, top), (right, top), (right, bottom), (left, bottom), (left, top))


class Driver:
    """Places are in the page's coordinates."""

    def __init__(self, qtbot, window):
        self.window = window
        self._qtbot = qtbot
        self._clock = count(1000, 8)

    @property
    def view(self):
        return self.window.view

    @property
    def canvas(self):
        return self.view.stage.canvas

    @property
    def page(self):
        return self.view.workspace.page

    @property
    def selection(self):
        return self.view.editor.scene.selection

    @property
    def advice(self):
        return self.view.status.message.text()

    @property
    def notice(self):
        return self.window.notice.message.text() if self.window.notice.isVisible() else ""

    def store(self):
        """Open the project's file afresh, to see what a crash now would leave."""
        return Project(self.view.workspace.project.folder, read_only=True)

    def stored(self):
        with self.store() as project:
            return project.any_page(self.view.workspace.item)

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def open(self, path):
        old = self.window.keeper
        self.window.open(path)
        self.wait(lambda: self.window.keeper not in (old, None))

    def settle(self):
        """Wait for the page, its suggestion and its fragments."""
        self.wait(
            lambda: (
                self.view
                and self.page
                and self.page.classes
                and not self.page.needs_suggestion
                and not self.view.editor.scene.lacks_fragments()
            )
        )

    def settle_picture(self):
        """Wait for the picture and its suggestion, and return the page as it is stored."""
        self.wait(
            lambda: (
                self.page
                and not self.page.needs_suggestion
                and not self.view.picture_editor.solver.doing
            )
        )
        return self.stored()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def answer(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def choose_path(self, path):
        (dialog,) = (each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.activate()

    def ask_to_export(self):
        dialog = self.view.jobs.export_dialog
        self.press("Ctrl+E")
        self.wait(lambda: dialog.isVisible() and not self.view.jobs.worker.busy)
        return dialog

    def export(self, format_name, folder):
        dialog = self.ask_to_export()
        dialog.formats.setCurrentIndex(dialog.formats.findData(format_name))
        dialog.folder.setText(str(folder))
        self.confirm_export()

    def confirm_export(self):
        QTest.keyClick(self.view.jobs.export_dialog, Qt.Key.Key_Return)
        self.activate()
        self.wait(lambda: not self.view.jobs.worker.busy)

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def click_row(self, table, row):
        centre = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, pos=centre)

    def send(self, phase, place, device="mouse", button=LEFT, modifiers=PLAIN, pressure=0.5):
        at = self.canvas.view.to_screen(QPointF(*place))
        where = (at, self.canvas.mapToGlobal(at))
        buttons = (NONE if phase == "move" else button, NONE if phase == "release" else button)
        mouse_type, pen_type = _EVENTS[phase]
        if device in ("pen", "eraser"):
            pose = (pressure, 0, 0, 0, 0, 0)
            event = QTabletEvent(pen_type, _device(device), *where, *pose, modifiers, *buttons)
        else:
            event = QMouseEvent(mouse_type, *where, *buttons, modifiers, _device(device))
        event.setTimestamp(next(self._clock))
        QApplication.sendEvent(self.canvas, event)
        QApplication.processEvents()
        return event

    def drag(self, places, **how):
        self.send("press", places[0], **how)
        for place in places[1:]:
            self.send("move", place, **how)
        self.send("release", places[-1], **how)

    def click(self, place, **how):
        self.drag([place], **how)

    def colour_at(self, place):
        pixel = self.canvas.view.to_screen(QPointF(*place)).toPoint()
        return self.canvas.grab().toImage().pixelColor(pixel)


def covers(page, found, *boxes):
    """Tell whether an object's pixels are those of some boxes, give or take a twentieth."""
    wanted = np.zeros(page.frame.shape, bool)
    for left, top, right, bottom in boxes:
        wanted[top:bottom, left:right] = True
    pixels = found.shape.mask(page.frame).over(page.frame)
    return (pixels ^ wanted).sum() <= wanted.sum() / 20
