"""Training a model on labelled datasets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.models.estimator import FitOptions
from inkapp.models.kinds import ModelKind, kind_for, kind_in
from inkapp.models.predictor import Predictor, check_model_path
from inkapp.progress import Progress, silent, stage
from inkapp.project.class_geometry import Geometries, role_of
from inkapp.project.class_list import ClassList
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.tasks.batch.running import Report, listed_names, require_some
from inkapp.tasks.datasets.dataset import Dataset, open_datasets
from inkapp.tasks.datasets.roles import ClassRoles, for_role
from inkapp.tasks.datasets.sketches import is_of_sketches, with_tracings
from inkapp.tasks.examples import MEDIA, dataset_classes, dataset_examples

_SURVEYING, _READING, _TRACING = 0.01, 0.03, 0.2
"""The shares of the job that are done once the labels, then the sources, are read or traced."""


def train_to_file(
    paths: Sequence[Path],
    output: Path,
    options: FitOptions,
    progress: Progress = silent,
    *,
    start: Predictor | None = None,
    role: ModelRole | None = None,
    unreviewed: bool = False,
) -> Report:
    """Train on projects, and on labelled files and folders. The `role` is the user's task."""
    check_model_path(output)
    _check_choices(start, role, options)
    with open_datasets(paths, unreviewed) as datasets:
        if _is_for_sketches(datasets, start, role, options):
            datasets, role = list(map(with_tracings, datasets)), ModelRole.SYMBOLS
        roles = ClassRoles.of(datasets, stage(progress, 0, _SURVEYING))
        kind, advice = _choose_kind(datasets, start, role, options, roles.usual)
        is_shared, known = kind.medium is Kind.IMAGE, start.suggestible if start else ()
        others = roles.others(kind.role, known) if is_shared else {}
        own = [for_role(each, kind.role, others) for each in datasets]
        read = _TRACING if role is ModelRole.SYMBOLS else _READING
        examples, report = dataset_examples(own, kind, advice, stage(progress, _SURVEYING, read))
        contents = MEDIA[kind.medium].contents
        require_some(
            report, f"There is no labelled {contents} to learn from. Accept a {kind.noun} first."
        )
        base = start.model if start else None
        classes = [name for name in dataset_classes(datasets) if name not in others]
        model = kind.estimator.fit(base, examples, classes, options, stage(progress, read, 1))
        stated = ClassList.united(each.classes for each in datasets).geometries
        shapes = {name: each for name, each in stated.items() if role_of(each) is kind.role}
        model = Predictor(kind, model).preset_to(shapes).model
    progress(1, "Storing the model")
    write_bytes(output, model.to_bytes())
    return replace(report, notes=(*report.notes, *_describe_left_out(others, kind.role)))


def _check_choices(start: Predictor | None, role: ModelRole | None, options: FitOptions) -> None:
    if start and not start.kind.learns:
        raise InkappError("inkapp can run that model, but not train it. Leave out --from.")
    if start and role and role is not start.kind.role:
        raise InkappError(
            f"That model finds {start.kind.role}, not {role}. Leave out --task or --from."
        )
    if start and options.engine and start.kind.medium is Kind.INK:
        raise InkappError("An ink model has no engine. Leave out --engine or --from.")
    if options.engine and role is ModelRole.SYMBOLS:
        raise InkappError("A model of sketches has no engine. Leave out --engine.")
    if options.learner and (start.kind.role if start else role) is ModelRole.OBJECTS:
        raise InkappError("A model of objects has no choice of learner. Leave out --learner.")


def _is_for_sketches(
    datasets: Sequence[Dataset],
    start: Predictor | None,
    role: ModelRole | None,
    options: FitOptions,
) -> bool:
    """Unless the user says so, the pictures' classes must have the roles of a diagram."""
    if role:
        return role is ModelRole.SYMBOLS
    is_for_ink = start.kind.medium is Kind.INK if start else not options.engine
    return is_for_ink and any(map(is_of_sketches, datasets))


def _choose_kind(
    datasets: Sequence[Dataset],
    start: Predictor | None,
    role: ModelRole | None,
    options: FitOptions,
    usual: ModelRole,
) -> tuple[ModelKind, str]:
    """Return the kind to train, and what to try if a dataset holds only other items.

    It is the kind of `start`, or that for the `role`. Without either it labels pictures if an
    engine is given or a dataset has nothing else, and otherwise ink.
    """
    if start:
        other = MEDIA[start.kind.medium].other_model
        return start.kind, f"Start from {other}, or leave out --from."
    if role:
        return kind_in(role), "Leave out --task."
    of_pictures = kind_in(ModelRole.REGIONS if options.learner else usual)
    if options.engine:
        return of_pictures, "Leave out --engine."
    has_only_pictures = any(each.has_only_pictures for each in datasets)
    kind = of_pictures if has_only_pictures else kind_for(Kind.INK)
    return kind, "Train one model on ink and another on pictures."


def _describe_left_out(others: Geometries, role: ModelRole) -> list[str]:
    """Give a note for a report, if some classes were not for this role."""
    if not others:
        return []
    tasks = {task for each in others.values() if (task := role_of(each))}
    advice = [f"Train another model with --task {task}." for task in tasks]
    return [f"Not learned, as they are not {role}: {listed_names(list(others))}.", *advice]
