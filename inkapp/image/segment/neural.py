"""Judging SAM's masks. They are on its own grid, which is stretched over the window it sees.

Putting a user's prompt to SAM the way that it was trained: one point at a time.

The neural engine: SAM 2.1's logits as costs. torch is imported only when an engine is made.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log2, prod

import cv2
import numpy as np
from scipy import ndimage

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image import extra
from inkapp.image.resizing import Pixels, shape_within
from inkapp.image.segment.engine import Box, Evidence, Marks, Prompt
from inkapp.progress import Progress, silent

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


DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"

_WEIGHT = 2.0
"""The cost of a boundary, in logits. A heavier cut rounds off what SAM got right."""

_WORKING_PIXELS = 400_000
_SMALLEST_ZOOM = 640
"""The side in pixels of the closest view. A picture under twice as long is only seen whole."""

_KEPT_VIEWS = 3


class NeuralEngine:
    """Loads the model and encodes the picture, which takes seconds unless both are cached.

    Args:
        rgb: (height, width, 3) uint8.
        model: A name on the Hugging Face hub, or a folder. By default INKAPP_SAM, if that is set.
    """

    def __init__(self, rgb: Pixels, progress: Progress = silent, model: str | None = None) -> None:
        extra.require_installed()
        progress(0, "Starting the neural engine")
        from inkapp.image.segment.sam import Sam

        source = model or os.environ.get("INKAPP_SAM") or DEFAULT_MODEL
        picture = Box(0, 0, rgb.shape[1], rgb.shape[0])
        self._whole = Dialogue(Sam(rgb, source, progress).decode, picture)
        self._zoomed = lru_cache(_KEPT_VIEWS)(
            lambda window: Dialogue(Sam(rgb[window.slices], source, silent).decode, window)
        )

    def evidence(self, prompt: Prompt) -> Evidence:
        picture = window = self._whole.window
        logits = _logits(self._whole, prompt)
        if prompt.background:
            closer = zoom_window(_extent(prompt, logits, picture), picture)
            if closer != picture:
                detail = _logits(self._zoomed(closer), prompt)
                if prompt.box or not _runs_out(detail, closer, picture):
                    logits, window = detail, closer
        height, width = shape_within(window.shape, _WORKING_PIXELS)
        costs = np.stack([cv2.resize(-each, (width, height)) for each in logits], axis=2)
        return Evidence(costs, window, _WEIGHT)


def zoom_window(extent: Box, picture: Box) -> Box:
    """Return a view with room around a small `extent`, or else the whole picture.

    Each view costs an encoding, so sizes and places are rounded for later clicks to share one.
    """
    side = _SMALLEST_ZOOM << max(0, ceil(log2(2 * max(extent.shape) / _SMALLEST_ZOOM)))
    if 2 * side > max(picture.shape):
        return picture

    def start(low: int, high: int, limit: int) -> int:
        step = side // 4
        return max(0, min(round((low + high - side) / 2 / step) * step, limit - side))

    left = start(extent.left, extent.right, picture.right)
    top = start(extent.top, extent.bottom, picture.bottom)
    return Box(left, top, min(left + side, picture.right), min(top + side, picture.bottom))


def _logits(dialogue: Dialogue, prompt: Prompt) -> Floats:
    """Return (labels, h, w) logits. The background is whatever no class claims, so it has 0."""
    found = [dialogue.logits(prompt, label) for label in range(prompt.background, prompt.labels)]
    return np.stack([np.zeros_like(found[0]), *found] if prompt.background else found)


def _extent(prompt: Prompt, logits: Floats, picture: Box) -> Box:
    """Bound all that is not background, by the user's word or else by SAM's."""
    marks = prompt.marks
    x, y = marks.x[marks.label > 0], marks.y[marks.label > 0]
    if box := prompt.box or bounds(logits.max(axis=0) > 0, picture):
        x, y = np.append(x, (box.left, box.right - 1)), np.append(y, (box.top, box.bottom - 1))
    return Box(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)


def _runs_out(logits: Floats, window: Box, picture: Box) -> bool:
    """Whether a mask reaches an edge of the window beyond which the picture goes on."""
    found = bounds(logits.max(axis=0) > 0, window)
    return found is not None and any(
        reach == edge != limit for reach, edge, limit in zip(found, window, picture, strict=True)
    )
