"""Checking what the caller said of a picture, and numbering its classes as labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Ints
from inkapp.image.engine import Box, Marks, Prompt

MOST_CLASS = 254

Clicks = Sequence[tuple[float, float, int]]


def read_prompt(
    shape: tuple[int, ...],
    scribbles: ArrayLike | None,
    box: Sequence[float] | None,
    clicks: Clicks | None,
) -> tuple[Prompt, Ints]:
    """Return the prompt, and the class of each label. Bad arguments raise `ValueError`.

    Class 0 is the background. It is assumed beside a box, clicks, or marks of only one class.
    """
    drawn, clicked, bounds = _scribbles(shape, scribbles), _clicks(shape, clicks), _box(shape, box)
    if not (len(drawn) or len(clicked) or bounds):
        raise ValueError("mark something first: give scribbles, a box or clicks")
    marked = np.append(drawn.label, clicked.label)
    if marked.max(initial=0) > MOST_CLASS:
        raise ValueError(
            f"scribbles and clicks take classes up to {MOST_CLASS}, and -1 for no mark"
        )
    if bounds:
        bounds = _widened(bounds, drawn, clicked)
    present = np.bincount(marked, minlength=2) > 0
    present[1] |= bool(bounds) and not present[1:].any()
    present[0] |= bool(bounds) or bool(len(clicked)) or present.sum() == 1
    label = np.cumsum(present) - 1
    drawn, clicked = (Marks(each.x, each.y, label[each.label]) for each in (drawn, clicked))
    prompt = Prompt(int(present.sum()), bool(present[0]), drawn, clicked, bounds)
    return prompt, np.flatnonzero(present).astype(np.uint8)


def _widened(box: Box, *marks: Marks) -> Box:
    """A mark of an object outside the box says that the box was too small."""
    points = np.vstack([np.column_stack([each.x, each.y])[each.label > 0] for each in marks])
    low, high = (
        np.vstack([points, box[:2]]).min(axis=0),
        np.vstack([points + 1, box[2:]]).max(axis=0),
    )
    return Box(*low.tolist(), *high.tolist())


def _scribbles(shape: tuple[int, ...], scribbles: ArrayLike | None) -> Marks:
    if scribbles is None:
        return Marks(*np.empty((3, 0), np.int64))
    array = np.asarray(scribbles)
    if array.shape != shape[:2] or array.dtype.kind not in "iu":
        raise ValueError(f"scribbles must be integers of the picture's shape {shape[:2]}")
    rows = np.flatnonzero(array.max(axis=1) >= 0)
    marked = array[rows]
    places = np.flatnonzero(marked >= 0)
    row = places // shape[1]
    return Marks(places - row * shape[1], rows[row], marked.take(places).astype(np.int64))


def _clicks(shape: tuple[int, ...], clicks: Clicks | None) -> Marks:
    table = np.array([] if clicks is None else clicks, float)
    if table.size and (table.shape[1:] != (3,) or not (table >= 0).all()):
        raise ValueError("clicks must each be (x, y, class), and none of those negative")
    table = table.reshape(-1, 3)
    if (table[:, :2] >= (shape[1], shape[0])).any():
        raise ValueError(f"clicks must lie within the picture of {shape[1]} x {shape[0]} pixels")
    return Marks(*table.clip(max=2**31).astype(np.int64).T)


def _box(shape: tuple[int, ...], box: Sequence[float] | None) -> Box | None:
    if box is None:
        return None
    if np.shape(box) != (4,) or not np.isfinite(box).all():
        raise ValueError("box must be (x0, y0, x1, y1)")
    corners = np.sort(np.reshape(box, (2, 2)), axis=0).round().clip(0, (shape[1], shape[0]))
    if (corners[0] == corners[1]).any():
        raise ValueError(f"box must cover part of the picture of {shape[1]} x {shape[0]} pixels")
    return Box(*corners.astype(int).ravel().tolist())
