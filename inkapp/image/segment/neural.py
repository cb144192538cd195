"""The neural engine: prompting SAM 2.1, and taking its logits as costs.

SAM is prompted the way that it was trained, one point at a time. Its masks are on its own grid,
which is stretched over the window that it sees. torch is imported only when an engine is made.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, log2, prod

import cv2
import numpy as np
from scipy import ndimage

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image import extra
from inkapp.image.resizing import Pixels, shape_within
from inkapp.image.segment.engine import Evidence, Marks, PixelBox, Prompt
from inkapp.image.segment.readings import Readings, distinct, rim, stability
from inkapp.progress import Progress, silent

Point = tuple[int, int, bool]
"""x and y in the window, and whether that pixel is in the object."""

GRID = (256, 256)

_BACKDROP_RIM = 0.5
_SURE_SCORE, _SURE_STABILITY = 0.9, 0.65
_FILLING_BOX = 0.6
"""A box over this share of the window may be taken for a request for the backdrop."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """One of SAM's masks, with its predicted IoU and the prompts that led to it."""

    logits: Floats
    score: float
    points: tuple[Point, ...]
    box: PixelBox | None

    @property
    def mask(self) -> Bools:
        return self.logits > 0

    @property
    def is_sure(self) -> bool:
        return bool(self.score >= _SURE_SCORE and stability(self.logits) >= _SURE_STABILITY)

    def is_backdrop(self, cells: PixelBox) -> bool:
        """Whether a box nearly fills the window, and the mask holds its rim more than its body."""
        held = self.mask[cells.slices]
        filling = held.size > _FILLING_BOX * prod(GRID)
        return filling and rim(held) > max(_BACKDROP_RIM, float(held.mean()))

    def box_score(self, cells: PixelBox) -> float:
        """Rate the mask as the object in a box: sure, wide, within it, and clear of the edge."""
        span = bounds(self.mask[cells.slices], cells)
        if span is None or self.is_backdrop(cells):
            return 0
        spanned = prod(span.shape) / prod(cells.shape)
        within = self.mask[cells.slices].sum() / self.mask.sum()
        clear = 1 - rim(self.mask)
        return float(self.score * stability(self.logits) * spanned**0.5 * (within * clear) ** 2)


@dataclass(frozen=True, eq=False)
class MarkedCells:
    """The cells of SAM's grid that are marked as in the object, and as outside it."""

    inside: Bools
    outside: Bools

    def error(self, prediction: Prediction) -> float:
        """The shares of the two kinds of mark that the prediction contradicts, added up."""
        return share(~prediction.mask, self.inside) + share(prediction.mask, self.outside)


