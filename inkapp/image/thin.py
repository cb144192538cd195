"""Keeping whiskers, wires and pen lines that are too thin to show at the working size."""

import cv2
import numpy as np

from inkapp.arrays import Ints
from inkapp.compiled import kernel
from inkapp.image.resizing import Pixels, cell_span, difference
from inkapp.threads import in_ranges

LEAST_ZOOM = 2.5
"""Below this ratio of sizes, the cut itself sees lines."""

STANDS_OUT = 120
"""How far from its surroundings a thin structure's colour is, summed over the channels."""

ODDS = 50
"""How much commoner that colour must be in the object than outside it."""

_BINS = 8


class ThinStructures:
    """Finds in each coarse pixel the colour that stands out most, if any does.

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
