"""Telling notes from the writing in a diagram or a formula, which is grouped in other ways."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.graphs import components
from inkapp.ink.handwriting.lines import LevelInk, find_lines, split_by
from inkapp.ink.handwriting.style import NoteStyle, Unit
from inkapp.ink.handwriting.words import Group, find_words, grouped
from inkapp.ink.strokes import Drawing, Stroke, is_traced

_FEWEST_STROKES, _SAMPLE = 20, 300
_FLOW, _LARGE_FLOW, _LARGE_PAGE = 0.35, 0.5, 600
"""On a page of notes, at least this share of the ink follows on from the stroke before it.

A large page must show more, or each edit of a large diagram would pay for a search of it all.
"""

_LINE_PITCH = 4.0
"""Lines that are nearer than this many letter heights are in one paragraph."""

_FEWEST_LINES, _FEWEST_WORDS = 3, 8
_JOTTING = 4
"""The fewest words on a page that has no paragraph."""

_WORD, _SENTENCE, _PARAGRAPH = 2.5, 16, 36
"""Least lengths, in letter heights."""

_CLIMB, _FLAT, _BREAKS = 0.9, 0.28, 0.06
"""Of writing: the least rise and fall of the pen and the most flat strokes, for its length, and
the most of its letters that the pen comes back to their line for."""

_CLEARANCE = 2.5
"""Writing within this many letter heights of a drawing is part of it."""

_AGREEMENT = 0.7
"""The share of labels that must be in a style for a model to take it up."""


def find_writing(strokes: Sequence[Stroke]) -> list[list[Group]]:
    """Return the words of each line, in ink that is known to be mainly handwriting."""
    ink = LevelInk.of(strokes)
    return find_words(ink, find_lines(ink))


def find_notes(strokes: Sequence[Stroke]) -> list[list[Group]]:
    """Return the words of each line of notes. A page with no paragraph has none.

    Beside a paragraph, other writing that stands by itself counts too, as headings do.
    """
    least_flow = _LARGE_FLOW if len(strokes) > _LARGE_PAGE else _FLOW
    if len(strokes) < _FEWEST_STROKES or _flow(strokes) < least_flow:
        return []
    ink = LevelInk.of(strokes)
    # A long line is no label of a drawing, though it may be underlined or boxed.
    by_drawing = _is_near(ink, np.arange(len(strokes)), np.flatnonzero(ink.is_drawing))
    lines = [
        each
        for each in find_lines(ink)
        if not by_drawing[each].any() or _length(ink, each) > _SENTENCE
    ]
    if len(lines) < _FEWEST_LINES:
        return []
    blocks = ([lines[each] for each in own] for own in split_by(_paragraphs(ink, lines)))
    written = [block for block in blocks if _is_writing(ink, block)]
    prose = [line for block in written if _is_prose(ink, block, by_drawing) for line in block]
    if not prose:
        return []
    others = np.setdiff1d(np.flatnonzero(ink.extents.max(axis=1) > ink.letter), np.hstack(prose))
    asides = (block for block in written if _is_aside(ink, block, others))
    notes = {line[0]: line for line in chain(prose, *asides)}
    return find_words(ink, list(notes.values()))


def find_jotting(strokes: Sequence[Stroke]) -> list[list[Group]]:
    """Return the words of each line, if the page is a few words and nothing else.

    Geometry cannot tell so little writing from a formula, or from a row of shapes.
    """
    if not _JOTTING <= len(strokes) <= _LARGE_PAGE or _flow(strokes) < _LARGE_FLOW:
        return []
    ink = LevelInk.of(strokes)
    if ink.is_drawing.any() or not (lines := find_lines(ink)) or not _is_writing(ink, lines):
        return []
    words = find_words(ink, lines)
    return words if sum(map(len, words)) >= _JOTTING else []


def style_of(drawings: Sequence[Drawing], otherwise: NoteStyle | None) -> NoteStyle | None:
    """Return the style in which the drawings' notes are labelled, or None if in some other way.

    If they hold no labelled notes, they say nothing, and the answer is `otherwise`.
    """
    labelled, matches = 0, Counter[NoteStyle]()
    for drawing in (each for each in drawings if not is_traced(each.strokes)):
        lines = find_notes(drawing.strokes) or find_jotting(drawing.strokes)
        written = {
            stroke for line in grouped(lines, Unit.LINES) for stroke in line.strokes.tolist()
        }
        units = {u: {frozenset(g.strokes.tolist()) for g in grouped(lines, u)} for u in Unit}
        for symbol in drawing.symbols:
            if (own := frozenset(piece.stroke for piece in symbol.pieces)) & written:
                labelled += 1
                matches.update(NoteStyle(u, symbol.class_name) for u in Unit if own in units[u])
    if not labelled:
        return otherwise
    return next((s for s, count in matches.most_common(1) if count >= _AGREEMENT * labelled), None)


def _flow(strokes: Sequence[Stroke]) -> float:
    """Estimate the share of the ink that lies just to the right of the stroke before it."""
    chosen = np.arange(1, len(strokes), len(strokes) // _SAMPLE + 1)
    (before, _), (centres, extents) = (_boxes(strokes, each) for each in (chosen - 1, chosen))
    sizes, (x, y) = np.hypot(*extents.T), (centres - before).T
    usual = np.median(sizes)
    follows = (x > 0) & (x < 4 * usual) & (np.abs(y) < 0.5 * usual + 0.3 * x)
    return float(sizes[follows & (extents[:, 1] < 2.5 * usual)].sum() / (sizes.sum() or 1))


def _boxes(strokes: Sequence[Stroke], chosen: Ints) -> tuple[Floats, Floats]:
    """Return the centres and the extents."""
    lines = [strokes[each].points for each in chosen.tolist()]
    points, first = np.concatenate(lines), np.cumsum([0, *map(len, lines[:-1])])
    low, high = np.minimum.reduceat(points, first), np.maximum.reduceat(points, first)
    return (low + high) / 2, high - low


def _is_near(ink: LevelInk, strokes: Ints, others: Ints) -> Bools:
    distances, _ = KDTree(ink.samples[others].reshape(-1, 2)).query(ink.centres[strokes])
    return np.asarray(distances < _CLEARANCE * ink.letter[strokes])


def _is_aside(ink: LevelInk, lines: Sequence[Ints], others: Ints) -> bool:
    """Tell whether each line is a word at least, and none of the other ink is near."""
    strokes = np.concatenate(lines)
    is_near = _is_near(ink, strokes, np.setdiff1d(others, strokes))
    return not is_near.any() and all(_length(ink, each) > _WORD for each in lines)


def _is_writing(ink: LevelInk, lines: Sequence[Ints]) -> bool:
    """Lines are written one at a time, up and down, with few wires or fraction bars in them."""
    strokes = np.concatenate(lines)
    span = sum(np.ptp(ink.samples[each, :, 0]) for each in lines)
    width, height = ink.extents[strokes].T
    is_flat = (width > 3 * height) & (ink.lengths[strokes] < 1.4 * width)  # A cursive word winds.
    letters = [each[ink.is_letter[each]] for each in lines]  # Dots and bars may come at any time.
    breaks = sum(np.count_nonzero(np.diff(ink.turns[each]) > 1) for each in letters)
    return bool(
        np.abs(np.diff(ink.samples[strokes, :, 1])).sum() > _CLIMB * span
        and width[is_flat].sum() < _FLAT * span
        and breaks < _BREAKS * sum(map(len, letters))
        and max(_length(ink, each) for each in lines) > _WORD
    )


def _is_prose(ink: LevelInk, lines: Sequence[Ints], by_drawing: Bools) -> bool:
    """A paragraph is several lines, one above another, and mostly clear of any drawing."""
    long = [each for each in lines if _length(ink, each) > _WORD]
    left, right = np.array([np.quantile(ink.centres[each, 0], [0, 1]) for each in long]).T
    stacked = ((left <= left[:, None]) & (left[:, None] < right)).sum(axis=1)
    return bool(
        stacked.max() >= _FEWEST_LINES
        and sum(_length(ink, each) for each in long) > _PARAGRAPH
        and by_drawing[np.concatenate(lines)].mean() < 0.5
        and sum(map(len, find_words(ink, long))) >= _FEWEST_WORDS
    )


def _length(ink: LevelInk, line: Ints) -> float:
    return float(np.ptp(ink.samples[line, :, 0]) / np.median(ink.letter[line]))


def _paragraphs(ink: LevelInk, lines: Sequence[Ints]) -> Ints:
    """Number the paragraph of each line."""
    strokes = np.concatenate(lines)
    line_of = np.repeat(np.arange(len(lines)), [len(each) for each in lines])
    reach = _LINE_PITCH * np.median(ink.letter[strokes])
    pairs = KDTree(ink.centres[strokes] * (2, 1)).query_pairs(reach, output_type="ndarray")
    return components(len(lines), line_of[pairs])
