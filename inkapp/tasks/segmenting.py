"""Segmenting one picture file into a mask file."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.masks.png import mask_file, read_ids
from inkapp.formats.pictures import read_picture
from inkapp.image.segment.engine import read_prompt
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress, silent, stage
from inkapp.tasks.batch.ledger import own_file

_PREPARING = 0.8
"""The share of the job that loading the engine and encoding the picture take."""


def segment_file(
    image: Path,
    output: Path,
    *,
    scribbles: Path | None = None,
    box: Sequence[int] | None = None,
    clicks: Sequence[tuple[int, int, int]] | None = None,
    reading: int = 0,
    engine: str = "auto",
    progress: Progress = silent,
) -> None:
    """Write the mask of the first page. Mistakes are reported before any model is loaded."""
    rgb = read_picture(image).rgb
    marks = read_ids(scribbles) if scribbles else None
    try:
        read_prompt(rgb.shape[:2], marks, box, clicks)
    except ValueError as error:
        height, width = rgb.shape[:2]
        raise InkappError(
            f"Cannot segment {image}, which is {width} x {height} pixels upright: {error}."
        ) from error
    if output.suffix.lower() != ".png":
        raise InkappError(f"A mask is a PNG, so {output} would be misnamed. End the name in .png.")
    write = own_file(output, "segment", [image, scribbles])
    segmenter = Segmenter(rgb, engine, progress=stage(progress, 0, _PREPARING))
    cutting = stage(progress, _PREPARING, 1)
    write(mask_file(segmenter.segment(marks, box, clicks, reading=reading, progress=cutting)))
