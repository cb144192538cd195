"""Suggestions for the drawings of a project."""

from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.recognise.recognition import Recognition
from inkapp.models.in_use import ModelInUse
from inkapp.progress import Progress, silent
from inkapp.project.items import Kind
from inkapp.project.page import InkPage
from inkapp.project.project import Project


class Suggester:
    """Applies the ink model that the project uses. Give each thread its own."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._model = ModelInUse(project, Kind.INK)
        self._loaded: Recogniser | None = None

    def model(self) -> InkModel:
        """Load the model in use if need be, which adds its classes to the project."""
        return self._recogniser().model

    def suggest(self, page: InkPage, progress: Progress = silent) -> Recognition:
        """Recognise the page around its corrections, for `Project.store_suggestion`."""
        return self._recogniser().predict(page.strokes, page.corrections, page.confirmed, progress)

    def _recogniser(self) -> Recogniser:
        model = self._model.get()
        if self._loaded is None or self._loaded.model is not model:
            if model is self._model.get():  # It may have been put aside while it loaded.
                self._project.ensure_classes(model.classes)
            self._loaded = Recogniser(model)
        return self._loaded
