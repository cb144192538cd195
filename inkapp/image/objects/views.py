"""The views that a detector takes of a picture: parts of it, zoomed and described."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkapp.arrays import Bytes, Floats
from inkapp.geometry import Bounds
from inkapp.image.array_cache import feature_cache
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.features import Channels, features_for
from inkapp.image.resizing import averaged
from inkapp.progress import Progress, silent, stage

STRIDES = (2, 4, 8, 16)
TURNS = 8

_CONTEXT_STRIDE = 8
_CONTEXT_PATCHES = 500
_CONTEXT_GAIN = 12
_MOST_GAIN = 6
_GLANCE = 256


@dataclass(frozen=True, eq=False)
class View:
    """The features of part of a picture, at some zoom and perhaps turned.

    Attributes:
        maps: (rows, columns, channels) for each of `STRIDES`.
        matrix: (2, 3), from the picture's coordinates to the view's.
        turn: Its bits say whether the view is mirrored in x, mirrored in y, and then transposed.
    """

    maps: tuple[Bytes, ...]
    frame: Bounds
    matrix: Floats
    level: int
    turn: int

    def inward(self, found: Floats) -> Floats:
        """Map boxes from the picture into the view."""
        return boxes.transformed(found, self.matrix)

    def outward(self, found: Floats) -> Floats:
        return boxes.transformed(found, np.asarray(cv2.invertAffineTransform(self.matrix), float))


class Backbone:
    """The frozen features of a detector. The neural engine adds to those of the classic one.

    Args:
        has_context: Whether DINOv2 describes the whole picture too. That knows more of what things
            are, but is too coarse for any but large ones.
    """

    def __init__(self, engine: str, has_context: bool, progress: Progress = silent) -> None:
        own = features_for(engine, stage(progress, 0, 0.5))
        self.features = [own] if isinstance(own, Channels) else [Channels(), own]
        self._dino = None
        if has_context:
            from inkapp.image.regions.dino import Dino

            self._dino = Dino(stage(progress, 0.5, 1))

    def context(self, rgb: Rgb) -> Bytes | None:
        """Return (rows, columns, channels) features that span the picture, if it has context."""
        if not (dino := self._dino):
            return None

        def compute() -> list[Bytes]:
            patches = dino.patches(rgb, _CONTEXT_PATCHES) * _CONTEXT_GAIN + 128
            return [patches.clip(0, 255).astype(np.uint8)]

        return feature_cache().fetch(f"context {dino.version}", rgb, compute)[0]


class Viewer:
    """The maker of one picture's views.

    Attributes:
        exposure: What each of the 256 values becomes, from 0 to 1. It stretches a dim picture.
    """

    def __init__(self, rgb: Rgb, backbone: Backbone) -> None:
        self._rgb, self._features, self._context = rgb, backbone.features, backbone.context(rgb)
        step = max(max(rgb.shape[:2]) // _GLANCE, 1)
        low, high = np.quantile(rgb[::step, ::step], [0.002, 0.998])
        span = max(high - low, 255 / _MOST_GAIN)
        self.exposure: Floats = ((np.arange(256) - min(low, 255 - span)) / span).clip(0, 1)

    def view(
        self,
        area: Bounds,
        zoom: Floats | float,
        level: int,
        turn: int = 0,
        tones: Floats | None = None,
    ) -> View:
        """`tones` takes the place of the `exposure`, and may be (1, 256, 3) to tint."""
        extent = np.array(area.shape[::-1])
        size = np.maximum(extent * zoom, 4).round().astype(int)
        pixels = _resized(self._rgb[area.top : area.bottom, area.left : area.right], *size.tolist())
        matrix = np.column_stack([np.diag(size / extent), -size / extent * area[:2]])
        for axis in (0, 1):
            if turn >> axis & 1:
                pixels = np.asarray(cv2.flip(pixels, 1 - axis), np.uint8)
                matrix[axis] = (0, 0, size[axis]) - matrix[axis]
        if turn & 4:
            pixels, matrix = np.asarray(cv2.transpose(pixels), np.uint8), matrix[::-1]
        table = (255 * (self.exposure if tones is None else tones) + 0.5).clip(0, 255)
        pixels = np.asarray(cv2.LUT(pixels, table.astype(np.uint8)), np.uint8)
        described = zip(*(each.compact_maps(pixels) for each in self._features), strict=True)
        parts = dict(zip(STRIDES, ([_detail(pixels)], *map(list, described)), strict=True))
        if self._context is not None:
            beside = parts[_CONTEXT_STRIDE]
            beside.append(self._warped(self._context, matrix, beside[0].shape[:2]))
        maps = tuple(np.dstack(each) for each in parts.values())
        return View(maps, Bounds(0, 0, pixels.shape[1], pixels.shape[0]), matrix, level, turn)

    def _warped(self, context: Bytes, matrix: Floats, shape: tuple[int, ...]) -> Bytes:
        """Lay the context under a view's cells. Turning a picture hardly changes what is in it."""
        cell = np.divide(self._rgb.shape[1::-1], context.shape[1::-1])
        linear, shift = matrix[:, :2] * cell, matrix[:, :2] @ (cell / 2) + matrix[:, 2] - 0.5
        warp = np.column_stack([linear, shift]) / _CONTEXT_STRIDE
        slices = np.array_split(context, context.shape[2] // 128 + 1, axis=2)  # OpenCV's limit.
        edge = cv2.BORDER_REPLICATE
        warped = [cv2.warpAffine(each, warp, shape[::-1], borderMode=edge) for each in slices]
        return np.asarray(np.dstack(warped), np.uint8)


def _resized(rgb: Rgb, width: int, height: int) -> Rgb:
    if width < 0.8 * rgb.shape[1]:
        return averaged(rgb, (height, width))
    return np.asarray(cv2.resize(rgb, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)


def _detail(rgb: Rgb) -> Bytes:
    """Return the finest map: colour, then lightness, edges and blobs against their surroundings."""
    lab = cv2.cvtColor(cv2.pyrDown(rgb), cv2.COLOR_RGB2Lab)
    light = lab[..., 0].astype(np.float32)
    local = light - cv2.blur(light, (19, 19))
    spread = np.sqrt(cv2.blur(local * local, (19, 19)) + 9)
    slope = cv2.magnitude(cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1))
    blobs = cv2.GaussianBlur(light, (0, 0), 1) - cv2.GaussianBlur(light, (0, 0), 2.5)
    edges = slope / (cv2.blur(slope, (11, 11)) + 8)
    relative = np.dstack([128 + 40 * local / spread, 60 * edges, 128 + 150 * blobs / spread])
    return np.asarray(np.dstack([lab, relative.clip(0, 255).astype(np.uint8)]), np.uint8)
