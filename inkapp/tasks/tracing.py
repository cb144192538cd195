"""Tracing photographs and scans of sketches into strokes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inkapp.arrays import Bools
from inkapp.errors import InkappError
from inkapp.formats.archives import unzipped
from inkapp.image.labelled import Rgb
from inkapp.image.scans import find_ink
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.ink.tracing import trace_mask
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.running import Report
from inkapp.tasks.datasets.inputs import input_pictures
from inkapp.tasks.export.predictions import PredictionExport
from inkapp.tasks.labelling import labelled_inkml
from inkapp.tasks.reading import reader_if_any


def trace_picture(
    rgb: Rgb, progress: Progress = silent, cleaned: Bools | None = None
) -> tuple[Stroke, ...]:
    """Trace the ink into strokes in the picture's pixels, finding it first unless `cleaned`."""
    ink = find_ink(rgb, stage(progress, 0, 0.85), cleaned)
    progress(0.85, "Tracing")
    strokes = trace_mask(ink.mask, ink.confidence)
    return tuple(replace(stroke, points=stroke.points * ink.scale) for stroke in strokes)


def trace(
    inputs: Sequence[Path],
    output: Path,
    predictor: Predictor,
    progress: Progress = silent,
    *,
    format_name: str | None = None,
) -> Report:
    """Trace each picture, label its strokes, and write them to the folder, by default as InkML."""
    if predictor.kind.medium is not Kind.INK:
        raise InkappError("That model labels pictures. Give an ink model, or leave out --model.")
    reader, notes = reader_if_any(progress)
    make, settings = partial(_traced, predictor, bool(reader)), predictor.digest() + reader
    conversion = Conversion("trace", "Tracing", "picture", ".inkml", make, settings)
    job = (
        PredictionExport(conversion, format_name, inputs, is_tracing=True)
        if format_name
        else conversion
    )
    with unzipped(inputs, progress) as paths:
        report = job.run(input_pictures(paths), paths, output, progress)
    return replace(report, notes=(*report.notes, *notes))


def _traced(predictor: Predictor, words: bool, rgb: Rgb) -> bytes:
    if not (strokes := trace_picture(rgb)):
        raise InkappError("It shows no ink. Try a sharper or brighter picture.")
    return labelled_inkml(predictor, Drawing(strokes), rgb, words=words)
