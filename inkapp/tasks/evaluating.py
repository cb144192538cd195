"""Scoring a model against labelled drawings or pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkapp.errors import InkappError
from inkapp.image.scene_model import PictureModel
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch import Report, Source, require_some, run_batch
from inkapp.tasks.datasets import drawings_of, open_datasets, pictures_of
from inkapp.tasks.measures import Measures, Tally, measure
from inkapp.tasks.models import Model
from inkapp.tasks.picture_sources import Annotated


@dataclass(frozen=True)
class PictureMeasures:
    """`pixels` counts the labelled ones. Those of a class that the model lacks are wrong."""

    pixels: Tally


def evaluate(
    paths: Sequence[Path], model: Model, progress: Progress = silent
) -> tuple[Measures | PictureMeasures, Report]:
    """Measure what the model finds, from strokes or pixels alone, against the datasets' labels."""
    with open_datasets(paths) as datasets:
        if isinstance(model, PictureModel):
            pictures = pictures_of(datasets, "Give an ink model with --model.")
            return _evaluate_pictures(pictures, model, progress)
        drawings = drawings_of(datasets, "Give a picture model with --model.")
        return _evaluate_ink(drawings, model, progress)


def _evaluate_ink(
    sources: Sequence[Source[Drawing]], model: InkModel, progress: Progress
) -> tuple[Measures, Report]:
    recogniser = Recogniser(model)
    results = []

    def score(_: Source[Drawing], drawing: Drawing) -> None:
        results.append(measure(drawing.symbols, recogniser.recognise(drawing.strokes).symbols))

    report = run_batch(sources, score, "Evaluating", progress)
    require_some(report, "There is no labelled ink to compare with. Give a labelled dataset.")
    return sum(results, Measures()), report


def _evaluate_pictures(
    sources: Sequence[Source[Annotated]], model: PictureModel, progress: Progress
) -> tuple[PictureMeasures, Report]:
    model.prepare(progress)
    results = []

    def score(_: Source[Annotated], picture: Annotated) -> None:
        rgb, truth = picture.load()
        known = truth >= 0
        same = np.equal.outer(np.array(picture.classes), np.array(model.classes))
        right = same[truth[known], model.label(rgb).ids[known]]
        results.append(Tally(int(right.sum()), right.size))

    report = run_batch(sources, score, "Evaluating", progress, "picture")
    nothing = "There are no labelled pixels to compare with. Give a labelled dataset."
    require_some(report, nothing)
    if not (pixels := sum(results, Tally())).total:
        raise InkappError(nothing)
    return PictureMeasures(pixels), report
