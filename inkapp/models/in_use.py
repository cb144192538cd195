"""The model that a project uses."""

from typing import Any

from inkapp.models.kinds import kind_for, kind_of
from inkapp.project.items import Kind
from inkapp.project.project import Project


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
    if model is None:
        estimator = kind_for(kind).estimator
        loaded = estimator.default()
    else:
        data = project.models.data(model)
        estimator = kind_of(data).estimator
        loaded = estimator.load(data)
    return loaded and estimator.rename(loaded, project.current_names(loaded.classes))
