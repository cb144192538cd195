"""The model that a project uses."""

from importlib import import_module
from typing import Any

from inkapp.project.items import Kind
from inkapp.project.project import Project

_MODULES = {Kind.INK: "inkapp.models.symbols", Kind.IMAGE: "inkapp.models.regions"}


class ModelInUse:
    """A cache of a project's model, kept until it is replaced or a class is renamed or merged."""

    def __init__(self, project: Project, kind: Kind) -> None:
        self._project, self._kind = project, kind
        self._version: object = None
        self._model: Any = None

    def get(self) -> Any:
        project = self._project
        renamed = [(each.name, each.aliases) for each in project.classes() if each.aliases]
        model = project.models.current_id(self._kind)
        if (model, renamed) != self._version:
            self._model = load_stored(project, self._kind, model)
            self._version = model, renamed
        return self._model


def load_stored(project: Project, kind: Kind, model: int | None) -> Any:
    """Load a stored model, or the default one if any, under the project's class names."""
    module = import_module(_MODULES[kind])
    loaded = module.default() if model is None else module.load(project.models.data(model))
    return loaded and module.renamed(loaded, project.current_names(loaded.classes))
