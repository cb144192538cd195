"""Tracing a picture into a drawing, and bringing that drawing's labels back to the picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt

from inkapp.gui.canvas.widget import Canvas, Framing
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Stroke
from inkapp.progress import Progress
from inkapp.project.edits import stroke_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Kind
from inkapp.project.page import Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import whole_strokes
from inkapp.project.project import Project
from inkapp.proposers.proposer import Proposal
from inkapp.proposers.session import Session, with_proposal
from inkapp.proposers.table import TRACE
from inkapp.tasks.batch.running import counted
from inkapp.tasks.suggesting import resources_of

NEXT = "{TRACE} flips to the picture, {DELETE} marks ink as paper, and {ACCEPT} accepts."
NO_INK = "This picture shows no ink. Try a sharper or brighter one."


class Tracing(QObject):
    """The command to trace, which is one of the long `jobs`, and then to flip between the sides.

    Labels go back to the picture on `worker`.
    """

    def __init__(self, workspace: Workspace, jobs: Worker, canvas: Canvas) -> None:
        super().__init__(workspace)
        self.worker = Worker("masks", self)
        self._workspace, self._jobs, self._canvas = workspace, jobs, canvas
        self._tracings = workspace.project.tracings
        self._news: tuple[int, str] | None = None
        self._framing: tuple[int, Framing] | None = None
        workspace.changed.connect(self._keep_framing)
        workspace.changed.connect(self._leave_blank, Qt.ConnectionType.QueuedConnection)
        workspace.changed.connect(self._tell_news, Qt.ConnectionType.QueuedConnection)

    def handlers(self) -> Handlers:
        tracing = self._workspace.page_of(InkPage)
        if tracing and tracing.traced_from:
            return {Command.TRACE: partial(self._flip, tracing.traced_from)}
        if self._workspace.picture is None or self._jobs.busy:
            return {}
        return {Command.TRACE: partial(self._workspace.attempt, self._trace)}

    def holds_labels_of(self, page: Page[Any]) -> bool:
        """Tell whether this is a bare picture, which the user has turned to from its tracing."""
        if page.kind is Kind.INK or page.shown or not (tracing := self._tracings.of(page.item)):
            return False
        return tracing in self._workspace.seen and bool(
            self._workspace.project.page(tracing).symbols
        )

    def show_labels(self, picture: int) -> None:
        news = "The labels are on the tracing, and {ACCEPT} accepts them."
        self._flip(self._tracings.made_for(picture), news)

    def label_picture(self, accepted: Item) -> None:
        """If the item was traced from a picture, suggest there a mask for each of its symbols."""
        if (picture := accepted.traced_from) is not None:
            tracing = self._workspace.page_of(InkPage)
            if tracing is None or tracing.item != accepted.id:
                tracing = self._workspace.project.page(accepted.id)
            self.worker.submit(
                partial(self._masks, picture, accepted.id), partial(self._store_masks, tracing)
            )

    def is_stored(self) -> bool:
        """Tell whether all labels have reached their pictures, and if not, tell the user too."""
        if self.worker.busy:
            self._workspace.remarked.emit("A picture is getting its labels. Try again in a moment.")
        return not self.worker.busy

    def _trace(self) -> None:
        def trace(progress: Progress) -> Sequence[Stroke]:
            from inkapp.proposers.clean import cleaned_ink
            from inkapp.tasks.tracing import trace_picture

            assert picture is not None
            return trace_picture(rgb, progress, cleaned_ink(project, picture))

        project, loaded = self._workspace.project, self._workspace.picture
        if (picture := self._workspace.page_of(PicturePage)) is None or loaded is None:
            return
        if picture.request:
            picture.require_answer()
        rgb = loaded.picture.rgb
        known = self._tracings.other_side(picture.item)
        if known and project.page(known).drawn_ink:
            self._flip(known)
        else:
            self._jobs.submit(trace, partial(self._store_strokes, picture.item))

    def _store_strokes(self, picture: int, strokes: Sequence[Stroke]) -> None:
        workspace = self._workspace

        def store(project: Project) -> None:
            page = project.page(self._tracings.made_for(picture))
            if project.item(page.item).removed and not project.item(picture).removed:
                project.item_edits.restore([page.item])
                workspace.many_updated.emit()
            blank = stroke_edits.erase(page, whole_strokes(page.strokes))
            project.save("Trace", replace(blank, strokes=tuple(strokes)))
            workspace.item_updated.emit(page.item)
            if workspace.item == picture:
                self._flip(page.item, f"Traced {counted(len(strokes), 'stroke')}. {NEXT}")
            else:
                workspace.announced.emit(f"Traced {project.item(picture).name}.")

        if strokes:
            workspace.perform(store)
        else:
            workspace.remarked.emit(NO_INK)

    def _flip(self, side: int, news: str = "") -> None:
        self._news = (side, with_keys(news)) if news else None
        self._framing = side, self._canvas.framing
        self._workspace.open(side)

    def _keep_framing(self) -> None:
        """The editors have fitted the page by now, as they were connected first."""
        if self._framing and (page := self._workspace.page) and not self._workspace.is_waiting:
            (side, framing), self._framing = self._framing, None
            if page.item == side:
                self._canvas.framing = framing

    def _leave_blank(self) -> None:
        """Tracing was undone, or found no ink."""
        page = self._workspace.page_of(InkPage)
        if page and not page.strokes and (picture := self._tracings.other_side(page.item)):
            self._flip(picture)

    def _tell_news(self) -> None:
        """Wait for the drawing's suggestion, whose advice would replace an earlier remark."""
        page = self._workspace.page
        if self._news and page and page.item == self._news[0] and not page.needs_suggestion:
            self._workspace.announced.emit(self._news[1])
            self._news = None

    def _masks(
        self, picture: int, tracing: int, progress: Progress
    ) -> tuple[PicturePage, Proposal]:
        project = self._workspace.project
        session = Session(resources_of(project, self._workspace.pictures), picture, Kind.IMAGE)
        page = project.picture_page(picture)
        if page.has_work and page.needs_suggestion and page.question:
            page = session.answer(page, page.question, progress)[1] or page
        return page, session.propose(page, Request(TRACE, arguments={"tracing": tracing}), progress)

    def _store_masks(self, accepted: InkPage, found: tuple[PicturePage, Proposal]) -> None:
        picture, proposal = found

        def store(project: Project) -> None:
            tracing, now = project.refreshed(accepted), project.refreshed(picture)
            if not (tracing.accepted and tracing.revision == accepted.revision):
                return
            if now.revision != picture.revision:  # The masks were made around other labels.
                self.label_picture(project.item(tracing.item))
            elif proposal.objects:
                project.save_with_acceptance(tracing.item, with_proposal(now, proposal))
                self._workspace.item_updated.emit(picture.item)

        self._workspace.perform(store)
