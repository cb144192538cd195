"""Tracing photographs and scans of sketches into strokes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from inkapp.errors import InkappError
from inkapp.image.labelled import Rgb
from inkapp.image.scans import Scan
from inkapp.ink.model import InkModel
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.ink.tracing import trace_mask
from inkapp.progress import Progress, silent, stage
from inkapp.tasks.batch import Report
from inkapp.tasks.converting import Conversion
from inkapp.tasks.labelling import labelled_inkml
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
    make = partial(_traced, model)
    conversion = Conversion("trace", "Tracing", "picture", ".inkml", make, model.to_bytes())
    return conversion.run(input_pictures(inputs), inputs, output, progress)


def _traced(model: InkModel, rgb: Rgb) -> bytes:
    if not (strokes := trace_picture(rgb)):
        raise InkappError("It shows no ink. Try a sharper or brighter picture.")
    return labelled_inkml(model, Drawing(strokes))
