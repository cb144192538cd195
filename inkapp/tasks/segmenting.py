"""Segmenting one picture file into a mask file."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import check_writable
from inkapp.formats.masks.png import read_ids, write_mask
from inkapp.formats.pictures import read_picture
from inkapp.image.segment.engine import read_prompt
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Progress, silent, stage

_PREPARING = 0.8
"""The share of the job that loading the engine and encoding the picture take."""


def segment_file(
    image: Path,
    output: Path,
    *,
    scribbles: Path | None = None,
    box: Sequence[int] | None = None,
    clicks: Sequence[tuple[int, int, int]] | None = None,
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
    _check_output(output, [image, scribbles] if scribbles else [image])
    segmenter = Segmenter(rgb, engine, progress=stage(progress, 0, _PREPARING))
    write_mask(
        output, segmenter.segment(marks, box, clicks, progress=stage(progress, _PREPARING, 1))
    )


def _check_output(output: Path, inputs: Sequence[Path]) -> None:
    if output.suffix.lower() != ".png":
        raise InkappError(f"A mask is a PNG, so {output} would be misnamed. End the name in .png.")
    check_writable(output)
    if output.exists() and any(map(output.samefile, inputs)):
        raise InkappError(f"{output} is an input, so it was kept. Choose another name.")
