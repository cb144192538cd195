"""Training a model on accepted or labelled drawings or pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.image.labelled import LabelledPicture
from inkapp.image.regions.model import RegionModel
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.strokes import Drawing
from inkapp.ink.train.training import fit
from inkapp.progress import Progress, silent, stage
from inkapp.tasks.batch.running import Report, Source, require_some, run_batch
from inkapp.tasks.datasets.dataset import Dataset, open_datasets, pen_drawings_of, pictures_of
from inkapp.tasks.datasets.drawings import distinct
from inkapp.tasks.datasets.pictures import example, with_pixels
from inkapp.tasks.models import Model, check_model_path

_READING = 0.03
"""The share of the job that reading the sources takes."""


def train_to_file(
    paths: Sequence[Path],
    output: Path,
    progress: Progress = silent,
    *,
    start: Model | None = None,
    engine: str | None = None,
    learner: str | None = None,
) -> Report:
    """Train on projects, mask folders, and files and folders of ink.

    The model is of the kind of `start`. Without one it labels pictures if an `engine` is given or
    a dataset has nothing else, and otherwise ink.
    """
    check_model_path(output)
    if engine and isinstance(start, InkModel):
        raise InkappError("An ink model has no engine. Leave out --engine or --from.")
    model: Model
    with open_datasets(paths) as datasets:
        if isinstance(start, InkModel) or (start is None and not _for_pictures(datasets, engine)):
            drawings = pen_drawings_of(datasets, "Start from a picture model, or leave out --from.")
            model, report = _train_ink(drawings, start, learner, progress)
        else:
            model, report = _train_pictures(datasets, start, engine, learner, progress)
    progress(1, "Storing the model")
    write_bytes(output, model.to_bytes())
    return report


def _for_pictures(datasets: Sequence[Dataset], engine: str | None) -> bool:
    return bool(engine) or any(each.has_pictures and not each.has_ink for each in datasets)


def _advice_on_ink(start: RegionModel | None, engine: str | None) -> str:
    if start:
        return "Start from an ink model, or leave out --from."
    return "Leave out --engine." if engine else "Train one model on ink and another on pictures."


def _train_ink(
    sources: Sequence[Source[Drawing]],
    start: InkModel | None,
    learner: str | None,
    progress: Progress,
) -> tuple[InkModel, Report]:
    drawings: list[Drawing] = []
    reading = stage(progress, 0, _READING)
    report = run_batch(sources, lambda _, drawing: drawings.append(drawing), "Reading", reading)
    require_some(report, "There is no labelled ink to learn from. Accept a drawing first.")
    return fit(drawings, stage(progress, _READING, 1), start, learner or "likelihood"), report


def _train_pictures(
    datasets: Sequence[Dataset],
    start: RegionModel | None,
    engine: str | None,
    learner: str | None,
    progress: Progress,
) -> tuple[RegionModel, Report]:
    """Try each picture first, so that a bad one is reported and the rest still train."""
    advice = _advice_on_ink(start, engine)
    sources = distinct(source for each in datasets for source in pictures_of(each, advice))
    tables = [start.classes if start else (), *(each.table for each in datasets)]
    classes = list(dict.fromkeys(name for table in tables for name in table))
    trials = {each.reading(partial(with_pixels, each)): example(each, classes) for each in sources}
    examples: list[LabelledPicture] = []
    report = run_batch(
        list(trials),
        lambda trial, _: examples.append(trials[trial]),
        "Reading",
        stage(progress, 0, _READING),
        "picture",
        work=bool,
    )
    require_some(report, "There are no labelled pictures to learn from. Accept one, or add masks.")
    learning = stage(progress, _READING, 1)
    return RegionModel.fit(examples, classes, engine or "auto", learner, learning, start), report
