"""The first three stages of a frozen ResNet-18. Needs the extra `neural`."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn.functional import conv2d, max_pool2d

from inkapp.arrays import Floats
from inkapp.image import hub
from inkapp.image.labelled import Rgb
from inkapp.progress import Progress

DEFAULT_MODEL = "timm/resnet18.a1_in1k"

_STAGES = (1, 2, 3)
_EPSILON = 1e-5

Layers = dict[str, tuple[torch.Tensor, torch.Tensor]]


class ResNet:
    """The features of the ResNet-18 that INKAPP_RESNET names, or else of the default one."""

    engine = "neural"
    strides: tuple[int, ...] = (4, 8, 16)

    def __init__(self, progress: Progress) -> None:
        source = os.environ.get("INKAPP_RESNET") or DEFAULT_MODEL
        self._layers = _load(hub.folder_of(source, progress))

    def maps(self, rgb: Rgb) -> list[Floats]:
        scale = 1 / np.array(hub.IMAGENET_DEVIATION, np.float32)
        pixels = rgb * (scale / 255) - np.array(hub.IMAGENET_MEAN, np.float32) * scale
        with hub.inference():
            x = torch.from_numpy(pixels).to(hub.device())[None].permute(0, 3, 1, 2)
            x, maps = max_pool2d(self._convolved("conv1", x, 2), 3, 2, 1).relu_(), []
            for stage in _STAGES:
                x = self._block(f"layer{stage}.0", x, 1 if stage == 1 else 2)
                x = self._block(f"layer{stage}.1", x, 1)
                maps.append(x[0].permute(1, 2, 0).contiguous().cpu().numpy())
        return maps

    def _block(self, name: str, x: torch.Tensor, stride: int) -> torch.Tensor:
        change = self._convolved(f"{name}.conv1", x, stride).relu_()
        skip = x if stride == 1 else self._convolved(f"{name}.downsample.0", x, stride)
        return self._convolved(f"{name}.conv2", change, 1).add_(skip).relu_()

    def _convolved(self, name: str, x: torch.Tensor, stride: int) -> torch.Tensor:
        weight, bias = self._layers[name]
        return conv2d(x, weight, bias, stride, weight.shape[-1] // 2)


@cache
def _load(folder: Path) -> Layers:
    """Read each convolution, with the batch normalisation that follows it folded in."""
    blocks = [f"layer{stage}.{block}" for stage in _STAGES for block in (0, 1)]
    names = ["conv1", *(f"{block}.conv{n}" for block in blocks for n in (1, 2))]
    names += (f"layer{stage}.0.downsample.0" for stage in _STAGES[1:])
    with hub.loading(folder):
        stored, layers = load_file(folder / hub.WEIGHTS, str(hub.device())), {}
        if "layer1.0.conv3.weight" in stored or "layer1.2.conv1.weight" in stored:
            raise ValueError("its weights are not those of a ResNet-18")
        for name in names:
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            gain = stored[f"{norm}.weight"] * (stored[f"{norm}.running_var"] + _EPSILON).rsqrt()
            weight = stored[f"{name}.weight"] * gain[:, None, None, None]
            bias = stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * gain
            layers[name] = weight.contiguous(memory_format=torch.channels_last), bias
    return layers
