"""How well the symbols of a traced sketch match boxes on its photograph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.image.objects import boxes
from inkapp.ink.diagram.links import find_structure
from inkapp.ink.diagram.parts import Diagram, LinkKind, Role
from inkapp.ink.diagram.samples import runs_of
from inkapp.ink.tracing.boxes import BoxedSymbol

LEAST_IOU = 0.5

THINNEST_CONNECTOR, THINNEST = 0.02, 0.004
"""Boxes are widened to these shares of the picture's longer side, as a line has no width."""


class SketchMatches(NamedTuple):
    """The outcome on one photograph.

    Attributes:
        pairs: The symbol that was found for each true one that was.
        linked: For each true connector with two ends, whether those were found and so joined.
    """

    pairs: dict[int, int]
    linked: list[bool]


def match_sketch(truth: Sequence[BoxedSymbol], found: Diagram, side: float) -> SketchMatches:
    """Pair symbols of the same class one to one, best overlap first."""
    symbols = found.drawing.symbols
    inks = (np.concatenate(runs_of(found.drawing, each)) for each in range(len(symbols)))
    own = [np.append(ink.min(axis=0), ink.max(axis=0)) for ink in inks]
    ious = boxes.ious(
        _widened([each.box for each in truth], [each.role for each in truth], side),
        _widened(own, [found.role_of(each) for each in range(len(own))], side),
    )
    pairs: dict[int, int] = {}
    candidates = np.argwhere(ious >= LEAST_IOU).tolist()
    for true, other in sorted(candidates, key=lambda pair: -ious[*pair]):
        is_free = true not in pairs and other not in pairs.values()
        if is_free and truth[true].class_name == symbols[other].class_name:
            pairs[true] = other
    links = find_structure(found).links
    joined = {
        (links[symbol, LinkKind.SOURCE], links[symbol, LinkKind.TARGET])
        for symbol, kind in links
        if kind is LinkKind.SOURCE
    }
    linked = [
        (pairs.get(each.source, -1), pairs.get(each.target, -1)) in joined
        for each in truth
        if each.source is not None and each.target is not None
    ]
    return SketchMatches(pairs, linked)


def _widened(extents: Sequence[Floats], roles: Sequence[Role], side: float) -> Floats:
    least = [side * (THINNEST_CONNECTOR if each is Role.CONNECTOR else THINNEST) for each in roles]
    return np.reshape([*map(boxes.at_least, extents, least)], (-1, 4))
