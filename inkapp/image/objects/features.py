"""The feature maps that objects are found in, from either engine."""

from typing import Protocol

import cv2
import numpy as np

from inkapp.arrays import Bytes, Floats
from inkapp.image import extra
from inkapp.image.labelled import Rgb
from inkapp.progress import Progress, silent

_DIRECTIONS = 8
_BYTE_GAINS = np.array([1, 1, 1, 2, 4, 4] + [16] * 2 * _DIRECTIONS, np.float32)
_BYTE_OFFSETS = np.array([0, 0, 0, 128, 128, 128] + [0] * 2 * _DIRECTIONS, np.float32)


class Features(Protocol):
    """A describer of pictures, which is the same at every place in them."""

    engine: str
    strides: tuple[int, ...]

    def maps(self, rgb: Rgb) -> list[Floats]:
        """Return (rows, columns, channels) float32 for each stride.

        Cell (i, j) is centred on the pixel (i * stride, j * stride).
        """

    def compact_maps(self, rgb: Rgb) -> list[Bytes]:
        """Return `maps` on a scale that fits a byte."""


class Channels:
    """Colour and oriented gradients at several scales, after Dollár's channel features."""

    engine = "classic"
    strides: tuple[int, ...] = (4, 8, 16)

    def maps(self, rgb: Rgb) -> list[Floats]:
        lab, maps = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).astype(np.float32), []
        finer = _halved(_gradients(lab))
        for _ in self.strides:
            lab = _halved(lab)
            coarser = _halved(_gradients(lab))
            colour = _halved(lab)
            contrast = colour - cv2.blur(colour, (9, 9))
            maps.append(np.dstack([colour, contrast, np.sqrt(_halved(finer)), np.sqrt(coarser)]))
            finer = coarser
        return maps

    def compact_maps(self, rgb: Rgb) -> list[Bytes]:
        scaled = (each * _BYTE_GAINS + _BYTE_OFFSETS for each in self.maps(rgb))
        return [each.clip(0, 255, out=each).astype(np.uint8) for each in scaled]


def features_for(engine: str, progress: Progress = silent) -> Features:
    def neural() -> Features:
        from inkapp.image.objects.resnet import ResNet

        return ResNet(progress)

    return extra.load(engine, neural, Channels)


def _halved(image: Floats) -> Floats:
    return np.asarray(cv2.pyrDown(image), np.float32)


def _gradients(lab: Floats) -> Floats:
    """Return how steeply lightness rises in each direction, in tuning curves that overlap."""
    lightness = np.ascontiguousarray(lab[..., 0])
    slopes = np.dstack([cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)])
    angles = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    along = np.asarray(slopes, np.float32) @ np.array([np.cos(angles), np.sin(angles)], np.float32)
    along -= np.float32(0.7) * cv2.magnitude(slopes[..., 0], slopes[..., 1])[..., None]
    return np.asarray(np.maximum(along, 0, out=along))
