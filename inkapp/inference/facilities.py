"""Label costs with no smoothness, which is facility location."""

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.compiled import kernel


@kernel
def open_facilities(unary: Floats, cost: float) -> Bools:
    """Choose labels greedily, while one saves the (labels, nodes) unaries more than its cost.

    This is the fast special case in Delong et al. At least one label is chosen.
    """
    chosen = np.zeros(len(unary), np.bool_)
    paid = np.full(unary.shape[1], np.inf)
    total = np.inf
    while True:
        best, least = -1, total - cost
        for label in range(len(unary)):
            with_label = 0.0
            for node in range(len(paid)):
                with_label += min(paid[node], unary[label, node])
            if with_label < least:
                best, least = label, with_label
        if best < 0:
            return chosen
        chosen[best], total = True, least
        for node in range(len(paid)):
            paid[node] = min(paid[node], unary[best, node])
