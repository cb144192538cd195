"""Turns gestures and commands into edits of the page in hand."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF

from inkapp.errors import InkappError
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.editor import PASTE_SHIFT
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import LinkKind
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.edits import diagram_edits, stroke_edits, symbol_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NO_CLASS, InkObject, TraitsChange
from inkapp.project.pieces import InkSet, Pieces, whole_strokes

ON_SELECTION: dict[Command, Callable[[InkPage, Pieces], InkPage]] = {
    Command.GROUP: symbol_edits.group,
    Command.UNGROUP: symbol_edits.ungroup,
    Command.CONFIRM: symbol_edits.confirm,
    Command.REJECT: symbol_edits.reject,
    Command.DELETE: stroke_edits.erase,
}


class InkEdits:
    """The edits of a drawing. Each method is one step to undo."""

    def __init__(self, workspace: Workspace, scene: InkScene, canvas: Canvas) -> None:
        self._workspace, self._scene, self._canvas = workspace, scene, canvas
        self._copied: InkPage | None = None

    def handlers(self) -> Handlers:
        handlers: Handlers = {}
        if selection := self._scene.selection:
            handlers[Command.COPY] = self._copy
            for command, edit in ON_SELECTION.items():
                handlers[command] = partial(self._change, command.title, edit, selection)
        if self._copied is not None:
            handlers[Command.PASTE] = partial(self._paste, self._copied)
        return handlers

    def draw(self, stroke: Stroke, class_name: str | None) -> None:
        def drawn(page: InkPage) -> InkPage:
            if page.scatter and len(stroke.points) > 1:
                raise InkappError("This page holds only points. Tap to add one.")
            ink = [Piece(len(page.strokes), 0, len(stroke.points))]
            page = stroke_edits.add_stroke(page, stroke)
            return page if class_name is None else symbol_edits.set_class(page, ink, class_name)

        self._edit("Draw", drawn)

    def erase(self, pieces: Pieces) -> None:
        self._change("Erase", stroke_edits.erase, pieces)

    def cut(self, stroke: int, point: int) -> None:
        at = (Piece(stroke, point, point + 1),)
        self._change("Cut", lambda page, _: symbol_edits.cut(page, stroke, point), at)

    def set_class(self, class_name: str) -> None:
        self._change("Set class", symbol_edits.set_class, self._scene.selection, class_name)

    def link(self, symbol: Pieces, others: Mapping[LinkKind, Pieces | None]) -> None:
        self._change("Link", diagram_edits.link, symbol, others)

    def move(self, shift: QPointF) -> None:
        """Move the selection, and keep it selected although its strokes may be split."""

        def select_again(before: InkPage) -> None:
            # Symbols follow their ink, so a stand-in symbol finds where the selection went.
            stand_in = replace(before, proposed=(InkObject(NO_CLASS, selection),))
            self._scene.select(stroke_edits.move(stand_in, selection, 0, 0).proposed[0].pieces)

        selection = self._scene.selection
        if page := self._workspace.page_of(InkPage):
            then = partial(select_again, page)
            self._change("Move", stroke_edits.move, selection, shift.x(), shift.y(), then=then)

    def set_traits(self, label: str, change: TraitsChange) -> None:
        self._edit(label, symbol_edits.set_traits, self._scene.selection, change)

    def _copy(self) -> None:
        if page := self._workspace.page_of(InkPage):
            self._copied = stroke_edits.excerpt(page, self._scene.selection)
            self._workspace.reload()

    def _paste(self, copied: InkPage) -> None:
        if self._scene.scatter and not copied.scatter:
            self._workspace.remarked.emit("This page holds only points. Paste ink into a drawing.")
            return
        shift = PASTE_SHIFT / self._canvas.view.scale if copied.item == self._workspace.item else 0
        self._edit(
            "Paste",
            stroke_edits.paste,
            copied,
            shift,
            then=lambda: self._scene.select(
                whole_strokes(self._scene.strokes)[-len(copied.strokes) :]
            ),
        )

    def _change(
        self,
        label: str,
        edit: Callable[..., InkPage],
        pieces: Pieces,
        *arguments: object,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Edit some ink, unless any of it is in a hidden or locked symbol."""

        def guarded(page: InkPage) -> InkPage:
            if page.strokes[: len(meant)] != meant:  # An edit ahead of it in the queue did that.
                raise InkappError(f"The ink changed meanwhile. {label} again.")
            for symbol in InkSet(pieces).touched(page.objects):
                symbol.traits.require_editable()
            return edit(page, pieces, *arguments)

        meant = self._scene.strokes
        self._edit(label, guarded, then=then)

    def _edit(
        self,
        label: str,
        edit: Callable[..., InkPage],
        *arguments: object,
        then: Callable[[], object] | None = None,
    ) -> None:
        self._workspace.edit(InkPage, label, lambda page: edit(page, *arguments), then)
