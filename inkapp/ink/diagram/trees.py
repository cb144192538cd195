"""The shortest tree through a connector's points.

A connector has a few dozen, for which SciPy's graph routines spend longer checking than solving.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints

_SAME_RUN = 0.5
"""The share of its length that a step along a stroke costs, against a jump."""


@dataclass(frozen=True)
class Tree:
    """`edges` holds (parent, child, length), with each parent reached before its children."""

    edges: list[tuple[int, int, float]]

    @classmethod
    def spanning(cls, points: Floats, run: Ints) -> "Tree":
        """Grow it from the first point, by Prim's method. `run` numbers each point's stroke."""
        costs = cdist(points, points)
        steps = np.flatnonzero(run[1:] == run[:-1])
        costs[steps, steps + 1] *= _SAME_RUN
        costs[steps + 1, steps] *= _SAME_RUN
        offers, cheapest, order = costs.copy(), np.full(len(points), np.inf), [0]
        for _ in range(len(points) - 1):
            cheapest[order[-1]] = offers[:, order[-1]] = np.inf
            np.minimum(cheapest, offers[order[-1]], out=cheapest)
            order.append(int(cheapest.argmin()))
        earlier = np.where(np.tri(len(order), k=-1, dtype=bool), costs[order][:, order], np.inf)
        parents = np.take(order, earlier.argmin(axis=1))[1:]
        lengths = np.hypot(*(points[parents] - points[order[1:]]).T)
        return cls(list(zip(parents.tolist(), order[1:], lengths.tolist(), strict=True)))

    def distances(self, sources: Sequence[int]) -> tuple[Floats, Ints]:
        """Return each point's distance through the tree to the nearest source, and that source."""
        found = [(math.inf, -1)] * (len(self.edges) + 1)
        for source in sources:
            found[source] = (0.0, source)
        upwards = [(child, parent, length) for parent, child, length in reversed(self.edges)]
        for start, end, length in upwards + self.edges:
            if found[start][0] + length < found[end][0]:
                found[end] = (found[start][0] + length, found[start][1])
        distances, nearest = zip(*found, strict=True)
        return np.array(distances), np.array(nearest)

    def path(self, start: int, end: int) -> Ints:
        rising, falling = [start], [end]
        for parent, child, _ in reversed(self.edges):
            if rising[-1] == falling[-1]:
                break
            for side in (rising, falling):
                if side[-1] == child:
                    side.append(parent)
        return np.array(rising + falling[-2::-1])
