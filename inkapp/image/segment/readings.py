"""The readings of a click: the masks that it may mean, and a fitted ranking of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.learning import archive
from inkapp.learning.networks.autodiff import Tape, Variable, Weights

ALIKE = 0.9
"""Two masks are one reading if their IoU is at least this."""

SIZE_SPREAD = 0.3
"""How far the logarithms of two sizes usually differ, for objects that look equally large."""

ODD_SIZES = 0.15
"""How many known objects a size that is like none of theirs counts as."""

TRUST = 2.0
"""How much SAM's own sureness adds to the ranker's odds. It holds on unfamiliar pictures too."""

_RIM_INSET = 3
"""Rims are looked at this many cells in, as SAM often leaves out the outermost."""


@dataclass(frozen=True, eq=False)
class Readings:
    """The candidate masks for one click: each of SAM's, and its connected part at the click.

    Attributes:
        logits: (n, h, w), on a grid that is stretched over the picture.
        sources: Which of SAM's masks each comes from.
        features: (n, features). The built-in ranker addresses the columns by position.
        sureness: (n,) SAM's predicted IoU, times the stability of its mask.
        sizes: (n,) as `size_of` gives them, in pixels of the picture.
    """

    logits: Floats
    sources: list[int]
    features: Floats
    sureness: Floats
    sizes: Floats

    @classmethod
    def of(
        cls, logits: Floats, scores: Floats, click: tuple[int, int], shape: tuple[int, int]
    ) -> "Readings":
        """Take SAM's masks and predicted IoUs for a click at x and y, in a picture of `shape`."""
        scale = np.divide(logits.shape[1:], shape)
        row, column = ((np.array(click[::-1]) + 0.5) * scale).astype(int).tolist()
        wholes = logits > 0
        wholes[:, row, column] = True
        found, sources, features, sizes = [], [], [], []
        for source, whole in enumerate(wholes):
            part = _part_at(whole, row, column)
            for mask in [whole] if mask_iou(part, whole) >= ALIKE else [whole, part]:
                found.append(np.where(whole & ~mask, -np.abs(logits[source]), logits[source]))
                sources.append(source)
                features.append(
                    [
                        *(source == other for other in range(len(wholes))),
                        *_of_scores(scores, source),
                        *_of_logits(logits[source], mask, row, column),
                        *_of_shape(mask, row, column),
                        *_of_nesting(mask, part, wholes, source),
                    ]
                )
                sizes.append(size_of(cv2.boundingRect(mask.view(np.uint8))[:1:-1] / scale))
        sureness = np.array([scores[source] * stability(logits[source]) for source in sources])
        table = np.array(features, np.float32)
        return cls(np.array(found), sources, table, sureness, np.array(sizes))

    def ranked(self, known_sizes: Sequence[float] = ()) -> list[int]:
        """Return the indices of the distinct readings, the likeliest first."""
        odds = log_odds(Tape(built_in_weights()), self.features).value[:, 0]
        order = np.argsort(-(odds + TRUST * self.sureness + size_odds(self.sizes, known_sizes)))
        return [int(order[index]) for index in distinct(self.logits[order] > 0)]


def size_of(shape: Sequence[float] | Floats) -> float:
    """Return the geometric mean of an object's height and width, which a box has too."""
    return max(float(np.sqrt(np.prod(shape))), 1)


def size_odds(sizes: Floats, known: Sequence[float]) -> Floats:
    """Return the log of a kernel density of the known sizes, with a floor for surprises."""
    gaps = np.log(sizes[:, None] / np.asarray(known, float)) / SIZE_SPREAD
    return np.asarray(np.log(np.exp(-(gaps**2) / 2).sum(axis=1) + ODD_SIZES))


def distinct(masks: Sequence[Bools] | Bools) -> list[int]:
    """Return the index of the first mask, and of each that adds something to those before it."""
    kept: list[int] = []
    for index, mask in enumerate(masks):
        if (mask.any() or not kept) and all(
            mask_iou(mask, masks[earlier]) < ALIKE for earlier in kept
        ):
            kept.append(index)
    return kept


def mask_iou(first: Bools, second: Bools) -> float:
    return int(np.count_nonzero(first & second)) / max(int(np.count_nonzero(first | second)), 1)


def stability(logits: Floats) -> float:
    """Return nearly 1 if a mask barely depends on where its logits are cut."""
    return mask_iou(logits > 1, logits > -1)


def rim(mask: Bools) -> float:
    """Return the share of the grid's edge that a mask holds."""
    inner = mask[_RIM_INSET:-_RIM_INSET, _RIM_INSET:-_RIM_INSET]
    return float(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).mean())


def log_odds(tape: Tape, features: Floats) -> Variable:
    """Score readings by a small network. Only the differences within one click mean anything."""
    cues = tape.standardised("scale", features, noise=0.5)
    return tape.dense("odds", tape.relu(tape.dense("hidden", cues, 32)), 1)


@cache
def built_in_weights() -> Weights:
    data = (files("inkapp.resources") / "readings.model").read_bytes()
    with archive.unpacked(data, "readings") as (_, arrays):
        return archive.part("weights", arrays)


def _part_at(mask: Bools, row: int, column: int) -> Bools:
    parts = np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1])
    return np.asarray(parts == parts[row, column])


def _of_scores(scores: Floats, source: int) -> list[float]:
    own = scores[source]
    return [own, np.log(own + 0.02), -np.log(1.02 - own), own - scores.max()]


def _of_logits(logits: Floats, mask: Bools, row: int, column: int) -> list[float]:
    """Say how little the mask depends on where the logits are cut, and how sure its pixels are."""
    near = cv2.dilate(mask.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    stabilities = [mask_iou(near & (logits > step), near & (logits > -step)) for step in (1, 3)]
    return [*stabilities, stability(logits), logits[mask].mean(), logits[row, column]]


def _of_shape(mask: Bools, row: int, column: int) -> list[float]:
    """Say how large, central and compact the mask is, and where in it the click lies."""
    area, cells = mask.sum(), np.argwhere(mask)
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    hull = cv2.contourArea(cv2.convexHull(cells.astype(np.int32)))
    outline = np.count_nonzero(mask & (depth < 1.5))
    return [
        np.log(area / mask.size) / 2 + 2,
        float(np.linalg.norm(cells.mean(axis=0) / mask.shape - 0.5)),
        rim(mask),
        rim(mask) > 0,
        area / max(hull, area),
        np.log(outline / np.sqrt(area)),
        depth.max() / np.sqrt(area),
        depth[row, column] / depth.max(),
        np.linalg.norm(cells.mean(axis=0) - (row, column)) / np.sqrt(area),
    ]


def _of_nesting(mask: Bools, part: Bools, wholes: Bools, source: int) -> list[float]:
    """Say whether the mask is in one piece, and how it lies among SAM's other masks."""
    area, areas = mask.sum(), wholes.sum(axis=(1, 2))
    overlaps = [mask_iou(mask, other) for other in np.delete(wholes, source, axis=0)]
    return [
        part.sum() / area,
        part.sum() < ALIKE * area,
        area / areas[source],
        min(overlaps),
        max(overlaps),
        np.log(area / areas.min()),
        np.log(area / areas.max()),
    ]
