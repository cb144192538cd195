"""Labelling files of ink or pictures with a model alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inkapp.formats.archives import unzipped
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.masks.objects import suggested_mask
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Drawing
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent
from inkapp.project.items import Kind
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.running import Content, Report
from inkapp.tasks.batch.suggestions import mask_lists, suggested_inkml
from inkapp.tasks.datasets.inputs import input_pictures, input_sources


def label(
    inputs: Sequence[Path], folder: Path, predictor: Predictor, progress: Progress = silent
) -> Report:
    """Write into the folder what the window would suggest for each input that the model labels."""
    label_all = _label_ink if predictor.kind.medium is Kind.INK else _label_pictures
    return label_all(inputs, folder, predictor, progress)


def labelled_inkml(predictor: Predictor, drawing: Drawing) -> bytes:
    return suggested_inkml(replace(drawing, symbols=tuple(predictor.predict(drawing.strokes))))


def _label_ink(
    inputs: Sequence[Path], folder: Path, predictor: Predictor, progress: Progress
) -> Report:
    conversion = _prepared(predictor, ".inkml", labelled_inkml, progress)
    with unzipped(inputs, progress) as paths:
        return conversion.run(input_sources(paths), paths, folder, progress)


def _label_pictures(
    inputs: Sequence[Path], folder: Path, predictor: Predictor, progress: Progress
) -> Report:
    finish = mask_lists(folder, predictor.model.classes)
    conversion = replace(_prepared(predictor, ".png", _mask, progress), finish=finish)
    with unzipped(inputs, progress) as paths:
        report = conversion.run(input_pictures(paths), paths, folder, progress)
    if report.done:
        report = replace(report, notes=(*report.notes, _how_to_review(inputs, folder)))
    return report


def _how_to_review(inputs: Sequence[Path], folder: Path) -> str:
    """Unlike labelled ink, a folder of masks has nothing to show if it is opened by itself."""
    if len(inputs) == 1 and inputs[0].is_dir():
        return f"To review them, open {inputs[0]} and import {folder} into it."
    return f"To review them, open the pictures' folder and import {folder} into it."


def _mask(predictor: Predictor, rgb: Rgb) -> bytes:
    height, width = rgb.shape[:2]
    labels = PictureLabels(Bounds(0, 0, width, height), tuple(predictor.predict(rgb)))
    return suggested_mask(labels, predictor.model.classes)


def _prepared(
    predictor: Predictor,
    suffix: str,
    write: Callable[[Predictor, Content], bytes],
    progress: Progress,
) -> Conversion[Content]:
    predictor.prepare(progress)
    kind, make = predictor.kind, partial(write, predictor)
    return Conversion(
        "label", "Labelling", kind.noun, suffix, make, predictor.digest(), kind.estimator.holds_gil
    )
