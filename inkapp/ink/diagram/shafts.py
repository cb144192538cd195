"""The line that a connector follows and its heads, from the shape of its ink alone.

The ink is joined into a minimum spanning tree, which closes gaps and merges lines that were drawn
twice. The shaft is a long path in it whose ends are near nodes. Heads are what branches off.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints
from inkapp.ink.diagram.samples import travelled

_SAME_RUN = 0.5
"""The share of its length that a step along a stroke costs, against a jump."""


@dataclass(frozen=True)
class SpanningTree:
    """A minimum spanning tree of a connector's points.

    `edges` holds (parent, child, length), with each parent reached before its children. A connector
    has a few dozen points, for which SciPy's graph routines spend longer checking than solving.
    """

    edges: list[tuple[int, int, float]]

    @classmethod
    def spanning(cls, points: Floats, run: Ints) -> "SpanningTree":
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
        found, nearest = [math.inf] * (len(self.edges) + 1), [-1] * (len(self.edges) + 1)
        for source in sources:
            found[source], nearest[source] = 0.0, source
        for parent, child, length in reversed(self.edges):
            if found[child] + length < found[parent]:
                found[parent], nearest[parent] = found[child] + length, nearest[child]
        for parent, child, length in self.edges:
            if found[parent] + length < found[child]:
                found[child], nearest[child] = found[parent] + length, nearest[parent]
        return np.array(found), np.array(nearest)

    def path(self, start: int, end: int) -> Ints:
        rising, falling = [start], [end]
        for parent, child, _ in reversed(self.edges):
            if rising[-1] == falling[-1]:
                break
            for side in (rising, falling):
                if side[-1] == child:
                    side.append(parent)
        return np.array(rising + falling[-2::-1])


# Lengths are in units of a typical node's size.
_PULL = 2.0
"""The length of shaft that an end gives up to be one unit nearer a node."""
_MOST_PULL = 0.7

LONGEST_BARB = 0.4
_BARB_SHARE = 0.8
"""A barb is shorter than this share of its shaft, which the return of a loop is not."""
_LEAST_LEAN = 0.01
_APPROACH = 0.5
_BEHIND = 0.05

_HEAD_REACH = 0.2
_RETRACED = 0.01
"""Evidence of a head from each spare point, even one on top of the shaft."""
_PEN_ORDER = 0.02
"""Evidence of a head where the pen ended: less than the smallest head gives."""
_LEAST_HEAD = 0.03
_SECOND_HEAD = 0.6
_SHORTEST_TWO_WAY = 0.4
"""On a shorter shaft, the barbs of one head reach the other end."""

_AIM = 6
"""An end's direction is taken over this many points."""


@dataclass(frozen=True, eq=False)
class Shaft:
    """A connector's centre line, from its source to its target.

    Attributes:
        points: (n, 2), with n at least 2.
        heads: Whether there is one at the source, and at the target.
    """

    points: Floats
    heads: tuple[bool, bool]

    @property
    def ends(self) -> Floats:
        return self.points[[0, -1]]

    def beyond(self, distance: float) -> Floats:
        """Return the places that the two ends point at, this far ahead of them."""
        inner = min(_AIM, len(self.points) - 1)
        aims = self.ends - self.points[[inner, -1 - inner]]
        lengths = np.hypot(*aims.T)[:, None]
        return np.asarray(self.ends + distance * aims / np.where(lengths > 0, lengths, 1))

    def turned(self) -> "Shaft":
        """Swap the source and target. A lone head moves to the new target."""
        return Shaft(self.points[::-1], self.heads)


def find_shaft(points: Floats, run: Ints, gaps: Floats, unit: float) -> Shaft:
    """Find the shaft among evenly spaced `points`, which are `gaps` away from the nearest node.

    `run` numbers each point's stroke, and `unit` is the size of a typical node.
    """
    scaled = (points - points[0]) / unit
    tree = SpanningTree.spanning(scaled, run)
    path = _main_path(tree, _PULL * gaps / unit)
    for _ in range(2):
        path = path[: _tip(scaled[path], gaps[path] / unit) + 1][::-1]
    along = travelled(scaled[path])
    aside = cdist(scaled, scaled[path]).min(axis=1)
    off, roots = tree.distances(path.tolist())
    place = np.zeros(len(points))
    place[path] = along
    from_ends = np.array([place[roots], along[-1] - place[roots]])
    is_barb = (off > 0) & (aside < LONGEST_BARB)
    # Ink that branches off near an end speaks for a head there, the more the further it spreads.
    nearness = np.exp(-from_ends / min(_HEAD_REACH, along[-1] / 2 + 1e-9))
    evidence = nearness @ (is_barb * (aside + _RETRACED))
    onward = np.sign(np.diff(path))[np.diff(run[path]) == 0].sum() >= 0
    if evidence[0] - evidence[1] > (_PEN_ORDER if onward else -_PEN_ORDER):
        path, evidence = path[::-1], evidence[::-1]
    is_head = evidence > max(_LEAST_HEAD, _SECOND_HEAD * evidence.max())
    is_head[0] &= along[-1] > _SHORTEST_TWO_WAY or not is_head[1]
    line = points[path if len(path) > 1 else path.repeat(2)]
    return Shaft(line, (bool(is_head.all()), bool(is_head.any())))


def _main_path(tree: SpanningTree, penalty: Floats) -> Ints:
    """Find the path with the greatest length, less the penalties of its ends, in two sweeps."""
    lengths = tree.distances([int(np.argmin(penalty))])[0]
    # Uncapped, a short arrow that stops far from its target would shrink to its source.
    penalty = np.minimum(penalty, penalty.min() + _MOST_PULL * lengths.max())
    first = int(np.argmax(lengths - penalty))
    lengths = tree.distances([first])[0]
    lengths[first] = -np.inf
    return tree.path(int(np.argmax(lengths - penalty)), first)


def _tip(line: Floats, gaps: Floats) -> int:
    """Return the index of a path's last point, or of the tip if the path runs on down a barb."""
    along, last = travelled(line), len(line) - 1
    left = along[-1] - along
    could_be = np.flatnonzero((left > 0) & (left < np.minimum(LONGEST_BARB, _BARB_SHARE * along)))
    path = line @ np.array([1, 1j])
    behind = np.interp(along[could_be] - 1.5 * left[could_be] - _BEHIND, along, path)
    shaft, barb = path[could_be] - behind, path[-1] - path[could_be]
    # A barb leans back from the tip. The last leg of an elbow goes on, towards a node.
    lean = -(barb * shaft.conj()).real / (np.abs(shaft) + 1e-12)
    score = lean - np.maximum(gaps[could_be] - gaps[-1], 0) * _APPROACH
    return int(could_be[score.argmax()]) if (score > _LEAST_LEAN).any() else last
