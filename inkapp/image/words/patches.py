"""The pixels around one text, and which of them are its ink."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from inkapp.arrays import Bools, Bytes, Floats
from inkapp.geometry import Bounds, RotatedBox, Shape
from inkapp.image.labelled import Rgb

MOST_PIXELS = 250_000
"""A larger box is reduced to this, which leaves a dozen lines their full height."""

MARGIN = 0.25
"""The surroundings that are kept, as a share of the box's shorter side."""

OWN_SHARE = 0.2
"""A blot of ink is the text's if this much of it lies in the box."""

RULE = 2.5
"""A straight line is no letter if it is longer than the box, or than so many times its breadth."""

MEND = 7
"""The widest gap, in pixels, that removing a rule may leave in a letter."""

LEAST_CONTRAST = 8
FULL = 0.98
"""Ink is made black from this quantile of its contrast on."""

_RULE_SLOPES = np.linspace(-0.09, 0.09, 7)
_PAPER_SIDE = 24
"""The paper's shade is estimated at this many pixels across the shorter side."""


@dataclass(frozen=True, eq=False)
class Patch:
    """A text with its surroundings.

    Attributes:
        box: Where in `rgb` the text is.
        foreign: The pixels that are known to be something else's ink, if any are.
    """

    rgb: Rgb
    box: Bounds
    foreign: Bools | None = None

    @classmethod
    def of_shape(cls, rgb: Rgb, shape: Shape) -> Self:
        """Cut out any object. A rotated box is turned level."""
        if isinstance(shape, RotatedBox):
            return cls.cut(rgb, shape.centre, shape.size, shape.angle)[0]
        low, high = (shape.bounds & Bounds(0, 0, *rgb.shape[1::-1])).corners
        return cls.cut(rgb, (low + high) / 2, high - low)[0]

    @classmethod
    def cut(cls, rgb: Rgb, centre: Floats, size: Floats, angle: float = 0) -> tuple[Self, Floats]:
        """Cut out a box. Also return the (2, 3) map from the picture's points to the patch's."""
        size = np.maximum(size, 1)
        zoom = min(1.0, float(np.sqrt(MOST_PIXELS / size.prod())))
        inner = np.ceil(size * zoom).astype(int)
        margin = round(MARGIN * inner.min()) + 2
        whole = inner + 2 * margin
        cos, sin = np.cos(angle), np.sin(angle)
        linear = zoom * np.array([[cos, sin], [-sin, cos]])
        matrix = np.column_stack([linear, whole / 2 - linear @ centre])
        box = Bounds(margin, margin, *(margin + inner).tolist())
        return cls(_warped(rgb, matrix, whole.tolist(), zoom), box), matrix

    @property
    def inside(self) -> Rgb:
        return self.rgb[self._box]

    @cached_property
    def darkness(self) -> Bytes:
        """How far each pixel is from the paper, with the text's ink near 255 and other ink at 0."""
        (height, width), margin = self.box.shape, self.box.left
        contrast = _without_rules(self._contrast, min(width + margin, RULE * height))
        contrast = _without_rules(contrast.T, min(height + margin, RULE * width)).T.copy()
        if self.foreign is not None:
            contrast[self.foreign] = 0
        ink = self._thresholded(contrast)
        own = self._own(ink)
        if not own.any():
            return np.zeros_like(contrast)
        contrast[_grown(ink & ~own) & ~own] = 0
        floor, full = np.median(contrast[~ink]), np.quantile(contrast[own], FULL)
        stretched = (contrast - np.float32(floor)) * (255 / max(full - floor, LEAST_CONTRAST))
        return np.asarray(stretched.clip(0, 255), np.uint8)

    @cached_property
    def ink(self) -> Bools:
        ink = np.zeros(self.darkness.shape, bool)
        ink[self._box] = self._thresholded(self.darkness)[self._box]
        return ink

    @property
    def _box(self) -> tuple[slice, slice]:
        return self.box.within(Bounds(0, 0, *self.rgb.shape[1::-1]))

    @property
    def _contrast(self) -> Bytes:
        """Light writing on a dark ground counts as ink too."""
        grey = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        zoom = min(1.0, _PAPER_SIDE / min(grey.shape))
        small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        paper = cv2.resize(cv2.medianBlur(small, _PAPER_SIDE - 3), grey.shape[::-1])
        darker, lighter = cv2.subtract(paper, grey), cv2.subtract(grey, paper)
        return np.asarray(
            max(darker, lighter, key=lambda each: cv2.norm(each[self._box])), np.uint8
        )

    def _thresholded(self, contrast: Bytes) -> Bools:
        level = cv2.threshold(contrast[self._box], 0, 255, cv2.THRESH_OTSU)[0]
        return contrast > max(level, LEAST_CONTRAST)

    def _own(self, ink: Bools) -> Bools:
        """Leave out the blots that only reach into the box."""
        count, labels = cv2.connectedComponents(ink.view(np.uint8))
        blots = np.asarray(labels, np.int32)
        within = np.bincount(blots[self._box].ravel(), minlength=count)
        is_own = within >= OWN_SHARE * np.bincount(blots.ravel())
        return np.asarray(ink & is_own[blots])


def _warped(rgb: Rgb, matrix: Floats, size: list[int], zoom: float) -> Rgb:
    """Only the part that is needed is smoothed, and OpenCV warps no picture past 32,767 pixels."""
    corners = np.array([[0, 0], [size[0], 0], size, [0, size[1]]]) - matrix[:, 2]
    area = Bounds.around(corners @ np.linalg.inv(matrix[:, :2]).T, 2)
    frame = Bounds(0, 0, *rgb.shape[1::-1])
    if (area := area & frame).is_empty:
        return np.full((*size[::-1], 3), 255, np.uint8)
    part = rgb[area.within(frame)]
    if zoom < 1:
        part = np.asarray(cv2.blur(part, (round(1 / zoom) | 1,) * 2), np.uint8)
    shift = matrix[:, 2] + matrix[:, :2] @ (area.corners[0] + 0.5) - 0.5
    moved = np.column_stack([matrix[:, :2], shift if matrix[0, 0] != 1 else shift.round()])
    return np.asarray(cv2.warpAffine(part, moved, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _without_rules(contrast: Bytes, length: float) -> Bytes:
    """Subtract roughly level lines of at least this length, and mend the letters that they cut."""
    contrast = np.ascontiguousarray(contrast)
    height, width = contrast.shape
    thick = cv2.dilate(contrast, np.ones((3, 1), np.uint8))
    row, rules = np.ones((1, round(length) | 1), np.uint8), np.zeros_like(contrast)
    for slope in _RULE_SLOPES:
        shear = np.array([[1, 0, 0], [slope, 1, -slope * width / 2]])
        level = cv2.warpAffine(thick, shear, (width, height), flags=cv2.INTER_NEAREST)
        lines = cv2.morphologyEx(level, cv2.MORPH_OPEN, row, borderValue=0)
        back = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        rules = np.maximum(rules, cv2.warpAffine(lines, shear, (width, height), flags=back))
    rest = cv2.subtract(contrast, rules)
    mended = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((MEND, 1), np.uint8))
    return np.asarray(np.minimum(contrast, mended), np.uint8)


def _grown(pixels: Bools) -> Bools:
    return cv2.dilate(np.ascontiguousarray(pixels).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
