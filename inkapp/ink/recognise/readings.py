"""The next likeliest ways to class and group some ink.

Each is the best partition under one more constraint, which overturns one decision about that ink:
a class, a join or a cut. They are tried in the order of that decision's marginal probability.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from inkapp.arrays import Ints
from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.ink.recognise.constraints import UserInput, renumbered
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser, is_large
from inkapp.ink.recognise.recognition import UNCLASSED, Recognition
from inkapp.ink.recognise.tiling import margin, stroke_boxes
from inkapp.ink.strokes import Piece, Stroke, Symbol, merge_pieces, overlaps
from inkapp.progress import Progress, silent

MOST_READINGS, MOST_CLASSES, MOST_REGROUPINGS = 8, 4, 12

Reading = tuple[Symbol, ...]
"""The symbols that hold the ink in question. Their confidence is the chance of the reading."""


def next_readings(
    model: InkModel,
    strokes: Sequence[Stroke],
    given: UserInput,
    ink: Sequence[Piece],
    progress: Progress = silent,
) -> list[Reading]:
    """List readings of the suggestions that hold some ink, the best first, and no two alike.

    Of a large page, only the surroundings are read.
    """
    read = list(range(len(strokes)))
    if is_large(strokes):
        own = np.unique([piece.stroke for piece in ink])
        read = np.union1d(own, margin(stroke_boxes(strokes), own)).tolist()
    numbers = {stroke: index for index, stroke in enumerate(read)}
    near, given = [strokes[each] for each in read], given.about(numbers)
    ink = [piece._replace(stroke=numbers[piece.stroke]) for piece in ink]
    recogniser = Recogniser(model)

    found = recogniser.predict(near, given.corrections, given.confirmed)
    best = _holding(found, ink)
    readings = {_key(best): best}
    options = [*_other_classes(found, best), *_other_groupings(found, best)] if best else []
    for tried, (chance, said) in enumerate(sorted(options, key=itemgetter(0), reverse=True)):
        if len(readings) == MOST_READINGS:
            break
        progress(tried / len(options), "Reading")
        other = recogniser.predict(near, (*given.corrections, *said), given.confirmed)
        reading = tuple(replace(each, confidence=chance) for each in _holding(other, ink))
        readings.setdefault(_key(reading), reading)
    back = dict(enumerate(read))
    return [tuple(renumbered(each, back) for each in reading) for reading in readings.values()]


Option = tuple[float, tuple[Correction, ...]]
"""The chance that a decision is otherwise, and the constraints that make it so."""


def _other_classes(found: Recognition, best: Reading) -> Iterator[Option]:
    """The ink stays grouped as it is, so that only the class differs."""
    ink = merge_pieces([piece for each in best for piece in each.pieces])
    own = _owners(found, best) >= 0
    border = found.edges[own[found.edges].sum(axis=1) == 1]
    around = tuple(found.nodes[node] for node in np.unique(border[~own[border]]))
    grouping: list[Correction] = [*(Together(each.pieces) for each in best), Apart((ink, around))]
    chances = {name: float(each[own].mean()) for name, each in found.class_chances.items()}
    names = [n for n in chances if n != UNCLASSED and {n} != {each.class_name for each in best}]
    for name in sorted(names, key=chances.__getitem__, reverse=True)[:MOST_CLASSES]:
        yield chances[name], (*grouping, HasClass(ink, name))


def _other_groupings(found: Recognition, best: Reading) -> Iterator[Option]:
    """Edges to confirmed symbols have no chance of being joined, and are left out."""
    first, second = _owners(found, best)[found.edges].T
    chances = np.where(first == second, 1 - found.joined, found.joined)
    rows = np.flatnonzero(((first >= 0) | (second >= 0)) & (chances > 0))
    for row in rows[np.argsort(-chances[rows], kind="stable")][:MOST_REGROUPINGS]:
        a, b = (found.nodes[node] for node in found.edges[row])
        said = Apart(((a,), (b,))) if first[row] == second[row] else Together((a, b))
        yield float(chances[row]), (said,)


def _owners(found: Recognition, symbols: Reading) -> Ints:
    """Return the index of the symbol that holds each node, or -1."""
    pieces = [(piece, index) for index, each in enumerate(symbols) for piece in each.pieces]
    return np.array([next((i for p, i in pieces if p.overlap(node)), -1) for node in found.nodes])


def _holding(found: Recognition, ink: Sequence[Piece]) -> Reading:
    return tuple(each for each in found.symbols if overlaps(each.pieces, ink))


def _key(reading: Reading) -> frozenset[tuple[str, tuple[Piece, ...]]]:
    return frozenset((each.class_name, each.pieces) for each in reading)
