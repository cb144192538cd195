"""The Ising model with a field, on any graph: its energy and its most probable labelling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.cuts import Flow
from inkapp.inference.graphs import Graph, listed_graph
from inkapp.progress import Progress, silent

_UNIT = 1024
"""The cut counts in whole numbers, of this many to the nat."""


@dataclass(frozen=True, eq=False)
class Ising:
    """A labelling x of zeros and ones has probability proportional to exp(-E(x)), where

        E(x) = sum of weights[e] over edges whose ends differ - sum of field[i] * x[i].

    Attributes:
        field: (n,) each node's own log odds of being 1.
        edges: (m, 2) nodes.
        weights: (m,), none negative.
    """

    field: Floats
    edges: Ints
    weights: Floats

    @classmethod
    def on_grid(cls, field: Floats, down: Floats, right: Floats, free: Bools) -> "Ising":
        """Return the model of the `free` pixels, in row-major order, given all the others.

        Those are held at the sign of their field. `down` and `right` weigh the edges that leave
        each pixel, and so lack the last row and the last column.
        """
        node = free.cumsum(dtype=np.int32).reshape(free.shape) - 1
        held = np.where(free, 0, np.sign(field))
        field = field.copy()
        edges, weights = [], []
        for weight, a, b in (down, np.s_[:-1], np.s_[1:]), (right, np.s_[:, :-1], np.s_[:, 1:]):
            field[a] += weight * held[b]
            field[b] += weight * held[a]
            both = free[a] & free[b]
            edges.append(np.column_stack([node[a][both], node[b][both]]))
            weights.append(weight[both])
        return cls(field[free], np.vstack(edges), np.concatenate(weights))

    @property
    def graph(self) -> Graph:
        return self._listed[0]

    def on_arcs(self, values: Floats, dtype: Any = np.float32) -> Any:
        """Give both of the `graph`'s arcs along each edge that edge's value."""
        spread = np.empty(self.graph.arcs, dtype)
        spread[self._listed[1]] = values[:, None]
        return spread

    def energy(self, labels: Bools) -> float:
        differ = labels[self.edges[:, 0]] != labels[self.edges[:, 1]]
        return float(self.weights[differ].sum(dtype=float) - self.field[labels].sum(dtype=float))

    def most_probable(self, progress: Progress = silent) -> Bools:
        """Return the labelling of least energy, by a minimum cut."""
        terminal = np.rint(_UNIT * self.field).astype(np.int64)
        capacity = self.on_arcs(np.rint(_UNIT * self.weights), np.int64)
        return Flow(self.graph, terminal, capacity).solve(progress)

    @cached_property
    def _listed(self) -> tuple[Graph, Ints]:
        return listed_graph(len(self.field), self.edges)
