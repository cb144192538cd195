"""The neighbour graph of a page, with the geometry that every model reads from it."""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink import neighbours
from inkapp.ink.barriers import find_barriers
from inkapp.ink.polylines import Polylines
from inkapp.ink.shape import Shapes


@dataclass(frozen=True, eq=False)
class Arcs:
    """Each pair in both directions: first the m pairs as they are, then reversed.

    Attributes:
        node, other: (2m,) the two ends.
        distance: (2m,) between their ink.
        end_distance: (2m, 2) from the start and the end of `node` to the ink of `other`.
    """

    node: Ints
    other: Ints
    distance: Floats
    end_distance: Floats


@dataclass(frozen=True, eq=False)
class InkGraph:
    """Nodes are runs of ink in drawing order. They cover every point of the page once.

    Attributes:
        starts: (n,) each node's first point in `ink`.
        described: (n, shape.COLUMNS) the shape of each node.
        pairs: (m, 2) neighbouring nodes, the earlier first.
        approach: (m, neighbours.COLUMNS) how the two come near each other.
        barriers: (m,) the node that runs between the two, or -1.
    """

    ink: Polylines
    starts: Ints
    shapes: Shapes
    described: Floats
    pairs: Ints
    approach: Floats
    barriers: Ints
    arcs: Arcs

    @classmethod
    def of(cls, ink: Polylines, cuts: Ints) -> "InkGraph":
        """Make a node of each stroke, or of each part of one between the points `cuts`."""
        starts = np.union1d(ink.first[:-1], cuts)
        shapes = Shapes(ink.resample(ink.travelled[starts], ink.travelled[ink.last_points(starts)]))
        pairs = neighbours.neighbour_pairs(shapes)
        approach = neighbours.approach(shapes, pairs)
        ends = approach[:, neighbours.END_TO_INK : neighbours.END_TO_END]
        arcs = Arcs(
            node=pairs.T.ravel(),
            other=pairs.T[::-1].ravel(),
            distance=np.tile(approach[:, neighbours.DISTANCE], 2),
            end_distance=np.vstack([ends[:, :2], ends[:, 2:]]),
        )
        barriers = find_barriers(shapes, pairs, approach[:, neighbours.PLACE : neighbours.CROSSING])
        return cls(ink, starts, shapes, shapes.of_runs(), pairs, approach, barriers, arcs)

    def __len__(self) -> int:
        return len(self.starts)

    def nodes_between(self, start: int, stop: int) -> range:
        """Return the nodes that begin within a half-open range of points."""
        return range(*np.searchsorted(self.starts, (start, stop)))
