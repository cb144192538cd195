"""Tracing a picture into a drawing, and bringing that drawing's labels back to the picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt

from inkapp.geometry import Mask
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Stroke
from inkapp.progress import Progress
from inkapp.project.items import Item, Status
from inkapp.project.page import InkPage
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.tasks.batch.running import counted

NEXT = "{FIT_SHAPES} fits lines, arcs and circles, {TIDY} tidies a diagram, and {ACCEPT} accepts."
AGAIN = "This was traced before. To trace it afresh, delete all its ink and go back to the picture."


class Tracing(QObject):
    """Tracing takes its turn among the long `jobs`. The labels go back on `worker`, at once."""

    def __init__(self, workspace: Workspace, jobs: Worker) -> None:
        super().__init__(workspace)
        self.worker = Worker("masks", self)
        self._workspace, self._jobs = workspace, jobs
        self._news: tuple[int, str] | None = None
        workspace.changed.connect(self._tell_news, Qt.ConnectionType.QueuedConnection)

    def handlers(self) -> Handlers:
        page, loaded = self._workspace.page_of(PicturePage), self._workspace.picture
        if page is None or loaded is None or self._jobs.busy:
            return {}
        if page.cleaning and page.needs_suggestion:
            return {}
        return {Command.TRACE: partial(self._trace, page, loaded.picture.rgb)}

    def label_picture(self, accepted: Item) -> None:
        """If the item was traced from a picture, give that a mask for each of its symbols."""
        if (picture := accepted.traced_from) is not None:
            page = self._workspace.project.page(accepted.id)
            self.worker.submit(
                lambda _: self._masks(picture, page), partial(self._store_masks, picture, page)
            )

    def is_stored(self) -> bool:
        """Tell whether all labels have reached their pictures, and if not, tell the user too."""
        if self.worker.busy:
            self._workspace.remarked.emit("A picture is getting its labels. Try again in a moment.")
        return not self.worker.busy

    def _trace(self, picture: PicturePage, rgb: Rgb) -> None:
        def trace(progress: Progress) -> Sequence[Stroke]:
            from inkapp.tasks.tracing import cleaned_ink, trace_picture

            return trace_picture(rgb, progress, cleaned_ink(project, picture))

        project = self._workspace.project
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

    def _masks(self, picture: int, page: InkPage) -> list[Mask]:
        from inkapp.image.scans import Scan
        from inkapp.ink.tracing import symbol_masks
        from inkapp.tasks.tracing import cleaned_ink

        project = self._workspace.project
        if (ink := cleaned_ink(project, project.picture_page(picture))) is None:
            ink = Scan(self._workspace.pictures.get(picture).picture.rgb).ink()
        return symbol_masks(ink, page.drawing)

    def _store_masks(self, picture: int, accepted: InkPage, masks: Sequence[Mask]) -> None:
        from inkapp.tasks.tracing import with_labels  # `_masks` has loaded it on the worker.

        def store(project: Project) -> None:
            page = project.page(accepted.item)  # Its classes may have been renamed meanwhile.
            is_accepted = project.item(page.item).status is Status.ACCEPTED
            if is_accepted and page.revision == accepted.revision:
                labelled = with_labels(project.picture_page(picture), page.confirmed, masks)
                project.save_with_acceptance(page.item, labelled)
                self._workspace.item_updated.emit(picture)
                name, count = project.item(picture).name, counted(len(masks), "symbol")
                self._workspace.remarked.emit(f"Labelled {name} with the tracing's {count}.")

        self._workspace.perform(store)
