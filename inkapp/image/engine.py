"""What the segmenter asks of an engine, and what the engine answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from inkapp.arrays import Floats, Ints


class Box(NamedTuple):
    """Whole pixels, half-open."""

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

    def drawn(self, window: "Box", shape: tuple[int, int]) -> "Box":
        """Return the pixels that this box touches in a resized view of part of the picture."""
        low, high = (np.reshape(self, (2, 2)) - window[:2]) * np.divide(shape, window.shape)[::-1]
        sides = np.clip([np.floor(low), np.ceil(high)], 0, shape[::-1])
        return Box(*sides.astype(int).ravel().tolist())


@dataclass(frozen=True, eq=False)
class Marks:
    """Pixels whose label the user gave, as three (n,) arrays."""

    x: Ints
    y: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.label)

    def drawn(self, window: Box, shape: tuple[int, int]) -> Ints:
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
    """What the user said of a picture, in its own pixels.

    Attributes:
        labels: How many there are, at least 2. Marks number them from 0.
        background: Whether label 0 is the background. It may then have no marks.
        scribbles: In row-major order.
        clicks: Oldest first.
        box: Holds all that is not background, apart from marks. Label 1 may then have no marks.
    """

    labels: int
    background: bool
    scribbles: Marks
    clicks: Marks
    box: Box | None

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
    """

    costs: Floats
    window: Box
    weight: float
    one_object: bool = False


class Engine(Protocol):
    """Made for one picture. The answer depends on the prompt alone, not on earlier ones."""

    def evidence(self, prompt: Prompt) -> Evidence: ...
