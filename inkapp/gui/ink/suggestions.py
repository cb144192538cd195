"""Keeps the suggestion, fragments and graph of the page in hand up to date."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.ink.engine import Engine, fragments_of
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.ink.recognise.recognition import Recognition
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.page import InkPage

T = TypeVar("T")

PEN_PAUSE_MS = 300
"""How long the pen must stay up before the model looks, as more strokes usually follow."""


class Suggestions(QObject):
    """Asks a worker for one thing at a time. An edit cancels the question, and drops its answer."""

    failed = Signal(str)

    def __init__(
        self, workspace: Workspace, items: ItemList, scene: InkScene, canvas: Canvas, graph: QAction
    ) -> None:
        super().__init__(canvas)
        self._workspace, self._items, self._scene = workspace, items, scene
        self._canvas, self._show_graph = canvas, graph
        self._worker, self._engine = Worker("suggest", self), Engine(workspace.project)
        self._scout, self._scout_engine = Worker("prefetch", self), Engine(workspace.project)
        self._version: tuple[int, int, int | None] | None = None
        self._asking = self._has_failed = self._has_graph = self._is_warm = False
        self._scouted: tuple[tuple[int, ...], int | None] | None = None
        self._answered: InkPage | None = None
        self._pause = QTimer(self, singleShot=True, interval=PEN_PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)
        workspace.changed.connect(self._follow)
        graph.triggered.connect(self._ask)
        canvas.gesture_ended.connect(self._pause.start)

    def delay(self, page: InkPage) -> str:
        """Say why the page has no suggestion yet, or nothing if it needs none."""
        if not page.needs_suggestion:
            return ""
        if self._has_failed:
            return "The model failed on this page. An edit makes it try again."
        if not self._is_warm:
            return "Preparing the model, which takes longest the first time. You can carry on."
        return "Looking at the ink…"

    def close(self) -> None:
        self._pause.stop()
        self._worker.close()
        self._scout.close()

    def _catch_up(self) -> None:
        """Show what the worker stored, but not in mid-gesture: repainting would stall the pen."""
        if self._canvas.gesture is None and (page := self._workspace.page_of(InkPage)):
            self._workspace.adopt(self._answered or page)

    def _follow(self) -> None:
        page = self._workspace.page_of(InkPage)
        version = (page.item, page.revision, page.model) if page else None
        if version != self._version or self._workspace.store_error:
            self._version, self._answered = version, None
            self._worker.cancel()
            self._asking = self._has_failed = self._has_graph = False
        # Only new strokes lack fragments, so a correction is solved at once.
        if not (self._pause.isActive() and self._scene.lacks_fragments()):
            self._ask()

    def _ask(self) -> None:
        page = self._workspace.page_of(InkPage)
        occupied = self._asking or self._has_failed or self._canvas.gesture is not None
        if page is None or page.scatter or occupied or self._workspace.store_error:
            return
        if page.wants_suggestion or (self._show_graph.isChecked() and not self._has_graph):
            self._submit(partial(self._engine.recognise, page), self._recognised)
        elif self._scene.lacks_fragments():
            learn = partial(self._scene.learn_fragments, page.strokes)
            self._submit(partial(fragments_of, page), learn)
        elif not page.strokes and not self._is_warm:
            self._submit(partial(self._engine.warm_up, page), self._warmed)
        else:
            self._scout_ahead(page)

    def _submit(self, work: Callable[[], T], use: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._asking = False
            use(result)
            self._catch_up()

        self._asking = True
        self._worker.submit(lambda _: work(), done, self._fail)

    def _recognised(self, answer: tuple[Recognition, InkPage]) -> None:
        recognition, page = answer
        self._answered = page
        self._scene.learn_fragments(page.strokes, recognition.fragments)
        self._scene.graph = recognition
        self._has_graph = self._is_warm = True
        if self._show_graph.isChecked():
            self._canvas.invalidate()

    def _warmed(self, _: None) -> None:
        self._is_warm = True

    def _fail(self, reason: str) -> None:
        self._asking, self._has_failed = False, True
        self.failed.emit(reason)
        self._catch_up()

    def _scout_ahead(self, page: InkPage) -> None:
        """Prepare the items that may come next. If one fails, the user hears why on opening it."""
        wanted = self._workspace.prefetcher.wanted
        if (wanted, page.model) != self._scouted:
            self._scouted = wanted, page.model
            self._scout.cancel()
            for item in wanted:
                if self._items[item].kind is Kind.INK and self._items[item].needs_review:
                    self._scout.submit(
                        partial(self._prepare, item), self._workspace.item_updated.emit
                    )

    def _prepare(self, item: int, _: Progress) -> int:
        self._scout_engine.prepare(item)
        return item