def bounds(mask: Bools, window: PixelBox) -> PixelBox | None:
    """Return the pixels that a mask over `window` spans, or None if it is empty."""
    if not mask.any():
        return None
    cells = np.argwhere(mask)
    top, left = (cells.min(axis=0) * window.shape // mask.shape).tolist()
    bottom, right = (-(-(cells.max(axis=0) + 1) * window.shape // mask.shape)).tolist()
    return PixelBox(window.left + left, window.top + top, window.left + right, window.top + bottom)


def share(mask: Bools, cells: Bools) -> float:
    """Return the share of the cells that the mask holds, or 0 if there are none."""
    return float(mask[cells].mean()) if cells.any() else 0


Decode = Callable[[Sequence[Point], PixelBox | None, Floats | None, bool], tuple[Floats, Floats]]

_NOTHING = -32.0
"""The logit of a class that has no marks."""

_UNMARKED = MarkedCells(np.zeros(GRID, bool), np.zeros(GRID, bool))

_KEPT_PREDICTIONS, _KEPT_READINGS = 128, 32
_MOST_CORRECTIONS = 8
_MOST_OBJECTS = 4
_TOLERANCE = 0.01
"""The share of a class's scribbles that may be wrong: strokes stray, and the grid is coarse."""


class Prompter:
    """An iterative prompter of SAM on one window of a picture.

    Predictions are cached, so a further click costs one run of the decoder.
    """

    def __init__(self, decode: Decode, window: PixelBox) -> None:
        self.window = window

        @lru_cache(_KEPT_PREDICTIONS)
        def predict(
            points: tuple[Point, ...],
            box: PixelBox | None,
            previous: Prediction | None,
            several: bool,
        ) -> list[Prediction]:
            masks, scores = decode(points, box, previous.logits if previous else None, several)
            return [Prediction(*each, points, box) for each in zip(masks, scores, strict=True)]

        @lru_cache(_KEPT_READINGS)
        def read(point: Point) -> tuple[Readings, list[Prediction]]:
            masks, scores = decode((point,), None, None, True)
            readings = Readings.of(masks, scores, point[:2], window.shape)
            pairs = zip(readings.logits, scores[readings.sources], strict=True)
            return readings, [Prediction(*each, (point,), None) for each in pairs]

        self._predict, self._read = predict, read

    def logits(self, prompt: Prompt, label: int) -> Floats:
        """Return one class's logits on the grid. Marks of every other class are outside it."""
        readings = self.readings(prompt, label)
        if not readings:
            return np.full(GRID, _NOTHING, np.float32)
        prediction = readings[prompt.reading % len(readings)]
        for click in self._points(prompt.clicks, label):
            if click not in prediction.points:
                prediction = self._again(prediction, click)
        scribbled = prompt.scribbles.drawn(self.window, GRID) >= 0
        if not scribbled.any():
            return prediction.logits
        marked = self._marked(prompt, label)
        return self._cover(
            prediction, MarkedCells(marked.inside & scribbled, marked.outside & scribbled)
        )

    def readings(self, prompt: Prompt, label: int) -> list[Prediction]:
        """List what the box, or else a class's first mark, may mean, from the likeliest.

        Once the user has chosen a reading, later marks leave the order alone.
        """
        marked = self._marked(prompt, label)
        judged = _UNMARKED if prompt.reading else marked
        if prompt.box and prompt.is_object:
            return self._from_box(prompt.box, judged, several=bool(prompt.reading))
        first = next((click for click in self._points(prompt.clicks, label) if click[2]), None)
        if first:
            return self._from_point(first, judged, prompt.sizes)
        return self._from_stroke(marked) if marked.inside.any() else []

    def _marked(self, prompt: Prompt, label: int) -> MarkedCells:
        drawn = prompt.marks.drawn(self.window, GRID)
        return MarkedCells(drawn == label, (drawn >= 0) & (drawn != label))

    def _from_stroke(self, marked: MarkedCells) -> list[Prediction]:
        return self._from_point(self._middle(marked.inside, True), marked)

    def _from_point(
        self, point: Point, marked: MarkedCells, sizes: Sequence[float] = ()
    ) -> list[Prediction]:
        """Rank the readings of a point. Those that best fit all marks come first."""
        readings, predictions = self._read(point)
        ranked = [predictions[index] for index in readings.ranked(sizes)]
        least = min(map(marked.error, ranked))
        return sorted(ranked, key=lambda each: marked.error(each) > least + _TOLERANCE)

    def _from_box(self, box: PixelBox, marked: MarkedCells, *, several: bool) -> list[Prediction]:
        """SAM knows only tight boxes. Given a loose one, it answers with scraps or the backdrop.

        So an unsure prediction competes with the objects at a few likely points of the box.
        Any but the best are worked out only if `several` are wanted.
        """
        cells = box.drawn(self.window, GRID)
        box = PixelBox(
            *(edge - origin for edge, origin in zip(box, self.window[:2] * 2, strict=True))
        )
        prediction = self._predict((), box, None, False)[0]
        is_settled = prediction.is_sure and not prediction.is_backdrop(cells)
        if is_settled and not several:
            return [self._again(prediction)]
        inside = np.zeros(GRID, bool)
        inside[cells.slices] = True
        candidates = self._predict((), box, None, True)
        largest = max(candidates, key=lambda each: each.mask.sum())
        places = (inside, inside & ~largest.mask, inside & prediction.mask)
        seeds = [self._deepest(each) for each in places if each.any()]
        rivals = [self._boxed(self._from_point(seed, marked)[0]) for seed in seeds]
        found = [self._again(prediction), *rivals, *(candidates if several else ())]
        contest = found[: 1 if is_settled else 1 + len(rivals)]
        best = max(contest, key=lambda each: each.box_score(cells))
        ranked = [best, *sorted(found, key=lambda each: -each.box_score(cells))]
        ranked = [each for each in ranked if each is best or each.box_score(cells)]
        return [ranked[index] for index in distinct([each.mask & inside for each in ranked])]

    def _boxed(self, prediction: Prediction) -> Prediction:
        """Prompt again with the mask's own bounds, so that its score compares with a box's."""
        height, width = self.window.shape
        tight = bounds(prediction.mask, PixelBox(0, 0, width, height))
        return self._predict(prediction.points, tight, prediction, False)[0]

    def _cover(self, prediction: Prediction, marked: MarkedCells) -> Floats:
        """Fit the prediction to the scribbles, and add more objects for strokes that it leaves."""
        logits = self._corrected(prediction, marked).logits
        for _ in range(_MOST_OBJECTS - 1):
            if share(logits <= 0, marked.inside) <= 5 * _TOLERANCE:
                break
            rest = MarkedCells(marked.inside & (logits <= 0), marked.outside)
            other = self._corrected(self._from_stroke(rest)[0], rest)
            if share(other.mask, rest.outside) >= share(other.mask, rest.inside):
                break
            logits = np.maximum(logits, other.logits)
        return logits

    def _corrected(self, prediction: Prediction, marked: MarkedCells) -> Prediction:
        """Add a point where the mask most contradicts the scribbles, until it no longer does."""
        predictions = [prediction]
        while len(predictions) <= _MOST_CORRECTIONS and marked.error(prediction) > _TOLERANCE:
            inside = share(~prediction.mask, marked.inside) >= share(
                prediction.mask, marked.outside
            )
            wrong = marked.inside & ~prediction.mask if inside else marked.outside & prediction.mask
            prediction = self._again(prediction, self._middle(wrong, inside))
            predictions.append(prediction)
        return min(predictions, key=marked.error)

    def _again(self, prediction: Prediction, *more: Point) -> Prediction:
        """Pass the logits back. Even with no more points, that settles a mask's doubtful parts."""
        return self._predict((*prediction.points, *more), prediction.box, prediction, False)[0]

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
    """The segmentation engine that is backed by SAM 2.1.

    Making one loads the model and encodes the picture, which takes seconds unless both are cached.

    Args:
        rgb: (height, width, 3) uint8.
        model: A name on the Hugging Face hub, or a folder. By default INKAPP_SAM, if that is set.
        coarse: Give up a little accuracy, to encode in a sixth of the time.
    """

    def __init__(
        self,
        rgb: Pixels,
        progress: Progress = silent,
        model: str | None = None,
        *,
        coarse: bool = False,
    ) -> None:
        extra.require_installed()
        progress(0, "Starting the neural engine")
        from inkapp.image.segment.sam import Sam

        source = model or os.environ.get("INKAPP_SAM") or DEFAULT_MODEL

        def view(window: PixelBox, progress: Progress = silent) -> Prompter:
            return Prompter(Sam(rgb[window.slices], source, progress, coarse=coarse).decode, window)

        self._whole = view(PixelBox(0, 0, rgb.shape[1], rgb.shape[0]), progress)
        self._zoomed = lru_cache(_KEPT_VIEWS)(view)

    def evidence(self, prompt: Prompt) -> Evidence:
        picture = window = self._whole.window
        logits = _logits(self._whole, prompt)
        readings = len(self._whole.readings(prompt, 1)) if prompt.is_object else 1
        if prompt.background:
            closer = zoom_window(_extent(prompt, logits, picture), picture)
            if closer != picture:
                if prompt.reading % readings:  # A closer view has other readings.
                    prompt = replace(prompt, box=bounds(logits[1] > 0, picture))
                prompt = replace(prompt, reading=0)
                detail = _logits(self._zoomed(closer), prompt)
                if prompt.box or not _runs_out(detail, closer, picture):
                    logits, window = detail, closer
        height, width = shape_within(window.shape, _WORKING_PIXELS)
        costs = np.stack([cv2.resize(-each, (width, height)) for each in logits], axis=2)
        return Evidence(costs, window, _WEIGHT, readings=readings)


def zoom_window(extent: PixelBox, picture: PixelBox) -> PixelBox:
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
    return PixelBox(left, top, min(left + side, picture.right), min(top + side, picture.bottom))


def _logits(prompter: Prompter, prompt: Prompt) -> Floats:
    """Return (labels, h, w) logits. The background is whatever no class claims, so it has 0."""
    found = [prompter.logits(prompt, label) for label in range(prompt.background, prompt.labels)]
    return np.stack([np.zeros_like(found[0]), *found] if prompt.background else found)


def _extent(prompt: Prompt, logits: Floats, picture: PixelBox) -> PixelBox:
    """Bound all that is not background, by the user's word or else by SAM's."""
    marks = prompt.marks
    x, y = marks.x[marks.label > 0], marks.y[marks.label > 0]
    if box := prompt.box or bounds(logits.max(axis=0) > 0, picture):
        x, y = np.append(x, (box.left, box.right - 1)), np.append(y, (box.top, box.bottom - 1))
    return PixelBox(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)


def _runs_out(logits: Floats, window: PixelBox, picture: PixelBox) -> bool:
    """Whether a mask reaches an edge of the window beyond which the picture goes on."""
    found = bounds(logits.max(axis=0) > 0, window)
    return found is not None and any(
        reach == edge != limit for reach, edge, limit in zip(found, window, picture, strict=True)
    )
