"""Approximate nearest neighbours, in a time that grows as n log n."""

import cv2
import numpy as np

from inkapp.arrays import Floats, Ints

_KD_TREES: dict[str, bool | int | float | str] = {"algorithm": 1, "trees": 4}
_SEARCH: dict[str, bool | int | float | str] = {"checks": 48}


class NeighbourIndex:
    """Randomised k-d trees over (n, d) points (Muja and Lowe's FLANN). n must be at least 1."""

    def __init__(self, points: Floats) -> None:
        self._points = np.ascontiguousarray(points, np.float32)  # The trees only point into it.
        cv2.setRNGSeed(0)
        self._trees = cv2.flann.Index(self._points, _KD_TREES)

    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """Return the indices and distances of up to `count` points for each query, by row."""
        count, queries = min(count, len(self._points)), np.ascontiguousarray(queries, np.float32)
        indices, squares = self._trees.knnSearch(queries, count, params=_SEARCH)
        return np.asarray(indices, np.intp), np.sqrt(squares)
