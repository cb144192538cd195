"""Judging SAM's masks. They are on its own grid, which is stretched over the window it sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.image.engine import Box

Point = tuple[int, int, bool]
"""x and y in the window, and whether that pixel is in the object."""

GRID = (256, 256)

_BACKDROP_RIM = 0.5
_SURE_SCORE, _SURE_STABILITY = 0.9, 0.65
_FILLING_BOX = 0.6
"""A box over this share of the window may be taken for a request for the backdrop."""

_RIM_INSET = 3
"""Rims are looked at this many cells in, as SAM often leaves out the outermost."""


@dataclass(frozen=True, eq=False)
class Answer:
    """A mask, the IoU that SAM expects of it, and the prompts that led to it."""

    logits: Floats
    score: float
    points: tuple[Point, ...]
    box: Box | None

    @property
    def mask(self) -> Bools:
        return self.logits > 0

    @property
    def stability(self) -> float:
        """Near 1 if the mask barely depends on where the logits are cut."""
        return share(self.logits > 1, self.logits > -1)

    @property
    def is_sure(self) -> bool:
        return bool(self.score >= _SURE_SCORE and self.stability >= _SURE_STABILITY)

    def is_backdrop(self, cells: Box) -> bool:
        """Whether a box nearly fills the window, and the mask holds its rim more than its body."""
        held = self.mask[cells.slices]
        filling = held.size > _FILLING_BOX * prod(GRID)
        return filling and _rim(held) > max(_BACKDROP_RIM, float(held.mean()))

    def fit(self, cells: Box) -> float:
        """Rate the mask as the object in a box: sure, wide, within it, and clear of the edge."""
        span = bounds(self.mask[cells.slices], cells)
        if span is None or self.is_backdrop(cells):
            return 0
        spanned = prod(span.shape) / prod(cells.shape)
        within = self.mask[cells.slices].sum() / self.mask.sum()
        clear = 1 - _rim(self.mask)
        return float(self.score * self.stability * spanned**0.5 * (within * clear) ** 2)


@dataclass(frozen=True, eq=False)
class Wanted:
    """The cells that are marked as in the object, and as outside it."""

    inside: Bools
    outside: Bools

    def error(self, answer: Answer) -> float:
        """The shares of the two kinds of mark that the answer contradicts, added up."""
        return share(~answer.mask, self.inside) + share(answer.mask, self.outside)


def whole_object(readings: Sequence[Answer]) -> Answer:
    """Choose a large, crisp reading of a point that does not run along the window's edge.

    SAM's own score favours parts, such as a shirt over the person, as they are easier to outline.
    It decides only whether the whole backdrop can have been meant.
    """
    best = max(readings, key=lambda each: each.score)
    return max(
        (each for each in readings if each is best or _rim(each.mask) < _BACKDROP_RIM),
        key=lambda each: each.mask.mean() * each.stability**0.5 * (1 - 0.9 * _rim(each.mask)) ** 2,
    )


def bounds(mask: Bools, window: Box) -> Box | None:
    """Return the pixels that a mask over `window` spans, or None if it is empty."""
    if not mask.any():
        return None
    cells = np.argwhere(mask)
    top, left = (cells.min(axis=0) * window.shape // mask.shape).tolist()
    bottom, right = (-(-(cells.max(axis=0) + 1) * window.shape // mask.shape)).tolist()
    return Box(window.left + left, window.top + top, window.left + right, window.top + bottom)


def share(mask: Bools, cells: Bools) -> float:
    """Return the share of the cells that the mask holds, or 0 if there are none."""
    return float(mask[cells].mean()) if cells.any() else 0


def _rim(mask: Bools) -> float:
    inner = mask[_RIM_INSET:-_RIM_INSET, _RIM_INSET:-_RIM_INSET]
    return float(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).mean())
