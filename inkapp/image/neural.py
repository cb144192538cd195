"""The neural engine: SAM 2.1's logits as costs. torch is imported only when an engine is made."""

import os
from functools import lru_cache
from math import ceil, log2

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.image import extra
from inkapp.image.engine import Box, Evidence, Prompt
from inkapp.image.resizing import Pixels, shape_within
from inkapp.image.sam_answers import bounds
from inkapp.image.sam_dialogue import Dialogue
from inkapp.progress import Progress, silent

DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"

_WEIGHT = 2.0
"""The cost of a boundary, in logits. A heavier cut rounds off what SAM got right."""

_WORKING_PIXELS = 400_000
_SMALLEST_ZOOM = 640
"""The side in pixels of the closest view. A picture under twice as long is only seen whole."""

_KEPT_VIEWS = 3


class NeuralEngine:
    """Loads the model and encodes the picture, which takes seconds unless both are cached.

    Args:
        rgb: (height, width, 3) uint8.
        model: A name on the Hugging Face hub, or a folder. By default INKAPP_SAM, if that is set.
    """

    def __init__(self, rgb: Pixels, progress: Progress = silent, model: str | None = None) -> None:
        extra.require_installed()
        progress(0, "Starting the neural engine")
        from inkapp.image.sam import Sam

        source = model or os.environ.get("INKAPP_SAM") or DEFAULT_MODEL
        picture = Box(0, 0, rgb.shape[1], rgb.shape[0])
        self._whole = Dialogue(Sam(rgb, source, progress).decode, picture)
        self._zoomed = lru_cache(_KEPT_VIEWS)(
            lambda window: Dialogue(Sam(rgb[window.slices], source, silent).decode, window)
        )

    def evidence(self, prompt: Prompt) -> Evidence:
        picture = window = self._whole.window
        logits = _logits(self._whole, prompt)
        if prompt.background:
            closer = zoom_window(_extent(prompt, logits, picture), picture)
            if closer != picture:
                detail = _logits(self._zoomed(closer), prompt)
                if prompt.box or not _runs_out(detail, closer, picture):
                    logits, window = detail, closer
        height, width = shape_within(window.shape, _WORKING_PIXELS)
        costs = np.stack([cv2.resize(-each, (width, height)) for each in logits], axis=2)
        return Evidence(costs, window, _WEIGHT)


def zoom_window(extent: Box, picture: Box) -> Box:
    """Return a view with room around a small `extent`, or else the whole picture.

    Each view costs an encoding, so sizes and places are rounded for later clicks to share one.
    """
    side = _SMALLEST_ZOOM << max(0, ceil(log2(2 * max(extent.shape) / _SMALLEST_ZOOM)))
    if 2 * side > max(picture.shape):
        return picture

    def start(low: int, high: int, limit: int) -> int:
        step = side // 4
        return max(0, min(round((low + high - side) / 2 / step) * step, limit - side))

    left = start(extent.left, extent.right, picture.right)
    top = start(extent.top, extent.bottom, picture.bottom)
    return Box(left, top, min(left + side, picture.right), min(top + side, picture.bottom))


def _logits(dialogue: Dialogue, prompt: Prompt) -> Floats:
    """Return (labels, h, w) logits. The background is whatever no class claims, so it has 0."""
    found = [dialogue.logits(prompt, label) for label in range(prompt.background, prompt.labels)]
    return np.stack([np.zeros_like(found[0]), *found] if prompt.background else found)


def _extent(prompt: Prompt, logits: Floats, picture: Box) -> Box:
    """Bound all that is not background, by the user's word or else by SAM's."""
    marks = prompt.marks
    x, y = marks.x[marks.label > 0], marks.y[marks.label > 0]
    if box := prompt.box or bounds(logits.max(axis=0) > 0, picture):
        x, y = np.append(x, (box.left, box.right - 1)), np.append(y, (box.top, box.bottom - 1))
    return Box(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)


def _runs_out(logits: Floats, window: Box, picture: Box) -> bool:
    """Whether a mask reaches an edge of the window beyond which the picture goes on."""
    found = bounds(logits.max(axis=0) > 0, window)
    return found is not None and any(
        reach == edge != limit for reach, edge, limit in zip(found, window, picture, strict=True)
    )
