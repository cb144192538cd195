"""Scoring a model against labelled drawings or pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import PictureLabels
from inkapp.image.labelled import Rgb
from inkapp.image.regions.model import RegionModel
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch.running import Report, Source, require_some, run_batch
from inkapp.tasks.datasets.dataset import Dataset, open_datasets, pen_drawings_of, pictures_of
from inkapp.tasks.datasets.drawings import distinct
from inkapp.tasks.datasets.pictures import painted, with_pixels
from inkapp.tasks.measures import Measures, Tally, measure
from inkapp.tasks.models import Model


@dataclass(frozen=True)
class PictureMeasures:
    """`pixels` counts the labelled ones. Those of a class that the model lacks are wrong."""

    pixels: Tally


def evaluate(
    paths: Sequence[Path], model: Model, progress: Progress = silent
) -> tuple[Measures | PictureMeasures, Report]:
    """Measure what the model finds, from strokes or pixels alone, against the datasets' labels."""
    with open_datasets(paths) as datasets:
        if isinstance(model, RegionModel):
            return _evaluate_pictures(datasets, model, progress)
        drawings = pen_drawings_of(datasets, "Give a picture model with --model.")
        return _evaluate_ink(drawings, model, progress)


def _evaluate_ink(
    sources: Sequence[Source[Drawing]], model: InkModel, progress: Progress
) -> tuple[Measures, Report]:
    results: list[Measures] = []
    keep, work = partial(_keep, results), partial(_score_drawing, model)
    report = run_batch(sources, keep, "Evaluating", progress, work=work, holds_gil=True)
    require_some(report, "There is no labelled ink to compare with. Give a labelled dataset.")
    return sum(results, Measures()), report


def _evaluate_pictures(
    datasets: Sequence[Dataset], model: RegionModel, progress: Progress
) -> tuple[PictureMeasures, Report]:
    advice = "Give an ink model with --model."
    pictures = distinct(source for each in datasets for source in pictures_of(each, advice))
    sources = [each.reading(partial(with_pixels, each)) for each in pictures]
    table = list(dict.fromkeys(name for each in datasets for name in each.table))
    model.prepare(progress)
    results: list[Tally] = []
    keep, work = partial(_keep, results), partial(_score_picture, model, table)
    report = run_batch(sources, keep, "Evaluating", progress, "picture", work)
    nothing = "There are no labelled pixels to compare with. Give a labelled dataset."
    require_some(report, nothing)
    if not (pixels := sum(results, Tally())).total:
        raise InkappError(nothing)
    return PictureMeasures(pixels), report


def _score_drawing(model: InkModel, drawing: Drawing) -> Measures:
    return measure(drawing.symbols, Recogniser(model).predict(drawing.strokes).symbols)


def _score_picture(
    model: RegionModel, table: Sequence[str], picture: tuple[Rgb, PictureLabels]
) -> Tally:
    rgb, truth = picture[0], painted(picture[1], table)
    known = truth >= 0
    same = np.equal.outer(np.array(table), np.array(model.classes))
    right = same[truth[known], model.predict(rgb).ids[known]]
    return Tally(int(right.sum()), right.size)


def _keep(results: list[Any], _: Source[Any], result: object) -> None:
    results.append(result)
