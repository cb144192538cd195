"""Finding the lines of horizontal handwriting, which may slope, waver and change in size.

Distances are in letter heights, which are measured around each stroke.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Bools, Floats, Ints
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import Stroke

_NEIGHBOURS = 20
_SKEWS = np.radians(sorted(range(-40, 41, 2), key=abs))

_MARK = 0.4
"""A lower stroke is a dot or a bar."""

_LARGE, _LONG = 3.5, 5.5
"""A stroke is drawing if it is large both ways, long from top to bottom, or a long rule."""

_WIDEST_GAP, _WIDEST_STEP = (2.5, 6.5), (0.7, 1.1)
"""Along and across a line: between any two strokes, and two that were written in turn."""

_STRETCH = 3.0
"""A line's level is averaged over about this far each way."""

_MARK_REACH = 2.5


@dataclass(frozen=True, eq=False)
class LevelInk:
    """Strokes, turned so that their writing runs along x.

    Attributes:
        samples: (n, k, 2) evenly spaced points.
        lengths: (n,) of the pen's paths.
        near: (n, m) the nearest strokes to each, itself among them.
    """

    samples: Floats
    lengths: Floats
    near: Ints

    @classmethod
    def of(cls, strokes: Sequence[Stroke]) -> "LevelInk":
        ink = Polylines.of(strokes)
        start, stop = ink.travelled[ink.first[:-1]], ink.travelled[ink.first[1:] - 1]
        samples = ink.resample(start, stop)
        centres = samples.mean(axis=1)
        ranks = np.arange(min(_NEIGHBOURS, len(strokes))) + 1
        given = cls(samples, stop - start, np.asarray(KDTree(centres).query(centres, ranks)[1]))
        cos, sin = given._direction()
        return cls(samples @ [[cos, -sin], [sin, cos]], given.lengths, given.near)

    @cached_property
    def centres(self) -> Floats:
        return np.asarray(self.samples.mean(axis=1))

    @cached_property
    def boxes(self) -> Floats:
        """(n, 4) left, top, right and bottom."""
        return np.hstack([self.samples.min(axis=1), self.samples.max(axis=1)])

    @cached_property
    def extents(self) -> Floats:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    @cached_property
    def letter(self) -> Floats:
        """(n,) the height of the letters around each stroke."""
        heights = self.extents[:, 1]
        around = np.quantile(heights[self.near[:, : _NEIGHBOURS * 2 // 3]], 0.65, axis=1)
        usual = max(float(np.quantile(heights, 0.65)), 0.1)
        return np.asarray(around.clip(usual / 1.7, usual * 2.5))

    @cached_property
    def is_drawing(self) -> Bools:
        width, height = self.extents.T / self.letter
        is_rule = (width > _LONG) & (self.lengths < 1.15 * self.extents.sum(axis=1))
        return np.asarray((np.minimum(width, height) > _LARGE) | (height > _LONG) | is_rule)

    @cached_property
    def is_letter(self) -> Bools:
        return np.asarray(~self.is_drawing & (self.extents[:, 1] >= _MARK * self.letter))

    @cached_property
    def turns(self) -> Ints:
        """(n,) the place of each letter in the order of writing."""
        return np.cumsum(self.is_letter)

    def gaps(self, a: Ints, b: Ints) -> Floats:
        """Return how far apart strokes are along x, or 0 where they overlap."""
        left, _, right, _ = self.boxes.T
        return np.asarray(np.maximum(left[a] - right[b], left[b] - right[a]).clip(0))

    def level(self, line: Sequence[int] | Ints, at: Floats, letter: float) -> Floats:
        """Return the y of the middle of a line at some values of x."""
        x, y = self.centres[line].T
        nearness = 1 / (1 + ((x - at[:, None]) / (_STRETCH * letter)) ** 4)
        weights = nearness * (self.lengths[line] + 0.1 * letter)
        return np.asarray(weights @ y / weights.sum(axis=1))

    def _direction(self) -> Floats:
        """Return the unit vector along which most neighbours lie in line."""
        steps = (self.centres[self.near] - self.centres[:, None]) / self.letter[:, None, None]
        steps = steps[:: len(steps) // 500 + 1].reshape(-1, 2)
        across = steps @ [-np.sin(_SKEWS), np.cos(_SKEWS)]
        skew = _SKEWS[(np.hypot(*steps.T).clip(max=6) @ np.exp(-4 * across**2)).argmax()]
        return np.array([np.cos(skew), np.sin(skew)])


def find_lines(ink: LevelInk) -> list[Ints]:
    """Return the strokes of each line, from the top down. Drawing and stray marks are in none."""
    chains = _chains(ink, np.flatnonzero(ink.is_letter))
    lines = [each for each in chains if np.ptp(ink.samples[each, :, 0]) > ink.letter[each[0]]]
    owner = _owners(ink, lines)
    for chain in chains:  # One that no line has claimed is a word such as "I".
        if (owner[chain] < 0).all():
            owner[chain] = owner.max() + 1
    found = [each for each in split_by(owner) if owner[each[0]] >= 0]
    return sorted(found, key=lambda each: float(ink.centres[each, 1].mean()))


def split_by(numbers: Ints) -> list[Ints]:
    """Return the ascending indices that have each number."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def _chains(ink: LevelInk, letters: Ints) -> list[list[int]]:
    """Join neighbours from the plainest pair on, wherever their two lines are level.

    A descender may lie nearer to the next line than to its own. By the time that pair comes up,
    both have lines around them, whose levels tell them apart.
    """
    a, b, in_turn = _pairs(ink, letters)
    letter = (ink.letter[a] + ink.letter[b]) / 2
    gaps, (x, y) = ink.gaps(a, b) / letter, ink.centres.T
    steps, widest_step = np.abs(y[a] - y[b]) / letter, np.take(_WIDEST_STEP, in_turn)
    possible = np.flatnonzero((gaps < np.take(_WIDEST_GAP, in_turn)) & (steps < 1.5 * widest_step))
    order = possible[np.argsort((gaps + 3 * steps - 1.5 * in_turn)[possible])]
    chain = {each: [each] for each in letters.tolist()}
    for pair in order.tolist():
        first, second = chain[a[pair]], chain[b[pair]]
        if first is not second:
            at = (x[a[pair], None] + x[b[pair], None]) / 2
            step = ink.level(first, at, letter[pair]) - ink.level(second, at, letter[pair])
            if abs(step[0]) < widest_step[pair] * letter[pair]:
                first += second
                chain |= dict.fromkeys(second, first)
    return list({id(each): each for each in chain.values()}.values())


def _pairs(ink: LevelInk, letters: Ints) -> tuple[Ints, Ints, Ints]:
    """Pair letters that are near, and say with 1 which were written in turn."""
    a, b = np.repeat(letters, ink.near.shape[1]), ink.near[letters].ravel()
    near = np.sort(np.column_stack([a, b])[np.isin(b, letters) & (a != b)], axis=1)
    a, b = np.unique(np.vstack([near, np.column_stack([letters[:-1], letters[1:]])]), axis=0).T
    return a, b, (ink.turns[b] - ink.turns[a] == 1).astype(np.int64)


def _owners(ink: LevelInk, lines: Sequence[list[int]]) -> Ints:
    """Return each stroke's line, or -1. Dots, bars and commas go to the one that they sit on."""
    owner, level = np.full(len(ink.samples), -1), np.zeros(len(ink.samples))
    for number, line in enumerate(lines):
        owner[line] = number
        level[line] = ink.level(line, ink.centres[line, 0], float(ink.letter[line].mean()))
    marks = np.flatnonzero((owner < 0) & ~ink.is_drawing)[:, None]
    hosts = np.hstack([ink.near[marks[:, 0]], (marks - 1).clip(0)])
    # More marks lie above the middle of a line than below it.
    above = (level[hosts] - ink.centres[marks, 1]) / ink.letter[hosts] - 0.25
    costs = np.hypot(1.5 * above, ink.gaps(marks, hosts) / ink.letter[hosts])
    costs = np.where(owner[hosts] < 0, np.inf, costs - 0.6 * (hosts == marks - 1))
    best = np.take_along_axis(hosts, costs.argmin(axis=1)[:, None], axis=1)
    owner[marks] = np.where(costs.min(axis=1, keepdims=True) < _MARK_REACH, owner[best], -1)
    return owner
