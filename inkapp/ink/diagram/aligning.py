"""Figures that are nearly in line, or nearly of one size, are made exactly so."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.samples import middle_of

# Shares of a figure's width or height.
_IN_LINE = 0.25
_IN_LINE_IF_JOINED = 0.5
_SAME_SIZE = 0.22
_EVEN = {NodeShape.ELLIPSE: 0.3, NodeShape.DOUBLE_CIRCLE: 0.3, NodeShape.DIAMOND: 0.15}
"""By how much the width and height may differ, to be made equal."""

_GAP = 24.0
"""Aligning brings no two figures nearer than this many pixels."""
_NEIGHBOURS = 6

_SAME_EDGE = 0.12
"""Sides of containers meet if they are nearer than this share of the shorter side."""
_LEAST_SIDE = 30.0

_SLANT = 0.4
"""Of every parallelogram, as a share of its height."""


def aligned(
    figures: Mapping[int, NodeFigure], joins: Iterable[tuple[int, int, int]]
) -> dict[int, NodeFigure]:
    """Align the figures. Each of `joins` is two that a straight connector joins, and its axis."""
    place = {symbol: index for index, symbol in enumerate(figures)}
    centres = np.reshape([figure.centre for figure in figures.values()], (-1, 2))
    sizes = np.reshape([_body(figure) for figure in figures.values()], (-1, 2))
    drawn = centres.copy(), sizes.copy()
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
        for shape in set(NodeShape) - {NodeShape.OUTLINE}:
            alike = shapes == shape
            sizes[alike, axis] = _levelled(extents[alike], _SAME_SIZE * extents[alike], [])
    _keep_apart(centres, sizes, *drawn)
    placed = zip(figures.items(), centres, sizes, strict=True)
    return {symbol: _regular(figure, centre, size) for (symbol, figure), centre, size in placed}


def boxed(ink: Mapping[int, Sequence[Floats]]) -> dict[int, NodeFigure]:
    """Give each container a rectangle, with sides that nearly meet made one line."""
    lines = [np.concatenate(runs) for runs in ink.values()]
    boxes = np.reshape([np.quantile(each, (0.02, 0.98), axis=0) for each in lines], (-1, 2, 2))
    reach = np.maximum(_SAME_EDGE * np.ptp(boxes, axis=1).min(axis=1), _LEAST_SIDE).repeat(2)
    for axis in range(2):
        boxes[..., axis] = _levelled(boxes[..., axis].ravel(), reach, []).reshape(-1, 2)
    return {
        symbol: NodeFigure(NodeShape.RECTANGLE, middle_of(box), np.maximum(np.ptp(box, axis=0), 1))
        for symbol, box in zip(ink, boxes, strict=True)
    }


def _body(figure: NodeFigure) -> Floats:
    """Return the width at half height, and the height."""
    return np.array([figure.size[0] - abs(figure.slant), figure.size[1]])


def _keep_apart(centres: Floats, sizes: Floats, old_centres: Floats, old_sizes: Floats) -> None:
    """Shrink neighbours that have come too close, to give them back the gap between them."""
    nearest = np.asarray(KDTree(old_centres).query(old_centres, _NEIGHBOURS + 1)[1])
    for a, neighbours in enumerate(nearest):
        for b in neighbours[: len(centres)]:
            old = np.abs(old_centres[a] - old_centres[b]) - (old_sizes[a] + old_sizes[b]) / 2
            new = np.abs(centres[a] - centres[b]) - (sizes[a] + sizes[b]) / 2
            axis, wanted = old.argmax(), min(old.max(), _GAP)
            if new.max() < wanted > 0:
                extents = sizes[[a, b], axis]
                sizes[[a, b], axis] *= max(0.5, 1 - 2 * (wanted - new[axis]) / extents.sum())


def _regular(figure: NodeFigure, centre: Floats, size: Floats) -> NodeFigure:
    if figure.shape is NodeShape.OUTLINE:
        return replace(figure, centre=centre)
    if np.ptp(size) < _EVEN.get(figure.shape, 0) * size.max():
        size = np.full(2, size.mean())
    slant = float(np.sign(figure.slant) * _SLANT * size.min())
    return replace(figure.resized(size + np.array([abs(slant), 0])), centre=centre, slant=slant)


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
