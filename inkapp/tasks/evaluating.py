"""Scoring a model against labelled datasets."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.models.estimator import Classes
from inkapp.models.measures import Measures, pooled
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.tasks.batch.running import Report, require_some, run_batch
from inkapp.tasks.datasets.dataset import Dataset, open_datasets
from inkapp.tasks.datasets.roles import ClassRoles, for_role
from inkapp.tasks.examples import MEDIA, dataset_classes

_log = logging.getLogger(__name__)


def evaluate(
    paths: Sequence[Path],
    predictor: Predictor,
    progress: Progress = silent,
    *,
    unreviewed: bool = False,
    threshold: float | None = None,
) -> tuple[Measures, Report]:
    """Measure what the model finds, from strokes or pixels alone, against the datasets' labels."""
    kind, medium = predictor.kind, MEDIA[predictor.kind.medium]
    options, results = predictor.options_with(threshold), list[Measures]()
    with open_datasets(paths, unreviewed) as datasets:
        own = _for_model(datasets, predictor, stage(progress, 0, 0))
        sources = medium.sources(own, f"Give {medium.other_model} with --model.")
        _warn_of_other_classes(dataset_classes(datasets), predictor)
        predictor.prepare(progress)
        report = run_batch(
            sources,
            lambda _, measures: results.append(measures),
            "Evaluating",
            progress,
            kind.noun,
            partial(predictor.score, classes=dataset_classes(datasets), options=options),
            kind.estimator.holds_gil,
        )
    nothing = f"There is no labelled {medium.contents} to compare with. Give a labelled dataset."
    require_some(report, nothing)
    if not (measures := pooled(results)).overall.total:
        raise InkappError(nothing)
    return measures, report


def _warn_of_other_classes(classes: Classes, predictor: Predictor) -> None:
    """A detector that knows none of a dataset's names scores 0, which says nothing of why."""
    known = predictor.suggestible
    if predictor.kind.role is ModelRole.OBJECTS and {*known}.isdisjoint(classes):
        _log.warning("The model's classes, such as %r, are none of the dataset's.", known[0])


def _for_model(
    datasets: Sequence[Dataset], predictor: Predictor, progress: Progress
) -> Sequence[Dataset]:
    """A model of objects is not judged on regions, nor one of regions on objects."""
    if predictor.kind.medium is Kind.INK:
        return datasets
    role = predictor.kind.role
    others = ClassRoles.of(datasets, progress).others(role, predictor.suggestible)
    return [for_role(each, role, others) for each in datasets]
