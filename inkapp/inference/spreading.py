"""Spreading from seed nodes over a listed graph: distances along paths, and diffusion."""

from inkapp.arrays import Floats
from inkapp.compiled import kernel
from inkapp.inference.graphs import Graph

_SWEEPS = 40


@kernel
def path_costs(graph: Graph, costs: Floats, start: Floats, highest: bool) -> Floats:
    """Return the least `start` value plus the sum of a path's arc costs, or else their `highest`.

    Sweeping to and fro beats a heap on the small graphs, numbered in rows, that this is for.
    """
    reached = start.copy()
    for sweep in range(graph.nodes + 1):
        changed = False
        for step in range(graph.nodes):
            node = graph.nodes - 1 - step if sweep % 2 else step
            for arc in range(graph.first[node], graph.first[node + 1]):
                there = reached[graph.heads[arc]]
                through = max(there, costs[arc]) if highest else there + costs[arc]
                if through < reached[node]:
                    reached[node], changed = through, True
        if not changed:
            break
    return reached


@kernel
def diffuse(graph: Graph, weights: Floats, values: Floats, holds: Floats) -> Floats:
    """Approach the minimum of sum(holds * (x - values)**2) + sum(weights * differences**2)."""
    x = values.copy()
    for sweep in range(_SWEEPS):
        for step in range(graph.nodes):
            node = graph.nodes - 1 - step if sweep % 2 else step
            total, pull = holds[node] * values[node], holds[node]
            for arc in range(graph.first[node], graph.first[node + 1]):
                total += weights[arc] * x[graph.heads[arc]]
                pull += weights[arc]
            x[node] += 1.6 * (total / pull - x[node])
    return x
