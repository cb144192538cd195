"""The first three stages of a frozen ResNet-18. Needs the extra `neural`."""

import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn.functional import conv2d, max_pool2d

from inkapp.arrays import Bytes, Floats
from inkapp.image import hub
from inkapp.image.labelled import Rgb
from inkapp.progress import Progress

DEFAULT_MODEL = "timm/resnet18.a1_in1k"

_STAGES = (1, 2, 3)
_EPSILON = 1e-5
_BYTE_GAIN = 64
_NORMALISED = np.array(
    (np.linspace(0, 1, 256)[None, :, None] - hub.IMAGENET_MEAN) / hub.IMAGENET_DEVIATION, np.float32
)

Layers = dict[str, tuple[torch.Tensor, torch.Tensor]]


class ResNet:
    """The features of the ResNet-18 that INKAPP_RESNET names, or else of the default one."""

    engine = "neural"
    strides: tuple[int, ...] = (4, 8, 16)

    def __init__(self, progress: Progress) -> None:
        source = os.environ.get("INKAPP_RESNET") or DEFAULT_MODEL
        self._layers = _load(hub.folder_of(source, progress))

    def compact_maps(self, rgb: Rgb) -> list[Bytes]:
        roots = (x.sqrt().mul_(_BYTE_GAIN).clamp_(max=255) for x in self._stages(rgb))
        return [x.byte().cpu().numpy() for x in roots]

    def maps(self, rgb: Rgb) -> list[Floats]:
        return [x.float().cpu().numpy() for x in self._stages(rgb)]

    def _stages(self, rgb: Rgb) -> list[torch.Tensor]:
        like, maps = self._layers["conv1"][0], []
        with hub.inference():
            pixels = torch.from_numpy(cv2.LUT(rgb, _NORMALISED)).to(like)[None].permute(0, 3, 1, 2)
            x = max_pool2d(self._convolved("conv1", pixels, 2), 3, 2, 1).relu_()
            for stage in _STAGES:
                x = self._block(f"layer{stage}.0", x, 1 if stage == 1 else 2)
                x = self._block(f"layer{stage}.1", x, 1)
                maps.append(x[0].permute(1, 2, 0).contiguous())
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
    # Where the processor has it, half precision is over three times as fast.
    has_half = hub.device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    dtype = torch.bfloat16 if has_half else torch.float32
    with hub.loading(folder):
        stored, layers = load_file(folder / hub.WEIGHTS, str(hub.device())), {}
        if "layer1.0.conv3.weight" in stored or "layer1.2.conv1.weight" in stored:
            raise ValueError("its weights are not those of a ResNet-18")
        for name in names:
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            gain = stored[f"{norm}.weight"] * (stored[f"{norm}.running_var"] + _EPSILON).rsqrt()
            weight = stored[f"{name}.weight"] * gain[:, None, None, None]
            bias = stored[f"{norm}.bias"] - stored[f"{norm}.running_mean"] * gain
            layers[name] = weight.to(dtype, memory_format=torch.channels_last), bias.to(dtype)
    return layers
