"""Coarse-to-fine refinement: bringing a labelling from the working size to full size.

Its boundary is cut again in a narrow band at each larger size. Whiskers, wires and pen lines that
are too thin to show at the working size are restored afterwards.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, log
from typing import NamedTuple

import cv2
import numpy as np

from inkapp.arrays import Ints
from inkapp.compiled import inlined, kernel
from inkapp.image.resizing import Pixels, averaged, cell_span, difference, enlarged
from inkapp.inference.cuts.max_flow import Flow
from inkapp.inference.cuts.moves import expand
from inkapp.inference.potts import on_edges
from inkapp.progress import Progress
from inkapp.threads import in_ranges

MOST_ZOOM = 4.0
"""The most by which one size's side exceeds the last's."""

REACH = 2
"""A pixel is compared with the colours of the coarse pixels within this distance."""

PRIOR, COLOUR, WEIGHT = 250, 45, 130
"""What the coarse labels, the colours and smoothness count for."""

_ABSENT = 10_000


def pyramid(rgb: Pixels, shape: tuple[int, int]) -> list[Pixels]:
    """Return the picture at sizes that rise evenly from `shape` to its own."""
    zoom = max(rgb.shape[0] / shape[0], rgb.shape[1] / shape[1])
    sides = np.geomspace(rgb.shape[:2], shape, 1 + ceil(log(zoom, MOST_ZOOM))).round().astype(int)
    levels = [rgb]
    for height, width in sides[1:].tolist():
        levels.append(averaged(levels[-1], (height, width)))
    return levels[::-1]


class _Band(NamedTuple):
    """A narrow band: the coarse pixels, or cells, beside a boundary. Fine pixels are nodes."""

    cells: Ints
    first: Ints  # each cell's first node, then the number of nodes
    labels: Pixels
    coarse: Pixels
    fine: Pixels


def refine(labels: Pixels, levels: Sequence[Pixels], count: int, progress: Progress) -> Pixels:
    """Take uint8 labels, below `count`, from the first size of a pyramid to the last."""
    for coarse, fine in pairwise(levels):
        cells = np.flatnonzero(cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0)
        band = _Band(cells, _first_nodes(cells, labels, fine), labels, coarse, fine)
        labels = enlarged(labels, fine.shape)
        if len(cells):
            places, chosen = _cut(band, count, progress)
            labels[places[0], places[1]] = chosen
    return labels


def _cut(band: _Band, count: int, progress: Progress) -> tuple[Ints, Pixels]:
    """Return the band's pixels, and their labels."""
    places = np.empty((2, band.first[-1]), np.int64)
    unary = np.empty((count, band.first[-1]), np.int32)

    def build(start: int, stop: int) -> tuple[Ints, Ints]:
        _band_costs(band, places, unary, start, stop)
        return _band_edges(band, places, unary, start, stop)

    edges, weights = zip(*in_ranges(build, len(band.cells), least=1000), strict=True)
    potts = on_edges(unary, np.concatenate(edges), np.concatenate(weights))
    if count == 2:
        return places, Flow(potts.graph, unary[0] - unary[1], potts.weights).solve(progress)
    chosen = potts.cheapest()
    expand(potts, chosen, progress)
    return places, chosen


@kernel
def _first_nodes(cells: Ints, labels: Pixels, fine: Pixels) -> Ints:
    """Number the band's pixels cell by cell. Return each cell's first, then their number."""
    first = np.zeros(len(cells) + 1, np.int64)
    for index, cell in enumerate(cells):
        top, bottom, left, right = cell_span(cell, labels.shape, fine.shape)
        first[index + 1] = first[index] + (bottom - top) * (right - left)
    return first


