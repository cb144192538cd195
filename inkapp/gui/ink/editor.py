"""Puts a drawing's layers and tools on the canvas, and answers the commands about drawings."""

from functools import partial

from PySide6.QtCore import QObject, QRectF, Signal

from inkapp.gui.actions import Actions, Handlers
from inkapp.gui.canvas.parts import Grip, Layer, Tool
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands import TOGGLES, Command
from inkapp.gui.ink import layers
from inkapp.gui.ink.edits import InkEdits
from inkapp.gui.ink.eraser import Eraser
from inkapp.gui.ink.knife import Knife
from inkapp.gui.ink.pen import Pen
from inkapp.gui.ink.scene import Scene
from inkapp.gui.ink.selector import Selector
from inkapp.gui.settings import Settings
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Stroke
from inkapp.project.classes import ObjectClass
from inkapp.project.pieces import Pieces, whole_strokes

SIZE_STEP = 1.25
SIZE_RANGES = {Command.PEN: (1.0, 6.0), Command.ERASER: (3.0, 60.0)}
CROWDED = 600
"""A page with more strokes has hairline ink, which Qt paints many times faster."""


class InkEditor(QObject):
    """`changed` is sent when the page, the selection, the tool or the pen's class has changed."""

    changed = Signal()

    def __init__(
        self, workspace: Workspace, canvas: Canvas, actions: Actions, settings: Settings
    ) -> None:
        super().__init__(canvas)
        self.scene = Scene(self)
        self.tool = Command.SELECT
        self._workspace, self._canvas = workspace, canvas
        self._actions, self._settings = actions, settings
        self._pen_class: int | None = None
        self._shown_item: int | None = None
        self._edits = InkEdits(workspace, self.scene)
        self._pen = Pen(canvas, self._draw)
        self._sized: dict[Command, Pen | Eraser] = {
            Command.PEN: self._pen,
            Command.ERASER: Eraser(canvas, self.scene, self._edits.erase),
        }
        self._tools: dict[Command, Tool] = {
            **self._sized,
            Command.SELECT: Selector(canvas, self.scene, self._edits.move),
            Command.CUT: Knife(canvas, self.scene, self._edits.cut),
        }
        for command, tool in self._sized.items():
            tool.size = settings.tool_size(command.name, tool.size)
        self.scene.damaged.connect(self._repaint)
        self.scene.selection_changed.connect(self.changed)
        workspace.changed.connect(self._follow)

    @property
    def pen_class(self) -> ObjectClass | None:
        """The class given to new strokes, or None to leave that to the model."""
        return next((each for each in self._workspace.classes if each.id == self._pen_class), None)

    def handlers(self) -> Handlers:
        if self._workspace.page is None:
            return {}
        return {
            **self._edits.handlers(),
            **{command: partial(self._take, command) for command in self._tools},
            **dict.fromkeys(TOGGLES, self._toggle),
            Command.SMALLER: partial(self._resize, 1 / SIZE_STEP),
            Command.LARGER: partial(self._resize, SIZE_STEP),
            Command.SELECT_ALL: lambda: self.scene.select(whole_strokes(self.scene.strokes)),
            Command.DESELECT: self._let_go,
            Command.FIT: self._fit,
        }

    def choose_class(self, chosen: ObjectClass) -> None:
        """Give a class to the selection, or else to the pen. Choosing it again frees the pen."""
        if self.scene.selection:
            self._edits.set_class(chosen.name)
        elif self.tool is Command.PEN:
            self._pen_class = None if self._pen_class == chosen.id else chosen.id
            self.changed.emit()
        else:
            self._workspace.remarked.emit(
                "Nothing is selected. Click a symbol, then set its class."
            )

    def go_to(self, pieces: Pieces) -> None:
        self.scene.select(pieces)
        self._canvas.reveal(self.scene.bounds(pieces))

    def _follow(self) -> None:
        page, was_crowded = self._workspace.page, self._is_crowded()
        if page is None or page.strokes != self.scene.strokes:
            self._canvas.abandon_gesture()  # It may hold indices of the old strokes.
        self.scene.show(page)
        item = page.item if page else None
        if item != self._shown_item:
            self._shown_item = item
            self._fit()
            self._stack_layers()
            self._take(Command.PEN if page and not page.strokes else self.tool)
            return
        if was_crowded != self._is_crowded():
            self._stack_layers()
        self.changed.emit()

    def _take(self, tool: Command) -> None:
        self.tool = tool
        self._actions[tool].setChecked(True)
        grips = {Grip.TIP: tool, Grip.BARREL: Command.SELECT, Grip.ERASER: Command.ERASER}
        tools = {grip: self._tools[command] for grip, command in grips.items()}
        self._canvas.set_tools(tools if self._workspace.page else {})
        self.changed.emit()

    def _toggle(self) -> None:
        self._stack_layers()
        self.changed.emit()

    def _stack_layers(self) -> None:
        scene, width = self.scene, 1 if self._is_crowded() else self._pen.size
        overlays = not self._actions[Command.HIDE_OVERLAYS].isChecked()
        stack: list[Layer] = [
            layers.SelectionLayer(scene, width),
            layers.InkLayer(scene, width, coloured=overlays),
        ]
        if overlays and self._actions[Command.SHOW_GRAPH].isChecked():
            stack = [*stack, layers.GraphLayer(scene)]
        elif overlays:
            stack = [layers.OutlineLayer(scene), *stack, layers.BadgeLayer(scene)]
        self._canvas.set_layers(stack)

    def _is_crowded(self) -> bool:
        return len(self.scene.strokes) > CROWDED

    def _repaint(self, area: QRectF) -> None:
        """The graph's edges can reach anywhere, so while it shows every change repaints it all."""
        everything = self._actions[Command.SHOW_GRAPH].isChecked()
        self._canvas.invalidate(
            None if everything else self._canvas.view.padded(area, layers.REACH)
        )

    def _fit(self) -> None:
        """A page that was drawn here is never shown larger than it was drawn."""
        page = self._workspace.page
        has_source = page is not None and self._workspace.project.item(page.item).path is not None
        self._canvas.fit(self.scene.index.bounds(), enlarge=has_source)

    def _resize(self, factor: float) -> None:
        if self.tool in self._sized:
            tool, (least, most) = self._sized[self.tool], SIZE_RANGES[self.tool]
            tool.size = min(max(tool.size * factor, least), most)
            self._settings.save_tool_size(self.tool.name, tool.size)
            self._stack_layers()
            self._workspace.remarked.emit(f"{self.tool.title} size: {tool.size:.1f}")

    def _draw(self, stroke: Stroke) -> None:
        self._edits.draw(stroke, self.pen_class.name if self.pen_class else None)

    def _let_go(self) -> None:
        self._canvas.abandon_gesture()
        self._pen_class = None
        self.scene.select(())
        self.changed.emit()
