"""Potts energies small enough to enumerate, and their brute-force solver."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from inkapp.inference.problems import Problem


@st.composite
def small_problems(draw, label_costs=False):
    """Draw grids and dense graphs, with ties, zero weights, forbidden labels and awkward costs.

    Each node dislikes all but two labels, which often makes the relaxation fractional.
    """
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, shape = draw(st.sampled_from([(3, (3, 3)), (4, (2, 3)), (3, (2, 4)), (2, (2, 2))]))
    unit, jitter = draw(st.sampled_from([(1, 0), (20, 3), (0.1, 0), (2**24, 2), (2**38, 2)]))

    def costs(whole):
        return whole * unit + rng.integers(0, jitter + 1, np.shape(whole))

    disliked = rng.permuted(np.broadcast_to(np.arange(count) >= 2, (*shape, count)), axis=-1)
    unary = costs(rng.integers(0, 2, disliked.shape) + 6 * disliked)
    if draw(st.booleans()):
        unary = np.where(disliked, np.inf, unary)
    sets = {(0,): costs(2), (0, 1): costs(1), (count - 1,): costs(5)} if label_costs else None
    if draw(st.booleans()):
        weights = [costs(rng.integers(0, 4, shape)) for _ in range(4)]
        return Problem.on_grid(unary, weights, sets, diagonal=True)
    edges = np.array(list(combinations(range(np.prod(shape)), 2)))
    weights = costs(rng.integers(0, 2, len(edges)))
    return Problem.on_graph(unary.reshape(-1, count), edges, weights, sets)


def enumerated(potts):
    """Return every labelling, and the energy of each."""
    count, nodes = potts.unary.shape
    labellings = np.indices([count] * nodes).reshape(nodes, -1).T
    edges, weights = potts.edges()
    energies = potts.unary[labellings, np.arange(nodes)].sum(axis=1, dtype=np.int64)
    energies += (labellings[:, edges[:, 0]] != labellings[:, edges[:, 1]]) @ weights.astype(int)
    for members, cost in zip(potts.label_costs.members, potts.label_costs.costs, strict=True):
        energies += cost * members[labellings].any(axis=1)
    return labellings, energies


def frustrated(size, seed=0, label_costs=None):
    """Return a grid whose relaxation is far from whole, with some labels forbidden."""
    rng = np.random.default_rng(seed)
    unary = rng.integers(0, 4, (size, size, 4)) + rng.permuted(
        np.broadcast_to([0, 0, 60, np.inf], (size, size, 4)), axis=-1
    )
    return Problem.on_grid(unary, 10, label_costs, diagonal=True)


def shared_problem(shared, name):
    """Return a public instance, and its lowest known energy."""
    file = np.load(shared / "potts" / f"{name}.npz")
    if "unary" in file:
        unary = file["unary"]
    else:
        unary = np.abs(file["image"][..., None, :].astype(int) - file["prototypes"]).sum(axis=-1)
    return Problem.on_grid(unary, int(file["weight"])), int(file["best_energy"])
