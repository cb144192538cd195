"""Suggestions for the pages of a project."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from inkapp.ink.corrections import HasClass
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.recognition import Recognition
from inkapp.ink.strokes import Symbol
from inkapp.project.page import Page
from inkapp.project.project import Project

Named = TypeVar("Named", Symbol, HasClass)


class Suggester:
    """Applies the project's newest model, or the built-in one. Give each thread its own."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._loaded: tuple[int | None, Recogniser] | None = None

    def model(self) -> InkModel:
        """Load the model in use if need be, which adds its classes to the project."""
        return self._recogniser().model

    def suggest(self, page: Page) -> Recognition:
        """Recognise the page around its corrections, for `Project.store_suggestion`."""
        recogniser = self._recogniser()
        # The model knows classes by the names that they had when it was trained. Where several
        # have been merged since, one stands for them all: the one whose name was kept, if any.
        current = self._project.current_names(recogniser.model.classes)
        trained = {now: then for then, now in reversed(current.items())}
        trained |= {now: then for then, now in current.items() if now == then}
        corrections = [
            _renamed(each, trained) if isinstance(each, HasClass) else each
            for each in page.corrections
        ]
        confirmed: Sequence[Symbol] = page.confirmed
        found = recogniser.recognise(
            page.strokes, corrections, [_renamed(each, trained) for each in confirmed]
        )
        return replace(found, symbols=tuple(_renamed(each, current) for each in found.symbols))

    def _recogniser(self) -> Recogniser:
        model_id = self._project.model_id()
        if self._loaded is None or self._loaded[0] != model_id:
            if model_id is None:
                model = InkModel.built_in()
            else:
                model = InkModel.from_bytes(self._project.model_data(model_id))
            self._project.ensure_classes(model.classes)
            self._loaded = model_id, Recogniser(model)
        return self._loaded[1]


def _renamed(named: Named, names: Mapping[str, str]) -> Named:
    return replace(named, class_name=names.get(named.class_name, named.class_name))
