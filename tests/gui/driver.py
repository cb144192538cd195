"""Works the real window as a user does, with synthesised pen, mouse and key events.

Only this module and `panels` know how the window is put together. Tests ask and act in a user's
words, so that they outlast a change of its insides.
"""

import sqlite3
from contextlib import closing, contextmanager
from functools import cache
from itertools import count, pairwise

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QDragEnterEvent,
    QDropEvent,
    QInputDevice,
    QKeySequence,
    QMouseEvent,
    QPointingDevice,
    QTabletEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QFileDialog, QLineEdit

from inkapp.gui.workers import Worker, all_finish
from inkapp.project.edits import object_edits
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import PROJECT_FILE, Project

from . import panels
from .frame import Frame
from .gallery import Gallery
from .statistics import Statistics
from .team import Team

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


@cache
def _touch_screen():
    return QTest.createTouchDevice()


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
        self._pen_buttons, self._fingers = {}, {}
        self.items = panels.Items(self)
        self.gallery = Gallery(self)
        self.classes = panels.Classes(self)
        self.objects = panels.Objects(self)
        self.model_card = panels.ModelCard(self)
        self.dashboard = panels.Dashboard(self)
        self.statistics = Statistics(self)
        self.tidy_card = panels.TidyCard(self)
        self.picture_panel = panels.PicturePanel(self)
        self.scan_card = panels.ScanCard(self)
        self.skeleton = panels.Keypoints(self)
        self.team = Team(self)
        self.frame = Frame(self)

    @property
    def view(self):
        """The window's insides, for the driver and the benchmarks but not for tests."""
        return self.window.view

    @property
    def canvas(self):
        return self.view.stage.canvas

    # What is shown

    @property
    def has_project(self):
        return self.view is not None

    @property
    def folder(self):
        return self.project.folder if self.has_project else None

    @property
    def item(self):
        """The id of the item in hand, whose page may still be on its way."""
        return self.view.workspace.item

    @property
    def item_name(self):
        return self.items[self.item].name

    @property
    def page(self):
        return self.view.workspace.page if self.has_project else None

    @property
    def picture(self):
        return self.view.workspace.picture

    @property
    def underlay(self):
        """The photograph under a tracing."""
        return self.view.workspace.underlay

    @property
    def selection(self):
        return self.view.ink_editor.scene.selection

    @property
    def selected_objects(self):
        return self.view.picture_editor.scene.selected

    @property
    def tool(self):
        editor = self.view.picture_editor
        return editor.toolbox.current if self.picture else self.view.ink_editor.tool

    @property
    def shows_graph(self):
        return bool(self.view.ink_editor.scene.graph)

    @property
    def advice(self):
        return self.view.status.message.text()

    @property
    def advice_fits(self):
        message = self.view.status.message
        return message.fontMetrics().horizontalAdvance(message.text()) <= message.width()

    @property
    def storage_status(self):
        return self.view.status.stored.text()

    @property
    def caption(self):
        """The words that stand in for an item which cannot be shown."""
        caption = self.view.stage.caption
        return caption.text() if caption.isVisible() else ""

    @property
    def notice(self):
        return self.window.notice.message.text() if self.window.notice.isVisible() else ""

    @property
    def was_warned(self):
        """Whether the latest notice was an error."""
        return bool(self.window.notice.message.objectName())

    @property
    def zoom(self):
        return self.canvas.view.scale

    @property
    def is_sharp(self):
        return self.canvas.is_sharp

    def shown_links(self):
        """Map (symbol, kind) to (other symbol, is fixed), by their places in `page.shown`."""
        links = self.view.ink_editor.links
        self.wait(lambda: not links.worker.busy)
        index = {each.pieces: number for number, each in enumerate(self.page.shown)}
        return {(index[t.symbol], t.kind): (index.get(t.other), t.fixed) for t in links.found}

    def link_marks(self):
        """List the two ends of the mark of each link that shows."""
        self.shown_links()
        return [(each.handle, each.anchor) for each in self.view.ink_editor.links.found]

    def shown_tidy(self):
        """Return the parts of the clean diagram that the canvas shows, by their keys."""
        tidied = self.view.ink_editor.tidied
        self.wait(lambda: not tidied.worker.busy)
        shown = tidied.found.parts.values() if tidied.found else ()
        return {part.key: part for parts in shown for part in parts}

    def badges(self):
        """List the text of each badge on the canvas, with the box that it covers on the page."""
        self.wait(lambda: self.look() and self.is_sharp)
        self.look()
        layer, view = self.canvas.badges, self.canvas.view
        placed = layer.placed if layer else ()
        return [(each.badge.text, view.area_on_page(QRectF(each.box))) for each in placed]

    def look(self):
        return self.canvas.grab().toImage()

    def look_afresh(self):
        """Return the canvas's image once all of it has been painted anew."""
        self.canvas.invalidate()
        return self.look()

    def look_at(self, bounds):
        """Return the part of the canvas's image that shows an area of the page."""
        area = QRectF(QPointF(*bounds[:2]), QPointF(*bounds[2:]))
        return self.look().copy(self.canvas.view.area_on_screen(area).toRect())

    def colour_at(self, place):
        return self.look().pixelColor(self.canvas.view.to_screen(QPointF(*place)).toPoint())

    # What is stored

    @property
    def project(self):
        """The window's own project, for changes behind its back. `store` is for reading."""
        return self.view.workspace.project

    def store(self):
        """Open the project's file afresh, to see what a crash now would leave."""
        return Project(self.folder, read_only=True)

    def stored(self, item=None):
        with self.store() as project:
            return project.any_page(item or self.item)

    def statuses(self):
        with self.store() as project:
            return [item.status for item in project.items()]

    @contextmanager
    def full_disk(self):
        """Have the store turn down every step of the history, until the block ends."""
        failure = "SELECT RAISE(ABORT, 'the disk is full')"
        with closing(sqlite3.connect(self.folder / PROJECT_FILE)) as db:
            db.execute(f"CREATE TRIGGER full BEFORE INSERT ON steps BEGIN {failure}; END")
            try:
                yield
            finally:
                db.execute("DROP TRIGGER full")

    # Waiting

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait_for_job(self):
        """Wait for what a command started, such as retraining, tidying, fitting or an export."""
        view = self.view
        self.wait(
            lambda: (
                not (view.jobs.worker.busy or view.suggestions.is_job or view.workspace.is_waiting)
            )
        )

    def wait_for_reading(self):
        self.wait(lambda: not (self.view.reading.worker.busy or self.view.workspace.is_waiting))

    def wait_until_stored(self):
        self.wait(lambda: not self.view.workspace.store_error)

    def wait_for_learning(self):
        """Leave the labels alone for as long as the loop wants, and wait for it to catch up."""
        learning = self.view.learning
        if (pause := learning.findChild(QTimer)).isActive():
            pause.timeout.emit()
        self.wait(lambda: not learning.worker.busy)

    def wait_for_masks(self):
        """Wait until an accepted tracing's labels are on its picture."""
        self.wait(lambda: not self.view.tracing.worker.busy)

    def wait_until_idle(self):
        """Wait for all work in the background, including the neighbouring items' pages."""
        self.wait(lambda: all_finish(0) and not any(w.busy for w in self.view.findChildren(Worker)))

    def settle(self):
        """Wait for the page, its suggestion and its fragments."""
        self.wait(
            lambda: (
                self.page
                and (self.page.classes or self.page.suggested or self.page.is_manual)
                and not self.view.workspace.is_waiting
                and not self.page.needs_suggestion
                and not self.view.ink_editor.scene.lacks_fragments()
            )
        )

    def settle_picture(self):
        """Wait for the picture and its suggestion, and return the page as it is stored."""
        self.wait(
            lambda: (
                self.page
                and not self.page.needs_suggestion
                and not self.view.suggestions.request
                and not self.view.workspace.is_waiting
            )
        )
        return self.stored()

    # Projects and items

    def open(self, path):
        old = self.window.maintenance
        self.start_opening(path)
        self.wait(lambda: self.window.maintenance not in (old, None))

    def start_opening(self, path):
        self.window.open(path)

    def click_recent(self, row):
        panels.click_row(self.window.welcome.recent, row)

    def close_project(self):
        self.window.close_project()

    def close(self):
        """Close the window, and tell whether it agreed."""
        return self.window.close()

    def reopen(self):
        folder = self.folder
        self.close_project()
        self.open(folder)

    def go_to(self, item):
        self.view.workspace.open(item)

    def add_page(self):
        self.view.review.add_page()

    def reload(self):
        self.view.workspace.reload()

    # Edits without their gestures

    def select(self, pieces):
        self.view.ink_editor.scene.select(pieces)

    def add_objects(self, *objects):
        self.view.workspace.edit(PicturePage, "Add", lambda page: object_edits.add(page, *objects))

    def rename_class(self, class_id, name):
        self.view.workspace.perform(lambda project: project.rename_class(class_id, name))

    def set_object_class(self, object_id, name):
        self.view.workspace.edit(
            PicturePage, "Class", lambda page: object_edits.set_class(page, [object_id], name)
        )

    def zoom_at(self, place, factor):
        self.canvas.zoom(factor, self.canvas.view.to_screen(QPointF(*place)))

    # Menus, keys and dialogs

    def choose(self, command):
        self.window.commands[command].trigger()

    def tick(self, command, ticked=True):
        if self.is_ticked(command) != ticked:
            self.choose(command)

    def is_ticked(self, command):
        return self.window.commands[command].isChecked()

    def can(self, command):
        return self.window.commands[command].isEnabled()

    def sees(self, command):
        return self.window.commands[command].isVisible()

    def tooltip(self, command):
        return self.window.commands[command].toolTip()

    @property
    def context_menu(self):
        """The names in the menu that is open, if one is."""
        menu = QApplication.activePopupWidget()
        return [each.text() for each in menu.actions() if each.text()] if menu else []

    def pick(self, *names):
        """Click an entry of the context menu, or of its submenus."""
        for name in names:
            menu = QApplication.activePopupWidget()
            (action,) = (each for each in menu.actions() if each.text().split("\t")[0] == name)
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
            self.wait(lambda menu=menu: QApplication.activePopupWidget() is not menu)
        self.activate()

    @property
    def is_asked_for_name(self):
        return self.view.author.isVisible()

    def give_name(self, name):
        """Answer the question under the list, or with no name, dismiss it."""
        if name:
            QTest.mouseClick(self.view.author.field, LEFT)
            self.view.author.field.setFocus()
            self.answer(name)
        else:
            self.view.author.decline.click()

    def take_remedy(self):
        """Click the button that the notice offers."""
        self.window.notice.remedy.click()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def answer(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def set_class(self, name):
        self.press("/")
        self.answer(name)

    def choose_path(self, path):
        (dialog,) = (each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.activate()

    def drop(self, *paths):
        """Drag files onto the canvas, or the welcome screen, and tell whether it was taken."""
        data, handle = QMimeData(), self.window.windowHandle()
        data.setUrls([QUrl.fromLocalFile(each) for each in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(self.window.rect().center().toPointF(), actions, data, LEFT, PLAIN)
            QApplication.sendEvent(handle, event)
        return event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction

    def choose_colour(self, colour):
        picker = self.window.findChild(QColorDialog)
        picker.setCurrentColor(QColor(colour))
        picker.accept()
        self.activate()

    def ask_to_export(self):
        dialog = self.view.exporting.dialog
        self.press("Ctrl+E")
        self.wait(lambda: dialog.isVisible() and not self.view.jobs.worker.busy)
        return dialog

    def export(self, format_name, folder):
        dialog = self.ask_to_export()
        dialog.formats.setCurrentIndex(dialog.formats.findData(format_name))
        dialog.folder.setText(str(folder))
        self.confirm_export()

    def preview_page(self, format_name):
        """Open Export this page, and return its dialog once that shows the page."""
        export = self.view.page_export
        self.press("Ctrl+Shift+E")
        export.dialog.formats.setCurrentIndex(export.dialog.formats.findData(format_name))
        self.wait_for_page_export()
        return export.dialog

    def wait_for_page_export(self):
        self.wait(lambda: not self.view.page_export.worker.busy)

    def export_forecast(self):
        """What the dialog says goes, stays behind and is lost, once it knows."""
        card = self.view.exporting.dialog.forecast
        self.wait(lambda: card.losses.text() and not self.view.exporting.worker.busy)
        return card.going.text(), card.staying.text(), card.losses.text()

    def confirm_export(self):
        QTest.keyClick(self.view.exporting.dialog, Qt.Key.Key_Return)
        self.activate()
        self.wait_for_job()

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    # Pen and mouse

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
        return self._deliver(event)

    def report(self, place, buttons, pressure, device="pen"):
        """Send the pen's state as a platform does, and make an event of it as Qt does."""
        before, now = self._pen_buttons.get(device, 0), buttons.value
        self._pen_buttons[device], changed = now, before ^ now
        phase = "move" if not changed else "press" if now > before else "release"
        at = self.canvas.view.to_screen(QPointF(*place))
        pose = (at, self.canvas.mapToGlobal(at), pressure, 0, 0, 0, 0, 0, PLAIN)
        lowest = Qt.MouseButton(changed & -changed)
        self._deliver(QTabletEvent(_EVENTS[phase][1], _device(device), *pose, lowest, buttons))

    def touch(self, *pixels):
        """Have fingers at these places of the screen, through Qt's own delivery. None is lifted."""
        down = {n: QPoint(*each) for n, each in enumerate(pixels) if each is not None}
        frame = QTest.touchEvent(self.canvas, _touch_screen(), False)
        for finger, at in (self._fingers | down).items():
            was_down = frame.move if finger in down else frame.release
            (was_down if finger in self._fingers else frame.press)(finger, at, self.canvas)
        self._fingers = down
        frame.commit()

    def place_at(self, pixel):
        return self.canvas.view.to_page(QPointF(*pixel)).toTuple()

    @property
    def is_in_gesture(self):
        return self.canvas.gesture is not None

    def _deliver(self, event):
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

    def reject_at(self, place):
        self.click(place, modifiers=Qt.KeyboardModifier.ControlModifier)


def covers(page, found, *boxes):
    """Tell whether an object's pixels are those of some boxes, give or take a twentieth."""
    wanted = np.zeros(page.frame.shape, bool)
    for left, top, right, bottom in boxes:
        wanted[top:bottom, left:right] = True
    pixels = found.shape.mask(page.frame).over(page.frame)
    return (pixels ^ wanted).sum() <= wanted.sum() / 20
