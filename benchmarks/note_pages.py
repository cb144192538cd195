"""Pages of notes whose words and lines are known, composed of the words in the flowcharts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.figures import DATA
from inkapp.arrays import Floats
from inkapp.formats.ink.files import read_ink_labels
from inkapp.ink.strokes import Stroke

Word = list[Floats]


class NotePage(NamedTuple):
    """A composed page, and the strokes of each word and line. Any others are a drawing."""

    strokes: tuple[Stroke, ...]
    words: list[frozenset[int]]
    lines: list[frozenset[int]]


def note_pages(split: str, with_drawing: bool = False) -> list[NotePage]:
    """Compose three pages in the hand of each writer."""
    words, charts = defaultdict(list), {}
    for path in sorted((DATA / "flowcharts" / split).glob("*.inkml")):
        labels = read_ink_labels(path)
        charts[labels.writer] = [each.points for each in labels.strokes]
        for each in labels.objects:
            if each.traits.transcription.isalpha() and len(each.traits.transcription) > 1:
                words[labels.writer].append([p.points(labels.strokes) for p in each.pieces])
    random = np.random.default_rng(0)
    return [
        _page(own, charts[writer] if with_drawing else [], random)
        for writer, own in words.items()
        for _ in range(3)
    ]


def _page(words: Sequence[Word], chart: Word, random: np.random.Generator) -> NotePage:
    """Lines slope and waver, the first is a heading, and half the dots and bars come late."""
    letter = float(np.median([_height(word) for word in words]))
    pitch, space = random.uniform(1.5, 2.4), random.uniform(0.7, 1.3)
    slant = random.uniform(-0.1, 0.35)
    written: list[tuple[float, Floats, int, int]] = []
    word_count = 0
    for line in range(random.integers(4, 14)):
        size = 1.6 if line == 0 else random.uniform(0.85, 1.15)
        x, y = random.uniform(0, 1.5), (line - 0.6 * (line == 0)) * pitch
        slope, phase = random.normal(0, 0.008), random.uniform(0, 6)
        for index in random.integers(len(words), size=random.integers(2, 9)):
            ink = np.concatenate(words[index])
            scale = size * random.uniform(0.9, 1.1) / _height(words[index])
            origin = np.array([ink[:, 0].min(), np.median(ink[:, 1])])
            level = y + slope * x + 0.15 * np.sin(x / 5 + phase) + random.normal(0, 0.05)
            for points in words[index]:
                placed = (points - origin) * scale @ [[1, 0], [-slant, 1]] + (x, level)
                is_late = np.ptp(placed[:, 1]) < 0.25 * size and random.random() < 0.5
                written.append(
                    (line + is_late * random.choice([0.5, 99]), placed, word_count, line)
                )
            x += np.ptp(ink[:, 0]) * scale + size * space * random.uniform(0.75, 1.4)
            word_count += 1
    _, strokes, word_of, line_of = zip(*sorted(written, key=lambda each: each[0]), strict=True)
    if chart:
        corner = np.concatenate(chart).min(axis=0)
        beside = np.concatenate(strokes)[:, 0].max() + 4, 0
        strokes += tuple((points - corner) / letter + beside for points in chart)
    turn = np.radians(random.uniform(-3, 3) if chart else random.uniform(-15, 15))
    turned = letter * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return NotePage(
        tuple(Stroke(each @ turned) for each in strokes), _sets(word_of), _sets(line_of)
    )


def _height(word: Word) -> float:
    return float(np.ptp(np.quantile(np.concatenate(word)[:, 1], [0.03, 0.97])))


def _sets(numbers: Sequence[int]) -> list[frozenset[int]]:
    return [frozenset(np.flatnonzero(np.equal(numbers, each)).tolist()) for each in set(numbers)]
