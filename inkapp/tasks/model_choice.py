"""Choosing a project's model other than by training it, and taking it to other projects."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.models.in_use import ModelInUse
from inkapp.models.kinds import kind_in
from inkapp.models.predictor import check_model_path, read_model
from inkapp.project.models import ROLES, Making, ModelRole
from inkapp.project.project import Project


def save_model(project: Project, role: ModelRole, path: Path) -> None:
    """Write the model in use to a file, under the project's class names."""
    model = ModelInUse(project, role).get()
    if model is None:
        raise InkappError(f"There is no model to save yet. Accept a {kind_in(role).noun} first.")
    check_model_path(path)
    write_bytes(path, model.to_bytes())


def use_model_file(project: Project, role: ModelRole, path: Path) -> None:
    predictor, wanted = read_model(path), kind_in(role)
    if predictor.kind.role != wanted.role:
        raise InkappError(
            f"Cannot use {path}: The model labels {predictor.kind.name}, not {wanted.name}."
        )
    project.models.add_base(role, Making.FILE, predictor.model.to_bytes())


def start_without_model(project: Project, role: ModelRole) -> None:
    """Put the model aside, with those of its classes that nothing is labelled with."""
    outgoing = _suggestible(project, role)
    if blank := kind_in(role).estimator.blank():
        project.models.add_base(role, Making.EMPTY, blank.to_bytes())
    else:
        project.models.restore(role, None)
    project.remove_unused_classes(outgoing)


def remove_unused_classes(project: Project) -> int:
    """Remove the classes that no label and no model in use has, and count them."""
    kinds = {item.kind for item in project.items()}
    needed = {
        name for kind in kinds for role in ROLES[kind] for name in _suggestible(project, role)
    }
    return project.remove_unused_classes({each.name for each in project.classes()} - needed)


def _suggestible(project: Project, role: ModelRole) -> Sequence[str]:
    model = ModelInUse(project, role).get()
    return kind_in(role).estimator.suggestible(model) if model else ()
