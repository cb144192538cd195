"""Tracing photographs and scans of sketches into strokes."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from inkapp.errors import InkappError
from inkapp.image.labelled import Rgb
from inkapp.image.scans import Scan
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.ink.tracing import trace_mask
from inkapp.progress import Progress, silent, stage
from inkapp.tasks.batch import Report, Source, run_batch
from inkapp.tasks.outputs import InkFolder
from inkapp.tasks.sources import input_pictures

MOST_PIXELS = 4_000_000
"""A larger picture is reduced to this. A fine pen on a full page is then still two pixels wide."""


def trace_picture(rgb: Rgb, progress: Progress = silent) -> tuple[Stroke, ...]:
    """Separate the ink from the paper, and trace it into strokes in the picture's pixels."""
    size = np.array(rgb.shape[1::-1])
    reduced = np.ceil(size * min(1, np.sqrt(MOST_PIXELS / size.prod()))).astype(int)
    small = np.asarray(cv2.resize(rgb, reduced.tolist(), interpolation=cv2.INTER_AREA), np.uint8)
    ink = Scan(small, stage(progress, 0, 0.6)).ink(progress=stage(progress, 0.6, 0.85))
    progress(0.85, "Tracing")
    return tuple(Stroke(stroke.points * size / reduced) for stroke in trace_mask(ink))


def trace(
    inputs: Sequence[Path], output: Path, model: InkModel, progress: Progress = silent
) -> Report:
    """Trace each picture, label its strokes, and write them into the folder as InkML."""
    sources = input_pictures(inputs)
    folder = InkFolder(output, sources, "trace")
    folder.prepare(inputs)
    recogniser = Recogniser(model)

    def write_traced(source: Source[Rgb], rgb: Rgb) -> None:
        strokes = trace_picture(rgb)
        if not strokes:
            raise InkappError(f"{source.name} shows no ink. Try a sharper or brighter picture.")
        folder.write(source, Drawing(strokes, recogniser.recognise(strokes).symbols))

    return run_batch(sources, write_traced, "Tracing", progress, "picture")
