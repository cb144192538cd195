"""Cleaning files of scans, with no help from the user."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from PIL import Image

from inkapp.formats.archives import unzipped
from inkapp.image.labelled import Rgb
from inkapp.image.scans import Scan
from inkapp.progress import Progress, silent
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.running import Report
from inkapp.tasks.datasets.inputs import input_pictures


def denoise(inputs: Sequence[Path], output: Path, progress: Progress = silent) -> Report:
    """Write each picture's ink into the folder, black on white."""
    conversion = Conversion("denoise", "Cleaning", "picture", ".png", _cleaned)
    with unzipped(inputs, progress) as paths:
        return conversion.run(input_pictures(paths), paths, output, progress)


def _cleaned(rgb: Rgb) -> bytes:
    file = BytesIO()
    Image.fromarray(~Scan(rgb).ink()).convert("L").save(file, "PNG")
    return file.getvalue()
