"""Tidying, fitting shapes, and grouping the handwriting of a drawing."""

from collections.abc import Mapping
from functools import partial

from inkapp.errors import InkappError
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.editor import InkEditor
from inkapp.gui.ink.edits import find_again
from inkapp.gui.ink.tidy_card import TidyCard
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Form, Segment
from inkapp.progress import Progress
from inkapp.project.edits import diagram_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject
from inkapp.project.page import Request
from inkapp.project.pieces import InkSet, Pieces
from inkapp.proposers.table import FIT, LINES, WORDS
from inkapp.tasks.batch.running import counted

_GROUPINGS = {Command.INTO_WORDS: WORDS, Command.INTO_LINES: LINES}


class DiagramCommands:
    """The commands about diagrams. Tidying runs on `worker`."""

    def __init__(
        self,
        workspace: Workspace,
        suggestions: Suggestions,
        editor: InkEditor,
        worker: Worker,
    ) -> None:
        self._workspace, self._scene, self._edits = workspace, editor.scene, editor.edits
        self._suggestions, self._worker = suggestions, worker
        self.card = TidyCard()
        self.card.chosen.connect(self._choose_form)
        self.card.restore.clicked.connect(self._edits.restore_ink)

    def handlers(self) -> Handlers:
        page, selection = self._workspace.page_of(InkPage), self._scene.selection
        handlers: Handlers = {}
        if page is None or not page.strokes:
            return handlers
        attempt = self._workspace.attempt
        handlers[Command.FIT_SHAPES] = partial(attempt, partial(self._ask, FIT, page, selection))
        for command, proposer in () if page.scatter else _GROUPINGS.items():
            handlers[command] = partial(attempt, partial(self._ask, proposer, page, selection))
        if not (self._worker.busy or page.scatter):
            handlers[Command.TIDY] = partial(attempt, partial(self._tidy, page, selection))
        return handlers

    def refresh_card(self) -> None:
        segments = self._selected_segments()
        if len(segments) == 1:
            ((symbol, index),) = segments
            summary = f"segment {index + 1} of {len(symbol.segments)}"
            self.card.show_segment(summary, symbol.segments[index])
        elif segments:
            self.card.show_segment(counted(len(segments), "segment"), None)
        else:
            self.card.hide()

    def _tidy(self, asked: InkPage, selection: Pieces) -> None:
        def apply(segments: Mapping[Pieces, tuple[Segment, ...]]) -> None:
            def tidy(now: InkPage) -> InkPage:
                if now.strokes[: len(page.strokes)] != page.strokes:
                    raise InkappError("The ink changed meanwhile. Tidy again.")
                return diagram_edits.tidy(now, segments)

            news = f"Tidied {counted(len(segments), 'symbol')}. Select one to see the choices."
            if workspace.item == page.item:
                workspace.edit(InkPage, "Tidy", tidy, lambda: workspace.announced.emit(news))
            else:
                workspace.remarked.emit("The drawing was left before it was tidied.")

        workspace = self._workspace
        page = workspace.page_of(InkPage) or asked
        symbols = diagram_edits.untidy_symbols(page, find_again(selection, asked, page))
        self._worker.submit(partial(_tidied, page, symbols), apply)

    def _ask(self, proposer: str, asked: InkPage, selection: Pieces) -> None:
        page = self._workspace.page_of(InkPage) or asked
        arguments = {"selection": find_again(selection, asked, page)}
        self._suggestions.run(Request(proposer, arguments=arguments))

    def _selected_segments(self) -> list[tuple[InkObject, int]]:
        ink = InkSet(self._scene.selection)
        return [
            (symbol, index)
            for symbol in self._scene.symbols_holding(self._scene.selection)
            for index, segment in enumerate(symbol.segments)
            if ink.inside([segment.piece])
        ]

    def _choose_form(self, form: Form) -> None:
        ((symbol, index),) = self._selected_segments()
        self._edits.choose_form(symbol.pieces, index, form)
        self.refresh_card()


def _tidied(
    page: InkPage, symbols: list[Pieces], progress: Progress
) -> dict[Pieces, tuple[Segment, ...]]:
    from inkapp.ink.diagram.arranging import segments_of

    indices = {each.pieces: index for index, each in enumerate(page.symbols)}
    found = segments_of(page.diagram_of(page.symbols), [indices[each] for each in symbols])
    segments = {}
    for index, pieces in enumerate(symbols):
        progress(index / len(symbols), "Tidying")
        segments[pieces] = next(found)
    return segments
