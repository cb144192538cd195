"""Labelling files of ink or pictures with a model alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inkapp.formats.masks.objects import suggested_mask
from inkapp.image.labelled import Rgb
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.running import Report
from inkapp.tasks.batch.suggestions import mask_lists, suggested_inkml
from inkapp.tasks.datasets.drawings import input_pictures, input_sources
from inkapp.tasks.models import Model

if TYPE_CHECKING:
    from inkapp.image.regions.model import RegionModel


def label(
    inputs: Sequence[Path], folder: Path, model: Model, progress: Progress = silent
) -> Report:
    """Label the inputs that are of the model's kind, and write the results into the folder."""
    if not isinstance(model, InkModel):
        return _label_pictures(inputs, folder, model, progress)
    make = partial(labelled_inkml, model)
    conversion = Conversion("label", "Labelling", "drawing", ".inkml", make, model.digest(), True)
    return conversion.run(input_sources(inputs), inputs, folder, progress)


def labelled_inkml(model: InkModel, drawing: Drawing) -> bytes:
    symbols = Recogniser(model).predict(drawing.strokes).symbols
    return suggested_inkml(replace(drawing, symbols=symbols))


def _label_pictures(
    inputs: Sequence[Path], folder: Path, model: "RegionModel", progress: Progress
) -> Report:
    finish = mask_lists(folder, model.classes)
    model.prepare(progress)
    make, settings = partial(_mask, model), model.to_bytes()
    conversion = Conversion("label", "Labelling", "picture", ".png", make, settings, finish=finish)
    return conversion.run(input_pictures(inputs), inputs, folder, progress)


def _mask(model: "RegionModel", rgb: Rgb) -> bytes:
    labelling = model.predict(rgb)
    return suggested_mask(labelling.ids, model.classes, labelling.confidence)
