"""Splitting a picture into its few main colours, with label costs choosing how many."""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats
from inkapp.image.energy import contrast_weights
from inkapp.image.palette import Palette
from inkapp.image.resizing import Pixels, averaged, enlarged, lab, shape_within
from inkapp.inference.facilities import open_facilities
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.progress import Progress

MOST_COLOURS = 12

LIGHTNESS = 0.4
"""Shading changes lightness more than hue, so lightness counts for less."""

NOTICEABLE = 14.0
"""Colours this far apart in CIELAB count as different."""

COST = 0.09
"""The price of a colour, as a share of the picture in which rare colours count for more."""

SMOOTHNESS = 0.2
_SAMPLED, _CUT = 200_000, 4_000_000


@dataclass(frozen=True, eq=False)
class MainColours:
    """Each pixel's index into the (k, 3) `colours`, which come commonest first."""

    labels: Pixels
    colours: Pixels


def main_colours(rgb: Pixels, progress: Progress) -> MainColours:
    stride = max(1, round(np.sqrt(rgb[..., 0].size / _SAMPLED)))
    centres = _choose(_perceived(rgb[::stride, ::stride]))
    small = averaged(rgb, shape_within(rgb.shape, _CUT))
    costs = (40 * _unlikeness(_perceived(small), centres)).astype(np.uint8)
    weights = [(40 * SMOOTHNESS * each).astype(np.uint8) for each in contrast_weights(small)[:2]]
    labels = minimise(Problem.on_grid(costs, weights), progress=progress).labels
    counts = np.bincount(labels.ravel())
    order = np.argsort(-counts, kind="stable")
    used = order[: np.count_nonzero(counts)]
    sums = np.column_stack([np.bincount(labels.ravel(), c) for c in small.reshape(-1, 3).T])
    colours = np.rint(sums[used] / counts[used, None]).astype(np.uint8)
    return MainColours(enlarged(np.argsort(order).astype(np.uint8)[labels], rgb.shape), colours)


def _perceived(rgb: Pixels) -> Floats:
    return np.asarray(lab(rgb) * np.array([LIGHTNESS, 1, 1], np.float32))


def _unlikeness(colours: Floats, centres: Floats) -> Floats:
    """For each colour and centre. It grows slowly, so that blends of two colours earn no label."""
    squared = np.stack([((colours - centre) ** 2).sum(axis=-1) for centre in centres], axis=-1)
    return np.asarray(np.log1p(squared / NOTICEABLE**2))


def _choose(pixels: Floats) -> Floats:
    """Offer every palette colour as a label. A pen covers little, so counts are damped."""
    palette = Palette.of(pixels)
    colours, counts = palette.colours.astype(np.float32), np.bincount(palette.index.ravel())
    costs = _unlikeness(colours, colours)
    weights = counts / ((costs < np.log(2)) @ counts) ** 0.75
    costs *= weights / weights.sum()
    price = COST
    while (chosen := open_facilities(costs, price)).sum() > MOST_COLOURS:
        price *= 1.3
    return colours[chosen]
