"""The interface of a segmentation engine: a prompt in, unary costs out.

`read_prompt` validates the caller's scribbles, box and clicks, and numbers their classes as labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Floats, Ints


class PixelBox(NamedTuple):
    """An axis-aligned rectangle of whole pixels, half-open."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def drawn(self, window: "PixelBox", shape: tuple[int, int]) -> "PixelBox":
        """Return the pixels that this box touches in a resized view of part of the picture."""
        low, high = (np.reshape(self, (2, 2)) - window[:2]) * np.divide(shape, window.shape)[::-1]
        sides = np.clip([np.floor(low), np.ceil(high)], 0, shape[::-1])
        return PixelBox(*sides.astype(int).ravel().tolist())


@dataclass(frozen=True, eq=False)
class Marks:
    """Pixels whose label the user gave, as three (n,) arrays."""

    x: Ints
    y: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.label)

    def drawn(self, window: PixelBox, shape: tuple[int, int]) -> Ints:
        """Draw the marks on a resized view of part of the picture, with -1 where there is none."""
        height, width = window.shape
        # Each axis has one more place at its end, which takes the marks outside the window.
        rows = np.pad(np.arange(height) * shape[0] // height, 1, constant_values=shape[0])
        columns = np.pad(np.arange(width) * shape[1] // width, 1, constant_values=shape[1])
        places = (rows * (shape[1] + 1)).take(self.y - (window.top - 1), mode="clip")
        places += columns.take(self.x - (window.left - 1), mode="clip")
        drawn = np.full((shape[0] + 1, shape[1] + 1), -1, np.int16)
        drawn.ravel()[places] = self.label
        return drawn[:-1, :-1].copy()


@dataclass(frozen=True, eq=False)
class Prompt:
    """The user's scribbles, clicks and box on a picture, in its own pixels.

    Attributes:
        labels: How many there are, at least 2. Marks number them from 0.
        background: Whether label 0 is the background. It may then have no marks.
        scribbles: In row-major order.
        clicks: Oldest first.
        box: Holds all that is not background, apart from marks. Label 1 may then have no marks.
        sizes: Those of other objects like the one that is meant, as `readings.size_of` gives them.
        reading: How many likelier readings of the box or the first click to pass over. After the
            last comes the first again.
    """

    labels: int
    background: bool
    scribbles: Marks
    clicks: Marks
    box: PixelBox | None
    sizes: tuple[float, ...] = ()
    reading: int = 0

    @property
    def is_object(self) -> bool:
        """Whether it sets one thing against the background."""
        return self.background and self.labels == 2

    @cached_property
    def marks(self) -> Marks:
        """The scribbles, then the clicks."""
        both = zip(vars(self.scribbles).values(), vars(self.clicks).values(), strict=True)
        return Marks(*map(np.concatenate, both))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The unaries of a contrast-sensitive Potts energy.

    The segmenter adds the marks and the box as hard constraints, cuts at the size of `costs`, and
    then cuts the boundary again at full size.

    Attributes:
        costs: (h, w, labels) over `window`, at any size up to the window's own.
        window: The part of the picture that `costs` covers. The rest has label 0.
        weight: What a boundary costs between two neighbours of the same colour.
        one_object: Whether to drop parts of label 1 that hold no mark or, without marks, are small.
        readings: How many ways the engine sees to read the box or the first click.
    """

    costs: Floats
    window: PixelBox
    weight: float
    one_object: bool = False
    readings: int = 1


class Engine(Protocol):
    """A source of unary costs for prompts on one picture.

    The answer depends on the prompt alone, not on earlier ones.
    """

    def evidence(self, prompt: Prompt) -> Evidence: ...


MOST_CLASS = 254

Clicks = Sequence[tuple[float, float, int]]


def read_prompt(
    shape: tuple[int, ...],
    scribbles: ArrayLike | None,
    box: Sequence[float] | None,
    clicks: Clicks | None,
    sizes: Sequence[float] = (),
    reading: int = 0,
) -> tuple[Prompt, Ints]:
    """Return the prompt, and the class of each label. Bad arguments raise `ValueError`.

    Class 0 is the background. It is assumed beside a box, clicks, or marks of only one class.
    """
    drawn, clicked, bounds = _scribbles(shape, scribbles), _clicks(shape, clicks), _box(shape, box)
    if not (len(drawn) or len(clicked) or bounds):
        raise ValueError("mark something first: give scribbles, a box or clicks")
    if not all(0 < size < np.inf for size in sizes):
        raise ValueError("sizes must be positive numbers of pixels")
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
    prompt = Prompt(
        int(present.sum()), bool(present[0]), drawn, clicked, bounds, (*sizes,), reading
    )
    return prompt, np.flatnonzero(present).astype(np.uint8)


def _widened(box: PixelBox, *marks: Marks) -> PixelBox:
    """A mark of an object outside the box says that the box was too small."""
    points = np.vstack([np.column_stack([each.x, each.y])[each.label > 0] for each in marks])
    low, high = (
        np.vstack([points, box[:2]]).min(axis=0),
        np.vstack([points + 1, box[2:]]).max(axis=0),
    )
    return PixelBox(*low.tolist(), *high.tolist())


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


def _box(shape: tuple[int, ...], box: Sequence[float] | None) -> PixelBox | None:
    if box is None:
        return None
    if np.shape(box) != (4,) or not np.isfinite(box).all():
        raise ValueError("box must be (x0, y0, x1, y1)")
    corners = np.sort(np.reshape(box, (2, 2)), axis=0).round().clip(0, (shape[1], shape[0]))
    if (corners[0] == corners[1]).any():
        raise ValueError(f"box must cover part of the picture of {shape[1]} x {shape[0]} pixels")
    return PixelBox(*corners.astype(int).ravel().tolist())
