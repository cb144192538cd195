"""Labelling files of ink or pictures with a model alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.masks.folder import CLASSES, classes_file, read_classes
from inkapp.formats.masks.png import mask_file
from inkapp.image.labelled import Rgb
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.ledger import OutputFolder
from inkapp.tasks.batch.running import Report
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
    return inkml.serialise(replace(drawing, symbols=symbols))


def _label_pictures(
    inputs: Sequence[Path], folder: Path, model: "RegionModel", progress: Progress
) -> Report:
    listed = read_classes(folder / CLASSES) if (folder / CLASSES).exists() else ()
    if listed != model.classes[: len(listed)]:
        raise InkappError(
            f"{folder / CLASSES} lists other classes than the model's, and the masks beside it "
            "depend on that. Choose another folder."
        )
    model.prepare(progress)
    make = partial(_mask, model)
    conversion = Conversion("label", "Labelling", "picture", ".png", make, model.to_bytes())
    report = conversion.run(input_pictures(inputs), inputs, folder, progress)
    if report.done and listed != model.classes:
        OutputFolder(folder, "label", ()).write(CLASSES, classes_file(model.classes))
    return report


def _mask(model: "RegionModel", rgb: Rgb) -> bytes:
    return mask_file(model.predict(rgb).ids)
