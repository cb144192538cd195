"""Putting a user's prompt to SAM the way that it was trained: one point at a time.

Masks here are on SAM's own grid, which is stretched over the window that it sees.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage

from inkapp.arrays import Bools, Floats
from inkapp.image.engine import Box, Marks, Prompt

Point = tuple[int, int, bool]
"""x and y in the window, and whether that pixel is in the object."""

Decode = Callable[[Sequence[Point], Box | None, Floats | None, bool], tuple[Floats, Floats]]

_GRID = (256, 256)
_NOTHING = -32.0
"""The logit of a class that has no marks."""

_KEPT_ANSWERS = 128
_MOST_CORRECTIONS = 8
_MOST_OBJECTS = 4
_TOLERANCE = 0.01
"""The share of a class's scribbles that may be wrong: strokes stray, and the grid is coarse."""

_FILLING_BOX = 0.6
"""A box over this share of the window may be taken for a request for the backdrop."""


@dataclass(frozen=True, eq=False)
class _Answer:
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
        return _share(self.logits > 1, self.logits > -1)


@dataclass(frozen=True, eq=False)
class _Wanted:
    """The cells that are marked as in the object, and as outside it."""

    inside: Bools
    outside: Bools

    def error(self, answer: _Answer) -> float:
        """The shares of the two kinds of mark that the answer contradicts, added up."""
        return _share(~answer.mask, self.inside) + _share(answer.mask, self.outside)


class Dialogue:
    """Asks about one window of a picture. Answers are kept, so a further click costs one more."""

    def __init__(self, decode: Decode, window: Box) -> None:
        self.window = window

        @lru_cache(_KEPT_ANSWERS)
        def ask(
            points: tuple[Point, ...], box: Box | None, previous: _Answer | None, several: bool
        ) -> list[_Answer]:
            masks, scores = decode(points, box, previous.logits if previous else None, several)
            return [_Answer(*each, points, box) for each in zip(masks, scores, strict=True)]

        self._ask = ask

    def logits(self, prompt: Prompt, label: int) -> Floats:
        """Return one class's logits on the grid. Marks of every other class are outside it."""
        drawn = prompt.marks.drawn(self.window, _GRID)
        wanted = _Wanted(drawn == label, (drawn >= 0) & (drawn != label))
        scribbled = prompt.scribbles.drawn(self.window, _GRID) >= 0
        clicks = self._points(prompt.clicks, label)
        first = next((click for click in clicks if click[2]), None)
        if prompt.box and prompt.background and prompt.labels == 2:
            answer = self._from_box(prompt.box)
        elif first:
            answer = self._from_point(first, wanted)
        elif wanted.inside.any():
            answer = self._from_point(self._middle(wanted.inside, True), wanted)
        else:
            return np.full(_GRID, _NOTHING, np.float32)
        for click in clicks:
            if click not in answer.points:
                answer = self._again(answer, click)
        if not scribbled.any():
            return answer.logits
        return self._cover(answer, _Wanted(wanted.inside & scribbled, wanted.outside & scribbled))

    def _from_point(self, point: Point, wanted: _Wanted) -> _Answer:
        """Of the readings that best fit all marks, take the whole object rather than a part."""
        readings = self._ask((point,), None, None, True)
        least = min(map(wanted.error, readings))
        fitting = [each for each in readings if wanted.error(each) <= least + _TOLERANCE]
        return max(fitting, key=_wholeness)

    def _from_box(self, box: Box) -> _Answer:
        window = self.window
        box = Box(*(edge - origin for edge, origin in zip(box, window[:2] * 2, strict=True)))
        answer = self._ask((), box, None, False)[0]
        height, width = window.shape
        cells = box.drawn(Box(0, 0, width, height), _GRID).slices
        held = answer.mask[cells]
        filling = held.size > _FILLING_BOX * answer.mask.size
        if filling and _rim(held) > max(0.5, float(held.mean())):
            # The mask is the backdrop, so the object is the hole in it.
            hole = np.zeros(_GRID, bool)
            hole[cells] = ~held
            answer = self._ask((self._middle(hole, True),), box, None, False)[0]
        return self._again(answer)

    def _cover(self, answer: _Answer, wanted: _Wanted) -> Floats:
        """Fit the answer to the scribbles, and add further objects for strokes that it leaves."""
        logits = self._corrected(answer, wanted).logits
        for _ in range(_MOST_OBJECTS - 1):
            if _share(logits <= 0, wanted.inside) <= 5 * _TOLERANCE:
                break
            rest = _Wanted(wanted.inside & (logits <= 0), wanted.outside)
            other = self._corrected(self._from_point(self._middle(rest.inside, True), rest), rest)
            if _share(other.mask, rest.outside) >= _share(other.mask, rest.inside):
                break
            logits = np.maximum(logits, other.logits)
        return logits

    def _corrected(self, answer: _Answer, wanted: _Wanted) -> _Answer:
        """Add a point where the mask most contradicts the scribbles, until it no longer does."""
        answers = [answer]
        while len(answers) <= _MOST_CORRECTIONS and wanted.error(answer) > _TOLERANCE:
            inside = _share(~answer.mask, wanted.inside) >= _share(answer.mask, wanted.outside)
            wrong = wanted.inside & ~answer.mask if inside else wanted.outside & answer.mask
            answer = self._again(answer, self._middle(wrong, inside))
            answers.append(answer)
        return min(answers, key=wanted.error)

    def _again(self, answer: _Answer, *more: Point) -> _Answer:
        """Pass the logits back. Even with no more points, that settles a mask's doubtful parts."""
        return self._ask((*answer.points, *more), answer.box, answer, False)[0]

    def _points(self, clicks: Marks, label: int) -> list[Point]:
        height, width = self.window.shape
        moved = zip(
            clicks.x - self.window.left, clicks.y - self.window.top, clicks.label, strict=True
        )
        return [
            (int(x), int(y), bool(each == label))
            for x, y, each in moved
            if 0 <= x < width and 0 <= y < height
        ]

    def _middle(self, cells: Bools, inside: bool) -> Point:
        """Return the cell of the largest connected part that is nearest to that part's centre."""
        parts, _ = ndimage.label(cells, np.ones((3, 3)))
        part = np.argwhere(parts == np.bincount(parts[cells]).argmax())
        cell = part[np.linalg.norm(part - part.mean(axis=0), axis=1).argmin()]
        y, x = (cell + 0.5) * self.window.shape / _GRID
        return int(x), int(y), inside


def bounds(mask: Bools, window: Box) -> Box | None:
    """Return the pixels that a mask over `window` spans, or None if it is empty."""
    if not mask.any():
        return None
    cells = np.argwhere(mask)
    top, left = (cells.min(axis=0) * window.shape // mask.shape).tolist()
    bottom, right = (-(-(cells.max(axis=0) + 1) * window.shape // mask.shape)).tolist()
    return Box(window.left + left, window.top + top, window.left + right, window.top + bottom)


def _wholeness(answer: _Answer) -> float:
    """Rank large, crisp masks first, unless they run along the window's edge as a backdrop does.

    SAM's own score favours parts, such as a shirt over the person, as they are easier to outline.
    """
    return float(answer.mask.mean() * answer.stability**0.5 * (1 - _rim(answer.mask)) ** 2)


def _rim(mask: Bools) -> float:
    """Return the share of the array's outermost cells that the mask holds."""
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())


def _share(mask: Bools, cells: Bools) -> float:
    return float(mask[cells].mean()) if cells.any() else 0
