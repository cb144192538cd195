"""Fits labels to their upright picture."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.pictures import open_page, orientation
from inkapp.geometry import Bounds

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
    labels, flips = labels_in(Bounds(0, 0, *stored)), np.array(_FLIPS[turn])
    matrix = np.column_stack([np.fliplr(np.diag(np.where(flips, -1.0, 1.0))), flips * size])
    objects = (replace(each, shape=each.shape.transformed(matrix)) for each in labels.objects)
    void = labels.void.transformed(matrix)
    return replace(labels, frame=frame, objects=tuple(objects), void=void)
