"""The line that a connector follows and its heads, from the shape of its ink alone.

The ink is joined into a shortest spanning tree, which closes gaps and merges lines that were drawn
twice. The shaft is a long path in it whose ends are near nodes. Heads are what branches off.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints

_SAME_RUN = 0.5
"""The share of its length that a step along a stroke costs the tree, against a jump."""
_PULL = 2.0
"""The length of shaft that an end gives up to be one unit nearer a node."""
_LONGEST_BARB = 0.4
_LEAST_HEAD = 0.03
_SECOND_HEAD = 0.5


@dataclass(frozen=True, eq=False)
class Shaft:
    """A connector's way from its source to its target.

    Attributes:
        points: (n, 2).
        heads: Whether there is one at the source, and at the target.
    """

    points: Floats
    heads: tuple[bool, bool]

    @property
    def ends(self) -> Floats:
        return self.points[[0, -1]]

    def turned(self) -> "Shaft":
        """Swap the source and target. A lone head moves to the new target."""
        return Shaft(self.points[::-1], self.heads)


def find_shaft(points: Floats, run: Ints, gaps: Floats, unit: float) -> Shaft:
    """Find the shaft among evenly spaced `points`, which are `gaps` away from the nearest node.

    `run` numbers each point's stroke, and `unit` is the size of a typical node.
    """
    tree = _spanning_tree(points / unit, run)
    penalty = _PULL * gaps / unit
    first = int(np.argmax(dijkstra(tree, indices=int(np.argmin(gaps))) - penalty))
    from_first, previous = dijkstra(tree, indices=first, return_predecessors=True)
    reward = from_first - penalty
    reward[first] = -np.inf
    path = [int(np.argmax(reward))]
    while path[-1] != first:
        path.append(int(previous[path[-1]]))
    path.reverse()
    off, _, roots = dijkstra(tree, indices=path, min_only=True, return_predecessors=True)
    length = from_first[path[-1]]
    share = from_first[roots] / max(length, 1e-12)
    aside = cdist(points, points[path]).min(axis=1) / unit
    weight = aside * (off < _LONGEST_BARB)
    score = weight @ (share - 0.5)
    shaft = Shaft(points[path], (False, bool(weight.max() > _LEAST_HEAD)))
    return shaft if score >= 0 else shaft.turned()


def _spanning_tree(points: Floats, run: Ints) -> csr_array:
    distances = cdist(points, points) + 1e-9  # To SciPy, a length of 0 means no edge.
    costs = np.triu(distances, 1)
    steps = np.flatnonzero(run[1:] == run[:-1])
    costs[steps, steps + 1] *= _SAME_RUN
    a, b = minimum_spanning_tree(csr_array(costs)).nonzero()
    both = np.r_[a, b], np.r_[b, a]
    return csr_array((distances[both], both), shape=distances.shape)
