"""Pretrained vision models, from the Hugging Face hub or a folder. Needs the extra `neural`.

Only this module imports transformers. That package replaces itself while it is imported, so a
second thread that imports it meanwhile is left with a module that has no models.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm
from transformers import Dinov2Model, PreTrainedModel, Sam2Model
from transformers.utils import logging

from inkapp.errors import InkappError
from inkapp.progress import Cancelled, Progress, silent

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Pretrained:
    """A network that is ready for inference.

    Attributes:
        network: The model, on a GPU if there is one.
        version: Changes whenever the weights do, so it can name what they computed in a cache.
    """

    network: Any
    version: str

    def pixel_values(self, rgb: NDArray[np.uint8], width: int, height: int) -> torch.Tensor:
        """Return a (1, 3, height, width) batch, normalised as for ImageNet."""
        resized = Image.fromarray(rgb).resize((width, height), Image.Resampling.BILINEAR)
        values = (np.asarray(resized) / 255 - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
        return self.tensor(values).permute(2, 0, 1)[None]

    def tensor(self, values: Any) -> torch.Tensor:
        """Return the values as floats on the network's device."""
        return torch.as_tensor(values, dtype=torch.float32, device=self.network.device)


_loaded: dict[tuple[type, str], Pretrained] = {}
_loading = Lock()


def load_dino(source: str, progress: Progress) -> Pretrained:
    return _load_once(Dinov2Model, source, progress)


def load_sam(source: str, progress: Progress) -> Pretrained:
    return _load_once(Sam2Model, source, progress)


def _load_once(kind: type[PreTrainedModel], source: str, progress: Progress) -> Pretrained:
    """Load the model in the folder or hub repository `source`, once a process."""
    with _loading:
        if (kind, source) not in _loaded:
            folder = Path(source) if Path(source).is_dir() else _download(source, progress)
            progress(1, f"Loading {source}")
            _loaded[kind, source] = _load(kind, folder)
        return _loaded[kind, source]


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
        config, weights = (try_to_load_from_cache(name, file) for file in (_CONFIG, _WEIGHTS))
        if not (isinstance(config, str) and isinstance(weights, str)):
            doing = f"Downloading {name}"
            progress(0, doing)
            hf_hub_download(name, _CONFIG, tqdm_class=_reporting_bar(silent, doing))
            weights = hf_hub_download(name, _WEIGHTS, tqdm_class=_reporting_bar(progress, doing))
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


def _load(kind: Any, folder: Path) -> Pretrained:
    # Otherwise transformers draws its own bar, and warns that SAM's checkpoint is also for video.
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        status = (folder / _WEIGHTS).stat()
        network, report = kind.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError(f"its weights are not those of a {kind.__name__}")
        network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    except Exception as error:  # Nor do those of safetensors, transformers and torch.
        raise InkappError(
            f"Cannot load the model in {folder}: {_cause(error)}. "
            f"Replace its {_CONFIG} and {_WEIGHTS}, or choose another model."
        ) from error
    return Pretrained(network, f"{folder.resolve()} {status.st_size} {status.st_mtime_ns}")


def _cause(error: BaseException) -> str:
    """Return the first line of the error that started it, as wrappers give only general advice."""
    while error.__cause__:
        error = error.__cause__
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
