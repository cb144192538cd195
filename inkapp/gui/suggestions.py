"""The one controller for suggestions: it asks, cancels, prefetches and stores."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.withdrawals import Withdrawals
from inkapp.gui.workers import Worker, ignore
from inkapp.gui.workspace import Workspace
from inkapp.progress import Progress
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.proposer import Proposal
from inkapp.proposers.session import Session, with_proposal
from inkapp.proposers.table import FIRST_ASKED, PROPOSERS
from inkapp.tasks.projects.loading import LoadedPicture
from inkapp.tasks.suggesting import resources_of, suggest_ahead

T = TypeVar("T")

PEN_PAUSE_MS = 300
"""How long the pen must stay up before the model looks, as more strokes usually follow."""


class Suggestions(QObject):
    """The controller between the page in hand and its proposers, for drawings and pictures alike.

    A worker does one thing at a time. An edit cancels that, and its result is dropped. Nothing is
    asked or shown in mid-gesture, since repainting would stall the pen.

    Attributes:
        session: The proposers of the item in hand.
        request: What the worker is answering, if anything.
        is_job: Whether that was given to `run`, and is not the page's own question.
        has_failed: Whether the page's question went unanswered. An edit makes it try again.
        answered: Sends a request, the page that it was about, and the proposal.
        dropped: Sent when whatever was under way is cancelled, and for each new state of the page.
        idle: Sent while there is nothing to ask.
    """

    changed = Signal()
    failed = Signal(str)
    progressed = Signal(float, str)
    session_changed = Signal()
    answered = Signal(object, object, object)
    dropped = Signal()
    idle = Signal()

    def __init__(self, workspace: Workspace, items: ItemList, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.resources = resources_of(workspace.project, workspace.pictures)
        self.session: Session | None = None
        self.request: Request | None = None
        self.is_job = self.has_failed = False
        self._workspace, self._items, self._canvas = workspace, items, canvas
        self._worker, self._ahead = Worker("suggest", self), Worker("suggest ahead", self)
        self._resources_ahead = resources_of(workspace.project, workspace.pictures)
        self._shown: tuple[int, LoadedPicture | None] | None = None
        self._version: tuple[object, ...] | None = None
        self._prefetched: object = None
        self._remark, self._withdrawals = "", Withdrawals()
        self._latest: Page[Any] | None = None
        self._is_busy = self._is_behind = self._is_warm = self._has_answered = False
        self._is_adjusting = False
        self._pause = QTimer(self, singleShot=True, interval=PEN_PAUSE_MS)
        self._pause.timeout.connect(self._resume)
        self._worker.progressed.connect(self.progressed)
        workspace.changed.connect(self._follow)
        workspace.queued.connect(self._try_again)
        # A gesture makes its edit just after it ends.
        canvas.gesture_ended.connect(self._resume, Qt.ConnectionType.QueuedConnection)

    @property
    def doing(self) -> str:
        """Say what the user is waiting for, if anything."""
        page = self._workspace.page
        if page is None or not (self.is_job or (page.needs_suggestion and not self.has_failed)):
            return ""
        request = self.request or page.question
        assert request is not None
        if request.proposer == PREDICT and isinstance(page, PicturePage) and page.has_work:
            return ""  # Nothing waits for it.
        if request.proposer == PREDICT and not self._has_answered:
            return "Preparing the model, which takes longest the first time. You can carry on."
        return PROPOSERS[page.kind][request.proposer].doing

    @property
    def is_adding(self) -> bool:
        """Whether a job is under way whose suggestions will join the page."""
        page, request = self._workspace.page, self.request
        return bool(page and request and PROPOSERS[page.kind][request.proposer].step)

    def run(self, request: Request) -> None:
        """Ask for what the user wants once. An edit cancels that, but a new model does not."""

        def start() -> None:
            page = self._workspace.page
            assert page is not None
            self._workspace.require_stored()
            page.require_answer()
            self._cancel()
            self.is_job = True
            self._submit(page, request)

        self._workspace.attempt(start)

    def ask_again(self, *, unasked: bool = False) -> None:
        """Answer the page's question afresh. If the user has not asked, changes are marked."""
        self._cancel()
        page = self._workspace.page
        if page and page.question and not self._workspace.store_error:
            self._submit(page, page.question, marks=unasked)
        self.changed.emit()

    def adjust(self, change: Callable[[], object]) -> None:
        """Change a setting of the models. The user asked for its effect, so that is unmarked."""
        if page := self._workspace.page:
            self._withdrawals.excuse(page)
        self._is_adjusting = True
        change()
        self._is_adjusting = False

    def stop(self) -> None:
        """Cancel a job, and any input that waits. An answer that is due still comes."""
        self._workspace.drop_queue()
        if self.is_job or not self._is_busy:
            self._cancel()
            self._ask()
        self.changed.emit()

    def wait_for_pen(self) -> None:
        self._pause.start()

    def use_idle_time(self, work: Callable[[Session], T], use: Callable[[T], object]) -> None:
        """Do something for the page in hand on the proposers' thread, in answer to `idle`."""
        session = self.session
        if session and not self._is_busy:
            self._start(lambda _: work(session), use)

    def catch_up(self) -> None:
        """Show what workers have stored, as soon as no gesture is under way."""
        self._is_behind = True
        self._resume()

    def close(self) -> None:
        self._pause.stop()
        self._worker.close()
        self._ahead.close()
        self.session = None

    def _follow(self) -> None:
        workspace, page = self._workspace, self._workspace.page
        shown = (page.item, workspace.picture) if page else None
        if shown != self._shown:
            self._shown, self._is_warm, self._remark = shown, False, ""
            self.session = Session(self.resources, page.item, page.kind) if page else None
            self.session_changed.emit()
        if page:
            self._remark = self._withdrawals.news_of(page) or self._remark
        version = None
        if page and not workspace.store_error:
            models = page.models if page.question == Request(PREDICT) else None
            version = shown, page.revision, page.question, models
        is_unedited = version and self._version and version[:2] == self._version[:2]
        if version != self._version and not (self.is_job and is_unedited):
            self._version = version
            self._cancel()
        self._ask()

    def _ask(self) -> None:
        page, session = self._workspace.page, self.session
        if page is None or session is None or self._workspace.store_error:
            return
        if self._is_busy or self.has_failed or self._canvas.gesture or self._pause.isActive():
            return
        if page.wants_suggestion and page.question:
            self._submit(page, page.question, marks=not self._is_adjusting)
        elif not self._is_warm:
            self._warm_up(session, page)
        else:
            self._prefetch(page)
            self.idle.emit()

    def _warm_up(self, session: Session, page: Page[Any]) -> None:
        def done(_: None) -> None:
            self._is_behind |= not page.solved  # Loading a model may have brought its classes.

        self._is_warm = True
        self._start(lambda _: session.proposer(FIRST_ASKED[page.kind]).warm_up(page), done)

    def _submit(self, page: Page[Any], request: Request, *, marks: bool = True) -> None:
        session, step = self.session, PROPOSERS[page.kind][request.proposer].step
        assert session is not None
        seen = self._workspace.seen if marks and not self.is_job else ()

        def work(progress: Progress) -> tuple[Proposal, Page[Any] | None]:
            if step:
                return session.propose(page, request, progress), None
            return session.answer(page, request, progress, seen=seen)

        def done(result: tuple[Proposal, Page[Any] | None]) -> None:
            proposal, self._latest = result
            self._is_behind = True
            self._has_answered |= request.proposer == PREDICT
            if step:
                self._workspace.edit(type(page), step, lambda now: with_proposal(now, proposal))
            self.answered.emit(request, page, proposal)
            self._remark = proposal.remark or self._remark

        self.request = request
        self._start(work, done)
        self.changed.emit()

    def _start(self, work: Callable[[Progress], T], use: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._is_busy, self.request, self.is_job = False, None, False
            use(result)
            self._resume()

        self._is_busy = True
        self._worker.submit(work, done, self._fail)

    def _resume(self) -> None:
        if self._canvas.gesture or self._pause.isActive():
            return
        if self._is_behind:
            latest, self._latest, self._is_behind = self._latest, None, False
            self._workspace.reload(latest)
        self._ask()
        if self._remark and not self.doing:  # Any sooner, and the answer's advice would replace it.
            remark, self._remark = self._remark, ""
            self._workspace.announced.emit(remark)

    def _cancel(self) -> None:
        self._worker.cancel()
        self._is_busy = self.is_job = self.has_failed = False
        self.request = self._latest = None
        self.dropped.emit()

    def _fail(self, reason: str) -> None:
        was_job = self.is_job
        self._cancel()
        self.has_failed = not was_job
        self._workspace.drop_queue()
        self.failed.emit(reason)
        self.catch_up()

    def _try_again(self) -> None:
        """Input is waiting for the answer, so that must not be put off."""
        self.has_failed = False
        self._pause.stop()
        self._resume()

    def _prefetch(self, page: Page[Any]) -> None:
        """Prepare the items that may come next. If one fails, the user hears why on opening it."""
        workspace, wanted = self._workspace, self._workspace.prefetcher.wanted
        if page.suggesting and (wanted, page.models) != self._prefetched:
            self._prefetched = wanted, page.models
            self._ahead.cancel()
            for item in wanted:
                if self._items.item(item).needs_review:
                    work = partial(self._prepare, item)
                    self._ahead.submit(work, workspace.item_updated.emit, ignore)

    def _prepare(self, item: int, progress: Progress) -> int:
        suggest_ahead(self._resources_ahead, item, progress, seen=self._workspace.seen)
        return item
