"""The model that a project uses."""

from collections.abc import Sequence
from typing import Any

from inkapp.models.estimator import NO_OPTIONS, Classes, PredictOptions
from inkapp.models.kinds import kind_in
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress
from inkapp.project.class_list import ClassList
from inkapp.project.models import ModelRole
from inkapp.project.project import Project
from inkapp.project.skeletons import followed


class ModelInUse:
    """A cache of a project's model, kept until it is replaced or a class is renamed or merged."""

    def __init__(self, project: Project, role: ModelRole) -> None:
        self._project, self._role = project, role
        self._version: object = None
        self._predictor: Predictor | None = None
        self._last: tuple[Predictor, object, object] | None = None

    def predictor(self) -> Predictor | None:
        """Return the model with its kind, or None if the role has no model."""
        project, role = self._project, self._role
        classes = project.classes_for(kind_in(role).medium)
        renamed = [(each.name, each.aliases) for each in classes if each.aliases]
        stored = project.models.current_id(role)
        if (stored, renamed) != self._version:
            self._predictor = load_stored(project, role, stored)
            self._version = stored, renamed
            if not project.read_only:  # A built-in model is in use without having been stored.
                project.models.offer_classes(role, stored, suggestible_by(self._predictor))
        return self._predictor

    def get(self) -> Any:
        """Return the model, or None if the role has none."""
        return predictor.model if (predictor := self.predictor()) else None

    def predict(
        self, evidence: object, progress: Progress, options: PredictOptions = NO_OPTIONS
    ) -> Sequence[Any]:
        """Suggest objects. Asked again of the very same evidence, it only chooses among them."""
        if (predictor := self.predictor()) is None:
            return ()
        estimator, last = predictor.kind.estimator, self._last
        if not (last and last[0] is predictor and last[1] is evidence):
            found = estimator.predict(predictor.model, evidence, progress)
            self._last = last = predictor, evidence, found
        options = estimator.with_defaults(predictor.model, options)
        return self._posed(estimator.choose(last[2], options), predictor)

    def _posed(self, objects: Sequence[Any], predictor: Predictor) -> Sequence[Any]:
        """Put any keypoints in the order of the project's skeletons."""
        if not (own := ClassList.of(predictor.suggestible).skeletons):
            return objects
        known = {c.name: c.skeleton for c in self._project.classes_for(predictor.kind.medium)}
        return [followed(o, own.get(o.class_name), known.get(o.class_name)) for o in objects]


def load_stored(project: Project, role: ModelRole, model: int | None) -> Predictor | None:
    """Load a stored model, or the default one if any, under the project's class names."""
    if model is not None:
        loaded = Predictor.from_bytes(project.models.data(model))
    elif default := kind_in(role).estimator.default():
        loaded = Predictor(kind_in(role), default)
    else:
        return None
    return loaded.renamed(project.current_names([*loaded.model.classes, *loaded.suggestible]))


def suggestible_by(predictor: Predictor | None) -> Classes:
    return predictor.suggestible if predictor else ()
