"""Tells from its rows which of YOLO's four kinds a set is. Few files say so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.text_labels import read_rows
from inkapp.formats.yolo.rows import KeypointShape, numbers_in, words_of

ROTATED_TASK = "obb"

_SLACK = 0.01
"""How far a point may lie from its place, as a share of the picture."""


class Kind(Enum):
    """A kind of set. Its value is its name in the table of formats."""

    BOXES = "yolo-boxes"
    POLYGONS = "yolo"
    ROTATED = "yolo-obb"
    POSE = "yolo-pose"


def kind_of(files: Sequence[Path], task: str) -> Kind:
    """Boxes are rotated ones if all rows have four corners, and some make a tilted rectangle."""
    if task == ROTATED_TASK:
        return Kind.ROTATED
    rows = list(_rows(files))
    if rows and all(len(row) <= 5 for row in rows):
        return Kind.BOXES
    if not rows or not all(len(row) in (8, 9) for row in rows):
        return Kind.POLYGONS
    a, b, c, d = np.array([row[:8] for row in rows]).reshape(-1, 4, 2).transpose(1, 0, 2)
    are_tilted = (np.abs(a + c - b - d) < _SLACK).all(axis=1) & (a != b).all(axis=1)
    return Kind.ROTATED if are_tilted.any() else Kind.POLYGONS


def keypoints_in(files: Sequence[Path]) -> KeypointShape | None:
    """Recognise rows of a box and keypoints by their visibilities, which are 0, 1 or 2.

    Raises:
        InkappError: The rows have no such flags, and read better as poses than as polygons.
    """
    rows = [row for row in _rows(files) if len(row) > 4]
    lengths = {len(row) for row in rows}
    # Objects of different classes may have different numbers of points.
    if max(lengths, default=0) < 7 or (len(lengths) > 1 and any(n % 3 != 1 for n in lengths)):
        return None
    table = np.array([np.pad(row, (0, max(lengths) - len(row))) for row in rows])
    count, extra = divmod(table.shape[1] - 4, 3)
    flags = table[:, 6 : 4 + 3 * count : 3]
    are_flags = np.isin(flags, (0, 1, 2)).all() and extra <= 1
    if are_flags and ((flags == 2).any() or (count > 1 and _lie_in_their_boxes(table, 3))):
        return KeypointShape(count, 3)
    for dimensions in (2, 3):
        count, extra = divmod(table.shape[1] - 4, dimensions)
        if count > 2 and extra <= 1 and _lie_in_their_boxes(table, dimensions):
            raise InkappError(
                f"The rows of {files[0]} could be polygons, or boxes with {count} keypoints. Add "
                f"'kpt_shape: [{count}, {dimensions}]' or 'task: segment' to a data.yaml."
            )
    return None


def _lie_in_their_boxes(table: Floats, dimensions: int) -> bool:
    """A polygon's vertices may lie in the box that its first two make, but then the second does."""
    count = (table.shape[1] - 4) // dimensions
    points = table[:, 4 : 4 + count * dimensions].reshape(len(table), count, dimensions)[..., :2]
    centres, sizes = table[:, None, :2], table[:, None, 2:4]
    inside = (np.abs(points - centres) <= sizes / 2 + _SLACK).all(axis=2) | ~points.any(axis=2)
    fit = (np.abs(centres - 0.5) + sizes / 2 <= 0.5 + _SLACK).all()
    apart = (np.abs(sizes - centres) > sizes / 2 + _SLACK).any(axis=2)
    return bool(fit and inside.all() and apart.mean() > 0.5)


def _rows(files: Sequence[Path]) -> Iterator[Floats]:
    """Yield the numbers after each row's class. A bad file fails when it is read."""
    for file in files:
        with suppress(InkappError), reading.naming(file):
            yield from (numbers_in(words_of(row))[1:] for _, row in read_rows(file))
