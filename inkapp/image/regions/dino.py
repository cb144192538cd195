"""DINOv2's description of each patch of a picture. Needs the extra `neural`."""

import os
from math import sqrt

import numpy as np
from torch.nn.functional import interpolate

from inkapp.image.hub import inference
from inkapp.image.pretrained import load_dino
from inkapp.image.resizing import Pixels
from inkapp.progress import Progress

DEFAULT_MODEL = "facebook/dinov2-small"

_PATCHES = 800
"""About how many a picture is cut into, whatever its size."""

_LONGEST_SIDE = 100
"""In patches. It bounds the work on a picture that is a mere strip."""


class Dino:
    """The DINOv2 model that INKAPP_DINO names, or else the default one."""

    def __init__(self, progress: Progress) -> None:
        source = os.environ.get("INKAPP_DINO") or DEFAULT_MODEL
        self._model = load_dino(source, progress)
        self.version = self._model.version

    def patches(self, rgb: Pixels, count: int = _PATCHES) -> Pixels:
        """Return (rows, columns, width) features that span the picture, at half a patch apart."""
        zoom = sqrt(count / (rgb.shape[0] * rgb.shape[1]))
        rows, columns = (min(max(1, round(size * zoom)), _LONGEST_SIDE) for size in rgb.shape[:2])
        side = self._model.network.config.patch_size
        with inference():
            pixels = self._model.pixel_values(rgb, columns * side, rows * side)
            tokens = self._model.network(pixel_values=pixels).last_hidden_state[0, 1:]
            grid = tokens.T.reshape(1, -1, rows, columns)
            finer = interpolate(grid, scale_factor=2, mode="bilinear")[0].permute(1, 2, 0)
        return np.asarray(finer.cpu().numpy())