@kernel
def _band_costs(band: _Band, places: Ints, unary: Ints, start: int, stop: int) -> None:
    """Fill in the (2, n) pixels and (labels, n) unaries of these cells.

    A label costs more the less of the pixel the interpolated coarse labels give it, and the
    further the pixel's colour is from any that the label has nearby.
    """
    present = np.empty(len(unary), np.int64)
    samples = np.empty((9, 3), np.int64)
    for index in range(start, stop):
        cell = band.cells[index]
        top, bottom, left, right = cell_span(cell, band.labels.shape, band.fine.shape)
        first, last = band.first[index], band.first[index + 1]
        for y in range(top, bottom):
            for x in range(left, right):
                node = first + (y - top) * (right - left) + x - left
                places[0, node], places[1, node] = y, x
        row, column = divmod(cell, band.labels.shape[1])
        present[:] = 0
        for step in range(9):
            present[band.labels[_near(band.labels, row, column, step, 1)]] |= 1 << step
        for label in range(len(unary)):
            if not present[label]:
                unary[label, first:last] = _ABSENT
                continue
            count = _samples(band, row, column, label, samples)
            for node in range(first, last):
                y, x = places[0, node], places[1, node]
                down, across = (y - top + 0.5) / (bottom - top), (x - left + 0.5) / (right - left)
                nearest = _nearest(band.fine, y, x, samples, count)
                share = _share(present[label], down, across)
                unary[label, node] = COLOUR * np.log2(np.float32(nearest + 100)) - PRIOR * share


