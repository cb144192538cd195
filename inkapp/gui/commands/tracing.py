"""Tracing a picture into a drawing, and bringing that drawing's labels back to the picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Stroke
from inkapp.progress import Progress
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Kind
from inkapp.project.page import Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.proposers.proposer import Proposal
from inkapp.proposers.session import Session, with_proposal
from inkapp.proposers.table import TRACE
from inkapp.tasks.batch.running import counted
from inkapp.tasks.suggesting import resources_of

NEXT = "{FIT_SHAPES} fits lines, arcs and circles, {TIDY} tidies a diagram, and {ACCEPT} accepts."
AGAIN = "This was traced before. To trace it afresh, delete all its ink and go back to the picture."


class Tracing(QObject):
    """The command to trace, which is one of the long `jobs`. Labels go back on `worker`."""

    def __init__(self, workspace: Workspace, jobs: Worker) -> None:
        super().__init__(workspace)
        self.worker = Worker("masks", self)
        self._workspace, self._jobs = workspace, jobs
        self._news: tuple[int, str] | None = None
        workspace.changed.connect(self._tell_news, Qt.ConnectionType.QueuedConnection)

    def handlers(self) -> Handlers:
        if self._workspace.picture is None or self._jobs.busy:
            return {}
        return {Command.TRACE: partial(self._workspace.attempt, self._trace)}

    def label_picture(self, accepted: Item) -> None:
        """If the item was traced from a picture, suggest there a mask for each of its symbols."""
        if (picture := accepted.traced_from) is not None:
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
        if (known := project.tracing_of(picture.item)) and project.page(known).strokes:
            self._open(known, AGAIN)
        else:
            self._jobs.submit(trace, partial(self._store_strokes, picture.item))

    def _store_strokes(self, picture: int, strokes: Sequence[Stroke]) -> None:
        workspace = self._workspace

        def store(project: Project) -> None:
            page = project.page(project.tracing_of(picture) or project.add_tracing(picture))
            project.save("Trace", replace(page, strokes=(*page.strokes, *strokes), solved=False))
            workspace.item_updated.emit(page.item)
            if workspace.item == picture:
                self._open(page.item, f"Traced {counted(len(strokes), 'stroke')}. {NEXT}")
            else:
                workspace.remarked.emit(f"Added “{project.item(page.item).name}” to the list.")

        if strokes:
            workspace.perform(store)
        else:
            workspace.remarked.emit("This picture shows no ink. Try a sharper or brighter one.")

    def _open(self, drawing: int, news: str) -> None:
        self._news = drawing, with_keys(news)
        self._workspace.open(drawing)

    def _tell_news(self) -> None:
        """Wait for the drawing's suggestion, whose advice would replace an earlier remark."""
        page = self._workspace.page
        if self._news and page and page.item == self._news[0] and not page.needs_suggestion:
            self._workspace.remarked.emit(self._news[1])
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
                masks, name = counted(len(proposal.objects), "mask"), project.item(now.item).name
                self._workspace.remarked.emit(f"The tracing has suggested {masks} on {name}.")

        self._workspace.perform(store)
