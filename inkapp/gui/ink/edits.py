"""Turns gestures and commands into edits of the page in hand."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QPointF

from inkapp.errors import InkappError
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.commands.unseen import require_seen
from inkapp.gui.editor import PASTE_SHIFT
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Form, LinkKind
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.edits import diagram_edits, stroke_edits, symbol_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import TraitsChange
from inkapp.project.pieces import InkSet, Pieces, renumbered, whole_strokes

Edit = Callable[[InkPage, Pieces], InkPage]
"""A change of some ink."""

ON_INK: dict[Command, Edit] = {
    Command.GROUP: symbol_edits.group,
    Command.UNGROUP: symbol_edits.ungroup,
}
VERDICTS: dict[Command, Edit] = {
    Command.CONFIRM: symbol_edits.confirm,
    Command.REJECT: symbol_edits.reject,
}


class InkEdits:
    """The edits of a drawing. Each method is one step to undo.

    An edit may have to wait its turn. It then finds its ink again, on the page as that is by then.
    """

    def __init__(self, workspace: Workspace, scene: InkScene, canvas: Canvas) -> None:
        self._workspace, self._scene, self._canvas = workspace, scene, canvas
        self._copied: InkPage | None = None

    def handlers(self) -> Handlers:
        handlers: Handlers = {}
        if selection := self._scene.selection:
            handlers[Command.COPY] = self._copy
            handlers[Command.DELETE] = partial(self.erase, selection, Command.DELETE.title)
            for command, edit in ON_INK.items():
                handlers[command] = partial(self._change, command.title, selection, edit)
            for command, edit in VERDICTS.items():
                handlers[command] = partial(self._judge, command.title, selection, edit)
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

        self._workspace.edit(InkPage, "Draw", drawn, preview=stroke)

    def erase(self, pieces: Pieces, label: str = "Erase") -> None:
        """Ink that becomes paper stays on the page, so it has to be let go of."""
        self._change(label, pieces, stroke_edits.rub_out, lambda: self._scene.select(()))

    def cut(self, stroke: int, point: int) -> None:
        at = (Piece(stroke, point, point + 1),)
        self._change("Cut", at, lambda page, ink: symbol_edits.cut(page, ink[0].stroke, point))

    def set_class(self, class_name: str) -> None:
        edit = partial(symbol_edits.set_class, class_name=class_name)
        self._change("Set class", self._scene.selection, edit)

    def link(self, symbol: Pieces, others: Mapping[LinkKind, Pieces | None]) -> None:
        def linked(page: InkPage, ink: Pieces) -> InkPage:
            ends = {kind: end and find_again(end, shown, page) for kind, end in others.items()}
            return diagram_edits.link(page, ink, ends)

        shown = self._page
        self._judge("Link", symbol, _unless_protected(linked))

    def move(self, shift: QPointF) -> None:
        """Move the selection, and keep it selected although its strokes may be split."""
        landed: list[Piece] = []

        def moved(page: InkPage, ink: Pieces) -> InkPage:
            from inkapp.project.edits import moving

            edited, landed[:] = moving.move(page, ink, shift.x(), shift.y())
            if len(edited.confirmed) > len(page.confirmed):
                require_seen(InkSet(ink).touched(page.suggested), page, shown)
            return edited

        shown = self._page
        self._change("Move", self._scene.selection, moved, lambda: self._scene.select(landed))

    def set_traits(self, label: str, pieces: Pieces, change: TraitsChange) -> None:
        self._judge(label, pieces, partial(symbol_edits.set_traits, change=change))

    def choose_form(self, symbol: Pieces, index: int, form: Form) -> None:
        edit = partial(diagram_edits.choose_form, index=index, form=form)
        self._edit("Choose form", symbol, edit)

    def restore_ink(self) -> None:
        self._edit("Back to the ink", self._scene.selection, diagram_edits.restore_ink)

    @property
    def _page(self) -> InkPage:
        page = self._workspace.page_of(InkPage)
        assert page is not None
        return page

    def _copy(self) -> None:
        self._copied = stroke_edits.excerpt(self._page, self._scene.selection)
        self._workspace.changed.emit()  # Paste has become possible.

    def _paste(self, copied: InkPage) -> None:
        def select_copy() -> None:
            self._scene.select(whole_strokes(self._scene.strokes)[-len(copied.strokes) :])

        if self._scene.scatter and not copied.scatter:
            self._workspace.remarked.emit("This page holds only points. Paste ink into a drawing.")
            return
        shift = PASTE_SHIFT / self._canvas.view.scale if copied.item == self._workspace.item else 0
        paste = partial(stroke_edits.paste, copied=copied, shift=shift)
        self._workspace.edit(InkPage, "Paste", paste, select_copy)

    def _change(
        self, label: str, pieces: Pieces, edit: Edit, then: Callable[[], object] | None = None
    ) -> None:
        self._edit(label, pieces, _unless_protected(edit), then)

    def _judge(self, label: str, pieces: Pieces, edit: Edit) -> None:
        """Confirm or reject the symbols that hold some ink, if they are still as they showed."""

        def checked(page: InkPage, ink: Pieces) -> InkPage:
            edited = edit(page, ink)  # This waits for the answer, if it needs that.
            require_seen(InkSet(ink).touched(page.suggested), page, shown)
            return edited

        shown = self._page
        self._edit(label, pieces, checked)

    def _edit(
        self, label: str, pieces: Pieces, edit: Edit, then: Callable[[], object] | None = None
    ) -> None:
        shown = self._page
        self._workspace.edit(
            InkPage, label, lambda page: edit(page, find_again(pieces, shown, page)), then
        )


def find_again(pieces: Pieces, shown: InkPage, page: InkPage) -> Pieces:
    """Follow ink through the edits that were queued ahead of some input."""
    if (found := renumbered(pieces, shown.strokes, page.strokes)) is None:
        raise InkappError("That ink was erased or moved meanwhile. Select it again.")
    return found


def _unless_protected(edit: Edit) -> Edit:
    """Refuse the edit if any of its ink is in a hidden or locked symbol."""

    def guarded(page: InkPage, ink: Pieces) -> InkPage:
        for symbol in InkSet(ink).touched(page.objects):
            symbol.traits.require_editable()
        return edit(page, ink)

    return guarded
