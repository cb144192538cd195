"""Choosing a project's model other than by training it, and taking it to other projects.

A chosen model stays as it is until an item is next accepted, fixed or taken back.
"""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.models.in_use import ModelInUse, suggestible_by
from inkapp.models.kinds import kind_for, kind_in
from inkapp.models.predictor import Predictor, blaming, check_model_path, read_model
from inkapp.progress import silent
from inkapp.project.class_geometry import role_of
from inkapp.project.items import Kind
from inkapp.project.models import ROLES, Choice, Making, ModelRole, StoredModel
from inkapp.project.project import Project
from inkapp.tasks.learning import Learner, learned_by


def save_model(project: Project, role: ModelRole, path: Path) -> None:
    """Write the model in use to a file, with the project's class names and settings."""
    predictor = ModelInUse(project, role).predictor()
    if predictor is None:
        raise InkappError(f"There is no model to save yet. Accept a {kind_in(role).noun} first.")
    check_model_path(path)
    saved = predictor.preset_to(project.geometries(), project.settings.threshold())
    write_bytes(path, saved.model.to_bytes())


def use_model_file(project: Project, medium: Kind, path: Path) -> bool:
    """Use a model for a kind of item, in its own role and at its own threshold.

    Tell whether it will learn.
    """
    predictor = read_model(path)
    if (kind := predictor.kind).medium is not medium:
        raise InkappError(
            f"Cannot use {path}: The model labels {kind.name}, not {kind_for(medium).name}."
            + " For photographs of sketches, trace one first." * (kind.medium is Kind.INK)
        )
    if not kind.learns:  # Another program made it, so try it before it replaces anything.
        with blaming(path):
            predictor.prepare(silent)
    if kind.role is ModelRole.OBJECTS:
        project.settings.set_threshold(predictor.options_with(None).threshold)
    _start_from(project, kind.role, Making.FILE, predictor)
    return kind.learns


def role_in_hand(project: Project, medium: Kind, class_name: str) -> ModelRole:
    """Return the role that has had a model for a kind of item, or of several, this class's."""
    roles = [*filter(project.models.has_history, ROLES[medium])] or ROLES[medium]
    if len(roles) == 1:
        return roles[0]
    own = role_of(project.geometries([class_name]).get(class_name))
    return own or next(filter(project.models.current_id, roles), roles[0])


def start_without_model(project: Project, role: ModelRole) -> None:
    """Put the model aside, and with it the classes that only it offered."""
    if role is ModelRole.OBJECTS:
        project.settings.set_threshold(None)
    if blank := kind_in(role).estimator.blank():
        _start_from(project, role, Making.EMPTY, Predictor(kind_in(role), blank))
    else:
        restore_model(project, role, None)


def restore_model(project: Project, role: ModelRole, stored: StoredModel | None) -> bool:
    """Go back to one of the project's models, or with None, to the one that it began with.

    Tell whether it will learn.
    """
    learner = Learner(project, role)
    predictor, learns = learner.load(stored), learner.can_learn(stored)
    if predictor and learns != learner.can_learn(learner.current()):  # Their scales differ.
        project.settings.set_threshold(predictor.options_with(None).threshold)
    choice = Choice.between(learned_by(stored), learner.accepted())
    project.models.restore(role, stored.id if stored else None, suggestible_by(predictor), choice)
    return learns


def remove_unused_classes(project: Project) -> int:
    """Remove the classes that no label and no model in use has, and count them."""
    kinds = {item.kind for item in project.items()}
    needed = {
        name for kind in kinds for role in ROLES[kind] for name in _suggestible(project, role)
    }
    return project.remove_unused_classes({each.name for each in project.classes()} - needed)


def _start_from(project: Project, role: ModelRole, making: Making, predictor: Predictor) -> None:
    choice = Choice(left_out=Learner(project, role).accepted())
    project.models.add_base(role, making, predictor.model.to_bytes(), predictor.suggestible, choice)


def _suggestible(project: Project, role: ModelRole) -> Sequence[str]:
    return suggestible_by(ModelInUse(project, role).predictor())
