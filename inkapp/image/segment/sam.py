"""SAM 2.1 on one picture: points and a box in, mask logits out. Needs the extra `neural`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Floats
from inkapp.image.array_cache import Arrays, feature_cache
from inkapp.image.hub import inference
from inkapp.image.pretrained import load_sam
from inkapp.progress import Progress, stage

_SIDE = 1024
"""The side of the square to which the network expects every picture to be stretched."""

_LOGIT_LIMIT = 32
"""Logits that are passed back are clamped to this, as in SAM's own predictor."""

_CORNER_LABELS = (2, 3)


class Sam:
    """SAM 2.1 with one picture's embedding, which is slow to compute and serves every prompt."""

    def __init__(self, rgb: NDArray[np.uint8], source: str, progress: Progress) -> None:
        self._model = load_sam(source, stage(progress, 0, 0.7))
        self._scale = _SIDE / np.array([rgb.shape[1], rgb.shape[0]])
        progress(0.7, "Encoding the picture")
        with inference():
            levels = feature_cache().fetch(self._model.version, rgb, lambda: self._encode(rgb))
            self._embeddings = [self._model.tensor(level) for level in levels]
        progress(1, "Encoding the picture")

    def decode(
        self,
        points: Sequence[tuple[int, int, bool]],
        box: tuple[int, int, int, int] | None = None,
        previous: Floats | None = None,
        several: bool = False,
    ) -> tuple[Floats, Floats]:
        """Return (n, 256, 256) logits over the picture, and the IoU that SAM expects of each.

        Args:
            points: Each x, y and whether that pixel is in the object.
            box: Half-open x0, y0, x1, y1 around the object.
            previous: The logits that these prompts correct.
            several: Whether to give three masks for an ambiguous prompt instead of one.
        """
        # A box goes first, as two labelled points: that is how SAM 2 was trained.
        places = [(x + 0.5, y + 0.5) for x, y, _ in points]
        labels = [int(inside) for _, _, inside in points]
        if box is not None:
            places, labels = [box[:2], box[2:], *places], [*_CORNER_LABELS, *labels]
        tensor = self._model.tensor
        with inference():
            mask = None if previous is None else tensor(previous).clamp(-_LOGIT_LIMIT, _LOGIT_LIMIT)
            output = self._model.network(
                image_embeddings=self._embeddings,
                input_points=tensor(np.array(places) * self._scale - 0.5)[None, None],
                input_labels=tensor(labels).int()[None, None],
                input_masks=None if mask is None else mask[None, None],
                multimask_output=several,
            )
        return output.pred_masks[0, 0].cpu().numpy(), output.iou_scores[0, 0].cpu().numpy()

    def _encode(self, rgb: NDArray[np.uint8]) -> Arrays:
        """Return the feature pyramid in half precision, which halves the cache's entries."""
        pixels = self._model.pixel_values(rgb, _SIDE, _SIDE)
        levels = self._model.network.get_image_embeddings(pixels)
        return [level.half().cpu().numpy() for level in levels]
