"""The model that a project uses."""

from collections.abc import Sequence
from typing import Any

from inkapp.models.kinds import kind_in, kind_of
from inkapp.progress import Progress
from inkapp.project.models import ModelRole
from inkapp.project.project import Project


class ModelInUse:
    """A cache of a project's model, kept until it is replaced or a class is renamed or merged."""

    def __init__(self, project: Project, role: ModelRole) -> None:
        self._project, self._kind = project, kind_in(role)
        self._version: object = None
        self._model: Any = None

    def get(self) -> Any:
        """Return the model, or None if the role has none."""
        project, kind = self._project, self._kind
        classes = project.classes_for(kind.medium)
        renamed = [(each.name, each.aliases) for each in classes if each.aliases]
        stored = project.models.current_id(kind.role)
        if (stored, renamed) != self._version:
            self._model = load_stored(project, kind.role, stored)
            self._version = stored, renamed
            if self._model and not project.read_only:
                names = kind.estimator.suggestible(self._model)
                project.models.offer_classes(kind.role, stored, names)
        return self._model

    def predict(self, evidence: object, progress: Progress) -> Sequence[Any]:
        model = self.get()
        return self._kind.estimator.predict(model, evidence, progress) if model else ()


def load_stored(project: Project, role: ModelRole, model: int | None) -> Any:
    """Load a stored model, or the default one if any, under the project's class names."""
    if model is None:
        estimator = kind_in(role).estimator
        loaded = estimator.default()
    else:
        data = project.models.data(model)
        estimator = kind_of(data).estimator
        loaded = estimator.load(data)
    return loaded and estimator.rename(loaded, project.current_names(loaded.classes))
