"""Training a model on labelled datasets."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.models.estimator import FitOptions
from inkapp.models.kinds import ModelKind, kind_for
from inkapp.models.predictor import Predictor, check_model_path
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.tasks.batch.running import Report, require_some
from inkapp.tasks.datasets.dataset import Dataset, open_datasets
from inkapp.tasks.examples import MEDIA, dataset_classes, dataset_examples

_READING = 0.03
"""The share of the job that reading the sources takes."""


def train_to_file(
    paths: Sequence[Path],
    output: Path,
    options: FitOptions,
    progress: Progress = silent,
    *,
    start: Predictor | None = None,
    unreviewed: bool = False,
) -> Report:
    """Train on projects, and on labelled files and folders."""
    check_model_path(output)
    with open_datasets(paths, unreviewed) as datasets:
        kind, advice = _choose_kind(datasets, start, options)
        examples, report = dataset_examples(datasets, kind, advice, stage(progress, 0, _READING))
        contents = MEDIA[kind.medium].contents
        require_some(
            report, f"There is no labelled {contents} to learn from. Accept a {kind.noun} first."
        )
        base, classes = start.model if start else None, dataset_classes(datasets)
        model = kind.estimator.fit(base, examples, classes, options, stage(progress, _READING, 1))
    progress(1, "Storing the model")
    write_bytes(output, model.to_bytes())
    return report


def _choose_kind(
    datasets: Sequence[Dataset], start: Predictor | None, options: FitOptions
) -> tuple[ModelKind, str]:
    """Return the kind to train, and what to try if a dataset holds only other items.

    It is the kind of `start`. Without one it labels pictures if an engine is given or a dataset has
    nothing else, and otherwise ink.
    """
    if start:
        if options.engine and start.kind.medium is Kind.INK:
            raise InkappError("An ink model has no engine. Leave out --engine or --from.")
        other = MEDIA[start.kind.medium].other_model
        return start.kind, f"Start from {other}, or leave out --from."
    if options.engine:
        return kind_for(Kind.IMAGE), "Leave out --engine."
    has_only_pictures = any(each.has_only_pictures for each in datasets)
    kind = kind_for(Kind.IMAGE if has_only_pictures else Kind.INK)
    return kind, "Train one model on ink and another on pictures."
