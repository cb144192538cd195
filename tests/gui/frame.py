"""The driver's part for the toolbars, the status line and the place of notices."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication

from inkapp.gui.commands.table import Command


class Frame:
    def __init__(self, user):
        self._user = user

    @property
    def work(self):
        return self._user.view.stage.work.text()

    @property
    def tools(self):
        return self._user.view.stage.tools

    @property
    def enter(self):
        return self._user.window.commands[Command.ACCEPT].iconText().removesuffix(" ↵")

    @property
    def zoom(self):
        return self._user.window.commands[Command.FIT].iconText()

    @property
    def place(self):
        return self._user.view.status.place.text()

    @property
    def step(self):
        return self._user.view.status.step.text()

    @property
    def is_warning(self):
        return self._user.view.status.message.objectName() == "warning"

    @property
    def canvas_area(self):
        return self._area(self._user.canvas)

    @property
    def notice_area(self):
        return self._area(self._user.window.notice)

    def warn(self, message):
        self._user.window.notice.warn(message)
        QApplication.processEvents()

    def _area(self, widget):
        return QRect(widget.mapTo(self._user.window, QPoint()), widget.size())
