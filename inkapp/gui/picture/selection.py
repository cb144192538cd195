"""The commands on a picture's selection: stepping through objects, nudging and converting."""

from functools import partial

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from inkapp.geometry import Box, Mask, Polygon, RotatedBox
from inkapp.gui.canvas.toolbox import Toolbox
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import OBJECT_MENU, Command
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.scene import PictureScene, rectangle
from inkapp.project.edits.object_edits import can_become
from inkapp.project.organising.keys import class_keys

LONG_NUDGE = 10
NEAR = 24
"""A pointer within this many screen pixels of the figure that it just drew has not moved on."""

_NUDGES = {
    Command.NUDGE_LEFT: (-1, 0),
    Command.NUDGE_RIGHT: (1, 0),
    Command.NUDGE_UP: (0, -1),
    Command.NUDGE_DOWN: (0, 1),
}
_CONVERSIONS = {
    Command.TO_MASK: Mask.name,
    Command.TO_POLYGON: Polygon.name,
    Command.TO_BOX: Box.name,
    Command.TO_ROTATED_BOX: RotatedBox.name,
}
_FIGURE_TOOLS = (Command.BOX, Command.ROTATED_BOX, Command.POLYGON, Command.POINT)
_PAINTING_TOOLS = (
    *(Command.PEN, Command.ENCLOSE, Command.CLICK),
    *(Command.BRUSH, Command.FILL, Command.ERASER, Command.KEYPOINTS),
)


class SelectionCommands(QObject):
    """The commands on the selected objects of a picture, and their context menu.

    `changed` is sent when the pointer alone has changed `takes_class`.
    """

    changed = Signal()

    def __init__(
        self,
        canvas: Canvas,
        scene: PictureScene,
        edits: PictureEdits,
        toolbox: Toolbox,
        actions: Actions,
    ) -> None:
        super().__init__(canvas)
        self._canvas, self._scene, self._edits = canvas, scene, edits
        self._toolbox, self._actions = toolbox, actions
        self._pointer = QPointF()
        canvas.hovered.connect(self._follow_pointer)
        canvas.menu_wanted.connect(self._offer_menu)

    @property
    def takes_class(self) -> bool:
        """Whether a class that is chosen now is for the selection, and not for the next object.

        People name a figure after drawing it, until they move on to the next. They choose the
        class of a stroke or a hint before making it.
        """
        selected, tool = self._scene.selected, self._toolbox.current
        if any(not each.is_confirmed for each in selected):
            return True
        if not selected or tool in _PAINTING_TOOLS:
            return False
        if not (self._scene.just_drawn and tool in _FIGURE_TOOLS):
            return True
        around = self._canvas.view.padded(rectangle(selected[0].shape.bounds), NEAR)
        return around.contains(self._pointer)

    def handlers(self) -> Handlers:
        """With no selection Shift+Tab moves the focus, so that keys can still leave the canvas."""
        selected = self._scene.selected
        handlers: Handlers = {Command.OBJECT_MENU: self._offer_menu_by_key}
        if self._scene.shown:
            handlers[Command.NEXT_OBJECT] = partial(self._step, 1)
        if self._scene.shown and selected:
            handlers[Command.PREVIOUS_OBJECT] = partial(self._step, -1)
        if selected:
            handlers |= {command: partial(self._nudge, *way) for command, way in _NUDGES.items()}
        for command, name in _CONVERSIONS.items():
            if any(can_become(each.shape, name) for each in selected):
                handlers[command] = partial(self._edits.convert, name)
        return handlers

    def _follow_pointer(self, place: QPointF) -> None:
        took = self._scene.just_drawn and self.takes_class
        self._pointer = place
        if self._scene.just_drawn and took != self.takes_class:
            self.changed.emit()

    def _step(self, way: int) -> None:
        """Go round the objects in the order in which they came, which editing them leaves alone."""
        shown = self._scene.shown
        rows = [row for row, each in enumerate(shown) if each.selected]
        chosen = shown[(rows[-1] + way) % len(shown) if rows else 0]
        self._scene.select([chosen.id])
        self._canvas.reveal(rectangle(chosen.shape.bounds))

    def _nudge(self, dx: int, dy: int) -> None:
        is_long = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        step = LONG_NUDGE if is_long else 1
        self._edits.nudge(step * dx, step * dy)

    def _offer_menu_by_key(self) -> None:
        selected = self._scene.selected
        bounds = selected[0].shape.bounds if selected else self._scene.frame
        self._canvas.reveal(rectangle(bounds))
        self._offer_menu(rectangle(bounds).center())

    def _offer_menu(self, place: QPointF) -> None:
        menu = QMenu(self._canvas)
        if self._scene.selection:
            menu.addMenu(self._class_menu(menu))
        for section in OBJECT_MENU:
            menu.addSeparator()
            menu.addActions([self._actions[c] for c in section if self._actions[c].isEnabled()])
        menu.aboutToHide.connect(menu.deleteLater)
        if not menu.isEmpty():
            menu.popup(self._canvas.mapToGlobal(self._canvas.view.to_screen(place).toPoint()))
        else:
            menu.deleteLater()

    def _class_menu(self, parent: QMenu) -> QMenu:
        menu, names = QMenu("Class", parent), {each.class_name for each in self._scene.selected}
        classes = self._scene.page.classes if self._scene.page else ()
        for key, each in class_keys(classes).items():
            action = menu.addAction(f"{each.name.replace('&', '&&')}\t{key}")
            action.setCheckable(True)
            action.setChecked(names == {each.name})
            action.triggered.connect(lambda *_, chosen=each: self._edits.set_class(chosen))
        menu.addSeparator()
        menu.addAction(self._actions[Command.FIND_CLASS])
        return menu
