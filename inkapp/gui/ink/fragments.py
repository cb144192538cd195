"""Keeps the fragments and the graph of the drawing in hand up to date."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Piece
from inkapp.project.ink_page import InkPage
from inkapp.project.page import PREDICT, Page, Request
from inkapp.proposers.proposer import Proposal


class Fragments(QObject):
    """The source of the scene's fragments and graph, which mostly come with the suggestion."""

    def __init__(
        self,
        workspace: Workspace,
        suggestions: Suggestions,
        scene: InkScene,
        canvas: Canvas,
        show_graph: QAction,
    ) -> None:
        super().__init__(scene)
        self._workspace, self._suggestions, self._scene = workspace, suggestions, scene
        self._canvas, self._show_graph = canvas, show_graph
        self._has_graph = False
        suggestions.answered.connect(self._take_answer)
        suggestions.dropped.connect(self._outdate)
        suggestions.idle.connect(self._ask)
        show_graph.triggered.connect(suggestions.catch_up)

    def _outdate(self) -> None:
        self._has_graph = False

    def _ask(self) -> None:
        page = self._workspace.page_of(InkPage)
        if page is None or page.scatter:
            return
        if self._show_graph.isChecked() and not self._has_graph:
            request = Request(PREDICT)
            self._suggestions.use_idle_time(
                lambda session: session.propose(page, request),
                partial(self._take_answer, request, page),
            )
        elif self._scene.lacks_fragments():
            learn = partial(self._scene.learn_fragments, page.strokes)
            self._suggestions.use_idle_time(lambda _: _fragments_of(page), learn)

    def _take_answer(self, request: Request, page: Page[Any], proposal: Proposal) -> None:
        if isinstance(page, InkPage) and request.proposer == PREDICT:
            self._scene.learn_fragments(page.strokes, proposal.detail.fragments)
            self._scene.graph, self._has_graph = proposal.detail, True
            if self._show_graph.isChecked():
                self._canvas.invalidate()


def _fragments_of(page: InkPage) -> Sequence[Piece]:
    from inkapp.ink.graph.fragments import find_fragments  # Loads Numba, so only on the worker.

    return find_fragments(page.strokes)
