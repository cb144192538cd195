"""Turns gestures and commands into edits of the page in hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF

from inkapp.gui.actions import Handlers
from inkapp.gui.commands import Command
from inkapp.gui.ink.scene import Scene
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Piece, Stroke, Symbol
from inkapp.project import stroke_edits, symbol_edits
from inkapp.project.page import Page
from inkapp.project.pieces import Pieces

ON_SELECTION: dict[Command, Callable[[Page, Pieces], Page]] = {
    Command.GROUP: symbol_edits.group,
    Command.UNGROUP: symbol_edits.ungroup,
    Command.CONFIRM: symbol_edits.confirm,
    Command.DELETE: stroke_edits.erase,
}


class InkEdits:
    """Each method is one step to undo."""

    def __init__(self, workspace: Workspace, scene: Scene) -> None:
        self._workspace = workspace
        self._scene = scene

    def handlers(self) -> Handlers:
        selection = self._scene.selection
        return {
            command: partial(self._edit, command.title, edit, selection)
            for command, edit in ON_SELECTION.items()
            if selection
        }

    def draw(self, stroke: Stroke, class_name: str | None) -> None:
        def drawn(page: Page) -> Page:
            ink = [Piece(len(page.strokes), 0, len(stroke.points))]
            page = stroke_edits.add_stroke(page, stroke)
            return page if class_name is None else symbol_edits.set_class(page, ink, class_name)

        self._edit("Draw", drawn)

    def erase(self, pieces: Pieces) -> None:
        self._edit("Erase", stroke_edits.erase, pieces)

    def cut(self, stroke: int, point: int) -> None:
        self._edit("Cut", symbol_edits.cut, stroke, point)

    def set_class(self, class_name: str) -> None:
        self._edit("Set class", symbol_edits.set_class, self._scene.selection, class_name)

    def move(self, shift: QPointF) -> None:
        """Move the selection, and keep it selected although its strokes may be split."""
        page, selection = self._workspace.page, self._scene.selection
        if page and self._edit("Move", stroke_edits.move, selection, shift.x(), shift.y()):
            # Symbols follow their ink, so a stand-in symbol finds where the selection went.
            stand_in = replace(page, suggested=(Symbol("", selection),))
            self._scene.select(stroke_edits.move(stand_in, selection, 0, 0).suggested[0].pieces)

    def _edit(self, label: str, edit: Callable[..., Page], *arguments: object) -> bool:
        return self._workspace.edit(label, lambda page: edit(page, *arguments))
