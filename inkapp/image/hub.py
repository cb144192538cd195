"""Fetching and running pretrained networks. Needs the extra `neural`, but not transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from inkapp.errors import InkappError
from inkapp.image.downloads import cause, download
from inkapp.progress import Progress

CONFIG, WEIGHTS = "config.json", "model.safetensors"
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def folder_of(source: str, progress: Progress) -> Path:
    """Return the folder of a model, which `source` is or names on the Hugging Face hub."""
    return Path(source) if Path(source).is_dir() else download(source, (CONFIG, WEIGHTS), progress)


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Explain any failure of the block, which reads the model in a folder."""
    try:
        yield
    except Exception as error:  # Those of safetensors, transformers and torch share no other base.
        raise InkappError(
            f"Cannot load the model in {folder}: {cause(error)}. "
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
