"""Where objects may be, and how far each extends: two ridge regressions on the examples."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np
from scipy import linalg

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.objects import boxes
from inkapp.image.objects.similar.views import Marked, View

_CENTRE_SAMPLES, _CENTRE_SCATTER, _CENTRE_WIDTH = 600, 0.3, 0.25
_EXAMPLE_WEIGHT, _CENTRE_RIDGE = 2, 2
_LEAST_HEAT = 0.04
_CELLS_A_PEAK, _PEAKS = 24, (150, 3000)

_AXES, _WHITENING = 40, 0.35
_GRID, _REACH = 5, 0.5
_JITTERS, _JITTER, _BOX_RIDGE = 1000, 0.16, 3
_STEPS, _LONGEST_STEP = 2, 0.5
_LONG = 2
"""The aspect beyond which a square is too far from an object to descend to it."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Boxes that may be objects.

    Attributes:
        heat: How much the middle of each is like an example's, which has about 1.
        unrest: How far the regression would still move each, in its own sides.
    """

    boxes: Floats
    heat: Floats
    unrest: Floats

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    def __getitem__(self, chosen: Ints | Bools) -> "Candidates":
        return Candidates(self.boxes[chosen], self.heat[chosen], self.unrest[chosen])


class Locator:
    """A filter for the centres of objects, and a regression that moves a box onto its object.

    The filter is an exemplar LDA: the whole picture counts as background,
    other objects and all. The regression is supervised descent.
    """

    def __init__(self, examples: Sequence[Marked], background: Floats) -> None:
        rng, count = np.random.default_rng(0), sum(len(each.boxes) for each in examples)
        around = [_around_centres(each, _CENTRE_SAMPLES // count + 2, rng) for each in examples]
        cells, nearness = map(np.concatenate, zip(*around, strict=True))
        moments = cells.T @ cells / len(cells)
        heat = _ridge(background + _EXAMPLE_WEIGHT * moments, cells.T @ nearness, _CENTRE_RIDGE)
        self._filter = heat[:, None] / max((cells[nearness == 1] @ heat).mean(), 1e-9)

        largest = len(moments) - _AXES, len(moments) - 1
        variances, axes = linalg.eigh(moments + 0.3 * background, subset_by_index=largest)
        self._axes = axes / np.maximum(variances, 1e-6) ** _WHITENING
        self._layouts: dict[View, View] = {}

        layouts, steps = [], []
        for each in examples:
            true = np.repeat(each.boxes, _JITTERS // count + 2, axis=0)
            noise = rng.normal(0, _JITTER, (len(true), 5))
            tried = _moved(true, noise[:, :4] * [0.7, 0.7, 1, 1] + noise[:, 4:] * [0, 0, 1, 1])
            layouts.append(self.layout(each.view, tried))
            steps.append(_steps(tried, true).astype(np.float32))
        x, y = np.concatenate(layouts), np.concatenate(steps)
        self._usual = x.mean(axis=0)
        x -= self._usual
        self._descent = _ridge(x.T @ x, x.T @ y, _BOX_RIDGE)

    def layout(self, view: View, found: Floats) -> Floats:
        """Describe what lies where in each box, by the principal components on a grid."""
        if view not in self._layouts:
            self._layouts[view] = view.projected(self._axes)
        grids = self._layouts[view].on_grid(found, _GRID, _REACH)
        return grids.reshape(len(found), _GRID**2 * _AXES)

    def candidates(self, examples: Marked) -> Candidates:
        """Start boxes like the examples' at each peak of the filter, and let them descend."""
        view, starts = examples.view, _starts(examples.boxes)
        response = view.projected(self._filter).cells[..., 0]
        heat = np.asarray(cv2.GaussianBlur(response, (0, 0), 0.6), np.float32)
        is_peak = (heat >= cv2.dilate(heat, np.ones((3, 3)))) & (heat > _LEAST_HEAT)
        hottest = np.argsort(-heat[is_peak])[: np.clip(heat.size // _CELLS_A_PEAK, *_PEAKS)]
        places = view.origin + view.step * np.argwhere(is_peak)[hottest, ::-1]
        found = boxes.about(places[:, None], starts).reshape(-1, 4)
        for _ in range(_STEPS):
            found = _moved(found, self._step(view, found))
        unrest = np.linalg.norm(self._step(view, found), axis=1)
        return Candidates(found, heat[is_peak][hottest].repeat(len(starts)), unrest)

    def _step(self, view: View, found: Floats) -> Floats:
        steps = (self.layout(view, found) - self._usual) @ self._descent
        return np.asarray(steps.clip(-_LONGEST_STEP, _LONGEST_STEP))


def _starts(examples: Floats) -> Floats:
    """Return the sides to start from: a square, and for long objects, lying and standing too."""
    sides = np.log(boxes.sides(examples))
    stretch = np.ptp(sides, axis=1).mean() / 2
    stretches = [0, stretch, -stretch] if stretch > np.log(_LONG) / 2 else [0]
    return np.asarray(np.exp(sides.mean() + np.outer(stretches, (1, -1))))


def _around_centres(marked: Marked, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return features from in and around each box, and how near each is to its centre."""
    offsets = rng.normal(0, _CENTRE_SCATTER, (len(marked.boxes), count, 2))
    offsets[:, 0] = 0
    places = boxes.centres(marked.boxes)[:, None] + offsets * boxes.sides(marked.boxes)[:, None]
    nearness = np.exp(-(offsets**2).sum(axis=2) / (2 * _CENTRE_WIDTH**2))
    return marked.view.at(places.reshape(-1, 2)), nearness.ravel().astype(np.float32)


def _ridge(moments: Floats, targets: Floats, share: float) -> Floats:
    """Solve normal equations, with a penalty that is a share of their mean variance."""
    penalty = share * np.trace(moments) / len(moments) + 1e-6
    moments[np.diag_indices_from(moments)] += penalty
    return np.asarray(linalg.cho_solve(linalg.cho_factor(moments), targets))


def _moved(found: Floats, steps: Floats) -> Floats:
    """Shift boxes by shares of their sides, and scale those by exponentials."""
    sides = boxes.sides(found)
    return boxes.about(boxes.centres(found) + steps[:, :2] * sides, sides * np.exp(steps[:, 2:]))


def _steps(start: Floats, end: Floats) -> Floats:
    sides = boxes.sides(start)
    shifts = (boxes.centres(end) - boxes.centres(start)) / sides
    return np.hstack([shifts, np.log(boxes.sides(end) / sides)])
