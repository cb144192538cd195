"""The model that a project uses."""

from collections.abc import Sequence
from typing import Any

from inkapp.models.kinds import kind_in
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
            if not project.read_only:  # A built-in model is in use without having been stored.
                project.models.offer_classes(kind.role, stored, kind.suggestible(self._model))
        return self._model

    def predict(self, evidence: object, progress: Progress) -> Sequence[Any]:
        model = self.get()
        return self._kind.estimator.predict(model, evidence, progress) if model else ()


def load_stored(project: Project, role: ModelRole, model: int | None) -> Any:
    """Load a stored model, or the default one if any, under the project's class names."""
    estimator = kind_in(role).estimator
    loaded = estimator.default() if model is None else estimator.load(project.models.data(model))
    if loaded is None:
        return None
    names = project.current_names([*loaded.classes, *estimator.suggestible(loaded)])
    return estimator.rename(loaded, names)
