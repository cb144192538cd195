"""Pools, lanes and groups: what each holds, and which text is its heading."""

from collections.abc import Mapping

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.samples import middle_of

_OVERHANG = 0.2
"""The share of a symbol's box that may stick out of its container."""
_TOP_HANDICAP = 3.0
"""Much is written under the top of a lane, and little but its heading beside its left end."""


class Containers:
    """The boxes of a diagram's containers, from the smallest.

    `parents` has the innermost container of each node or container that is in one.
    """

    def __init__(self, ink: Mapping[int, Floats], nodes: Mapping[int, Floats]) -> None:
        self._symbols = sorted(ink, key=lambda symbol: np.ptp(ink[symbol], axis=0).prod())
        self._low = np.reshape([ink[each].min(axis=0) for each in self._symbols], (-1, 2))
        self._high = np.reshape([ink[each].max(axis=0) for each in self._symbols], (-1, 2))
        self.parents: dict[int, int] = {}
        ranks = {symbol: rank for rank, symbol in enumerate(self._symbols)}
        for symbol, points in {**nodes, **ink}.items() if ink else ():
            slack = _OVERHANG * np.ptp(points, axis=0)
            around = self._around(points.min(axis=0) + slack, points.max(axis=0) - slack)
            if larger := [rank for rank in around if rank > ranks.get(symbol, -1)]:
                self.parents[symbol] = self._symbols[larger[0]]

    def headed_by(self, text: Floats, reach: float) -> list[tuple[float, int]]:
        """List the container that a text may be the heading of, if any, after its distance."""
        middle = middle_of(text)
        for rank in self._around(middle, middle)[:1]:
            if self._symbols[rank] not in self.parents.values():
                return [(0, self._symbols[rank])]
            left, top = np.maximum(text.min(axis=0) - self._low[rank], 0)
            if min(left, top) < reach:
                return [(min(left, _TOP_HANDICAP * top), self._symbols[rank])]
        return []

    def _around(self, low: Floats, high: Floats) -> list[int]:
        holds = ((self._low <= low) & (high <= self._high)).all(axis=1)
        return [int(rank) for rank in np.flatnonzero(holds)]
