"""The recogniser as a worker calls it. Its modules load Numba, so each is imported on first use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from inkapp.ink.recognise.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.page import InkPage
from inkapp.project.project import Project
from inkapp.tasks.projects.opening import load_page

if TYPE_CHECKING:
    from inkapp.tasks.suggesting import Suggester

_DOODLE = ([[0, 0], [9, 0], [9, 9]], [[0, 1], [0, 9], [8, 9]])


class Engine:
    """Give each worker its own."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def recognise(self, page: InkPage) -> tuple[Recognition, InkPage]:
        """Store a suggestion if the page wants one, unless the page or model changes meanwhile.

        Return the page too, with any such suggestion.
        """
        recognition = self._suggester.suggest(page)
        if page.wants_suggestion:
            page = self._project.store_suggestion(page, recognition) or page
        return recognition, page

    def prepare(self, item: int) -> None:
        """Read and recognise an item ahead of the user."""
        page = load_page(self._project, item)
        if page.wants_suggestion:
            self.recognise(page)

    def warm_up(self, blank: InkPage) -> None:
        """Load the model and the compiled code, so that the first stroke need not wait for them."""
        strokes = tuple(Stroke(np.array(points, float)) for points in _DOODLE)
        self._suggester.suggest(replace(blank, strokes=strokes))

    @cached_property
    def _suggester(self) -> "Suggester":
        from inkapp.tasks.suggesting import Suggester

        return Suggester(self._project)


def fragments_of(page: InkPage) -> Sequence[Piece]:
    from inkapp.ink.graph.fragments import find_fragments

    return find_fragments(page.strokes)
