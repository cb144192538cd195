"""Preparing the neural engine for this picture and the next, while the classic one answers."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workers import Worker, ignore
from inkapp.gui.workspace import Workspace
from inkapp.image import extra
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.page import Request
from inkapp.project.picture_page import SEGMENT, PicturePage
from inkapp.proposers.session import Session


class Encoder(QObject):
    """The background job that encodes pictures, and how far it is with the one in hand.

    The neural engine `is_ready` after a coarse encoding, and the full one follows. Each kind has a
    thread, so that a new picture need not wait for the last one's full encoding. `state` says why
    the answers are not yet the best, if they are not, and `share` how far the work is.

    Encoding would slow a detector's learning and suggesting. So while one is in use, the encoder
    `is_resting` until it is woken for the first hint.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, items: ItemList, suggestions: Suggestions) -> None:
        super().__init__(workspace)
        self.is_ready = self.is_resting = self.is_missing = self._is_wanted = False
        self.state = ""
        self.share: float | None = None
        self._workspace, self._items, self._suggestions = workspace, items, suggestions
        self._coarse, self._full = Worker("encode coarsely", self), Worker("encode", self)
        self._coarse.progressed.connect(self._advance)
        suggestions.session_changed.connect(self._start)

    def close(self) -> None:
        self._coarse.close()
        self._full.close()

    def wake(self) -> None:
        self._is_wanted = True
        if self.is_resting:
            self._start()

    def _start(self) -> None:
        """Turn to the item in hand. An encoding under way goes on: it may be the download."""
        self.is_ready = self.is_missing = False
        session = self._suggestions.session
        page = self._workspace.page_of(PicturePage)
        self.is_resting = bool(page and page.threshold and not self._is_wanted)
        if session is None or self._workspace.picture is None:
            return
        if self.is_resting:
            self._report("")
        elif extra.is_installed():
            self._report("Preparing the neural engine…", 0)
            encode = partial(self._encode, session, session, True)
            self._coarse.submit(encode, lambda _: self._refine(session), self._fail)
        else:
            self.is_missing = True
            self._report("")

    def _encode(self, in_hand: Session, wanted: Session, coarse: bool, progress: Progress) -> None:
        if self._suggestions.session is in_hand:
            wanted.proposer(SEGMENT).load_neural_engine(progress, coarse=coarse)

    def _refine(self, session: Session) -> None:
        if self._suggestions.session is session:
            self._adopt("Taking a closer look…")
            encode = partial(self._encode, session, session, False)
            self._full.submit(encode, lambda _: self._finish(session), self._fail)

    def _finish(self, session: Session) -> None:
        if self._suggestions.session is not session:
            return
        self._adopt("")
        following = self._items.next_to_review(session.item)
        if following and self._items.item(following).kind is Kind.IMAGE:
            # That fills the cache on disk.
            ahead = Session(session.resources, following, Kind.IMAGE)
            self._full.submit(partial(self._encode, session, ahead, False), ignore, ignore)

    def _adopt(self, state: str) -> None:
        """Answer the hints again with the better engine, unless a long job has the floor."""
        suggestions, page = self._suggestions, self._workspace.page
        self.is_ready = True
        self._report(state)
        if page and page.question == Request(SEGMENT) and not (page.exact or suggestions.is_job):
            suggestions.ask_again(unasked=True)

    def _advance(self, share: float, doing: str) -> None:
        if not (self.is_ready or self.is_resting):
            self._report(f"{doing}…", share)

    def _fail(self, reason: str) -> None:
        self._report(f"The neural engine failed. {reason}")

    def _report(self, state: str, share: float | None = None) -> None:
        self.state, self.share = state, share
        self.changed.emit()
