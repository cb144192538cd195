"""Scoring a model against labelled datasets."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Diagram
from inkapp.ink.strokes import PAPER, Drawing
from inkapp.ink.tracing.measures import match_sketch
from inkapp.models.estimator import Classes
from inkapp.models.measures import Measures, Tally, pooled
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent, stage
from inkapp.project.class_list import ClassList
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.tasks.batch.running import Report, require_some, run_batch
from inkapp.tasks.datasets.dataset import Dataset, open_datasets
from inkapp.tasks.datasets.roles import ClassRoles, for_role
from inkapp.tasks.datasets.sketches import Sketch, sketches_of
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
        score: Callable[[Any], Measures]
        if _are_its_sketches(datasets, predictor):
            sources = [source for each in datasets for source in sketches_of(each)]
            score, noun = partial(_score_sketch, predictor), "picture"
        else:
            own = _for_model(datasets, predictor, stage(progress, 0, 0))
            sources = medium.sources(own, f"Give {medium.other_model} with --model.")
            score = partial(predictor.score, classes=dataset_classes(datasets), options=options)
            noun = kind.noun
        _warn_of_other_classes(dataset_classes(datasets), predictor)
        predictor.prepare(progress)
        report = run_batch(
            sources,
            lambda _, measures: results.append(measures),
            "Evaluating",
            progress,
            noun,
            score,
            kind.estimator.holds_gil,
        )
    nothing = f"There is no labelled {medium.contents} to compare with. Give a labelled dataset."
    require_some(report, nothing)
    if not (measures := pooled(results)).overall.total:
        raise InkappError(nothing)
    return measures, report


def _are_its_sketches(datasets: Sequence[Dataset], predictor: Predictor) -> bool:
    """Tell whether these are pictures that are labelled with an ink model's classes."""
    return (
        predictor.kind.medium is Kind.INK
        and all(each.has_only_pictures for each in datasets)
        and not {*predictor.suggestible}.isdisjoint(dataset_classes(datasets))
    )


def _score_sketch(predictor: Predictor, sketch: Sketch) -> Measures:
    symbols = tuple(each for each in predictor.predict(sketch.strokes) if each.class_name != PAPER)
    roles = {**ClassList.of(predictor.suggestible).roles, **sketch.roles}
    found = Diagram(Drawing(sketch.strokes, symbols), roles)
    pairs, linked = match_sketch(sketch.truth, found, sketch.side)
    tallies = {
        "found": Tally(len(pairs), len(sketch.truth)),
        "precision": Tally(len(pairs), len(symbols)) if sketch.is_complete else Tally(),
        "links": Tally.of(linked),
    }
    return Measures(tallies, main="found")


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
