"""What the objects of a picture look like, as vectors that are near for objects that are alike."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Bounds, Mask, Shape
from inkapp.image.labelled import Rgb

SIDE, CELLS, ORIENTATIONS = 32, 4, 6
_SMALLEST = 0.02
"""A point, or the short side of a line, is seen with this share of the picture's side."""

_LAB_UNITS = np.array([100, 40, 40], np.float32)
_QUANTILES = (0.1, 0.5, 0.9)
_SIZE_WEIGHT, _ASPECT_WEIGHT, _OUTLINE_WEIGHT = 0.5, 0.4, 0.25


def describe_objects(rgb: Rgb, shapes: Sequence[Shape]) -> Floats:
    """Return a row for each shape: the colours, edges and outline of its crop, and its size."""
    frame = Bounds(0, 0, rgb.shape[1], rgb.shape[0])
    return np.array([_describe(rgb, frame, each) for each in shapes])


def _describe(rgb: Rgb, frame: Bounds, shape: Shape) -> Floats:
    area = _view(shape, frame)
    crop = _resized(rgb[area.within(frame)], SIDE).astype(np.float32) / 255
    lab = np.asarray(cv2.cvtColor(crop, cv2.COLOR_RGB2Lab), np.float32) / _LAB_UNITS
    inside = _inside(shape.mask(area), area) if shape.is_solid else np.ones((SIDE, SIDE))
    height, width = np.log(area.shape)
    return np.concatenate(
        [
            _resized(lab, CELLS - 1).ravel() / (CELLS - 1),
            np.quantile(lab[inside >= inside.max() / 2], _QUANTILES, axis=0).ravel(),
            _edges(np.ascontiguousarray(lab[..., 0])),
            _OUTLINE_WEIGHT * _resized(inside, CELLS).ravel(),
            [
                _SIZE_WEIGHT * (height + width - np.log(frame.shape).sum()) / 2,
                _ASPECT_WEIGHT * (width - height),
            ],
        ]
    )


def _view(shape: Shape, frame: Bounds) -> Bounds:
    """Return the pixels to look at, of which there is at least one."""
    margin = 0 if shape.dimension == 2 else _SMALLEST * max(frame.shape) / 2
    corners = shape.bounds.corners + np.array([[-margin], [margin - 1]])
    return Bounds.around(corners.clip(0, frame.corners[1] - 1))


def _inside(mask: Mask, area: Bounds) -> Floats:
    return np.asarray(_resized(mask.over(area).view(np.uint8) * np.uint8(255), SIDE) / 255)


def _resized(image: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


def _edges(lightness: Floats) -> Floats:
    """Return a histogram of oriented gradients, and how strong they are in all."""
    across, down = cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)
    strength, angle = cv2.cartToPolar(across, down)
    turned = angle[..., None] - np.arange(ORIENTATIONS, dtype=np.float32) * np.pi / ORIENTATIONS
    tuned = strength[..., None] * np.square(np.square(np.square(np.cos(turned))))
    cells = tuned.reshape(CELLS, SIDE // CELLS, CELLS, SIDE // CELLS, -1).sum(axis=(1, 3))
    shares = cells.ravel() / (cells.sum() + 1e-6)
    return np.append(np.sqrt(shares), 0.25 * np.log(strength.mean() + 0.01))
