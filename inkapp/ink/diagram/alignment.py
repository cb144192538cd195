"""Making figures that are nearly in line, or nearly of one size, exactly so."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.figures import Figure, Shape

# Shares of a figure's width or height.
_IN_LINE = 0.25
_IN_LINE_IF_JOINED = 0.4
_SAME_SIZE = 0.22

_SLANT = 0.4
"""Of every parallelogram, as a share of its height."""


def aligned(
    figures: Mapping[int, Figure], joins: Iterable[tuple[int, int, int]]
) -> dict[int, Figure]:
    """Align the figures. Each of `joins` is two that a straight connector joins, and its axis."""
    place = {symbol: index for index, symbol in enumerate(figures)}
    centres = np.reshape([figure.centre for figure in figures.values()], (-1, 2))
    sizes = np.reshape([figure.size for figure in figures.values()], (-1, 2))
    shapes = np.array([figure.shape for figure in figures.values()])
    pairs = [(place[a], place[b], axis) for a, b, axis in joins]
    for axis in range(2):
        extents = sizes[:, axis].copy()
        joined = [
            (a, b, _IN_LINE_IF_JOINED * max(extents[a], extents[b]))
            for a, b, along in pairs
            if along != axis
        ]
        centres[:, axis] = _levelled(centres[:, axis], _IN_LINE * extents, joined)
        for shape in set(Shape) - {Shape.OUTLINE}:
            alike = shapes == shape
            sizes[alike, axis] = _levelled(extents[alike], _SAME_SIZE * extents[alike], [])
    placed = zip(figures.items(), centres, sizes, strict=True)
    return {symbol: _regular(figure, centre, size) for (symbol, figure), centre, size in placed}


def _regular(figure: Figure, centre: Floats, size: Floats) -> Figure:
    if figure.shape is Shape.ELLIPSE and np.ptp(size) < _SAME_SIZE * size.max():
        size = np.full(2, size.mean())
    slant = float(np.sign(figure.slant) * _SLANT * size.min())
    return replace(figure, centre=centre, size=size, slant=slant)


def _levelled(values: Floats, tolerances: Floats, first: list[tuple[int, int, float]]) -> Floats:
    """Replace each value by its group's mean.

    Groups merge, those in `first` and then the closest, while their spread stays within tolerance.
    """
    order = np.argsort(values, kind="stable").tolist()
    neighbours = [(a, b, min(tolerances[a], tolerances[b])) for a, b in pairwise(order)]
    neighbours.sort(key=lambda pair: values[pair[1]] - values[pair[0]])
    members = [[index] for index in range(len(values))]
    for a, b, tolerance in first + neighbours:
        small, large = sorted((members[a], members[b]), key=len)
        if small is not large and np.ptp(values[small + large]) <= tolerance:
            large += small
            for index in small:
                members[index] = large
    result = values.copy()
    for index, group in enumerate(members):
        if group[0] == index:
            result[group] = values[group].mean()
    return result
