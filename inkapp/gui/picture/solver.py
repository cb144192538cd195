"""Keeps the suggestion of the picture in hand up to date, and runs its longer jobs."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Ints
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.picture.bench import Bench
from inkapp.gui.picture.encoder import Encoder
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.picture_page import PictureObject, PicturePage

T = TypeVar("T")

SEGMENTING = "Segmenting…"
CLEANING = "Cleaning the scan…"


class Solver(QObject):
    """Asks a worker for one thing at a time. An edit cancels the question, and drops its answer.

    Attributes:
        bench: The engines of the picture in hand.
        doing: What the worker is busy with for the user, if anything.
        is_running: Whether that is a job given to `run`.
        progressed: Sends the share that is done.
        proving: Sends the labels proved so far, with -1 for the rest.
        proof_ended: Sends whether all was proved.
    """

    changed = Signal()
    failed = Signal(str)
    progressed = Signal(float)
    proof_began = Signal()
    proving = Signal(object)
    proof_ended = Signal(bool)
    proof_dropped = Signal()
    _watched = Signal(int, object)

    def __init__(self, workspace: Workspace, items: ItemList, smoothness: float) -> None:
        super().__init__(workspace)
        self.encoder = Encoder(workspace, items)
        self.smoothness = smoothness
        self.doing = ""
        self.has_failed = False
        self._workspace = workspace
        self._worker = Worker("segment", self)
        self.bench: Bench | None = None
        self.is_running = False
        self._version: tuple[int, int, int | None] | None = None
        self._question = 0
        workspace.changed.connect(self._follow)
        self.encoder.ready.connect(self._engine_arrived)
        self._watched.connect(self._pass_on)
        self._worker.progressed.connect(self.progressed)

    def set_smoothness(self, smoothness: float) -> None:
        self.smoothness = smoothness
        self.solve_again()

    def solve_again(self) -> None:
        """Drop whatever is under way, and answer the present hints."""
        self._cancel()
        page = self._workspace.page_of(PicturePage)
        if page and (page.hints or page.wants_suggestion) and not self._workspace.store_error:
            self._ask(page)
        self.changed.emit()

    def solve_exactly(self, page: PicturePage) -> None:
        self._cancel()
        watch, smoothness = partial(self._watched.emit, self._question), self.smoothness
        engine = self.encoder.engine

        def work(bench: Bench, progress: Progress) -> bool:
            guess = bench.guess(page, progress)
            objects, exact = bench.solver(engine).suggest_exactly(
                page, guess, smoothness, progress, lambda proved: watch(proved.copy())
            )
            self._workspace.project.store_picture_suggestion(page, objects, exact=exact)
            return exact

        self._submit("Solving exactly…", work, self.proof_ended.emit)
        self.proof_began.emit()
        self.changed.emit()

    def run(
        self, doing: str, work: Callable[[Bench, Progress], T], use: Callable[[T], object]
    ) -> None:
        """Do a job that the user asked for. An edit cancels it, but a new model does not."""

        def failed(reason: str) -> None:
            self.dismiss()
            self.failed.emit(reason)

        self._cancel()
        self.is_running = True
        self._submit(doing, work, use, failed)
        self.changed.emit()

    def dismiss(self) -> None:
        """Stop a long job and put away its proof. A suggestion that is due still comes."""
        page = self._workspace.page_of(PicturePage)
        if page and page.needs_suggestion:
            self.solve_again()
        else:
            self._cancel()
            self.changed.emit()

    def close(self) -> None:
        self._worker.close()
        self.encoder.close()

    def _follow(self) -> None:
        page, loaded = self._workspace.page_of(PicturePage), self._workspace.picture
        if loaded is not (self.bench and self.bench.loaded):
            self.bench = Bench(self._workspace.project, loaded) if loaded else None
            self.encoder.start(page.item if page else None)
        version = None
        if page and not self._workspace.store_error:
            version = page.item, page.revision, page.model if page.is_aided else None
        is_unedited = version and self._version and version[:2] == self._version[:2]
        if version != self._version and not (self.is_running and is_unedited):
            self._version = version
            self._cancel()
            if page and version and page.wants_suggestion:
                self._ask(page)
            elif page:
                engine = self.encoder.engine
                self._submit("", lambda bench, _: bench.solver(engine))  # Ready for a hint.

    def _engine_arrived(self) -> None:
        """Answer the hints again with the better engine, unless a long job has the floor."""
        page = self._workspace.page_of(PicturePage)
        if page and not (page.exact or page.cleaning) and self.doing in ("", SEGMENTING):
            self.solve_again()

    def _ask(self, page: PicturePage) -> None:
        engine, smoothness = self.encoder.engine, self.smoothness

        def suggest(bench: Bench, progress: Progress) -> list[PictureObject] | None:
            """Return what was stored. While that is held, the store need not decode it."""
            if page.cleaning:
                objects = bench.scan.suggest(page, progress)
            else:
                guess = bench.guess(page, progress)
                objects = bench.solver(engine).suggest(page, guess, smoothness, progress)
            progress(1, "Storing")  # A cancelled job stops here.
            stored = self._workspace.project.store_picture_suggestion(page, objects)
            return objects if stored else None

        def answered(stored: list[PictureObject] | None) -> None:
            if stored is None:  # A new model came meanwhile.
                self.solve_again()

        self._submit(CLEANING if page.cleaning else SEGMENTING, suggest, answered)

    def _submit(
        self,
        doing: str,
        work: Callable[[Bench, Progress], T],
        use: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        def done(result: T) -> None:
            if doing:
                self.doing, self.is_running = "", False
                self._workspace.reload()
            if use is not None:
                use(result)

        assert self.bench is not None
        self.doing = doing
        self._worker.submit(partial(work, self.bench), done, failed or self._fail)

    def _cancel(self) -> None:
        self._worker.cancel()
        self._question += 1
        self.doing, self.has_failed, self.is_running = "", False, False
        self.proof_dropped.emit()

    def _pass_on(self, question: int, proved: Ints) -> None:
        if question == self._question:
            self.proving.emit(proved)

    def _fail(self, reason: str) -> None:
        self._cancel()
        self.has_failed = True
        self.failed.emit(reason)
        self.changed.emit()
