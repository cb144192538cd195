"""Fetching and running pretrained networks. Needs the extra `neural`, but not transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from inkapp.errors import InkappError
from inkapp.progress import Cancelled, Progress, silent

CONFIG, WEIGHTS = "config.json", "model.safetensors"
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def folder_of(source: str, progress: Progress) -> Path:
    """Return the folder of a model, which `source` is or names on the Hugging Face hub."""
    return Path(source) if Path(source).is_dir() else _download(source, progress)


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Explain any failure of the block, which reads the model in a folder."""
    try:
        yield
    except Exception as error:  # Those of safetensors, transformers and torch share no other base.
        raise InkappError(
            f"Cannot load the model in {folder}: {_cause(error)}. "
            f"Replace its {CONFIG} and {WEIGHTS}, or choose another model."
        ) from error


@contextmanager
def inference() -> Iterator[None]:
    """Run a network in the block, without gradients."""
    try:
        with torch.inference_mode():
            yield
    except torch.OutOfMemoryError as error:
        raise InkappError(
            "The GPU has too little free memory for the neural engine. "
            "Close other programs, or use the classic engine."
        ) from error


def _download(name: str, progress: Progress) -> Path:
    """Return the model's folder in the hub's cache. If it is complete, the network is not used."""
    try:
        config, weights = (try_to_load_from_cache(name, file) for file in (CONFIG, WEIGHTS))
        if not (isinstance(config, str) and isinstance(weights, str)):
            doing = f"Downloading {name}"
            progress(0, doing)
            hf_hub_download(name, CONFIG, tqdm_class=_reporting_bar(silent, doing))
            weights = hf_hub_download(name, WEIGHTS, tqdm_class=_reporting_bar(progress, doing))
    except Cancelled:
        raise
    except Exception as error:  # The errors of the hub's several transports share no other base.
        raise InkappError(
            f"Cannot download {name}: {_cause(error)}. "
            "Check the name and the connection, or give a folder that holds the model."
        ) from error
    return Path(weights).parent


def _reporting_bar(progress: Progress, doing: str) -> Any:
    """Return a tqdm class that draws nothing and reports to `progress`."""
    furthest = 0.0  # The hub may run two bars for one file: received, and written.

    class Bar(tqdm):  # type: ignore[type-arg]
        """A progress bar that reports to a callback and prints nothing."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, file=StringIO())

        def update(self, n: float = 1) -> None:
            nonlocal furthest
            super().update(n)
            furthest = max(furthest, self.n / self.total if self.total else 0)
            progress(furthest, doing)

    return Bar


def _cause(error: BaseException) -> str:
    """Return the first line of the error that started it, as wrappers give only general advice."""
    while error.__cause__:
        error = error.__cause__
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
