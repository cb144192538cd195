"""Colour quantisation: a palette with Gaussian mixtures over it, and a picture's main colours.

Label costs choose both the number of components and the number of main colours.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.image.resizing import Pixels, averaged, enlarged, lab, shape_within
from inkapp.image.segment.energy import contrast_weights
from inkapp.inference.cuts.moves import open_facilities
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem
from inkapp.progress import Progress

LEVELS = 8
"""The palette has up to 2 ** LEVELS colours."""

COMPONENT_COST = 0.08
"""A mixture gains a component if that saves this many nats a pixel."""

_PARTS = 1, 3, 6, 12
_NOISE = 1.5


@dataclass(frozen=True, eq=False)
class Palette:
    """A picture's colours, quantised to a few hundred.

    `colours` is (p, 3), and `index` gives each pixel's. Near indices are near colours.
    """

    colours: Floats
    spreads: Floats
    index: Ints

    @classmethod
    def of(cls, pixels: Floats) -> "Palette":
        flat = pixels.reshape(-1, 3)
        leaves = _split(flat)
        used = np.bincount(leaves) > 0
        index = (np.cumsum(used) - 1)[leaves]
        counts = np.bincount(index)
        colours = np.column_stack([np.bincount(index, axis) / counts for axis in flat.T])
        squares = np.bincount(index, np.einsum("ij,ij->i", flat, flat)) / counts
        spreads = (squares - (colours**2).sum(axis=1)).clip(0) / 3
        return cls(colours, spreads, index.reshape(pixels.shape[:-1]))

    def mixture(self, weights: Floats) -> Floats:
        """Fit a mixture to the weighted colours, and return each colour's log density.

        Components are proposed for ever smaller shares of the weight. Label costs choose among
        them, and so decide how many there are.
        """
        weights = weights / weights.sum()
        place = np.cumsum(weights) - weights / 2
        shares = [
            np.eye(parts)[(place * parts).astype(int).clip(max=parts - 1)] for parts in _PARTS
        ]
        costs = self._costs(np.hstack(shares).T * weights)
        costs = costs[open_facilities(costs * weights, COMPONENT_COST)]
        for _ in range(2):
            belongs = np.exp(costs.min(axis=0) - costs)
            costs = self._costs(belongs / belongs.sum(axis=0) * weights)
        return np.asarray(np.logaddexp.reduce(-costs, axis=0))

    def _costs(self, weights: Floats) -> Floats:
        """Fit a Gaussian to each row of weights. Return -log(its share times its density)."""
        weights = weights[weights.sum(axis=1) > 1e-6]
        share = weights.sum(axis=1)
        weights = weights / share[:, None]
        offsets = self.colours - (weights @ self.colours)[:, None]
        covariance = (offsets * weights[..., None]).transpose(0, 2, 1) @ offsets
        covariance += (weights @ self.spreads + _NOISE)[:, None, None] * np.eye(3)
        distance = np.einsum("kpi,kpi->kp", offsets @ np.linalg.inv(covariance), offsets)
        constant = np.linalg.slogdet(covariance)[1] / 2 - np.log(share)
        return np.asarray(distance / 2 + constant[:, None])


@kernel
def _split(pixels: Floats) -> Ints:
    """Halve every cell of colours at its mean, along its widest axis, `LEVELS` times."""
    cell = np.zeros(len(pixels), np.int64)
    for level in range(LEVELS):
        count = np.full(2**level, 1e-9)
        sums, squares = np.zeros((2**level, 3)), np.zeros((2**level, 3))
        for pixel in range(0, len(pixels), 3):
            count[cell[pixel]] += 1
            for axis in range(3):
                sums[cell[pixel], axis] += pixels[pixel, axis]
                squares[cell[pixel], axis] += pixels[pixel, axis] ** 2
        widest, middle = np.zeros(2**level, np.int64), np.zeros(2**level)
        for each in range(2**level):
            most = -np.inf
            for axis in range(3):
                spread = squares[each, axis] - sums[each, axis] ** 2 / count[each]
                if spread > most:
                    most, widest[each], middle[each] = spread, axis, sums[each, axis] / count[each]
        for pixel in range(len(pixels)):
            own = cell[pixel]
            cell[pixel] = 2 * own + (pixels[pixel, widest[own]] > middle[own] + 1e-3)
    return cell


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
    """A segmentation by colour.

    `labels` is each pixel's index into the (k, 3) `colours`, which come commonest first.
    """

    labels: Pixels
    colours: Pixels


def main_colours(rgb: Pixels, progress: Progress) -> MainColours:
    stride = max(1, round(np.sqrt(rgb[..., 0].size / _SAMPLED)))
    centres = _choose(_perceived(rgb[::stride, ::stride]))
    small = averaged(rgb, shape_within(rgb.shape, _CUT))
    costs = (40 * _dissimilarity(_perceived(small), centres)).astype(np.uint8)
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


def _dissimilarity(colours: Floats, centres: Floats) -> Floats:
    """For each colour and centre. It grows slowly, so that blends of two colours earn no label."""
    squared = np.stack([((colours - centre) ** 2).sum(axis=-1) for centre in centres], axis=-1)
    return np.asarray(np.log1p(squared / NOTICEABLE**2))


def _choose(pixels: Floats) -> Floats:
    """Offer every palette colour as a label. A pen covers little, so counts are damped."""
    palette = Palette.of(pixels)
    colours, counts = palette.colours.astype(np.float32), np.bincount(palette.index.ravel())
    costs = _dissimilarity(colours, colours)
    weights = counts / ((costs < np.log(2)) @ counts) ** 0.75
    costs *= weights / weights.sum()
    price = COST
    while (chosen := open_facilities(costs, price)).sum() > MOST_COLOURS:
        price *= 1.3
    return colours[chosen]
