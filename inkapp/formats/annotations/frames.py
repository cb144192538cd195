"""Fits labels to their upright picture."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.pictures import open_page, orientation
from inkapp.geometry.objects import Bounds, Box, Figure, Mask

_FLIPS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
"""The EXIF orientations that swap x and y, and whether each is then mirrored."""


def upright_labels(
    labels_in: Callable[[Bounds], PictureLabels],
    picture: Path,
    stated_size: tuple[Any, Any] = (None, None),
    data: bytes | None = None,
) -> PictureLabels:
    """Make a picture's labels, in the frame that their file means.

    Programs that ignore EXIF label the pixels as stored. That shows in the width and height that
    they state, and such labels are turned with the picture. `data` is as for `open_page`.
    """
    with open_page(picture, data=data) as image:
        stored, turn = image.size, orientation(image, picture, data)
    size = stored[::-1] if turn in _FLIPS else stored
    frame = Bounds(0, 0, *size)
    stated = tuple(round(float(side or 0)) for side in stated_size)
    if stated == size or min(stated) <= 0:
        return labels_in(frame)
    if stated != stored:
        raise InkappError(
            f"it labels {stated[0]} x {stated[1]} pixels, but {picture} has {size[0]} x {size[1]}. "
            "Put back the picture that was labelled."
        )
    labels, flips = labels_in(Bounds(0, 0, *stored)), _FLIPS[turn]
    objects = (
        replace(each, shape=_turned_mask(each.shape, frame, flips))
        if isinstance(each.shape, Mask)
        else replace(each, shape=_turned_figure(each.shape, frame, flips))
        for each in labels.objects
    )
    void = _turned_mask(labels.void, frame, flips)
    return replace(labels, frame=frame, objects=tuple(objects), void=void)


def _turned_figure(figure: Figure, frame: Bounds, flips: tuple[bool, bool]) -> Figure:
    points = np.where(flips, frame[2:] - figure.points[:, ::-1], figure.points[:, ::-1])
    return Box.between(*points) if isinstance(figure, Box) else replace(figure, points=points)


def _turned_mask(mask: Mask, frame: Bounds, flips: tuple[bool, bool]) -> Mask:
    corners = _turned_figure(Box(np.reshape(mask.bounds, (2, 2))), frame, flips).points
    pixels = mask.pixels.T[:: -1 if flips[1] else 1, :: -1 if flips[0] else 1]
    return Mask.of(pixels, *map(int, corners[0]))
