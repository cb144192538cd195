"""Choosing a project's model other than by training it, and taking it to other projects."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.models.in_use import ModelInUse
from inkapp.models.kinds import kind_for
from inkapp.models.predictor import check_model_path, read_model
from inkapp.project.items import Kind
from inkapp.project.models import Making
from inkapp.project.project import Project


def save_model(project: Project, kind: Kind, path: Path) -> None:
    """Write the model in use to a file, under the project's class names."""
    model = ModelInUse(project, kind).get()
    if model is None:
        raise InkappError(f"There is no model to save yet. Accept a {kind_for(kind).noun} first.")
    check_model_path(path)
    write_bytes(path, model.to_bytes())


def use_model_file(project: Project, kind: Kind, path: Path) -> None:
    predictor, wanted = read_model(path), kind_for(kind)
    if predictor.kind.role != wanted.role:
        raise InkappError(
            f"Cannot use {path}: The model labels {predictor.kind.name}, not {wanted.name}."
        )
    project.models.add_base(kind, Making.FILE, predictor.model.to_bytes())


def start_without_model(project: Project, kind: Kind) -> None:
    """Put the model aside, with those of its classes that nothing is labelled with."""
    outgoing = _suggestible(project, kind)
    if blank := kind_for(kind).estimator.blank():
        project.models.add_base(kind, Making.EMPTY, blank.to_bytes())
    else:
        project.models.restore(kind, None)
    project.remove_unused_classes(outgoing)


def remove_unused_classes(project: Project) -> int:
    """Remove the classes that no label and no model in use has, and count them."""
    kinds = {item.kind for item in project.items()}
    needed = {name for kind in kinds for name in _suggestible(project, kind)}
    return project.remove_unused_classes({each.name for each in project.classes()} - needed)


def _suggestible(project: Project, kind: Kind) -> Sequence[str]:
    model = ModelInUse(project, kind).get()
    return kind_for(kind).estimator.suggestible(model) if model else ()
