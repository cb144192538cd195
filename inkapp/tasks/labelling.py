"""Labelling files of ink or pictures with a model alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inkapp.image.labelled import Rgb
from inkapp.image.scene_model import PictureModel
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch import Report, Source, run_batch
from inkapp.tasks.models import Model
from inkapp.tasks.outputs import InkFolder, MasksFolder
from inkapp.tasks.sources import input_pictures, input_sources


def label(
    inputs: Sequence[Path], folder: Path, model: Model, progress: Progress = silent
) -> Report:
    """Label the inputs that are of the model's kind, and write the results into the folder."""
    if isinstance(model, PictureModel):
        return _label_pictures(inputs, folder, model, progress)
    return _label_ink(inputs, folder, model, progress)


def _label_ink(inputs: Sequence[Path], folder: Path, model: InkModel, progress: Progress) -> Report:
    sources = input_sources(inputs)
    output = InkFolder(folder, sources, "label")
    output.prepare(inputs)
    recogniser = Recogniser(model)

    def write_labelled(source: Source[Drawing], drawing: Drawing) -> None:
        symbols = recogniser.recognise(drawing.strokes).symbols
        output.write(source, replace(drawing, symbols=symbols))

    return run_batch(sources, write_labelled, "Labelling", progress)


def _label_pictures(
    inputs: Sequence[Path], folder: Path, model: PictureModel, progress: Progress
) -> Report:
    sources = input_pictures(inputs)
    output = MasksFolder(folder, sources, "label", model.classes)
    output.prepare(inputs)
    model.prepare(progress)

    def write_mask(source: Source[Rgb], rgb: Rgb) -> None:
        output.write(source, model.label(rgb).ids)

    return run_batch(sources, write_mask, "Labelling", progress, "picture")
