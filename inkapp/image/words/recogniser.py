"""A PP-OCR text recognition network, from the Hugging Face hub, a folder or an ONNX file."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
import yaml

from inkapp.arrays import Bytes
from inkapp.errors import InkappError
from inkapp.image import onnx_network
from inkapp.image.words.ctc import Frames
from inkapp.image.words.source import VARIABLE, chosen, obstacle
from inkapp.learning.archive import MAX_BYTES
from inkapp.progress import Progress, silent

CONFIG, WEIGHTS = "inference.yml", "inference.onnx"

HEIGHT = 48
"""That of a line, for a network that leaves it free."""

NARROWEST, TRAINED, WIDEST = 2.0, 320 / 48, 60.0
"""A line is padded or squeezed to between so many times its height.

Padding it as in training takes longer, and is a little more often right.
"""

_REMEDY = f"Set {VARIABLE} to a PP-OCR recognition model in ONNX."
_LEAST_LIKELY = 1e-4
"""A character is forgotten if it is nowhere in a line as likely as this."""


class Recogniser:
    """A network that gives the probability of each character along a line. Any thread may run it.

    Its outputs are the CTC blank, its characters, and usually a space.
    """

    def __init__(self, data: bytes, characters: Sequence[str] = ()) -> None:
        """Without `characters`, the file's metadata must list them."""
        # Lines are short, so cores gain more from a line each than from sharing one.
        self._network = onnx_network.Network(data, _REMEDY, threads=1)
        listed = self._network.metadata.get("character", "").removesuffix("\n")
        if not (characters or listed):
            raise InkappError(
                f"The model does not list its characters. Put its {CONFIG} beside it."
            )
        self._alphabet = np.array(["", *(characters or listed.split("\n")), " "], object)
        self._height, self._width = self._network.shape[2] or HEIGHT, self._network.shape[3]
        self.frames(np.full((HEIGHT, HEIGHT), 255, np.uint8))  # Refuse any other kind of model now.

    @cached_property
    def digest(self) -> bytes:
        return sha256(self._network.data + "".join(self._alphabet).encode()).digest()

    def frames(self, line: Bytes, stretch: float = 1, narrowest: float = NARROWEST) -> Frames:
        """Look at one upright line, in grey or RGB."""
        height = self._height
        most = self._width or round(WIDEST * height)
        width = int(np.clip(round(stretch * height * line.shape[1] / line.shape[0]), 1, most))
        way = cv2.INTER_AREA if line.shape[0] > height else cv2.INTER_CUBIC
        bgr = np.atleast_3d(cv2.resize(line, (width, height), interpolation=way))[..., ::-1]
        padded = self._width or max(width, round(narrowest * height))
        planes = np.zeros((3, height, padded), np.float32)
        planes[..., :width] = bgr.transpose(2, 0, 1) / np.float32(127.5) - 1
        output = self._network.run(planes)[0]
        if output.ndim != 2 or len(self._alphabet) - output.shape[1] not in (0, 1):
            raise InkappError(f"The model's outputs do not match its characters. {_REMEDY}")
        kept = np.union1d(0, np.flatnonzero(output.max(axis=0) >= _LEAST_LIKELY))
        return Frames(output[:, kept], tuple(self._alphabet[kept]))


_loaded: dict[str, Recogniser] = {}
_loading = Lock()


def load(progress: Progress = silent) -> Recogniser:
    """Load the model that INKAPP_READER names, or else the default, once a process."""
    if reason := obstacle():
        raise InkappError(reason)
    with _loading:
        if (source := chosen()) not in _loaded:
            file = _weights(source, progress)
            progress(1, "Loading the reader")
            _loaded[source] = _read(file)
        return _loaded[source]


def _weights(source: str, progress: Progress) -> Path:
    from inkapp.image.downloads import download

    path = Path(source).expanduser()
    if path.is_dir():
        files = [path / WEIGHTS] if (path / WEIGHTS).exists() else [*path.glob("*.onnx")]
        if len(files) != 1:
            raise InkappError(f"{path} holds no {WEIGHTS}, nor just one ONNX file. {_REMEDY}")
        return files[0]
    if path.exists() or path.is_absolute() or path.suffix == ".onnx":
        return path
    return download(source, (CONFIG, WEIGHTS), progress) / WEIGHTS


def _read(file: Path) -> Recogniser:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        config = file.with_suffix(".yml")
        return Recogniser(data, _characters(config) if config.exists() else ())
    except OSError as error:
        raise InkappError(f"Cannot read {error.filename}: {error.strerror}. {_REMEDY}") from error
    except InkappError as error:
        raise InkappError(f"{file}: {error}") from error


def _characters(config: Path) -> list[str]:
    """The base loader leaves every value as text, where others take "1" or "=" for more."""
    try:
        listed = yaml.load(config.read_bytes(), yaml.CBaseLoader)["PostProcess"]["character_dict"]
        return [str(each) for each in listed]
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise InkappError(f"{config.name} has no PostProcess.character_dict. {_REMEDY}") from error
