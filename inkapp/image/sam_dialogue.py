"""Putting a user's prompt to SAM the way that it was trained: one point at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy import ndimage

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.engine import Box, Marks, Prompt
from inkapp.image.sam_answers import GRID, Answer, Point, Wanted, bounds, share, whole_object

Decode = Callable[[Sequence[Point], Box | None, Floats | None, bool], tuple[Floats, Floats]]

_NOTHING = -32.0
"""The logit of a class that has no marks."""

_KEPT_ANSWERS = 128
_MOST_CORRECTIONS = 8
_MOST_OBJECTS = 4
_TOLERANCE = 0.01
"""The share of a class's scribbles that may be wrong: strokes stray, and the grid is coarse."""


class Dialogue:
    """Asks about one window of a picture. Answers are kept, so a further click costs one more."""

    def __init__(self, decode: Decode, window: Box) -> None:
        self.window = window

        @lru_cache(_KEPT_ANSWERS)
        def ask(
            points: tuple[Point, ...], box: Box | None, previous: Answer | None, several: bool
        ) -> list[Answer]:
            masks, scores = decode(points, box, previous.logits if previous else None, several)
            return [Answer(*each, points, box) for each in zip(masks, scores, strict=True)]

        self._ask = ask

    def logits(self, prompt: Prompt, label: int) -> Floats:
        """Return one class's logits on the grid. Marks of every other class are outside it."""
        drawn = prompt.marks.drawn(self.window, GRID)
        wanted = Wanted(drawn == label, (drawn >= 0) & (drawn != label))
        scribbled = prompt.scribbles.drawn(self.window, GRID) >= 0
        clicks = self._points(prompt.clicks, label)
        first = next((click for click in clicks if click[2]), None)
        if prompt.box and prompt.background and prompt.labels == 2:
            answer = self._from_box(prompt.box, wanted)
        elif first:
            answer = self._from_point(first, wanted)
        elif wanted.inside.any():
            answer = self._from_point(self._middle(wanted.inside, True), wanted)
        else:
            return np.full(GRID, _NOTHING, np.float32)
        for click in clicks:
            if click not in answer.points:
                answer = self._again(answer, click)
        if not scribbled.any():
            return answer.logits
        return self._cover(answer, Wanted(wanted.inside & scribbled, wanted.outside & scribbled))

    def _from_point(self, point: Point, wanted: Wanted) -> Answer:
        """Of the readings that best fit all marks, take the whole object rather than a part."""
        readings = self._ask((point,), None, None, True)
        least = min(map(wanted.error, readings))
        return whole_object([each for each in readings if wanted.error(each) <= least + _TOLERANCE])

    def _from_box(self, box: Box, wanted: Wanted) -> Answer:
        """SAM knows only tight boxes. Given a loose one, it answers with scraps or the backdrop.

        So an unsure answer competes with the objects at a few likely points of the box.
        """
        cells = box.drawn(self.window, GRID)
        box = Box(*(edge - origin for edge, origin in zip(box, self.window[:2] * 2, strict=True)))
        answer = self._ask((), box, None, False)[0]
        if answer.is_sure and not answer.is_backdrop(cells):
            return self._again(answer)
        inside = np.zeros(GRID, bool)
        inside[cells.slices] = True
        largest = max(self._ask((), box, None, True), key=lambda each: each.mask.sum())
        places = (inside, inside & ~largest.mask, inside & answer.mask)
        seeds = [self._deepest(each) for each in places if each.any()]
        rivals = [self._boxed(self._from_point(seed, wanted)) for seed in seeds]
        return max([self._again(answer), *rivals], key=lambda each: each.fit(cells))

    def _boxed(self, answer: Answer) -> Answer:
        """Ask again with the mask's own bounds, which makes its score comparable with a box's."""
        height, width = self.window.shape
        tight = bounds(answer.mask, Box(0, 0, width, height))
        return self._ask(answer.points, tight, answer, False)[0]

    def _cover(self, answer: Answer, wanted: Wanted) -> Floats:
        """Fit the answer to the scribbles, and add further objects for strokes that it leaves."""
        logits = self._corrected(answer, wanted).logits
        for _ in range(_MOST_OBJECTS - 1):
            if share(logits <= 0, wanted.inside) <= 5 * _TOLERANCE:
                break
            rest = Wanted(wanted.inside & (logits <= 0), wanted.outside)
            other = self._corrected(self._from_point(self._middle(rest.inside, True), rest), rest)
            if share(other.mask, rest.outside) >= share(other.mask, rest.inside):
                break
            logits = np.maximum(logits, other.logits)
        return logits

    def _corrected(self, answer: Answer, wanted: Wanted) -> Answer:
        """Add a point where the mask most contradicts the scribbles, until it no longer does."""
        answers = [answer]
        while len(answers) <= _MOST_CORRECTIONS and wanted.error(answer) > _TOLERANCE:
            inside = share(~answer.mask, wanted.inside) >= share(answer.mask, wanted.outside)
            wrong = wanted.inside & ~answer.mask if inside else wanted.outside & answer.mask
            answer = self._again(answer, self._middle(wrong, inside))
            answers.append(answer)
        return min(answers, key=wanted.error)

    def _again(self, answer: Answer, *more: Point) -> Answer:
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
        return self._point(part[np.linalg.norm(part - part.mean(axis=0), axis=1).argmin()], inside)

    def _deepest(self, cells: Bools) -> Point:
        """Return a point in the object, as far as can be from the region's edge."""
        depth = ndimage.distance_transform_edt(np.pad(cells, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        return self._point(deepest[len(deepest) // 2], True)

    def _point(self, cell: Ints, inside: bool) -> Point:
        y, x = (cell + 0.5) * self.window.shape / GRID
        return int(x), int(y), inside
