"""Cleaning files of scans, with no help from the user."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from inkapp.arrays import Bools
from inkapp.formats import masks
from inkapp.formats.files import write_bytes
from inkapp.image.labelled import Rgb
from inkapp.image.scans import Scan
from inkapp.progress import Progress, silent, stage
from inkapp.tasks.batch import Report, Source, run_batch
from inkapp.tasks.outputs import _Folder
from inkapp.tasks.sources import input_pictures

_DOING = "Cleaning"


class PicturesFolder(_Folder):
    """Holds black-and-white pictures."""

    _suffix = ".png"

    def write(self, source: Source[Any], ink: Bools) -> None:
        file, notes = BytesIO(), PngInfo()
        notes.add_text("Software", self._generator)
        Image.fromarray(~ink).save(file, "PNG", pnginfo=notes)
        write_bytes(self._path_for(source), file.getvalue())

    def _generator_of(self, path: Path) -> str | None:
        return masks.generator_of(path)


def denoise(inputs: Sequence[Path], output: Path, progress: Progress = silent) -> Report:
    """Write each picture's ink into the folder, black on white."""
    sources = input_pictures(inputs)
    folder = PicturesFolder(output, sources, "denoise")
    folder.prepare(inputs)
    places = {source: index for index, source in enumerate(sources)}

    def write_clean(source: Source[Rgb], rgb: Rgb) -> None:
        def advance(share: float, doing: str) -> None:
            progress((places[source] + share) / len(sources), _DOING)

        folder.write(source, Scan(rgb, stage(advance, 0, 0.8)).ink(None, stage(advance, 0.8, 1)))

    return run_batch(sources, write_clean, _DOING, progress, "picture")