@inlined
def _near(labels: Pixels, row: int, column: int, step: int, reach: int) -> tuple[int, int]:
    """Return one of the 3 x 3 pixels about this one, spaced `reach` apart, within the picture."""
    y, x = row + reach * (step // 3 - 1), column + reach * (step % 3 - 1)
    return min(max(y, 0), labels.shape[0] - 1), min(max(x, 0), labels.shape[1] - 1)


@inlined
def _samples(band: _Band, row: int, column: int, label: int, samples: Ints) -> int:
    """List coarse colours of the label, if possible beyond those that the boundary mixes."""
    labels, count = band.labels, 0
    for reach in range(REACH, 0, -1):
        for step in range(9):
            y, x = _near(labels, row, column, step, reach)
            if labels[y, x] == label and (step != 4 or reach == 1):
                for channel in range(3):
                    samples[count, channel] = band.coarse[y, x, channel]
                count += 1
        if count:
            break
    return count


@inlined
def _nearest(fine: Pixels, y: int, x: int, samples: Ints, count: int) -> int:
    """Return the squared distance from a pixel's colour to the nearest of the first samples."""
    red, green, blue = fine[y, x, 0], fine[y, x, 1], fine[y, x, 2]
    nearest = 2**20
    for at in range(count):
        first, second, third = samples[at, 0] - red, samples[at, 1] - green, samples[at, 2] - blue
        nearest = min(nearest, first * first + second * second + third * third)
    return nearest


@inlined
def _share(present: int, down: float, across: float) -> float:
    """Interpolate the nine bits that say which of the 3 x 3 coarse pixels have a label."""
    share = 0.0
    for step in range(9):
        tall, wide = 1.5 - abs(step // 3 - 0.5 - down), 1.5 - abs(step % 3 - 0.5 - across)
        share += (present >> step & 1) * tall * wide
    return share / 6


@kernel
def _band_edges(band: _Band, places: Ints, unary: Ints, start: int, stop: int) -> tuple[Ints, Ints]:
    """List these cells' edges within the band, and add those that leave it to the unaries."""
    cells, first, labels, _, fine = band
    (rows, columns), (height, width) = labels.shape, fine.shape[:2]
    most = 2 * (first[stop] - first[start])
    edges, weights = np.empty((most, 2), np.int64), np.empty(most, np.int32)
    count = 0
    for index in range(start, stop):
        cell = cells[index]
        top, bottom, left, right = cell_span(cell, labels.shape, fine.shape)
        for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            beside = cell + dy * columns + dx
            other = np.searchsorted(cells, beside) if dy else max(0, index + dx)
            other = min(other, len(cells) - 1)
            its_top, _, its_left, its_right = cell_span(beside, labels.shape, fine.shape)
            for node in range(first[index], first[index + 1]):
                y, x = places[0, node] + dy, places[1, node] + dx
                if not (0 <= y < height and 0 <= x < width):
                    continue
                head = node + dy * (right - left) + dx
                if not (top <= y < bottom and left <= x < right):
                    head = first[other] + (y - its_top) * (its_right - its_left) + x - its_left
                    head = head if cells[other] == beside else -1
                if head < 0 or head > node:
                    weight = int(
                        WEIGHT * 150 / (150 + difference(fine, y, x, fine, y - dy, x - dx))
                    )
                    if head < 0:
                        unary[labels[y * rows // height, x * columns // width], node] -= weight
                    else:
                        edges[count, 0], edges[count, 1], weights[count] = node, head, weight
                        count += 1
    return edges[:count], weights[:count]


LEAST_ZOOM = 2.5
"""Below this ratio of sizes, the cut itself sees lines."""

STANDS_OUT = 120
"""How far from its surroundings a thin structure's colour is, summed over the channels."""

ODDS = 50
"""How much commoner that colour must be in the object than outside it."""

_BINS = 8


class ThinStructures:
    """A detector of lines that are too thin to survive the reduction to the working size.

    It finds in each coarse pixel the colour that stands out most, if any does.

    A chain of such pixels joins a label that it touches, if their colour is typical of that label
    and of nothing else.
    """

    def __init__(self, coarse: Pixels, fine: Pixels) -> None:
        self._bins, self._fine = _bins(coarse), fine
        self._around = cv2.medianBlur(coarse, 5)
        self._odd = self._around.copy()
        if fine.shape[0] >= LEAST_ZOOM * coarse.shape[0]:
            in_ranges(lambda *rows: _oddest(fine, self._around, self._odd, *rows), len(coarse), 32)
        contrast = cv2.absdiff(self._odd, self._around).sum(axis=2, dtype=np.int16)
        self._cells = np.flatnonzero(contrast > STANDS_OUT)

    def restore(self, labels: Pixels, coarse_labels: Pixels, marks: Ints) -> None:
        """Paint the structures into the full-size labels. `marks` is at the coarse size."""
        if not len(self._cells):
            return
        known = coarse_labels.ravel().astype(np.int64)
        counts = np.bincount(known * _BINS**3 + self._bins, minlength=(known.max() + 1) * _BINS**3)
        counts = counts.reshape(-1, _BINS**3)
        odd = _bins(self._odd.reshape(-1, 3)[self._cells])
        shares = (counts / (1 + counts.sum(axis=1, keepdims=True)))[:, odd]
        best, own = shares.argmax(axis=0), shares.max(axis=0)
        typical = (own > 0.02) & (own > ODDS * (shares.sum(axis=0) - own))
        wanted = typical & (best != known[self._cells]) & (marks.ravel()[self._cells] < 0)
        for label in np.unique(best[wanted]):
            cells, body = self._cells[wanted & (best == label)], coarse_labels == label
            chains = body.astype(np.uint8)
            chains.flat[cells] = 1
            parts = cv2.connectedComponents(chains)[1]
            cells = cells[np.isin(parts.flat[cells], parts[body])]
            _paint(self._fine, self._around, self._odd, cells, label, labels)


def _bins(colours: Pixels) -> Ints:
    return np.asarray(colours.reshape(-1, 3) // (256 // _BINS) @ _BINS ** np.arange(3))


@kernel
def _oddest(fine: Pixels, around: Pixels, odd: Pixels, start: int, stop: int) -> None:
    """Fill in `odd` for these coarse rows."""
    for row in range(start, stop):
        for column in range(around.shape[1]):
            top, bottom, left, right = cell_span(
                row * around.shape[1] + column, around.shape, fine.shape
            )
            most = 0
            for y in range(top, bottom):
                for x in range(left, right):
                    apart = difference(fine, y, x, around, row, column)
                    if apart > most:
                        most = apart
                        for channel in range(3):
                            odd[row, column, channel] = fine[y, x, channel]


@kernel
def _paint(
    fine: Pixels, around: Pixels, odd: Pixels, cells: Ints, label: int, labels: Pixels
) -> None:
    for cell in cells:
        top, bottom, left, right = cell_span(cell, around.shape, fine.shape)
        row, column = divmod(cell, around.shape[1])
        for y in range(top, bottom):
            for x in range(left, right):
                if difference(fine, y, x, odd, row, column) < difference(
                    fine, y, x, around, row, column
                ):
                    labels[y, x] = label
