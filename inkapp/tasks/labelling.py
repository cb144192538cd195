"""Labelling files of ink with a model alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch import Report, Source, run_batch
from inkapp.tasks.outputs import InkFolder
from inkapp.tasks.sources import input_sources


def label(
    inputs: Sequence[Path], folder: Path, model: InkModel, progress: Progress = silent
) -> Report:
    """Write each input into the folder as InkML, with the model's symbols in place of its own."""
    sources = input_sources(inputs)
    output = InkFolder(folder, sources, "label")
    output.prepare(inputs)
    recogniser = Recogniser(model)

    def write_labelled(source: Source, drawing: Drawing) -> None:
        symbols = recogniser.recognise(drawing.strokes).symbols
        output.write(source, replace(drawing, symbols=symbols))

    return run_batch(sources, write_labelled, "Labelling", progress)
