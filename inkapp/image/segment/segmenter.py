"""Segmenting a picture from scribbles, a box or clicks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Bools, Ints
from inkapp.image import extra
from inkapp.image.extra import ENGINES
from inkapp.image.labelled import checked_rgb
from inkapp.image.resizing import Pixels, enlarged, shape_within
from inkapp.image.segment import neural
from inkapp.image.segment.classic import ClassicEngine
from inkapp.image.segment.colours import MainColours, main_colours
from inkapp.image.segment.energy import pixel_energy
from inkapp.image.segment.engine import Clicks, Engine, Marks, PixelBox, Prompt, read_prompt
from inkapp.image.segment.flooding import stable_region
from inkapp.image.segment.refining import ThinStructures, pyramid, refine
from inkapp.inference.minimise import minimise
from inkapp.inference.proofs.persistency import Watch
from inkapp.progress import Progress, silent

_WATCHED_PIXELS = 300_000
_CLICKS_ACROSS = 80


@dataclass(frozen=True, eq=False)
class ExactSegmentation:
    """A segmentation, and whether it is certified.

    `optimal` says that the cut at the working size is proved to minimise its energy.
    """

    labels: Pixels
    optimal: bool


@dataclass(frozen=True, eq=False)
class _Pyramid:
    """An image pyramid of part of a picture, and the thin structures that its top misses."""

    pictures: list[Pixels]
    thin: ThinStructures

    @classmethod
    def of(cls, rgb: Pixels, shape: tuple[int, int]) -> "_Pyramid":
        pictures = pyramid(rgb, shape)
        return cls(pictures, ThinStructures(pictures[0], rgb))


class Segmenter:
    """An interactive segmenter for one picture.

    It does the picture's work once, then answers any prompts, on one thread at a time.

    Args:
        rgb: (height, width, 3) uint8.
        engine: "classic", "neural", or "auto" for neural where that is installed. If it then fails
            to load, the cause is logged as a warning and classic answers.
    """

    def __init__(self, rgb: ArrayLike, engine: str = "auto", progress: Progress = silent) -> None:
        self._rgb = rgb = checked_rgb(rgb)
        if engine not in ENGINES:
            raise ValueError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
        self._engine = _load_engine(rgb, engine, progress)
        self._pyramid = lru_cache(2)(
            lambda window, shape: _Pyramid.of(np.ascontiguousarray(rgb[window.slices]), shape)
        )

    def use(self, engine: Engine) -> None:
        """Answer from now on with an engine that was made for this picture."""
        self._engine = engine

    def segment(
        self,
        scribbles: ArrayLike | None = None,
        box: Sequence[float] | None = None,
        clicks: Clicks | None = None,
        *,
        sizes: Sequence[float] = (),
        reading: int = 0,
        smoothness: float = 1.0,
        progress: Progress = silent,
    ) -> Pixels:
        """Return each pixel's class, as uint8. Marked pixels keep theirs.

        Args:
            scribbles: An integer class for each pixel, -1 where unmarked. Class 0 is background.
            box: (x0, y0, x1, y1), half-open, around an object that becomes class 1.
            clicks: Every (x, y, class) so far: 1 on the object, 0 off it.
            sizes: Those of other objects of the kind, each the square root of its box's area.
                They help to choose what the first click means.
            reading: 0 for the likeliest reading of the box or the first click, 1 for the next,
                and so on, round and round.
            smoothness: Multiplies the cost of boundaries.
        """
        asked = read_prompt(self._rgb.shape, scribbles, box, clicks, sizes, reading)
        return self._solve(*asked, smoothness, progress, "expansion").labels

    def count_readings(
        self,
        scribbles: ArrayLike | None = None,
        box: Sequence[float] | None = None,
        clicks: Clicks | None = None,
        *,
        sizes: Sequence[float] = (),
    ) -> int:
        """Tell how many readings `segment` goes through for these arguments."""
        prompt, _ = read_prompt(self._rgb.shape, scribbles, box, clicks, sizes)
        return self._engine.evidence(replace(prompt, reading=1)).readings if prompt.is_object else 1

    def solve_exactly(
        self,
        scribbles: ArrayLike | None = None,
        box: Sequence[float] | None = None,
        clicks: Clicks | None = None,
        *,
        sizes: Sequence[float] = (),
        reading: int = 0,
        smoothness: float = 1.0,
        progress: Progress = silent,
        watch: Watch | None = None,
        time_limit: float | None = None,
    ) -> ExactSegmentation:
        """As `segment`, but prove the optimum. `watch` sees the whole picture, reduced."""
        asked = read_prompt(self._rgb.shape, scribbles, box, clicks, sizes, reading)
        return self._solve(*asked, smoothness, progress, "exact", watch, time_limit)

    def main_colours(self, progress: Progress = silent) -> MainColours:
        """Split the picture into its few main colours."""
        return main_colours(self._rgb, progress)

    def _solve(
        self,
        prompt: Prompt,
        classes: Ints,
        smoothness: float,
        progress: Progress,
        method: str,
        watch: Watch | None = None,
        time_limit: float | None = None,
        *,
        widened: bool = False,
    ) -> ExactSegmentation:
        if not 0 <= smoothness <= 1000:
            raise ValueError(f"smoothness must be from 0 to 1000, not {smoothness}")
        size = self._rgb.shape[:2]
        if prompt.labels == 1:
            return ExactSegmentation(np.zeros(size, np.uint8), True)
        evidence = self._engine.evidence(_with_wide_click(prompt, size) if widened else prompt)
        window, shape = evidence.window, (len(evidence.costs), evidence.costs.shape[1])
        levels = self._pyramid(window, shape)

        def show(proved: Ints) -> None:
            assert watch is not None
            view = np.zeros(shape_within(size, _WATCHED_PIXELS), np.int16)
            part = view[window.drawn(PixelBox(0, 0, *size[::-1]), view.shape).slices]
            part[:] = enlarged(np.append(classes, -1)[proved].reshape(shape), part.shape)
            watch(view)

        marks = prompt.marks.drawn(window, shape)
        problem = pixel_energy(levels.pictures[0], evidence, marks, prompt.box, smoothness)
        result = minimise(problem, method, time_limit, progress, show if watch else None)
        coarse, optimal = result.labels.astype(np.uint8), result.optimal
        if evidence.one_object:
            coarse = _main_parts(coarse, marks == 1)
            if not prompt.box and len(prompt.marks) == 1 == np.count_nonzero(coarse):
                if not widened:
                    solving = smoothness, progress, method, watch, time_limit
                    return self._solve(prompt, classes, *solving, widened=True)
                # The engine sees no object here, as with one dim cell among many.
                [[y, x]] = np.argwhere(coarse).tolist()
                coarse, optimal = stable_region(levels.pictures[0], x, y), False
        labels = refine(coarse, levels.pictures, prompt.labels, progress)
        levels.thin.restore(labels, coarse, marks)
        labels = _as_stated(labels, window, prompt, size)
        if classes[-1] != prompt.labels - 1:
            labels = cv2.LUT(labels, np.resize(classes, 256))
        return ExactSegmentation(labels, optimal)


def _with_wide_click(prompt: Prompt, size: tuple[int, ...]) -> Prompt:
    """A click that finds nothing has hit a scratch or a speck, so mark what is around it too."""
    offsets = np.mgrid[-1:2, -1:2].reshape(2, -1) * max(size) // _CLICKS_ACROSS
    y = (prompt.marks.y + offsets[0]).clip(0, size[0] - 1)
    x = (prompt.marks.x + offsets[1]).clip(0, size[1] - 1)
    return replace(prompt, clicks=Marks(x, y, np.ones_like(x)))


def _main_parts(mask: Pixels, marked: Bools) -> Pixels:
    _, parts, measures, _ = cv2.connectedComponentsWithStats(mask)
    areas = np.append(0, measures[1:, cv2.CC_STAT_AREA])
    kept = np.isin(range(len(areas)), parts[marked]) if marked.any() else areas > areas.max() / 5
    return np.asarray(kept[np.asarray(parts, np.int32)] & mask)


def _as_stated(labels: Pixels, window: PixelBox, prompt: Prompt, size: tuple[int, ...]) -> Pixels:
    """Place a window's labels in the picture, and make the box and the marks hold to the pixel."""
    if window.shape != size:
        labels, inner = np.zeros(size, np.uint8), labels
        labels[window.slices] = inner
    marks = prompt.marks
    if prompt.box:
        left, top, right, bottom = prompt.box
        labels[:top] = labels[bottom:] = labels[:, :left] = labels[:, right:] = 0
    labels[marks.y, marks.x] = marks.label
    return labels


def _load_engine(rgb: Pixels, name: str, progress: Progress) -> Engine:
    def classic() -> Engine:
        return ClassicEngine(rgb)

    return extra.load(name, lambda: neural.NeuralEngine(rgb, progress), classic)
