"""Keeps the suggestion of the picture in hand up to date, and runs its longer jobs."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Ints
from inkapp.gui.item_list import ItemList
from inkapp.gui.picture.encoder import Encoder
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.project.project import Project
from inkapp.tasks.pictures import LoadedPicture

if TYPE_CHECKING:
    from inkapp.image.engine import Engine
    from inkapp.tasks.guessing import Guess, Guesser
    from inkapp.tasks.hinting import HintSolver

T = TypeVar("T")

SEGMENTING = "Segmenting…"


class _Bench:
    """The segmenter of one picture, made on the worker at first use since that loads Numba."""

    def __init__(self, project: Project, loaded: LoadedPicture) -> None:
        self._project = project
        self.loaded = loaded
        self._solver: HintSolver | None = None

    def solver(self, engine: "Engine | None") -> "HintSolver":
        from inkapp.tasks.hinting import HintSolver

        self._solver = self._solver or HintSolver(self.loaded.picture.rgb)
        if engine is not None:
            self._solver.use(engine)
        return self._solver

    def guess(self, page: PicturePage, progress: Progress) -> "Guess | None":
        return self._guesser.guess(page, self.loaded.picture.rgb, progress)

    @cached_property
    def _guesser(self) -> "Guesser":
        from inkapp.tasks.guessing import Guesser

        return Guesser(self._project)


class Solver(QObject):
    """Asks a worker for one thing at a time. An edit cancels the question, and drops its answer.

    Attributes:
        doing: What the worker is busy with for the user, if anything.
        proving: Sends the labels proved so far, with -1 for the rest.
        proof_ended: Sends whether all was proved.
    """

    changed = Signal()
    failed = Signal(str)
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
        self._bench: _Bench | None = None
        self._version: tuple[int, int, int | None] | None = None
        self._question = 0
        workspace.changed.connect(self._follow)
        self.encoder.ready.connect(self._engine_arrived)
        self._watched.connect(self._pass_on)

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
        guess = self._guessing(page)

        def work(solver: "HintSolver", progress: Progress) -> bool:
            objects, exact = solver.suggest_exactly(
                page, guess(progress), smoothness, progress, lambda proved: watch(proved.copy())
            )
            self._workspace.project.store_picture_suggestion(page, objects, exact=exact)
            return exact

        self._submit("Solving exactly…", work, self.proof_ended.emit)
        self.proof_began.emit()
        self.changed.emit()

    def find_main_colours(self, use: Callable[[list[PictureObject]], object]) -> None:
        self._cancel()
        self._submit(
            "Finding the main colours…", lambda solver, progress: solver.main_colours(progress), use
        )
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
        if loaded is not (self._bench and self._bench.loaded):
            self._bench = _Bench(self._workspace.project, loaded) if loaded else None
            self.encoder.start(page.item if page else None)
        version = None
        if page and not self._workspace.store_error:
            version = page.item, page.revision, page.model if page.is_aided else None
        if version != self._version:
            self._version = version
            self._cancel()
            if page and version and page.wants_suggestion:
                self._ask(page)
            elif page:
                self._submit("", lambda solver, progress: None)  # Ready for the first hint.

    def _engine_arrived(self) -> None:
        """Answer the hints again with the better engine, unless a long job has the floor."""
        page = self._workspace.page_of(PicturePage)
        if page and not page.exact and self.doing in ("", SEGMENTING):
            self.solve_again()

    def _ask(self, page: PicturePage) -> None:
        guess, smoothness = self._guessing(page), self.smoothness

        def suggest(solver: "HintSolver", progress: Progress) -> None:
            objects = solver.suggest(page, guess(progress), smoothness, progress)
            progress(1, "Storing")  # A cancelled job stops here.
            self._workspace.project.store_picture_suggestion(page, objects)

        self._submit(SEGMENTING, suggest)

    def _guessing(self, page: PicturePage) -> Callable[[Progress], "Guess | None"]:
        assert self._bench is not None
        return partial(self._bench.guess, page)

    def _submit(
        self,
        doing: str,
        work: Callable[["HintSolver", Progress], T],
        use: Callable[[T], object] | None = None,
    ) -> None:
        bench, engine = self._bench, self.encoder.engine
        assert bench is not None

        def done(result: T) -> None:
            if doing:
                self.doing = ""
                self._workspace.reload()
            if use is not None:
                use(result)

        self.doing = doing
        self._worker.submit(lambda progress: work(bench.solver(engine), progress), done, self._fail)

    def _cancel(self) -> None:
        self._worker.cancel()
        self._question += 1
        self.doing, self.has_failed = "", False
        self.proof_dropped.emit()

    def _pass_on(self, question: int, proved: Ints) -> None:
        if question == self._question:
            self.proving.emit(proved)

    def _fail(self, reason: str) -> None:
        self._cancel()
        self.has_failed = True
        self.failed.emit(reason)
        self.changed.emit()
