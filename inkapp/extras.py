"""The optional extras: whether one is installed, and the command that installs it."""

import shlex
import subprocess
import sys
from enum import Enum
from importlib.util import find_spec
from pathlib import Path

from inkapp.errors import InkappError


class Extra(Enum):
    """An extra of the package: what needs it, and the modules that it brings."""

    DASK = "A scheduler", ("distributed",)
    NEURAL = "The neural engine", ("torch", "transformers")
    ONNX = "An ONNX model", ("onnx", "onnxruntime")
    WORDS = "Reading handwriting", ("huggingface_hub", "onnx", "onnxruntime")

    def __init__(self, purpose: str, modules: tuple[str, ...]) -> None:
        self._purpose, self._modules = purpose, modules

    @property
    def is_installed(self) -> bool:
        """Asking imports none of it."""
        return all(map(find_spec, self._modules))

    @property
    def command(self) -> str:
        """It names this interpreter, since a terminal's own `pip` may be another's."""
        return f'{_interpreter()} -m pip install "inkapp[{self.name.lower()}]"'

    @property
    def offer(self) -> str:
        need = f"{self._purpose} needs the extra '{self.name.lower()}'."
        return f"{need} Install it, then start inkapp again: {self.command}"

    def require(self) -> None:
        if not self.is_installed:
            raise InkappError(self.offer)


def offered_in(message: str) -> Extra | None:
    """Return the extra that a message offers, if any."""
    return next((each for each in Extra if each.command in message), None)


def _interpreter() -> str:
    if sys.platform == "win32":  # The window may run in pythonw.exe, which prints nothing.
        return subprocess.list2cmdline([Path(sys.executable).with_name("python.exe")])
    return shlex.quote(sys.executable)
