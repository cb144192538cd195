"""The place for views of the whole dataset: tabs that take the canvas's place."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QToolBar, QWidget

from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.stage import Stage
from inkapp.gui.panels.widgets import column, holder
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Object


class NotedObject(NamedTuple):
    """An object for the gallery to show, with a few words on why.

    `stand_in` is drawn if the item has no object of that id, as when a label is missing. `rivals`
    are drawn with it, as what might take its place.
    """

    item: int
    object_id: int
    note: str = ""
    stand_in: Object | None = None
    rivals: Sequence[Object] = ()


class DatasetView(QWidget):
    """The contents of a tab. It should do its work only while it is visible.

    `changed` is sent whenever `handlers` or `advice` may give a different answer.
    """

    changed = Signal()

    def handlers(self) -> Handlers:
        """Return the commands that it takes while it is shown."""
        return {}

    def advice(self) -> str:
        """Say what to do next."""
        return ""

    def choose_class(self, chosen: ObjectClass) -> None:
        """Take a class that the user has picked by its key or its name."""

    def takes_class(self) -> bool:
        """Tell whether a click on a class should choose it, and not only mark it."""
        return False

    def shut(self) -> None:
        """Stop its workers."""


class DatasetViews(QStackedWidget):
    """The middle of the window: the canvas's stage, or else a tab of the dataset view.

    Attributes:
        changed: Sent when another view is shown, or the shown one has changed.
        objects_sent: Sends a title and a list of `NotedObject`, for the gallery.
        visited: Sends an item that is to be opened, and the id of an object of it or None.
    """

    changed = Signal()
    objects_sent = Signal(str, object)
    visited = Signal(int, object)

    def __init__(self, stage: Stage, actions: Actions) -> None:
        super().__init__()
        self._stage, self._toggle = stage, actions[Command.DATASET]
        self._toggle.setChecked(False)
        self._views: list[DatasetView] = []
        self._pages = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views of the dataset")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.currentChanged.connect(self._follow)
        bar = QToolBar("Dataset", iconSize=QSize(20, 20))
        bar.addAction(self._toggle)
        bar.addSeparator()
        bar.addWidget(self.tabs)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        actions.fill(bar, ((Command.UNDO, Command.REDO),))
        self.addWidget(stage)
        self.addWidget(holder(column(bar, self._pages, spacing=0)))
        self.setFocusProxy(stage.canvas)

    @property
    def current(self) -> DatasetView | None:
        """The view that is shown, or None while the canvas is."""
        is_canvas = self.currentWidget() is self._stage
        return None if is_canvas else self._views[self.tabs.currentIndex()]

    def add(self, title: str, view: DatasetView) -> None:
        self._views.append(view)
        self._pages.addWidget(view)
        self.tabs.addTab(title)
        view.changed.connect(self._pass_on)

    def show_view(self, view: DatasetView) -> None:
        self._stage.canvas.end_gesture()
        self.tabs.setCurrentIndex(self._views.index(view))
        self._pages.setCurrentWidget(view)
        self.setCurrentIndex(1)
        self._follow()

    def show_canvas(self) -> None:
        if self.current is not None:
            self.setCurrentWidget(self._stage)
            self._follow()

    def show_objects(self, title: str, objects: Sequence[NotedObject]) -> None:
        """Have the gallery show these objects, in this order."""
        self.objects_sent.emit(title, objects)

    def visit(self, item: int, object_id: int | None = None) -> None:
        """Go back to the canvas, at an item or at one of its objects."""
        self.show_canvas()
        self.visited.emit(item, object_id)

    def handlers(self) -> Handlers:
        if self.current is not None:
            return {
                Command.DATASET: self.show_canvas,
                Command.NEXT_VIEW: lambda: self._turn_by(1),
                **self.current.handlers(),
            }
        return {Command.DATASET: lambda: self._turn_by(0)} if self._views else {}

    def shut(self) -> None:
        for view in self._views:
            view.shut()

    def _turn_by(self, steps: int) -> None:
        self.show_view(self._views[(self.tabs.currentIndex() + steps) % len(self._views)])

    def _pass_on(self) -> None:
        if self.sender() is self.current:
            self.changed.emit()

    def _follow(self) -> None:
        """The keys and the prompt go to whatever is shown."""
        self._pages.setCurrentIndex(self.tabs.currentIndex())
        shown = self._stage.canvas if self.current is None else self.current
        self._toggle.setChecked(self.current is not None)
        self._stage.prompt.lie_over(shown)
        self.setFocusProxy(shown)
        if self.isVisible():
            shown.setFocus()
        self.changed.emit()
