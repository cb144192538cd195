"""Choosing a project's model other than by training it, and taking it to other projects."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes, write_bytes
from inkapp.models.in_use import ModelInUse
from inkapp.project.items import Kind
from inkapp.project.models import Making
from inkapp.project.project import Project
from inkapp.tasks.subjects import subject_for


def save_model(project: Project, kind: Kind, path: Path) -> None:
    """Write the model in use to a file, under the project's class names."""
    from inkapp.tasks.models import check_model_path

    model = ModelInUse(project, kind).get()
    if model is None:
        raise InkappError("There is no model to save yet. Accept a picture first.")
    check_model_path(path)
    write_bytes(path, model.to_bytes())


def use_model_file(project: Project, kind: Kind, path: Path) -> None:
    data = read_bytes(path)
    try:
        subject_for(project, kind).parse(data)
    except InkappError as error:
        raise InkappError(f"Cannot use {path}: {error}") from error
    project.models.add_base(kind, Making.FILE, data)


def start_without_model(project: Project, kind: Kind) -> None:
    """Put the model aside, with those of its classes that nothing is labelled with."""
    outgoing = _suggestible(project, kind)
    if kind is Kind.INK:
        from inkapp.ink.recognise.model import InkModel

        project.models.add_base(kind, Making.EMPTY, InkModel.prior().to_bytes())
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
    return subject_for(project, kind).classes(model) if model else ()
