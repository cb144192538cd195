"""SAM 2.1 on one picture: points and a box in, mask logits out. Needs the extra `neural`."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from inkapp.arrays import Floats
from inkapp.image.array_cache import Arrays, feature_cache
from inkapp.image.hub import inference
from inkapp.image.pretrained import load_sam
from inkapp.progress import Progress, stage

_SIDE = 1024
"""The side of the square to which the network expects every picture to be stretched."""

_COARSE_SIDE = 512
_MASK_SIDE = 256

_LOGIT_LIMIT = 32
"""Logits that are passed back are clamped to this, as in SAM's own predictor."""

_CORNER_LABELS = (2, 3)


class Sam:
    """SAM 2.1 with one picture's embedding, which is slow to compute and serves every prompt.

    A `coarse` one looks at a quarter of the pixels, unless the full embedding is in the cache.
    """

    def __init__(
        self, rgb: NDArray[np.uint8], source: str, progress: Progress, *, coarse: bool = False
    ) -> None:
        self._model = load_sam(source, stage(progress, 0, 0.7))
        self._scale = _SIDE / np.array([rgb.shape[1], rgb.shape[0]])
        progress(0.7, "Encoding the picture")
        cache, version = feature_cache(), self._model.version
        with inference():
            if coarse:
                levels = cache.find(version, rgb) or self._encode(rgb, _COARSE_SIDE)
            else:
                levels = cache.fetch(version, rgb, lambda: self._encode(rgb, _SIDE))
            *self._details, self._embedding = map(self._model.tensor, levels)
            self._positions = self._encode_positions(self._embedding.shape[-1])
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
        # The network's own `forward` takes only embeddings of the full size.
        tensor, network, cells = self._model.tensor, self._model.network, self._embedding.shape[-1]
        with inference():
            mask = None
            if previous is not None:
                mask = tensor(previous).clamp(-_LOGIT_LIMIT, _LOGIT_LIMIT)[None, None]
                mask = interpolate(mask, self._details[0].shape[-2:], mode="area")
            sparse, dense = network.prompt_encoder(
                input_points=tensor(np.array(places) * self._scale - 0.5)[None, None],
                input_labels=tensor(labels).int()[None, None],
                input_boxes=None,
                input_masks=mask,
            )
            logits, scores, *_ = network.mask_decoder(
                image_embeddings=self._embedding,
                image_positional_embeddings=self._positions,
                sparse_prompt_embeddings=sparse,
                dense_prompt_embeddings=dense[..., :cells, :cells],  # Without a mask it is uniform.
                multimask_output=several,
                high_resolution_features=self._details,
            )
            logits = interpolate(logits[0], _MASK_SIDE, mode="bilinear")
        return logits[0].cpu().numpy(), scores[0, 0].cpu().numpy()

    def _encode(self, rgb: NDArray[np.uint8], side: int) -> Arrays:
        """Return the feature pyramid in half precision, which halves the cache's entries."""
        network = self._model.network
        pixels = self._model.pixel_values(rgb, side, side)
        *details, top = network.get_image_features(pixels, return_dict=True).fpn_hidden_states
        levels = [*details, top + network.no_memory_embedding]  # Each is (cells, 1, channels).
        squares = [level.permute(1, 2, 0).unflatten(2, (isqrt(len(level)), -1)) for level in levels]
        return [square.half().cpu().numpy() for square in squares]

    def _encode_positions(self, cells: int) -> torch.Tensor:
        """Return the (1, channels, cells, cells) encodings of the centres of a square's cells."""
        centres = (np.arange(cells) + 0.5) / cells
        places = self._model.tensor(np.dstack(np.meshgrid(centres, centres)))
        encoded: torch.Tensor = self._model.network.shared_image_embedding(places)
        return encoded.permute(2, 0, 1)[None]
