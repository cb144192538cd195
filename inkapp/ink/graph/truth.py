"""What a labelled drawing says of the corners, nodes and pairs found in it."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.partitions.junction_tree import Partition
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.strokes import Symbol

UNKNOWN = -1

_SNAP = 0.5
"""How far along the stroke a true cut may move to reach a corner, in typical stroke sizes."""


def point_owners(ink: Polylines, symbols: Sequence[Symbol]) -> Ints:
    """Return the index of each point's symbol, or `UNKNOWN`."""
    owner = np.full(len(ink.points), UNKNOWN)
    for index, symbol in enumerate(symbols):
        for piece in symbol.pieces:
            owner[slice(*ink.span(piece))] = index
    return owner


def true_cuts(ink: Polylines, owner: Ints, corners: Ints) -> Ints:
    """Return the points where a stroke changes symbol, each moved to a corner if one is near."""
    cuts = np.setdiff1d(np.flatnonzero(np.diff(owner)) + 1, ink.first)
    for index, cut in enumerate(cuts):
        own = corners[ink.stroke_at(corners) == ink.stroke_at(cut)]
        gaps = np.abs(ink.travelled[own] - ink.travelled[cut])
        if (gaps < _SNAP).any():
            cuts[index] = own[gaps.argmin()]
    return np.unique(cuts)


def true_partition(
    graph: InkGraph, owner: Ints, symbols: Sequence[Symbol], classes: Sequence[str]
) -> Partition:
    """Give each node the symbol of its middle point. Both fields may be `UNKNOWN`."""
    parts = owner[(graph.starts + np.append(graph.starts[1:], len(owner))) // 2]
    labels = np.array([*(classes.index(symbol.class_name) for symbol in symbols), UNKNOWN])
    return Partition(labels[parts], parts)


def true_joins(graph: InkGraph, truth: Partition) -> Ints:
    """Return 1 for each pair within a symbol, 0 across a symbol's border, else `UNKNOWN`."""
    a, b = truth.parts[graph.pairs.T]
    return np.where(a != b, 0, np.where(a == UNKNOWN, UNKNOWN, 1))
