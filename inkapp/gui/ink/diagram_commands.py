"""Tidying, fitting shapes and transcribing: the commands that make a diagram of a drawing."""

from collections.abc import Callable, Mapping
from functools import partial

from inkapp.errors import InkappError
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.tidy_card import TidyCard
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Form, Segment
from inkapp.progress import Progress
from inkapp.project.edits import diagram_edits, symbol_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import TRANSCRIPTION, InkObject, Traits
from inkapp.project.page import Request
from inkapp.project.pieces import InkSet, Pieces
from inkapp.proposers.table import FIT
from inkapp.tasks.batch.running import counted


class DiagramCommands:
    """The commands about diagrams. Tidying runs on `worker`."""

    def __init__(
        self,
        workspace: Workspace,
        suggestions: Suggestions,
        scene: InkScene,
        prompt: Prompt,
        worker: Worker,
    ) -> None:
        self._workspace, self._scene = workspace, scene
        self._prompt, self._worker = prompt, worker
        self._suggestions = suggestions
        self.card = TidyCard()
        self.card.chosen.connect(self._choose_form)
        self.card.restore.clicked.connect(self._restore_ink)

    def handlers(self) -> Handlers:
        page, selection = self._workspace.page_of(InkPage), self._scene.selection
        handlers: Handlers = {}
        if page is None or not page.strokes:
            return handlers
        fit = Request(FIT, arguments={"selection": selection})
        handlers[Command.FIT_SHAPES] = partial(self._suggestions.run, fit)
        if not (self._worker.busy or page.scatter):
            handlers[Command.TIDY] = partial(
                self._workspace.attempt, partial(self._tidy, selection)
            )
        if selection:
            handlers[Command.TRANSCRIBE] = partial(self._transcribe, page, selection)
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

    def _tidy(self, selection: Pieces) -> None:
        def apply(segments: Mapping[Pieces, tuple[Segment, ...]]) -> None:
            def tidy(now: InkPage) -> InkPage:
                if now.strokes[: len(strokes)] != strokes:
                    raise InkappError("The ink changed meanwhile. Tidy again.")
                return diagram_edits.tidy(now, segments)

            news = f"Tidied {counted(len(segments), 'symbol')}. Select one to see the choices."
            self._workspace.edit(InkPage, "Tidy", tidy, lambda: self._workspace.remarked.emit(news))

        if page := self._workspace.page_of(InkPage):
            strokes, symbols = page.strokes, diagram_edits.untidy_symbols(page, selection)
            self._worker.submit(partial(_tidied, page, symbols), apply)

    def _transcribe(self, page: InkPage, selection: Pieces) -> None:
        ink = InkSet(selection)
        if len(ink.touched(page.shown)) != 1:
            self._workspace.remarked.emit("A transcription belongs to one symbol. Select just one.")
            return

        def store(text: str) -> None:
            def change(traits: Traits) -> Traits:
                return traits.with_attribute(TRANSCRIPTION, text)

            self._edit(Command.TRANSCRIBE.title, symbol_edits.set_traits, selection, change)

        traits = ink.touched(page.shown)[0].traits
        self._prompt.ask("Type what it says", store, traits.transcription)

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
        self._edit("Choose form", diagram_edits.choose_form, symbol.pieces, index, form)
        self.refresh_card()

    def _restore_ink(self) -> None:
        self._edit("Back to the ink", diagram_edits.restore_ink, self._scene.selection)

    def _edit(self, label: str, edit: Callable[..., InkPage], *arguments: object) -> None:
        self._workspace.edit(InkPage, label, lambda page: edit(page, *arguments))


def _tidied(
    page: InkPage, symbols: list[Pieces], progress: Progress
) -> dict[Pieces, tuple[Segment, ...]]:
    from inkapp.ink.diagram.tidy import tidy

    segments = {}
    for index, pieces in enumerate(symbols):
        progress(index / len(symbols), "Tidying")
        segments[pieces] = tidy(page.strokes, pieces)
    return segments
