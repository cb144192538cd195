"""The tools of one kind of item: which is in hand, and how large each is."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal

from inkapp.gui.app.settings import Settings
from inkapp.gui.canvas.parts import Grip, SizedTool, Tool
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command

SIZE_STEP = 1.25


class Toolbox(QObject):
    """A set of tools, and the one in hand. `chosen` is the last that the user picked, if any.

    The pen's eraser end always erases. Its barrel selects, unless the tool has a use for it.
    With Ctrl held, the tip is the tool that is given for `Command.REJECT`, if any.
    """

    taken = Signal()
    resized = Signal(str)

    def __init__(
        self,
        tools: Mapping[Command, Tool],
        first: Command,
        canvas: Canvas,
        actions: Actions,
        settings: Settings,
    ) -> None:
        super().__init__(canvas)
        self.current = first
        self.chosen: Command | None = None
        self._tools, self._canvas = dict(tools), canvas
        self._rejecter = self._tools.pop(Command.REJECT, None)
        self._actions, self._settings = actions, settings
        for tool in tools.values():
            if isinstance(tool, SizedTool):
                tool.size = settings.tool_size(tool.size_key, tool.size)

    def handlers(self) -> Handlers:
        return {
            **{command: partial(self._choose, command) for command in self._tools},
            Command.SMALLER: partial(self._resize, 1 / SIZE_STEP),
            Command.LARGER: partial(self._resize, SIZE_STEP),
        }

    def take(self, command: Command) -> None:
        self.current = command
        self._actions[command].setChecked(True)
        tool = self._tools[command]
        barrel = tool.alternate() or self._tools[Command.SELECT].borrowed()
        grips = {Grip.TIP: tool, Grip.BARREL: barrel, Grip.ERASER: self._tools[Command.ERASER]}
        self._canvas.set_tools(grips | {Grip.CONTROL: self._rejecter or tool})
        self.taken.emit()

    def _choose(self, command: Command) -> None:
        self.chosen = command
        self.take(command)

    def _resize(self, factor: float) -> None:
        tool = self._tools[self.current]
        if isinstance(tool, SizedTool):
            least, most = tool.size_range
            tool.size = min(max(tool.size * factor, least), most)
            self._settings.save_tool_size(tool.size_key, tool.size)
            self._canvas.restore_cursor()
            self.resized.emit(f"{self.current.title} size: {tool.size:.1f}")
