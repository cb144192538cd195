"""Scoring a model against labelled drawings."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent
from inkapp.tasks.batch import Report, Source, require_drawings, run_batch
from inkapp.tasks.measures import Measures, measure
from inkapp.tasks.sources import dataset_sources


def evaluate(
    datasets: Sequence[Path], model: InkModel, progress: Progress = silent
) -> tuple[Measures, Report]:
    """Measure what the model finds, from the strokes alone, against the datasets' symbols."""
    recogniser = Recogniser(model)
    results = []

    def score(_: Source, drawing: Drawing) -> None:
        results.append(measure(drawing.symbols, recogniser.recognise(drawing.strokes).symbols))

    with dataset_sources(datasets) as sources:
        report = run_batch(sources, score, "Evaluating", progress)
    require_drawings(report, "There is no labelled ink to compare with. Give a labelled dataset.")
    return sum(results, Measures()), report
