"""The driver's part for the gallery. Tests get it from `Driver`. Crops are named by place."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

_LEFT, _PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Gallery:
    """Its length is its number of objects."""

    def __init__(self, user):
        self._user = user

    @property
    def _view(self):
        return self._user.view.gallery

    @property
    def _grid(self):
        return self._view.sheet.grid

    def __len__(self):
        return self._grid.count

    @property
    def is_shown(self):
        return self._view.isVisible()

    @property
    def title(self):
        return self._view.title.text()

    @property
    def tally(self):
        return self._view.tally.text()

    @property
    def caption(self):
        return self._view.caption.text()

    @property
    def screenful(self):
        return self._grid.screenful

    @property
    def cursor(self):
        return self._grid.current

    @property
    def selected(self):
        return self._grid.selected.nonzero()[0].tolist()

    @property
    def set_aside(self):
        return sorted(self._grid.set_aside)

    @property
    def keys(self):
        """The item and the id of every object."""
        return [self._view.sheet.contents.listed.key(place) for place in range(len(self))]

    @property
    def names(self):
        """What the screenful's crops are called."""
        return [self._view.sheet.crop(place).caption.name for place in self.screenful]

    @property
    def notes(self):
        return [self._view.sheet.crop(place).caption.note for place in self.screenful]

    def image(self, place):
        return self._view.sheet.crop(place).image

    def open(self):
        self._user.press("Ctrl+D")
        self.settle()

    def send(self, title, objects):
        self._user.view.views.show_objects(title, objects)
        self.settle()

    def settle(self):
        """Wait until it shows the project as that is stored."""
        view = self._view

        def is_settled():
            if any(worker.busy for worker in view.workers) or view.sheet.crops.is_busy:
                return False
            view.catch_up()
            is_busy = any(worker.busy for worker in view.workers) or view.sheet.crops.is_busy
            return view.sheet.is_drawn and not (is_busy or self._user.view.rater.worker.busy)

        self._user.wait(is_settled)
        self._grid.viewport().repaint()  # The last crop may have come since the last paint.

    def press(self, *keys):
        for key in keys:
            self._user.press(key)
            self.settle()

    def choose(self, *, of_class=None, state=None, sort=None):
        view = self._view
        for box, text in ((view.classes, of_class), (view.states, state), (view.sort, sort)):
            if text:
                box.setCurrentText(text)
        self.settle()

    def click(self, place, modifiers=_PLAIN):
        QTest.mouseClick(self._grid.viewport(), _LEFT, modifiers, self._grid.cell(place).center())

    def double_click(self, place):
        self.click(place)
        QTest.mouseDClick(self._grid.viewport(), _LEFT, _PLAIN, self._grid.cell(place).center())
