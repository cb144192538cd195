"""Pretrained vision models, from the Hugging Face hub or a folder. Needs the extra `neural`.

Only this module imports transformers. That package replaces itself while it is imported, so a
second thread that imports it meanwhile is left with a module that has no models.
"""

from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import Dinov2Model, PreTrainedModel, Sam2Model
from transformers.utils import logging

from inkapp.image import hub
from inkapp.progress import Progress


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
        values = (np.asarray(resized) / 255 - hub.IMAGENET_MEAN) / hub.IMAGENET_DEVIATION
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
            folder = hub.folder_of(source, progress)
            progress(1, f"Loading {source}")
            _loaded[kind, source] = _load(kind, folder)
        return _loaded[kind, source]


def _load(kind: Any, folder: Path) -> Pretrained:
    # Otherwise transformers draws its own bar, and warns that SAM's checkpoint is also for video.
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    with hub.loading(folder):
        status = (folder / hub.WEIGHTS).stat()
        network, report = kind.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError(f"its weights are not those of a {kind.__name__}")
        network.to(hub.device())
    return Pretrained(network, f"{folder.resolve()} {status.st_size} {status.st_mtime_ns}")
