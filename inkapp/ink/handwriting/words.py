"""Dividing lines of handwriting into words, at the gaps that are wide for their writer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from inkapp.arrays import Bools, Floats, Ints
from inkapp.ink.handwriting.lines import LevelInk, split_by
from inkapp.ink.handwriting.style import Unit

_SHEARS = np.array([0, -0.15, 0.15, 0.3, 0.45, 0.6])
_CORE = 0.6
"""Only ink this near the middle of a line closes a gap: tails and bars reach over spaces."""

_SPACES = np.linspace(0.45, 1.2, 31)
_USUAL_SPACE = 0.7
"""The narrowest space between words: all that it may be, and what it is unless the gaps say."""

_SOFTNESS = 0.05
_PUNCTUATION = 0.55

_LINE_CONFIDENCE = 0.98
"""About the share of lines that are right, and of the words with no doubtful gap."""


class Group(NamedTuple):
    """A word or a line: its ascending strokes, and the probability that it is grouped right."""

    strokes: Ints
    confidence: float


class _Gaps(NamedTuple):
    """A line's strokes from left to right, and the gap before each but the first."""

    strokes: Ints
    widths: Floats


def find_words(ink: LevelInk, lines: Sequence[Ints]) -> list[list[Group]]:
    """Return the words of each line, from left to right."""
    gaps = [_gaps(ink, line) for line in lines]
    space = _narrowest_space(np.concatenate([[], *(each.widths for each in gaps)]))
    return [_words(each, space) for each in gaps]


def grouped(lines: Sequence[Sequence[Group]], unit: Unit) -> list[Group]:
    """Turn the words of each line into one list of words, or of lines."""
    if unit is Unit.WORDS:
        return [word for line in lines for word in line]
    strokes = (np.concatenate([word.strokes for word in line]) for line in lines)
    return [Group(np.sort(each), _LINE_CONFIDENCE) for each in strokes]


def _gaps(ink: LevelInk, line: Ints) -> _Gaps:
    """Measure them along the slant that opens them most."""
    width, height = ink.extents[line].T
    rough = float(np.median(ink.letter[line]))
    x = ink.samples[line, :, 0]
    y = ink.samples[line, :, 1] - ink.level(line, ink.centres[line, 0], rough)[:, None]
    is_mark = np.maximum(width, height) < _PUNCTUATION * rough
    tall = height[height > 0.4 * rough]
    letter = float(np.median(np.append(tall, rough)))
    is_core = np.abs(y) < _CORE * letter
    sheared = x + _SHEARS[:, None, None] * y
    middle = sheared.mean(axis=2)
    left = np.where(is_core.any(axis=1), sheared.min(2, initial=np.inf, where=is_core), middle)
    right = np.where(is_core.any(axis=1), sheared.max(2, initial=-np.inf, where=is_core), middle)
    orders = np.argsort(left, axis=1)
    reached = np.maximum.accumulate(np.take_along_axis(right, orders, axis=1), axis=1)
    widths = (np.take_along_axis(left, orders, axis=1)[:, 1:] - reached[:, :-1]).clip(0) / letter
    best = widths.sum(axis=1).argmax()
    order = orders[best]
    return _Gaps(
        line[order],
        _attached(widths[best], is_mark[order], ~np.asarray(is_core.any(axis=1))[order]),
    )


def _attached(widths: Floats, is_small: Bools, is_aside: Bools) -> Floats:
    """Close the gap on one side of each mark, so that it is no word by itself.

    It goes with the ink before it, unless that is far. One above or below a space leaves it whole.
    """
    widths = np.concatenate([[np.inf], widths, [np.inf]])
    for mark in np.flatnonzero(is_small | is_aside).tolist():
        before, after = widths[mark : mark + 2]
        gap = before + after if is_aside[mark] else max(before, after)
        widths[mark : mark + 2] = (0, gap) if before < 2 * after else (gap, 0)
    return widths[1:-1]


def _narrowest_space(widths: Floats) -> float:
    """Find the valley between the gaps within words and those between them."""
    ratios = np.log(widths[widths > 0.1, None] / _SPACES)
    density = np.exp(-((ratios / 0.2) ** 2)).sum(axis=0)
    return float(_SPACES[(np.log(density + 2) + 2 * np.log(_SPACES / _USUAL_SPACE) ** 2).argmin()])


def _words(gaps: _Gaps, space: float) -> list[Group]:
    """A word is as sure as the gaps within it and at its ends."""
    sure = np.concatenate([[1], expit(np.abs(gaps.widths - space) / _SOFTNESS), [1]])
    return [
        Group(
            np.sort(gaps.strokes[own]), _LINE_CONFIDENCE * sure[own[0] : own[-1] + 2].prod().item()
        )
        for own in split_by(np.append(0, np.cumsum(gaps.widths > space)))
    ]
