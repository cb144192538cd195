"""Fitting a picture into a network's input as it was trained on, and finding the way back."""

from dataclasses import dataclass
from math import gcd
from typing import Self

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.image.objects.onnx.metadata import Metadata

_GREY = 114


@dataclass(frozen=True)
class Letterbox:
    """Where a picture lies in a network's input, between grey bars.

    Attributes:
        frame: The picture's own pixels.
        inner: The pixels of the input that it is scaled to.
        shape: The input's height and width.
    """

    frame: Bounds
    inner: Bounds
    shape: tuple[int, int]

    @classmethod
    def of(cls, rgb: Rgb, metadata: Metadata) -> Self:
        """An input of free size gets the least bars that its stride allows."""
        own, size = np.array(rgb.shape[:2]), np.array(metadata.size)
        scaled = size if metadata.is_detr else np.rint(own * (size / own).min()).clip(1).astype(int)
        bars = (size - scaled) % metadata.stride if metadata.stride else size - scaled
        (top, left), (height, width) = (bars // 2).tolist(), scaled.tolist()
        inner = Bounds(left, top, left + width, top + height)
        return cls(Bounds(0, 0, rgb.shape[1], rgb.shape[0]), inner, tuple((scaled + bars).tolist()))

    @property
    def zoom(self) -> Floats:
        """The input's pixels for each of the picture's, across and down."""
        return np.divide(self.inner.shape, self.frame.shape)[::-1]

    def planes(self, rgb: Rgb, channels: int) -> Floats:
        """Return the input as (channels, height, width), from 0 to 1."""
        pixels = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) if channels == 1 else rgb
        scaled = np.atleast_3d(cv2.resize(pixels, self.inner.shape[::-1]))
        planes = np.full((channels, *self.shape), _GREY, np.uint8)
        left, top, right, bottom = self.inner
        planes[:, top:bottom, left:right] = scaled.transpose(2, 0, 1)
        return np.divide(planes, 255, dtype=np.float32)

    def back(self, points: Floats) -> Floats:
        """Map places in the input, with x and y along the last axis, to the picture."""
        return np.asarray((points - self.inner[:2]) / self.zoom)

    def back_inside(self, points: Floats) -> Floats:
        """Map places to the nearest ones that are in the picture."""
        return self.back(points).clip(0, self.frame[2:])

    def sampled(self, coarse: Floats, area: Bounds) -> Floats:
        """Interpolate a coarse map of the whole input at some of the picture's own pixels."""
        # First make its cells so small that the bars can be cut off between them.
        cell = gcd(self.shape[0] // len(coarse), *self.shape, *self.inner)
        fine = cv2.resize(coarse, (self.shape[1] // cell, self.shape[0] // cell))
        left, top, right, bottom = (edge // cell for edge in self.inner)
        step = self.zoom / cell
        start = np.add(area[:2], 0.5) * step - 0.5  # OpenCV counts from the centres of pixels.
        values = cv2.warpAffine(
            fine[top:bottom, left:right],
            np.column_stack([np.diag(step), start]),
            area.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(values, np.float32)
