"""Runs the reader for the page in hand, on a thread of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject

from inkapp.errors import InkappError
from inkapp.gui.panels.notice import Notice
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.image.words import source
from inkapp.ink.diagram.parts import Role
from inkapp.progress import Progress
from inkapp.project.edits import word_edits
from inkapp.project.edits.word_edits import Readings, content_of, is_unread
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import Object
from inkapp.project.page import Page, Request
from inkapp.proposers.session import Session
from inkapp.proposers.table import TRANSCRIBE
from inkapp.tasks.suggesting import resources_of


class Reading(QObject):
    """The controller of the reader.

    Proposed texts are read unasked, and their words join the answer, which is no part of the
    history. Any other object is read when the user asks, as a step to undo.
    """

    def __init__(self, workspace: Workspace, suggestions: Suggestions, notice: Notice) -> None:
        super().__init__(workspace)
        self.worker = Worker("read", self)
        self._workspace, self._suggestions, self._notice = workspace, suggestions, notice
        self._resources = resources_of(workspace.project, workspace.pictures)
        self._session: Session | None = None
        self._tried: Page[Any] | None = None
        self._obstacle = source.obstacle()
        self._has_failed = self._has_offered = False
        suggestions.idle.connect(self._read_proposed)
        workspace.item_opened.connect(self.worker.cancel)
        self.worker.progressed.connect(self._tell_of_download)

    def read(self, page: Page[Any], objects: Sequence[Object], then: Callable[[], object]) -> bool:
        """Read those of the objects that are unread. If there is such work, call `then` after."""

        def store(readings: Readings) -> None:
            def suggest(now: Page[Any]) -> Page[Any]:
                if not _are_unchanged(unread, page, now):
                    raise InkappError("That changed while it was being read. Read it again.")
                return word_edits.suggest(now, readings)

            self._workspace.edit(type(page), "Read", suggest)
            self._workspace.attempt(then)

        def fail(reason: str) -> None:
            self._fail(reason)
            then()

        if not (unread := [*filter(is_unread, objects)]):
            return False
        if self._obstacle:
            self._offer()
            return False
        self._has_failed = False
        self.worker.submit(self._job(page, unread), store, fail)
        return True

    def _read_proposed(self) -> None:
        def work(progress: Progress) -> None:
            assert page is not None
            answer = word_edits.with_readings(page.proposed, job(progress))
            progress(1, "Storing")  # A cancelled job stops here.
            self._workspace.project.store_answer(page, answer, exact=page.exact)

        page = self._workspace.page_of(InkPage)
        if page is None or page is self._tried or self._has_failed or not page.solved:
            return
        if self._obstacle and (self._has_offered or not self._workspace.underlay):
            return
        self._tried = page
        texts = (each for each in page.proposed if page.role_of(each) is Role.TEXT)
        if not (unread := [*filter(is_unread, texts)]):
            return
        if self._obstacle:
            self._offer()
        else:
            job = self._job(page, unread)
            self.worker.submit(work, lambda _: self._suggestions.catch_up(), self._fail)

    def _job(self, page: Page[Any], objects: Sequence[Object]) -> Callable[[Progress], Readings]:
        if self._session is None or self._session.item != page.item:
            self._session = Session(self._resources, page.item, page.kind)
        session, request = self._session, Request(TRANSCRIBE, arguments={"objects": objects})
        return lambda progress: session.propose(page, request, progress).detail

    def _offer(self) -> None:
        if not (self._has_offered or source.is_off()):
            self._notice.tell(self._obstacle)
        self._has_offered = True

    def _fail(self, reason: str) -> None:
        """Only the user's asking tries again, since a download may fail slowly."""
        if not self._has_failed:
            self._notice.warn(f"No words were read. {reason}")
        self._has_failed = True
        self.worker.cancel()

    def _tell_of_download(self, share: float, doing: str) -> None:
        if doing.startswith("Downloading"):
            self._workspace.announced.emit(f"{doing}: {share:.0%}. You can carry on.")


def _are_unchanged(objects: Sequence[Object], then: Page[Any], now: Page[Any]) -> bool:
    """Tell whether those that remain have the ink or the shape that they had."""
    shown = {each.id: each for each in now.shown}
    return all(
        content_of(now, shown[each.id]) == content_of(then, each)
        for each in objects
        if each.id in shown
    )
