"""Tidying, fitting shapes and transcribing: the commands that make a diagram of a drawing."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from inkapp.errors import InkappError
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.tidy_card import TidyCard
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.diagram.parts import Form, Segment
from inkapp.progress import Progress
from inkapp.project.edits import diagram_edits, shape_edits, symbol_edits
from inkapp.project.objects import TRANSCRIPTION, Traits
from inkapp.project.page import InkObject, InkPage
from inkapp.project.pieces import InkSet, Pieces
from inkapp.tasks.batch.running import counted

T = TypeVar("T")


class DiagramCommands:
    """Tidying and fitting run on `worker`, and come to nothing if the page changes meanwhile."""

    def __init__(
        self, workspace: Workspace, scene: InkScene, prompt: Prompt, worker: Worker
    ) -> None:
        self._workspace, self._scene = workspace, scene
        self._prompt, self._worker = prompt, worker
        self.card = TidyCard()
        self.card.chosen.connect(self._choose_form)
        self.card.restore.clicked.connect(self._restore_ink)

    def handlers(self) -> Handlers:
        page, selection = self._workspace.page_of(InkPage), self._scene.selection
        handlers: Handlers = {}
        if page is None or not page.strokes:
            return handlers
        if not self._worker.busy:
            handlers[Command.FIT_SHAPES] = partial(self._start, self._fit, page, selection)
            if not page.scatter:
                handlers[Command.TIDY] = partial(self._start, self._tidy, page, selection)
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

    def _start(
        self, job: Callable[[InkPage, Pieces], None], page: InkPage, selection: Pieces
    ) -> None:
        try:
            job(page, selection)
        except InkappError as error:
            self._workspace.remarked.emit(str(error))

    def _tidy(self, page: InkPage, selection: Pieces) -> None:
        symbols = diagram_edits.untidy_symbols(page, selection)
        self._run(
            Command.TIDY.title,
            page,
            partial(_tidied, page, symbols),
            diagram_edits.tidy,
            lambda _: f"Tidied {counted(len(symbols), 'symbol')}. Select one to see the choices.",
        )

    def _fit(self, page: InkPage, selection: Pieces) -> None:
        ink = shape_edits.ink_to_fit(page, selection)

        def fit(progress: Progress) -> shape_edits.Shapes:
            from inkapp.tasks.ink_fitting import fit_ink

            return fit_ink(page.strokes, ink, progress)

        self._run(
            "Fit shapes",
            page,
            fit,
            lambda latest, shapes: shape_edits.place(latest, ink, shapes),
            lambda shapes: (
                f"Fitted {counted(len(shapes), 'shape')}. "
                f"Lock those to keep with {Command.LOCK.key_name} before fitting again."
            ),
        )

    def _run(
        self,
        label: str,
        page: InkPage,
        work: Callable[[Progress], T],
        edit: Callable[[InkPage, T], InkPage],
        news: Callable[[T], str],
    ) -> None:
        def done(result: T) -> None:
            workspace, latest = self._workspace, self._workspace.page_of(InkPage)
            if latest is None or (latest.item, latest.revision) != (page.item, page.revision):
                workspace.remarked.emit(f"The page changed meanwhile. {label} again.")
            elif workspace.edit(InkPage, label, lambda latest: edit(latest, result)):
                workspace.remarked.emit(news(result))

        self._worker.submit(work, done)

    def _transcribe(self, page: InkPage, selection: Pieces) -> None:
        ink = InkSet(selection)
        if len(ink.touched(page.shown)) != 1:
            self._workspace.remarked.emit("A transcription belongs to one symbol. Select just one.")
            return

        def store(text: str) -> None:
            def change(traits: Traits) -> Traits:
                return traits.with_attribute(TRANSCRIPTION, text)

            self._edit(Command.TRANSCRIBE.title, symbol_edits.set_traits, selection, change)

        (traits,) = symbol_edits.traits_of(page, selection) or [Traits()]
        self._prompt.ask("Type what it says", store, traits.transcription)

    def _selected_segments(self) -> list[tuple[InkObject, int]]:
        ink = InkSet(self._scene.selection)
        return [
            (symbol, index)
            for symbol in self._scene.symbols_holding(self._scene.selection)
            if isinstance(symbol, InkObject)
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
